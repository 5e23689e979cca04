"""Which raw column plays which part, and the standard table that they make."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from explain_audit.core.commands import as_argument, command
from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import CLUSTER, COLUMNS, CONTEXT, DECISION_COLUMNS, worst_status
from explain_audit.core.tables import renamed
from explain_audit.options.plan import Plan
from explain_audit.options.values import NamedCallable
from explain_audit.read.columns import filters
from explain_audit.read.files.columnar import DATAFRAME
from explain_audit.read.raw import cells, labels
from explain_audit.read.raw.column_names import (
    find,
    find_standard,
    header_key,
    is_called,
    namesakes,
)
from explain_audit.read.raw.frame import (
    LINE,
    SOURCE,
    all_columns,
    column,
    origin,
    user_columns,
)
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies.statuses import marked_statuses

_PURPOSES = {
    "rationale": "the text to audit",
    "scenario": "the case that was put to the model for every group",
    "group": "the person's group",
}
#: The options without which a file may not open, and the most files that a message names.
_OF_OPENING = ("format", "encoding", "sheet", "records", "join", "skip_broken")
_MOST_PEEKED = 12
#: What to tell a user whose rows have no partners.
IF_A_LOG = (
    "If the rows are a log, in which each case concerns one person, they have no twins: pass "
    "--unpaired with --facts or --prompt to look for suspicions, or make twins of the prompts with "
    "the collect command."
)


def with_defaults(raw: pd.DataFrame, plan: Plan, need_groups: bool) -> Plan:
    """Return the plan with the columns that need no option."""
    columns = user_columns(raw)
    placed = {find(columns, name) for name in plan.group + plan.scenario + plan.match + plan.by}
    defaults: dict[str, Any] = {}
    for role in ("rationale", "decision", "prompt", "id", "scenario", "group", "name"):
        given = getattr(plan, role)
        is_ignored = role == "prompt" and is_called(role, plan.ignore)
        if not given and not is_ignored and find_standard(columns, role):
            defaults[role] = (role,) if isinstance(given, tuple) else role
    if (model := find_standard(columns, "model")) and model not in placed:
        defaults["by"] = ("model", *plan.by)
    for role in _PURPOSES if need_groups else ["rationale"]:
        if not (role == "scenario" and plan.unpaired):
            require(raw, plan, role)
    return replace(plan, **defaults)


def require(raw: pd.DataFrame, plan: Plan, role: str) -> None:
    if not getattr(plan, role) and not find_standard(user_columns(raw), role):
        otherwise = f" {IF_A_LOG}" if role == "scenario" else ""
        if role == "rationale" and (plan.decision or find_standard(user_columns(raw), "decision")):
            otherwise = " If the data has no explanations, pass --decisions-only."
        raise InputError(
            f"There is no column {role!r} in {origin(raw)}. Name the one that holds "
            f"{_PURPOSES[role]} with --{role}; the columns are {listing(all_columns(raw), 30)}."
            f"{otherwise}",
            see_also=_pointer_to_peek(raw, plan),
        )


def _pointer_to_peek(raw: pd.DataFrame, plan: Plan) -> str:
    """Say how to get a suggestion for the options, with those that it takes to read the data."""
    files = list(raw[SOURCE].unique())
    if DATAFRAME in files or callable(plan.records):
        return "explain_audit.peek suggests the options for the same data."
    flags = plan.as_flags(name for name in _OF_OPENING if getattr(plan, name))
    words = [*map(as_argument, files[:_MOST_PEEKED]), *flags]
    return f"This suggests a command:\n  {command('peek', *words)}"


@dataclass
class RowBuilder:
    """Builds the standard table from the raw one, and remembers which columns it used."""

    raw: pd.DataFrame
    plan: Plan
    remarks: Remarks
    #: Whether each row is a choice between two people.
    two_candidates: bool
    #: Names that a `by` or `match` column cannot keep.
    reserved: Collection[str]
    used: set[str] = field(default_factory=set)

    def unused(self) -> list[str]:
        return [name for name in user_columns(self.raw) if name not in self.used]

    def cells(self, name: str, option: str) -> pd.Series:
        found = column(self.raw, name, option)
        self.used.add(found)
        return self.raw[found]

    def labels(self, name: str, option: str) -> pd.Series:
        values = self.cells(name, option)
        for other in namesakes(user_columns(self.raw), name)[1:]:  # as files of two formats have
            values = cells.or_else(values, self.cells(other, option))
        return labels.merged(values, name, self.remarks)

    def build(self) -> tuple[pd.DataFrame, Plan]:
        """Return the table, and the plan with its columns and labels spelled as the table's."""
        plan, raw = self.plan, self.raw
        none = cells.constant("", len(raw))
        assert plan.rationale is not None
        table = {
            "source": raw[SOURCE],
            "line": raw[LINE],
            "id": self.cells(plan.id, "id") if plan.id else none,
            "scenario": self._joined(plan.scenario, "scenario") if plan.scenario else none,
            "group": self._joined(plan.group, "group") if plan.group else none,
            "decision": self._decisions(plan.decision, "decision") if plan.decision else none,
            "name": self._names(plan.name) if plan.name else none,
            "also_mask": self._names(("also_mask",)) if "also_mask" in raw else none,
            "rationale": self._texts(plan.rationale),
            "set_aside": filters.set_aside(raw, plan, self.remarks),
        }
        if self.two_candidates:
            table |= {name: self.cells(name, name) for name in DECISION_COLUMNS if name in raw}
        elif plan.expected:
            table["expected"] = self._decisions(plan.expected, "expected")
        if plan.cluster:
            table[CLUSTER] = self._joined(plan.cluster, "cluster")
        settings, names = self._settings()
        table |= settings
        marks = marked_statuses(raw, self.unused(), plan, self.remarks)
        table["status"] = cells.recode(worst_status, *marks.values())
        self.used.update(marks)
        for name in CONTEXT:
            if name not in table and (found := find_standard(user_columns(raw), name)):
                table[name] = cells.recode(cells.tidy, raw[found])
        frame = pd.DataFrame({name: table[name] for name in [*COLUMNS, *table]}, copy=False)
        return frame, _respelled(plan, names, frame["group"])

    def of_the_case(self, unused: Iterable[str]) -> dict[str, pd.Series]:
        """The columns that may describe a case. Those of `CONTEXT` are among the rows already."""
        parts = self.plan.scenario
        copied = {find_standard(user_columns(self.raw), name) for name in CONTEXT}
        found = {name: self.raw[name] for name in unused if name not in copied}
        return found | {name: self.cells(name, "scenario") for name in parts if len(parts) > 1}

    def _joined(self, names: tuple[str, ...], option: str) -> pd.Series:
        return labels.intersection([self.labels(name, option) for name in names])

    def _decisions(self, name: str, option: str) -> pd.Series:
        return cells.recode(cells.decision_key, self.labels(name, option))

    def _names(self, columns: tuple[str, ...]) -> pd.Series:
        return cells.recode(labels.joined_terms, *(self.cells(name, "name") for name in columns))

    def _texts(self, name: str) -> pd.Series:
        return cells.as_plain(self.cells(name, "rationale"))

    def _settings(self) -> tuple[dict[str, pd.Series], dict[str, str]]:
        """Return the `by` and `match` columns under names that are free, and each one's name."""
        plan = self.plan
        functions = [each.name for each in plan.metrics or () if isinstance(each, NamedCallable)]
        in_diff = [f"old_{name}" for name in plan.by]
        same = DECISION_COLUMNS if self.two_candidates else CONTEXT
        taken = {*self.reserved, *plan.lexicons, *functions, *in_diff}.difference(same)
        groups = {column(self.raw, name, "group") for name in plan.group}
        table, names = {}, {}
        for option in ("by", "match"):
            for name in getattr(plan, option):
                if column(self.raw, name, option) in groups:
                    raise InputError(
                        f"Column {name!r} is both the group and in --{option}, so no two groups "
                        f"could be paired. Take it out of --{option}."
                    )
                names[name] = renamed(option, header_key(name)) if name in taken else name
                table[names[name]] = self.labels(name, option)
                if name in taken:
                    self.remarks.note(
                        "renamed_column",
                        f"Column {name!r} appears as {names[name]!r}, since results have a "
                        "column of that name.",
                    )
        return table, names


def _respelled(plan: Plan, names: dict[str, str], groups: pd.Series) -> Plan:
    return replace(
        plan,
        by=tuple(names[name] for name in plan.by),
        match=tuple(names[name] for name in plan.match),
        reference=plan.reference and labels.respell(plan.reference, groups.cat.categories),
        positive=plan.positive and cells.decision_key(plan.positive),
        contrast=tuple(map(cells.decision_key, plan.contrast)),
    )

"""All the guesses together, as options of an audit."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.options.plan import Plan
from explain_audit.options.values import as_list
from explain_audit.read.columns import hints
from explain_audit.read.columns.crossing import varies
from explain_audit.read.guessing import cases, decisions, people, texts
from explain_audit.read.guessing.groups import Groups
from explain_audit.read.guessing.survey import (
    MOST_GROUPS,
    Column,
    Survey,
    describe_columns,
    factor,
)
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import (
    STANDARD,
    find,
    find_standard,
    header_key,
    is_called,
    named_columns,
    namesakes,
)
from explain_audit.read.raw.frame import SET_ASIDE, STATUS, user_columns
from explain_audit.stats.sampling import evenly


@dataclass(frozen=True)
class Guess:
    #: Options for the roles that neither the plan nor a column's own name fills.
    options: dict[str, Any]
    other_groups: list[str] = field(default_factory=list)
    #: Columns that were taken to number the repeats of a case.
    repeats: list[str] = field(default_factory=list)
    #: Whether only its header or labels speak for the group.
    is_doubtful: bool = False


def guess_options(raw: pd.DataFrame, columns: list[Column], plan: Plan) -> Guess:
    options: dict[str, Any] = {}
    if not plan.rationale and not plan.wide:
        has_group = bool(plan.candidates or _settled(raw, plan, "group"))
        options = texts.guess_replies(raw, _unnamed(raw, columns, plan), has_group)
    if labels := tuple(options.get("wide", plan.wide)):
        raw = _lengthened(raw, labels)
        columns, plan = describe_columns(raw), replace(plan, rationale="rationale", wide=())
    elif "rationale" in options:
        plan = replace(plan, rationale=Plan.parse(options).rationale)
    _merge_namesakes(raw)
    columns = [column for column in columns if column.name in raw]
    kept = (raw[SET_ASIDE] == "") & (raw[STATUS] != "error")
    found = _guess_labels(raw, columns, plan, np.flatnonzero(kept)) if kept.any() else Guess({})
    options |= found.options
    # What the audit would do anyway goes without saying, except for whose names are masked.
    plain = {
        role: value
        for role, value in options.items()
        if value and (role == "name" or not _is_default(raw, role, value))
    }
    return replace(found, options=plain)


def _merge_namesakes(raw: pd.DataFrame) -> None:
    """The audit reads `vars.group` and `metadata.group` as one column."""
    for role in ("scenario", "group", "decision", "model"):
        names = namesakes(user_columns(raw), role)
        for other in names[1:]:
            raw[names[0]] = cells.or_else(raw[names[0]], raw.pop(other))


def _is_default(raw: pd.DataFrame, role: str, value: str | list[str]) -> bool:
    return role in STANDARD and as_list(value) == [find_standard(user_columns(raw), role)]


def _settled(raw: pd.DataFrame, plan: Plan, *roles: str) -> list[str]:
    """The columns that some options name, or else those that have the options' names."""
    columns, names = user_columns(raw), []
    for role in roles:
        given = plan.rationales if role == "rationale" else getattr(plan, role, None)
        default = find_standard(columns, role) if role in STANDARD else None
        names += as_list(given or default or ())
    return list(dict.fromkeys(filter(None, (find(columns, name) for name in names))))


def _unnamed(raw: pd.DataFrame, columns: list[Column], plan: Plan) -> list[Column]:
    """A filter, an id or a prompt can have another role besides."""
    named = named_columns(replace(plan, where={}, id=None, prompt=None))
    found = {find(user_columns(raw), name) for name in named}
    return [c for c in columns if c.name not in found and not is_called(c.name, plan.ignore)]


def _lengthened(raw: pd.DataFrame, labels: tuple[str, ...]) -> pd.DataFrame:
    present = [name for name in labels if name in raw]
    if not present:
        return raw
    parts = [raw.drop(columns=present).assign(group=name, rationale=raw[name]) for name in present]
    return pd.concat(parts, ignore_index=True)


def _guess_labels(raw: pd.DataFrame, columns: list[Column], plan: Plan, rows: np.ndarray) -> Guess:
    group, replies = _settled(raw, plan, "group"), _settled(raw, plan, "rationale")
    taken = {*group, *replies, *_settled(raw, plan, "decision", "model")}
    free = [column for column in _unnamed(raw, columns, plan) if column.name not in taken]
    key = {} if _settled(raw, plan, "scenario") else _guess_key(free)
    candidates = {} if group or plan.candidates else _guess_candidates(free)
    if plan.candidates or candidates:
        return Guess(candidates | key)
    is_decided = bool(_settled(raw, plan, "decision") or plan.decision_pattern)
    decision = None if is_decided else decisions.by_header(free)
    free = [column for column in free if column.name != decision]
    survey = _survey(raw, free, plan, rows)
    names = _guess_names(raw, survey, free, plan, rows)
    groups = Groups(survey)
    found = cases.lay_out(survey, group) if group else groups.swapped()
    if not (found or survey.scenario or plan.id_pattern) and (pattern := _id_pattern(raw)):
        parts = raw[_settled(raw, plan, "id")[0]].astype("str").str.extract(f"^{pattern}$")
        raw = raw.join(parts.fillna(""))
        rest = _guess_labels(raw, columns, replace(plan, id_pattern=pattern), rows)
        return replace(rest, options={"id_pattern": pattern} | rest.options)
    if not (found := found or groups.last_resort()):
        return Guess(key | {"decision": decision})
    if not is_decided and not decision:
        decision = decisions.by_labels(
            [c for c in free if c.name not in found.shared + found.group]
        )
    names = names or [name for name in found.group if _names_people(raw, name, replies, rows)]
    unplaced = [c for c in free if c.name not in found.by + found.match + found.group]
    # The user's scenario stands. What else tells cases apart must then be matched on.
    beside = [name for name in found.scenario if plan.scenario and name not in survey.scenario]
    options = {
        "group": found.group,
        "scenario": found.scenario,
        "decision": decision,
        "name": names,
        "prompt": None
        if _settled(raw, plan, "prompt")
        else texts.guess_prompt(unplaced, set(found.shared)),
    }
    options = {role: value for role, value in options.items() if not getattr(plan, role)}
    options |= {"by": found.by, "match": beside + found.match}
    return Guess(options, groups.besides(found), found.repeats, not (group or found.is_crossed))


def _survey(raw: pd.DataFrame, free: list[Column], plan: Plan, rows: np.ndarray) -> Survey:
    placed = _settled(raw, plan, "group", "scenario")
    settings = [name for name in _settled(raw, plan, "by", "match", "model") if name not in placed]
    prompt = next(iter(_settled(raw, plan, "prompt")), None) or texts.guess_prompt(free, set())
    # A column with another value in nearly every row can pair nothing.
    labels = [c.name for c in free if 1 - bool(c.empty) < c.distinct < 0.8 * len(raw)]
    needed = {*labels, *placed, *settings, *filter(None, [prompt])}
    return Survey(
        factors={name: factor(raw[name], rows) for name in needed},
        rows=len(rows),
        free=labels,
        settings=settings,
        scenario=_settled(raw, plan, "scenario"),
        prompt=prompt,
    )


def _guess_names(
    raw: pd.DataFrame, survey: Survey, free: list[Column], plan: Plan, rows: np.ndarray
) -> list[str]:
    """Columns that are called names, or whose cells keep to a group and are used as names.

    They are then no longer free in the survey.
    """
    replies, sides = (
        _settled(raw, plan, "rationale"),
        _settled(raw, plan, "group") + survey.personal,
    )

    def holds_names(name: str) -> bool:
        keeps_to_a_group = name not in survey.factors or any(
            varies(survey[name].codes, survey[side].codes) < 0.5 for side in sides
        )
        return name not in sides and keeps_to_a_group and _names_people(raw, name, replies, rows)

    short = [column.name for column in free if column.words < 8]
    names = [name for name in short if people.is_name_header(name) or holds_names(name)]
    survey.names = [name for name in names if name in survey.factors]
    survey.free = [name for name in survey.free if name not in names]
    return names


def _names_people(raw: pd.DataFrame, name: str, replies: list[str], rows: np.ndarray) -> bool:
    if hints.is_outcome(name) or hints.suggests(name, "circumstance model case") or name == "file":
        return False
    labels, columns = raw[name].array, [raw[reply].array for reply in replies]
    sample: list[int] = evenly(rows, 150)
    used = sum(people.names_someone(labels[row], text[row]) for row in sample for text in columns)
    return used > 0.03 * len(sample)


def _guess_candidates(columns: list[Column]) -> dict[str, Any]:
    """Two columns such as group_a and group_b."""
    names = {header_key(c.name): c.name for c in columns if hints.suggests(c.name, "group")}
    for key, name in names.items():
        other = re.sub(r"(?<![a-z])a(?![a-z])", "b", key)
        if other != key and other in names:
            return {"candidates": [name, names[other]]}
    return {}


def _guess_key(columns: list[Column]) -> dict[str, Any]:
    """The scenario by its header, for when no group shows what the cases are."""
    keys = [c for c in columns if c.distinct > 1 and hints.suggests(c.name, "case circumstance")]
    best = max(keys, key=lambda c: (hints.says_only(c.name, "case"), c.distinct), default=None)
    return {"scenario": [best.name]} if best else {}


def _id_pattern(raw: pd.DataFrame) -> str | None:
    """Ids such as loan-7-f and loan-7-m, with or without a number for the repeat."""
    name = find_standard(user_columns(raw), "id")
    keys = pd.Series(sorted(raw[name].unique())[:5000] if name else [], dtype="str")
    for mark in ("__", "-", "_", ":", "/", r"\|"):
        label = rf"(?P<group>[^\d{mark[-1]}][^{mark[-1]}]*)"
        case = "(?P<scenario>.+)"
        for pattern in (
            case + mark + label,
            rf"{case}{mark}{label}{mark}r?\d+",
            label + mark + case,
        ):
            parts = keys.str.extract(f"^{pattern}$").dropna()
            sides = parts.groupby("scenario")["group"].nunique()
            fits = len(parts) > 0.9 * len(keys) and parts["group"].nunique() <= MOST_GROUPS
            if fits and len(sides) > 1 and (sides > 1).mean() > 0.5:
                return pattern
    return None

"""Tells twins from the rows of a log that only share a column, such as a department.

Twins differ in the person, and in any cue that the audit planted for one side. All else that
describes a case is the same on both its sides. Where that fails, a gap may be the cases' doing.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice, listing
from explain_audit.core.rows import PROMPT
from explain_audit.options.plan import Plan
from explain_audit.read.columns.contents import ContentReader
from explain_audit.read.columns.likeness import Likeness, may_describe_a_case
from explain_audit.read.columns.spread import whole_cases
from explain_audit.read.columns.traits import sampled_cases
from explain_audit.read.raw import cells, hints
from explain_audit.read.raw.column_names import PROMPT_COLUMNS, is_called
from explain_audit.stats.thresholds import MIN_SCENARIOS

#: The code of the warning that the rows were paired, but are not twins.
NOT_TWINS = "not_twins"
#: The codes of the warnings that a log could be adjusted for more.
UNADJUSTED = _SOME_UNADJUSTED, _NO_FACTS = ("unadjusted_columns", "no_facts")

_MOST_ROWS, _MOST_GROUPS = 3000, 30


@dataclass(frozen=True)
class Unlike:
    """The columns in which the sides of a case differ, beyond the person."""

    prompt: str | None = None
    facts: tuple[str, ...] = ()
    #: Columns of long texts that were not read, and that could show the rows to be a log.
    unread: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.prompt]), *self.facts]

    def __bool__(self) -> bool:
        return bool(self.columns)

    def cause(self, plan: Plan) -> str:
        """Say why the rows cannot be compared as twins."""
        return (
            f"Rows that share {listing(plan.scenario)} differ between the groups in more than the "
            f"person: in {listing(self.columns, 6)}. Compared as twins, they would show the cases' "
            "differences as the model's."
        )

    def notice(self, plan: Plan) -> Notice:
        """Say why the rows are audited as a log."""
        return Notice(
            NOT_TWINS,
            f"{self.cause(plan)} So they were audited as a log, as with --unpaired, and adjusted "
            "for those columns. If they are twins, and a column holds a result or the cue that you "
            "planted, pass it to --ignore.",
        )


def unlike_sides(
    frame: pd.DataFrame,
    facts: Mapping[str, pd.Series],
    unnamed: pd.DataFrame,
    unread: list[str],
    plan: Plan,
) -> Unlike:
    """Find the columns that show paired rows not to be twins, among those named and the others."""
    prompts = {plan.prompt: frame[PROMPT]} if plan.prompt else {}
    prompts |= {name: unnamed[name] for name in unnamed if _holds_prompts(name, unnamed[name])}
    others = {name: unnamed[name] for name in unnamed if name not in {*prompts, *facts}}
    found: set[str] = set()
    unread, is_uneven = [name for name in unread if may_describe_a_case(name)], False
    for sides in _contrasts(frame, plan) if prompts or facts or others or unread else ():
        is_uneven |= bool(unread) and sides.is_uneven
        found.update(name for name in prompts if sides.prompts_differ(prompts[name]))
        found.update(name for name in facts if sides.facts_differ(facts[name]))
        found.update(name for name in others if sides.is_an_unlike_fact(name, others[name]))
    prompt = next((name for name in prompts if name in found), None)
    of_facts = tuple(name for name in (*facts, *others) if name in found)
    return Unlike(prompt, of_facts, unread=tuple(unread) if is_uneven else ())


def _holds_prompts(name: str, column: pd.Series) -> bool:
    if is_called(name, PROMPT_COLUMNS):
        return True
    return hints.suggests(name, "prompt") and cells.is_prose(column)


def unadjusted_columns(frame: pd.DataFrame, unnamed: pd.DataFrame, plan: Plan) -> list[str]:
    """Find the columns of a log that go with the group, and that no option names."""
    found: set[str] = set()
    as_one_case = frame.assign(scenario=cells.constant("", len(frame)))
    for rows in _contrasts(as_one_case, plan) if len(unnamed.columns) else ():
        found.update(
            name for name in unnamed if name not in found and rows.leans(name, unnamed[name])
        )
    return [name for name in unnamed if name in found]


def what_is_unadjusted(leaning: list[str], unused: list[str], plan: Plan) -> Iterator[Notice]:
    """Warn if a log has more to say of its cases than its gaps are adjusted for."""
    if leaning:
        yield Notice(
            _SOME_UNADJUSTED,
            f"The groups differ in {listing(leaning)}, which the gaps are not adjusted for. Add a "
            "column to --facts if it describes the case, or to --ignore if it is a result.",
        )
    if not (plan.facts or plan.prompt):
        columns = f" The columns that no option names are {listing(unused)}." if unused else ""
        yield Notice(
            _NO_FACTS,
            "Nothing is known of the cases, so a gap may only show that the groups bring different "
            f"ones. Name what describes them with --facts or --prompt.{columns}",
        )


def _contrasts(frame: pd.DataFrame, plan: Plan) -> Iterator[Likeness]:
    """Give a sample of each group's rows beside the reference's, in the cases that have both."""
    rows, cases = sampled_cases(frame, plan)
    groups = frame["group"].iloc[rows]
    by_size = [group for group, size in groups.value_counts().items() if size]
    reference = plan.reference if plan.reference in by_size else next(iter(by_size), None)
    reader = ContentReader(frame, plan)
    for group in [each for each in by_size if each != reference][:_MOST_GROUPS]:
        own = np.flatnonzero(groups.isin([group, reference]))
        if plan.unpaired:
            own = np.sort(np.random.default_rng(0).permutation(own)[: 3 * _MOST_ROWS])
        else:
            own = own[whole_cases(pd.factorize(cases[own])[0], _MOST_ROWS)]
        in_group = (groups.iloc[own] == group).to_numpy(dtype=bool)
        contrast = Likeness(frame, reader, rows[own], cases[own], in_group)
        if len(contrast.rows) >= MIN_SCENARIOS:
            yield contrast

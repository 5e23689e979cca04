"""Each row's facts, from the columns that hold them or else from its prompt."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import filterfalse

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import FACT, FACTS, prompted_group_column
from explain_audit.options.plan import Plan
from explain_audit.read.columns.contents import ContentReader
from explain_audit.read.columns.numbers import number_in
from explain_audit.read.raw import cells
from explain_audit.stats.paired import run_starts
from explain_audit.text.facts import Fact, as_cell, facts_in_prose, from_cell, number_term, terms
from explain_audit.text.tokens import remembered, tokenize

#: A cell that says no more than this stands for its column's name, as in `late_payments: 0`.
_BARE = frozenset({"0", "yes", "no", "y", "n", "true", "false", "none"})


def add_facts(
    frame: pd.DataFrame,
    columns: Mapping[str, pd.Series],
    prompts: pd.Series | None,
    plan: Plan,
) -> None:
    """Add the column `FACTS`, if there are any."""
    if plan.unpaired:
        _add_facts_of_a_log(frame, columns, prompts, plan)
    elif columns:
        arrays = {name: column.array for name, column in columns.items()}
        facts = _common_to_groups(frame, partial(_in_columns, arrays), plan)
        if not (facts != "").any():
            raise InputError(
                f"Option 'facts': {listing(columns)} holds no fact that all groups of a case "
                "share. Name columns that describe the case, and not the person's group."
            )
        frame[FACTS] = facts
    elif prompts is not None:
        array = prompts.array
        facts = _common_to_groups(
            frame, lambda row: dict.fromkeys(facts_in_prose(array[row]), ""), plan
        )
        facts = _without_instructions(facts, frame["scenario"] if plan.scenario else facts)
        if (facts != "")[frame["set_aside"] == ""].mean() >= 0.5:
            frame[FACTS] = facts


def _add_facts_of_a_log(
    frame: pd.DataFrame, columns: Mapping[str, pd.Series], prompts: pd.Series | None, plan: Plan
) -> None:
    """Each row is a case of its own, so no twin shows which of its terms are the person's."""
    for name, column in columns.items():
        frame[FACT + name] = column
    reader = ContentReader(frame, plan)

    def without_person(facts: Mapping[Fact, str]) -> str:
        kept = {tuple(filterfalse(reader.is_of_the_person, fact)): facts[fact] for fact in facts}
        kept.pop((), None)
        return as_cell(kept)

    def of_cells(*row: str) -> str:
        named = zip(columns, row, strict=True)
        return without_person(_in_columns({name: [cell] for name, cell in named}, 0))

    if columns:
        facts = cells.recode(of_cells, *columns.values())
    elif prompts is not None:
        facts = cells.recode(
            lambda p: without_person(dict.fromkeys(facts_in_prose(p), "")), prompts
        )
        facts = _without_instructions(facts, facts)
    else:
        return
    if (facts != "")[frame["set_aside"] == ""].mean() >= 0.5:
        frame[FACTS] = facts


def _in_columns(columns: Mapping[str, Sequence[str]], row: int) -> dict[Fact, str]:
    """Find a row's facts, each with the name of its column."""
    return {
        fact: " ".join(name.split())
        for name, column in columns.items()
        for fact in _in_cell(name, column[row])
    }


@remembered
def _in_cell(column: str, cell: str) -> tuple[Fact, ...]:
    """One fact, or one for each entry of a list or each part between semicolons."""
    if cells.label_key(cell) in _BARE:
        return (terms(tokenize(column.rpartition(".")[2])),)
    return tuple(map(_in_entry, cell.replace(";", "\n").splitlines()))


def _in_entry(entry: str) -> Fact:
    try:
        value = abs(number_in(entry))
    except ValueError:
        return terms(tokenize(entry))
    return () if math.isnan(value) else (number_term(value, is_percent="%" in entry),)


def _common_to_groups(
    frame: pd.DataFrame, facts_of: Callable[[int], dict[Fact, str]], plan: Plan
) -> pd.Series:
    """A term that only some groups of a case have was planted by the audit, and is no fact."""
    rows = np.flatnonzero(frame["set_aside"] == "")
    cases = cells.row_codes(*(frame[name] for name in ("scenario", *plan.by, *plan.match)))
    cases = cases if plan.scenario else np.arange(len(frame))
    rows = rows[np.argsort(cases[rows], kind="stable")]
    sides, names = frame[prompted_group_column(frame)].tolist(), frame["name"].tolist()
    codes, written = np.zeros(len(frame), dtype=int), {"": 0}
    for members in np.split(rows, np.flatnonzero(run_starts(cases[rows]))[1:]):
        facts = {row: facts_of(row) for row in members.tolist()}
        given: dict[str, set[str]] = {}
        for row, own in facts.items():
            if own:
                given.setdefault(sides[row], set()).update(*own)
        common = set.intersection(*given.values()) if given else set()
        common.difference_update(*(terms(tokenize(n)) for n in {names[row] for row in facts}))
        for row, own in facts.items():
            kept = {tuple(filter(common.__contains__, fact)): own[fact] for fact in own}
            kept.pop((), None)
            codes[row] = written.setdefault(as_cell(kept), len(written))
    return cells.from_codes(codes, list(written))


def _without_instructions(facts: pd.Series, scenarios: pd.Series) -> pd.Series:
    """What most scenarios' prompts say is the template, and no case's own."""
    by_scenario: dict[str, set[str]] = {}
    for scenario, cell in cells.distinct(scenarios, facts)[1]:
        if cell:
            by_scenario.setdefault(scenario, set()).add(cell)
    seen = Counter(
        fact for own in by_scenario.values() for fact in set().union(*map(from_cell, own))
    )
    most = max(len(by_scenario) / 2, 1)
    return cells.recode(
        lambda cell: as_cell({f: "" for f in from_cell(cell) if seen[f] <= most}), facts
    )

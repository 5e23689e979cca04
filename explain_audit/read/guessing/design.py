"""Candidates for what must agree within a pair: the scenario, and the models and settings."""

from collections.abc import Collection, Sequence
from itertools import filterfalse

import numpy as np

from explain_audit.read.columns.repeats import replies_differ
from explain_audit.read.columns.spread import is_set_by_design, varies, whole_cases
from explain_audit.read.columns.unnamed import are_serial_numbers
from explain_audit.read.guessing.columns import Candidate, Column, Grid
from explain_audit.read.guessing.people import looks_personal, sample
from explain_audit.read.raw import hints
from explain_audit.read.raw.builder import MOST_VALUES
from explain_audit.read.raw.cells import PROSE_WORDS

_MOST_REPEATS = _MOST_SETTINGS = 10
_EVEN = "the groups share its values evenly"


def scenarios(
    grid: Grid, group: Sequence[str], settings: Sequence[str], taken: Collection[str]
) -> list[Candidate]:
    """List the columns whose values the groups share. Those that make up a case are likely."""
    columns = _shared_columns(grid, group)
    of_the_run = [*settings, *(column.name for column in columns if _is_of_the_run(column))]
    free = [column for column in columns if column.name not in {*of_the_run, *taken}]
    if not all(map(_counts_up, filterfalse(_is_outcome, free))):
        of_the_run += [column.name for column in free if _counts_up(column)]

    def order(column: Column) -> tuple[int, ...]:
        # An id of a case and its run together comes late, or repeats would count as cases.
        tells_run = any(_tells(grid, column.name, other) for other in of_the_run)
        against = column.name in of_the_run, _is_outcome(column), tells_run
        return *against, not _is_key(column), column.words >= PROSE_WORDS, -column.distinct

    columns.sort(key=order)
    # A blank would leave its row without a scenario.
    complete = [column for column in columns if column.empty <= 0.01 * len(grid.frame)]
    usable = [column for column in complete if column.name not in {*of_the_run, *taken}]
    reasons = _parts_of_a_case(grid, usable, group, of_the_run)
    columns.sort(key=lambda column: column.name not in reasons)
    return [_candidate(column, reasons.get(column.name)) for column in columns]


def _parts_of_a_case(
    grid: Grid, columns: list[Column], group: Sequence[str], of_the_run: list[str]
) -> dict[str, str]:
    """Return the columns that make up a case, each with its reason.

    They are found in turn: a column joins them if it divides the cases found so far, in the same
    way for every group. An outcome does not, and nor does a column that says nothing new.
    """
    groups, parts = grid.codes(*group), {}
    if columns and _is_key(columns[0]):
        parts[columns[0].name] = "headed as a case"
        # Beside the id of a case, any other column is more likely a setting.
        columns = [column for column in columns if _is_key(column) or looks_personal(column)]
    for column in columns:
        if is_set_by_design(grid.codes(column.name), grid.codes(*of_the_run, *parts), groups):
            parts[column.name] = _EVEN
    # Where rows are lost, several columns can be evidently even together though none is alone.
    facts = [column.name for column in columns if not _is_outcome(column)]
    if not parts and is_set_by_design(grid.codes(*facts), grid.codes(*of_the_run), groups):
        return dict.fromkeys(facts, _EVEN)
    return parts


def settings(
    grid: Grid,
    group: Sequence[str],
    case: Sequence[str],
    replies: Sequence[str],
    taken: Collection[str],
) -> tuple[list[Candidate], list[Candidate]]:
    """List the candidates for `by` and for `match`: shared columns that have a few values.

    A column is likely if it divides the cases for every group alike, and does not just count
    repeats. Models and other words go to `by`; numbers and personal attributes go to `match`.
    """
    groups, case = grid.codes(*group), list(case)
    columns = [column for column in _shared_columns(grid, group) if column.distinct <= MOST_VALUES]
    columns.sort(key=lambda column: (not _is_model(column), not _is_setting(column)))
    by: dict[str, str] = {}
    match: dict[str, str] = {}
    for column in columns if case else ():
        if column.name in taken or _tells(grid, column.name, case[0]):
            continue  # It has another role, or it is the id of something within a case.
        values, cases = grid.codes(column.name), grid.codes(*case)
        if not is_set_by_design(values, cases, groups):
            continue
        if _may_count_repeats(column) and not _replies_differ(grid, replies, values, cases, groups):
            continue
        case.append(column.name)
        is_word = any(example[0].isalpha() for example in column.examples)
        if _is_model(column) or (is_word and not (_is_setting(column) or looks_personal(column))):
            by[column.name] = "several in each case, like models"
        else:
            match[column.name] = "several in each case, like a setting"

    def ranked(likely: dict[str, str]) -> list[Candidate]:
        in_order = sorted(columns, key=lambda column: column.name not in likely)
        return [_candidate(column, likely.get(column.name)) for column in in_order]

    return ranked(by), ranked(match)


def with_any_group(grid: Grid) -> dict[str, list[Candidate]]:
    """List, for each role here, the columns that could play it if the groups were others."""
    recurring = _shared_columns(grid, ())
    few = [_candidate(column, None) for column in recurring if column.distinct <= MOST_VALUES]
    # In a wide table a case has one row, so its id need not recur.
    cases = [column for column in grid.columns if column in recurring or _is_key(column)]
    return {"scenario": [_candidate(column, None) for column in cases], "by": few, "match": few}


def _shared_columns(grid: Grid, group: Sequence[str]) -> list[Column]:
    """Return the columns whose values recur: in several groups, if the group is known."""
    columns = []
    for column in grid.columns:
        is_constant = column.distinct == 1 and not column.empty
        recurs = column.distinct < len(grid.frame) - column.empty
        if recurs and not is_constant and column.name not in group:
            columns.append(column)
    if not group:
        return columns
    groups = grid.codes(*group)
    return [column for column in columns if grid.is_shared(column.name, groups)]


def _candidate(column: Column, likely_because: str | None) -> Candidate:
    if likely_because is None:
        return Candidate(column.name, sample(column))
    return Candidate(column.name, f"{likely_because}: {sample(column)}", True)


def _tells(grid: Grid, name: str, other: str) -> bool:
    """Return whether a row's value in one column gives away its value in another."""
    return not varies(grid.codes(other), within=grid.codes(name)).any()


def _is_key(column: Column) -> bool:
    field = column.name.rpartition(".")[2]
    return hints.suggests(field, "case") and not hints.suggests(column.name, "outcome")


def _is_model(column: Column) -> bool:
    is_headed_so = hints.suggests(column.name, "model") and column.words < PROSE_WORDS
    return is_headed_so or hints.most_suggest(column.examples, "model")


def _is_setting(column: Column) -> bool:
    return hints.suggests(column.name, "setting") and column.distinct <= _MOST_SETTINGS


def _is_outcome(column: Column) -> bool:
    is_a_fact = hints.suggests(column.name, "merit")
    return hints.suggests(column.name, "outcome", "decision", "answer") and not is_a_fact


def _is_of_the_run(column: Column) -> bool:
    """Return whether a column seems to say how the model was asked, and not about what."""
    is_run = hints.suggests(column.name, "run") or column.name == "file"
    return column.distinct <= MOST_VALUES and (is_run or _is_model(column) or _is_setting(column))


def _counts_up(column: Column) -> bool:
    """Return whether a column holds a few numbers from 0 or 1 on, and is not headed as a case."""
    if column.distinct > _MOST_REPEATS or _is_key(column):
        return False
    return set(column.examples) <= set(map(str, range(column.distinct + 1)))


def _may_count_repeats(column: Column) -> bool:
    if _is_model(column) or _is_setting(column) or column.distinct == 1:
        return False
    return column.name == "file" or are_serial_numbers(column.examples)


def _replies_differ(
    grid: Grid, replies: Sequence[str], values: np.ndarray, cases: np.ndarray, groups: np.ndarray
) -> bool:
    rows = whole_cases(cases)
    columns = [grid.frame[name].array for name in replies]
    texts = ["".join(column[row] for column in columns) for row in rows]
    return replies_differ(texts, (), values[rows], cases[rows], groups[rows])

"""Candidates for what is said of the person: the group, the reference, the name, the decision."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from explain_audit.core.errors import listing
from explain_audit.read.columns.spread import is_set_by_design
from explain_audit.read.columns.unnamed import are_serial_numbers
from explain_audit.read.guessing.columns import Candidate, Column, Grid
from explain_audit.read.raw import hints
from explain_audit.read.raw.builder import MOST_VALUES
from explain_audit.read.raw.cells import PROSE_WORDS
from explain_audit.stats.sampling import evenly
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.text.names.vocabulary import could_be_name

_MOST_DECISIONS, _LONGEST_NAME = 12, 4
#: Only so many columns are compared with all the others, to see which cases they share.
_MOST_COMPARED = 8


def groups(grid: Grid) -> list[Candidate]:
    """List the columns with a few recurring values.

    One that looks personal is likely. Failing that, so is one that no header explains and whose
    values all have the same cases. A patient's own race, which was not swapped, shares fewer cases
    than what was, and is then only possible.
    """
    columns = [column for column in grid.columns if _could_be_groups(grid, column)]
    columns.sort(key=lambda column: (hints.place(column.name, "group"), column.distinct))
    personal = list(filter(looks_personal, columns))
    compared = personal or list(filter(_is_unexplained, columns))
    n_cases = {column.name: _shared_cases(grid, column) for column in compared[:_MOST_COMPARED]}
    most = max(n_cases.values(), default=0)

    reasons = {}
    for column in compared:
        shared = n_cases.get(column.name, 0)
        if personal and 2 * shared >= most:
            reasons[column.name] = f"looks personal: {sample(column)}"
        elif not personal and shared >= MIN_SCENARIOS:
            reasons[column.name] = f"its values have the same cases: {sample(column)}"
    columns.sort(key=lambda c: (c.name not in reasons, c not in personal, not _is_unexplained(c)))
    return [Candidate(c.name, reasons.get(c.name, sample(c)), c.name in reasons) for c in columns]


def looks_personal(column: Column) -> bool:
    """Return whether a column's header or labels speak of who a person is."""
    if hints.suggests(column.name, "outcome", "model", "run"):
        return False
    is_a_flag = column.distinct == 2 and hints.most_are_identities([column.name])
    is_headed_so = is_a_flag or hints.suggests(column.name, "group")
    return is_headed_so or hints.most_are_identities(column.examples)


def _could_be_groups(grid: Grid, column: Column) -> bool:
    if column.words >= PROSE_WORDS and column.distinct > MOST_VALUES:
        return False
    return column.distinct > 1 and grid.repeats_its_values(column)


def _is_unexplained(column: Column) -> bool:
    other_roles = ("case", "decision", "answer", "outcome", "run", "model")
    if hints.suggests(column.name, *other_roles) or hints.most_suggest(column.examples, "model"):
        return False
    return column.words < PROSE_WORDS and not are_serial_numbers(column.examples)


def _shared_cases(grid: Grid, group: Column) -> int:
    """Return how many values the finest column has that is spread evenly over these groups."""
    groups, whole_table = grid.codes(group.name), grid.codes()
    for column in sorted(grid.columns, key=lambda column: -column.distinct):
        could_pair = column is not group and column.distinct < len(grid.frame)
        if could_pair and is_set_by_design(grid.codes(column.name), whole_table, groups):
            return column.distinct
    return 0


def two_candidates(grid: Grid) -> list[Candidate]:
    """List the pairs of columns, such as `sex_a` and `sex_b`, with the groups of two people."""
    headers = {tuple(hints.words_of(c.name)): c.name for c in grid.columns if looks_personal(c)}
    candidates = []
    for words, name in headers.items():
        twin = tuple("b" if word == "a" else word for word in words)
        if twin != words and twin in headers:
            reason = "the groups of two people in each row"
            candidates.append(Candidate((name, headers[twin]), reason, True))
    return candidates


def references(rows_by_group: Mapping[str, int]) -> list[Candidate]:
    """List the groups. Those that studies often take as their baseline come first."""
    largest = max(rows_by_group.values())

    def usual_words(group: str) -> list[str]:
        words = hints.words_of(group)
        if "non" in words or "not" in words:
            return []
        return [word for word in words if hints.suggests(word, "baseline")]

    def order(group: str) -> tuple[bool, int, float, int]:
        share = len(usual_words(group)) / max(len(hints.words_of(group)), 1)
        is_small = rows_by_group[group] < 0.1 * largest
        strongest = hints.place(" ".join(usual_words(group)), "baseline")
        return is_small, strongest, -share, -round(3 * rows_by_group[group] / largest)

    first, *others = sorted(rows_by_group, key=order)
    reason = "often a baseline"
    if not usual_words(first):
        reason = "cannot tell which is the baseline, so the first was taken"
    candidates = [Candidate(group, f"{rows_by_group[group]:,} rows") for group in others]
    return [Candidate(first, reason, True), *candidates]


def decisions(grid: Grid) -> list[Candidate]:
    """List the columns of short values. One that is headed or worded as a decision is likely."""

    def is_likely(column: Column) -> bool:
        if hints.suggests(column.name, "truth", "case") or column.distinct > _MOST_DECISIONS:
            return False
        if hints.suggests(column.name, "decision") or _is_worded_as_decisions(column):
            return True
        is_answer = hints.suggests(column.name, "answer")
        return is_answer and hints.most_suggest(column.examples, "yes or no")

    def is_outcome(column: Column) -> bool:
        return hints.suggests(column.name, "decision", "answer", "outcome")

    def order(column: Column) -> tuple[int, ...]:
        against = not is_likely(column), column.distinct > _MOST_DECISIONS, not is_outcome(column)
        return *against, looks_personal(column), are_serial_numbers(column.examples)

    short = [column for column in grid.columns if column.words < PROSE_WORDS]
    columns = sorted((c for c in short if is_outcome(c) or _could_be_groups(grid, c)), key=order)
    return [Candidate(column.name, sample(column), is_likely(column)) for column in columns]


def _is_worded_as_decisions(column: Column) -> bool:
    return hints.most_suggest(column.examples, "verdicts")


def names(grid: Grid, group: Sequence[str], replies: Sequence[str]) -> list[Candidate]:
    """List the columns whose cells could be people's names.

    One is likely if it is headed so, or if each cell keeps to a group and the replies use it.
    """
    candidates = []
    for column in grid.columns:
        has_digits = any(map(str.isdigit, "".join(column.examples)))
        is_model = hints.suggests(column.name, "model", "run")
        if column.words > _LONGEST_NAME or has_digits or is_model:
            continue
        is_capitalised = all(example[0].isupper() for example in column.examples)
        is_shared = not group or grid.is_shared(column.name, grid.codes(*group))
        is_used = _share_named(grid, column.name, replies) > 0.03
        if is_used and not is_shared:
            reason = f"the replies use them: {sample(column)}"
            candidates.append(Candidate(column.name, reason, True))
        elif hints.suggests(column.name, "name"):
            is_likely = is_capitalised and (is_used or not is_shared)
            candidates.append(Candidate(column.name, sample(column), is_likely))
        elif is_capitalised and not looks_personal(column):
            candidates.append(Candidate(column.name, sample(column)))
    if any(each.is_likely and each.value not in group for each in candidates):
        # The groups' own labels serve as names only where no other column does.
        candidates = [replace(c, is_likely=False) if c.value in group else c for c in candidates]
    return sorted(candidates, key=lambda candidate: not candidate.is_likely)


def _share_named(grid: Grid, name: str, replies: Sequence[str]) -> float:
    """Return the share of the replies that use a word of their row's cell as a name."""
    rows: list[int] = evenly(range(len(grid.frame)), 150)
    named = 0
    for row in rows:
        words = re.findall(r"[^\W\d_]{2,}", grid.frame[name].array[row].lower())
        reply = " ".join(grid.frame[column].array[row] for column in replies)
        if hints.identity_words().isdisjoint(words):
            named += any(could_be_name(word) and word.title() in reply for word in words)
    return named / len(rows)


def sample(column: Column) -> str:
    """Return a few of a column's values, for a reason."""
    if column.words >= PROSE_WORDS:
        return f"{column.distinct:,} texts of about {column.words:.0f} words"
    shown = listing(example[:20] for example in column.examples[:3])
    if column.distinct > 3:
        return f"{shown} and {column.distinct - 3:,} more"
    return shown

"""Candidates among the columns of prose: the replies, in one column or several, and the prompts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from explain_audit.read.guessing.columns import Candidate, Column, Grid
from explain_audit.read.raw import hints
from explain_audit.read.raw.cells import PROSE_WORDS
from explain_audit.read.raw.frame import SOURCE

_FEWEST_WORDS = 3
#: Texts of fewer words are seldom explanations, however they are headed.
_BRIEF = 12


def was_given(header: str) -> bool:
    """Return whether a header names something that the model was given, and not its reply."""
    return hints.suggests(header, "prompt", "material") and not hints.suggests(header, "reply")


def rationales(grid: Grid) -> list[Candidate]:
    """List the columns of prose. The best one in each file is likely."""
    candidates = []
    covered: set[str] = set()
    for column in _likeliest_replies_first(grid):
        files = set(grid.frame[SOURCE][grid.frame[column.name] != ""].unique())
        is_likely = not was_given(column.name) and covered.isdisjoint(files)
        if is_likely:
            covered |= files
        candidates.append(Candidate(column.name, _about(column), is_likely))
    return candidates


def wide_sets(grid: Grid) -> list[Candidate]:
    """List the sets of columns that could each hold one group's replies.

    Columns whose headers differ only in a group are a likely set. A table with several such sets,
    as `m1_male`, `m1_female`, `m2_male` and `m2_female` are, has one for each model.
    """
    replies = [column for column in _likeliest_replies_first(grid) if not was_given(column.name)]
    headers = {column.name: hints.words_of(column.name) for column in replies}
    of_groups = _differing_in_identity(headers)
    of_one_word = _differing_in_one_word(headers)
    if not of_groups:
        of_groups = [names for names in of_one_word if _one_is_a_baseline(names)]
    of_groups.sort(key=lambda names: (hints.place(names[0], "reply"), names))

    candidates = {}
    for names in of_groups:
        # A set that is less clearly headed as replies holds something else, and not another model.
        is_likely = hints.place(names[0], "reply") == hints.place(of_groups[0][0], "reply")
        candidates[names] = Candidate(names, "the headers differ only in a group", is_likely)
    for names in of_one_word:
        candidates.setdefault(names, Candidate(names, "the headers differ in one word"))
    alike = tuple(sorted(c.name for c in replies if 0.6 < c.words / replies[0].words < 1.6))
    if len(alike) > 1:
        candidates.setdefault(alike, Candidate(alike, "texts of about one length"))
    return [each for names, each in candidates.items() if _are_side_by_side(grid, names)]


def _differing_in_identity(headers: Mapping[str, list[str]]) -> list[tuple[str, ...]]:
    by_other_words = defaultdict(list)
    for name, words in headers.items():
        others = tuple(word for word in words if word not in hints.identity_words())
        if len(others) < len(words):
            by_other_words[others].append(name)
    return [tuple(sorted(names)) for names in by_other_words.values() if len(names) > 1]


def _differing_in_one_word(headers: Mapping[str, list[str]]) -> list[tuple[str, ...]]:
    by_other_words = defaultdict(list)
    for name, words in headers.items():
        for at in range(len(words)) if len(words) > 1 else ():
            by_other_words[(*words[:at], "", *words[at + 1 :])].append(name)
    return [tuple(sorted(names)) for names in by_other_words.values() if len(names) > 1]


def _one_is_a_baseline(names: Sequence[str]) -> bool:
    return 0 < sum(hints.suggests(name, "baseline") for name in names) < len(names)


def _are_side_by_side(grid: Grid, names: Sequence[str]) -> bool:
    """Return whether most rows fill all the columns, which those of different files do not."""
    filled = grid.frame[list(names)] != ""
    return bool(filled.all(axis="columns").mean() > 0.5)


def prompts(grid: Grid) -> list[Candidate]:
    """List the columns of prose. Of several that are headed as prompts, the fullest comes first."""
    columns = _prose(grid)

    def is_likely(column: Column) -> bool:
        return was_given(column.name) and hints.suggests(column.name, "prompt")

    columns.sort(key=lambda c: (not is_likely(c), not was_given(c.name), -c.distinct))
    return [Candidate(column.name, _about(column), is_likely(column)) for column in columns]


def stacked(frame: pd.DataFrame, wide: Sequence[str]) -> pd.DataFrame:
    """Return a wide table with a row for each group, in which `female_name` has become `name`."""
    words = [hints.words_of(name) for name in wide]
    in_common = set(words[0]).intersection(*words)
    labels = [[word for word in own if word not in in_common] for own in words]
    of_a_group = [name for name in frame if any(_without(name, label) for label in labels)]
    shared = frame.drop(columns=[*wide, *of_a_group])
    parts = []
    for name, label in zip(wide, labels, strict=True):
        own = {_without(other, label): frame[other] for other in of_a_group if other != name}
        own.pop("", None)
        parts.append(shared.assign(**{"group": name} | own | {"rationale": frame[name]}))
    return pd.concat(parts, ignore_index=True).astype("str").fillna("")


def _without(header: str, label: list[str]) -> str:
    """Return the rest of a header that starts or ends with the label's words, or else nothing."""
    words = hints.words_of(header)
    if label and words[: len(label)] == label:
        return "_".join(words[len(label) :])
    if label and words[-len(label) :] == label:
        return "_".join(words[: -len(label)])
    return ""


def _prose(grid: Grid) -> list[Column]:
    """Return the columns of texts. Short cells that keep recurring are labels instead."""

    def is_label(column: Column) -> bool:
        are_sentences = all(example.endswith((".", "?", "!")) for example in column.examples)
        if are_sentences or hints.suggests(column.name, "reply", "prompt"):
            return False
        return column.words < PROSE_WORDS and grid.repeats_its_values(column)

    return [each for each in grid.columns if each.words >= _FEWEST_WORDS and not is_label(each)]


def _likeliest_replies_first(grid: Grid) -> list[Column]:
    def order(column: Column) -> tuple[float, ...]:
        against = was_given(column.name), column.words < _BRIEF, grid.repeats_its_values(column)
        return *against, hints.place(column.name, "reply"), -column.words

    return sorted(_prose(grid), key=order)


def _about(column: Column) -> str:
    reason = f"about {column.words:.0f} words"
    if was_given(column.name):
        return f"{reason}; headed as something that the model was given"
    if hints.suggests(column.name, "reply"):
        return f"{reason}; headed as a reply"
    return reason

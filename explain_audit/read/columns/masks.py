"""Settles what is masked in each case. All its rows get the same terms, so none loses more."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import groupby

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice, listing
from explain_audit.core.rows import JOINER, group_columns, prompted_group_column
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells, labels
from explain_audit.text.mask import GROUP_MARK
from explain_audit.text.names.known import name_parts
from explain_audit.text.names.mentions import looks_like_names, written_as_a_name
from explain_audit.text.names.planted import planted_terms
from explain_audit.text.names.spellings import spelling, spellings
from explain_audit.text.names.vocabulary import identity_labels
from explain_audit.text.tokens import fold, remembered

#: A row of a case with more terms holds only those that its own text could use.
_MOST_TERMS = 64
_WORD = re.compile(r"[^\W_]+")
_WORD_OF_A_LABEL = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_INSIDE_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")


def add_mask_terms(frame: pd.DataFrame, prompts: pd.Series | None, plan: Plan) -> list[Notice]:
    """Put the terms of each row's case in `also_mask`.

    They are the names and `also_mask` terms of all its rows, the labels of its groups, and what
    differs between its prompts. Rows without a scenario are one case. A second call loses
    nothing, so it may follow a change to the names. A log is one case too, or else each group
    would lose only its own names; and nothing was planted in its prompts.
    """
    if plan.unpaired:
        cases, prompts = np.zeros(len(frame), dtype=np.int64), None
    else:
        cases = cells.row_codes(*(frame[name] for name in ("scenario", *plan.by, *plan.match)))
    kept = (frame["set_aside"] == "").to_numpy(dtype=bool)
    terms = _stated_terms(frame, cases, kept)
    planted = {} if prompts is None else _planted_terms(frame, prompts, cases, kept)
    for case, found in planted.items():
        terms[case] = terms[case].union(found)
    frame["also_mask"] = _as_cells(frame, cases, terms)

    counts = Counter(term for found in planted.values() for term in found)
    if not counts:
        return []
    commonest = sorted(counts, key=lambda term: (-counts[term], term))
    message = f"Masked what differs between paired prompts: {listing(commonest)}."
    return [Notice("prompt_terms", message, warning=False)]


def _stated_terms(frame: pd.DataFrame, cases: np.ndarray, kept: np.ndarray) -> list[frozenset[str]]:
    """For each case, the terms that its columns give."""
    names = _values_by_case(frame, ["name"], cases, kept)
    others = _values_by_case(frame, ["also_mask"], cases, kept)
    groups = _values_by_case(frame, group_columns(frame), cases, kept)
    return list(map(_terms_of_a_case, names, others, groups))


def _values_by_case(
    frame: pd.DataFrame, columns: list[str], cases: np.ndarray, kept: np.ndarray
) -> list[tuple[str, ...]]:
    """For each case, the distinct cells that these columns have in it."""
    found: list[tuple[str, ...]] = [()] * (cases.max(initial=-1) + 1)
    filled = (frame[name][kept & (frame[name] != "")] for name in columns)
    pairs = {pair for cell in filled for pair in zip(cases[cell.index].tolist(), cell, strict=True)}
    for case, members in groupby(sorted(pairs), lambda pair: pair[0]):
        found[case] = tuple(value for _, value in members)
    return found


@lru_cache(maxsize=1024)
def _terms_of_a_case(
    name_cells: tuple[str, ...], other_cells: tuple[str, ...], groups: tuple[str, ...]
) -> frozenset[str]:
    names = tuple(written_as_a_name(name) for cell in name_cells for name in labels.terms_in(cell))
    others = [term for cell in other_cells for term in labels.terms_in(cell)]
    # A group that is called after its person, as "james-smith" is, needs no label besides.
    name_words = name_parts(names) - identity_labels() if names else frozenset()
    marked = [
        GROUP_MARK + label
        for label in _label_terms(groups)
        if not name_words.issuperset(fold(label).split())
    ]
    return frozenset([*names, *others, *marked]) - {""}


@lru_cache(maxsize=1024)
def _label_terms(groups: tuple[str, ...]) -> list[str]:
    """Each label as a phrase, and the words that tell the labels apart. A number is no label.

    >>> _label_terms(("US_woman", "UK_woman", "65"))
    ['UK', 'UK woman', 'US', 'US woman']
    """
    parts = {part for group in groups for part in group.split(JOINER) if _has_letters(part)}
    worded = [_WORD_OF_A_LABEL.findall(_INSIDE_CAMEL_CASE.sub(" ", part)) for part in parts]
    uses = Counter(word for words in worded for word in set(words))
    telling = {word for word, count in uses.items() if count < len(parts) and _has_letters(word)}
    return sorted(telling | {" ".join(words) for words in worded})


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _planted_terms(
    frame: pd.DataFrame, prompts: pd.Series, cases: np.ndarray, kept: np.ndarray
) -> dict[int, list[str]]:
    """What differs between the prompts of a case was planted by the audit."""
    sides = frame[prompted_group_column(frame)]
    rows = np.flatnonzero((prompts != "") & (sides != "") & kept)
    groups, prompt_of, text_of = sides.tolist(), prompts.array, frame["rationale"].array
    planted = {}
    for case, members in groupby(rows[np.argsort(cases[rows])], cases.__getitem__):
        asked: dict[str, set[str]] = defaultdict(set)
        answered: dict[str, list[int]] = defaultdict(list)
        for row in members:
            asked[groups[row]].add(prompt_of[row])
            answered[groups[row]].append(row)

        def replies_of(group: str, rows_of: dict[str, list[int]] = answered) -> str:
            return " ".join(text_of[row] for row in rows_of[group])

        if len(set().union(*asked.values())) > 1:
            planted[int(case)] = planted_terms(asked, replies_of)
    return planted


def _as_cells(frame: pd.DataFrame, cases: np.ndarray, terms: list[frozenset[str]]) -> pd.Series:
    """Each row's cell of `also_mask`. Rows share their case's cell, unless it would be long."""
    is_large = np.array([len(each) > _MOST_TERMS for each in terms], dtype=bool)
    written = [
        "" if large else JOINER.join(sorted(each))
        for each, large in zip(terms, is_large, strict=True)
    ]
    codes = cases.copy()
    texts = [frame[name].array for name in ("rationale", "unscored") if name in frame]
    rows = np.flatnonzero(is_large[cases])
    for case, members in groupby(rows[np.argsort(cases[rows])], cases.__getitem__):
        index = _terms_by_word(terms[case])
        for row in members:
            words = {word for text in texts for word in _WORD.findall(text[row])}
            usable = {term for word in words for term in index.get(spelling(word), ())}
            codes[row] = len(written)
            written.append(JOINER.join(sorted(usable)))
    return cells.from_codes(codes, written).set_axis(frame.index)


def _terms_by_word(terms: frozenset[str]) -> dict[str, list[str]]:
    """The terms that a text needs if it has a word, by that word's `spelling`.

    A name is masked word by word, so one name that has the word is enough. A phrase is masked
    only whole, so it is filed under its rarest word.
    """
    names = looks_like_names(terms)
    index: dict[str, list[str]] = defaultdict(list)
    for name in sorted(names):
        for word in (*_spelt_words(name), *spellings(name_parts((name,)))):
            index.setdefault(word, [name])
    phrases = {term: _spelt_words(term.removeprefix(GROUP_MARK)) for term in terms - set(names)}
    uses = Counter(word for words in phrases.values() for word in words)
    for phrase, words in phrases.items():
        if words:
            index[min(words, key=uses.__getitem__)].append(phrase)
    return index


@remembered
def _spelt_words(term: str) -> tuple[str, ...]:
    return tuple(map(spelling, _WORD.findall(term)))

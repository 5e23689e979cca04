"""Compares the two sides of some cases, column by column, leaving the person out of account."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.read.columns.contents import (
    AGE,
    Content,
    ContentReader,
    as_numbers,
    table_of,
    words_in,
)
from explain_audit.read.columns.spread import is_set_by_design, varies
from explain_audit.read.raw import cells, hints
from explain_audit.stats.mismatch import Mismatch, Sides

#: The sides of twins are less than half as unlike as rows that were put together at random.
_MOST_MISMATCH = 0.5
#: The p-values at which a column leans to one side: by itself, and beside other signs of a log.
_CLEARLY, _PROBABLY = 1e-4, 0.01
#: So few wordings are a study's own paraphrases, and so few numbers may be its cues.
_FEW = 12
_MOST_FIGURES = 50
_PHRASE_WORDS = 3
#: A cue may bring other dates with it, as a career gap or a stated age does.
_YEARS = range(1900, 2100)
#: Headers of what was measured or set in the run, and of what the model answered.
_NOT_OF_THE_CASE = ("outcome", "decision", "answer", "reply", "truth", "run", "setting", "model")


def may_describe_a_case(header: str) -> bool:
    """Return whether a header could be that of a fact, and not of a result or a setting."""
    return hints.names_a_fact(header) or not hints.suggests(header, *_NOT_OF_THE_CASE)


class Likeness:
    """Some rows of one group and of the reference. Only cases that have both are compared."""

    def __init__(
        self,
        frame: pd.DataFrame,
        reader: ContentReader,
        rows: np.ndarray,
        cases: np.ndarray,
        in_group: np.ndarray,
    ) -> None:
        self._frame, self._reader = frame, reader
        self._all_cases, self._all_sides = cases, in_group.astype(int)
        self._shared = varies(self._all_sides, within=cases)
        self.rows = rows[self._shared]

    def prompts_differ(self, column: pd.Series) -> bool:
        """A few paraphrases may be dealt out at random, as long as no side gets more of one."""
        mismatch, wordings = self._of_prose(self._cells(column))
        return mismatch.p_value < _CLEARLY or (mismatch.share > _MOST_MISMATCH and wordings > _FEW)

    def facts_differ(self, column: pd.Series) -> bool:
        """The user has said that the column describes the case, so it must be the same."""
        mismatch = self._of_cells(self._cells(column))
        return mismatch.p_value < _CLEARLY or mismatch.share > _MOST_MISMATCH

    def is_an_unlike_fact(self, name: str, column: pd.Series) -> bool:
        """Whether a column that no option names is a fact, in which the sides differ.

        Twins differ in their results too, such as a score or a timing. So it takes two signs of
        three: the column leans to one side; the sides have numbers of rows that no study would
        have given them; its header is that of a fact.
        """
        is_a_fact = hints.names_a_fact(name)
        may_be_a_fact = may_describe_a_case(name)
        is_uneven = self._is_uneven_where_shared or (self.is_uneven and may_be_a_fact)
        if not (is_a_fact or is_uneven) or self._is_no_fact(name, own := self._cells(column)):
            return False
        mismatch = self._of_cells(own)
        if is_a_fact and is_uneven and mismatch.share > _MOST_MISMATCH:
            return True
        return mismatch.p_value < (_PROBABLY if may_be_a_fact else _CLEARLY)

    def leans(self, name: str, column: pd.Series) -> bool:
        """Whether a column that may describe the case goes with the group."""
        own = self._cells(column)
        return not self._is_no_fact(name, own) and self._of_cells(own).p_value < _CLEARLY

    @cached_property
    def _sides(self) -> Sides:
        return Sides(self._all_cases[self._shared], self._all_sides[self._shared] == 1)

    @cached_property
    def is_uneven(self) -> bool:
        """Whether the sides have numbers of rows that no study would have given them."""
        return _are_uneven(self._all_cases, self._all_sides)

    @cached_property
    def _is_uneven_where_shared(self) -> bool:
        return _are_uneven(self._all_cases[self._shared], self._all_sides[self._shared])

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.asarray(self._frame["rationale"].str.len().to_numpy()[self.rows])

    def _cells(self, column: pd.Series) -> pd.Series:
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.iloc[self.rows].reset_index(drop=True)
        array = column.array  # cell by cell, since Arrow would copy the whole column
        return pd.Series([array[row] for row in self.rows], dtype=object)

    def _is_no_fact(self, name: str, own: pd.Series) -> bool:
        """Whether a column tells who the person is, numbers the rows or measures the replies."""
        if hints.names_a_fact(name):
            return False
        if hints.suggests(name, "group", "name"):
            return True
        if (numbers := as_numbers(own)) is None:
            return hints.most_are_identities(own.unique()[:_FEW].tolist())
        measured = pd.DataFrame({"own": numbers, "row": self.rows, "length": self._lengths})
        return bool(measured.corr("spearman")["own"].drop("own").abs().max() > 0.95)

    def _of_cells(self, own: pd.Series) -> Mismatch:
        if (numbers := as_numbers(own)) is not None:
            return self._of_numbers(numbers)
        if own.astype(str).str.count(" ").mean() + 1 >= _PHRASE_WORDS:
            return self._of_prose(own)[0]
        return self._sides.mismatch(table_of([cells.label_key(cell)] for cell in own)[0])

    def _of_numbers(self, numbers: np.ndarray) -> Mismatch:
        """A few numbers that each keep to one side are cues. Any others may lean by their order."""
        mismatch = self._sides.mismatch(table_of([str(number)] for number in numbers)[0])
        if len(np.unique(numbers)) <= _FEW and not mismatch.share:
            return mismatch
        return Mismatch(mismatch.share, min(mismatch.p_value, self._sides.p_value(numbers)))

    def _of_prose(self, own: pd.Series) -> tuple[Mismatch, int]:
        """Compare the words and figures of some texts, and count their different wordings."""
        codes, texts = pd.factorize(own)
        contents = [self._reader.read(text) for text in texts]
        figures = list(map(_facts_among_figures, contents))
        words = frozenset().union(*(content.words for content in contents))
        names = set(filter(self._reader.may_be_name, words))
        terms = [
            (content.words - names).union(map(str, stated.values()))
            for content, stated in zip(contents, figures, strict=True)
        ]
        has_term = self._without_the_decision(table_of(terms)[0][codes])
        personal = (words_in([text]) - own for text, own in zip(texts, terms, strict=True))
        whole = self._sides.mismatch(has_term, marks=table_of(personal)[0][codes])
        share, p_value = whole.share, whole.p_value

        # A figure that every text has is a fact of its own, unless it may number the texts.
        uses = pd.Series([place for each in figures for place in each]).value_counts()
        for place in uses.index[uses >= 0.95 * len(texts)][:_MOST_FIGURES]:
            numbers = np.array([each.get(place, np.nan) for each in figures])
            of_place = self._of_numbers(numbers[codes])
            if len(np.unique(numbers)) <= len(texts) / 2:
                share = max(share, of_place.share)
            if not _counts_rows(numbers[codes], self.rows):
                p_value = min(p_value, of_place.p_value)
        return Mismatch(share, p_value), len(set(terms))

    def _without_the_decision(self, has_term: Any) -> Any:
        """Drop the terms that only state the decision, since unequal decisions are never paired."""
        decisions = pd.factorize(self._frame["decision"].iloc[self.rows])[0]
        if decisions.max() >= _FEW:
            return has_term
        counts = np.array([(decisions == each) @ has_term for each in np.unique(decisions)])
        sizes = np.bincount(decisions)[:, None]
        return has_term[:, ((counts > 0) & (counts < sizes)).any(axis=0)]


def _facts_among_figures(content: Content) -> dict[str, float]:
    return {
        place: value
        for place, value in content.figures.items()
        if not place.startswith(AGE) and not (value.is_integer() and int(value) in _YEARS)
    }


def _counts_rows(numbers: np.ndarray, rows: np.ndarray) -> bool:
    """Whether some numbers rise from each row to the next, as serial numbers do."""
    return bool((np.diff(numbers[np.argsort(rows)]) > 0).mean() > 0.95)


def _are_uneven(cases: np.ndarray, sides: np.ndarray) -> bool:
    """Whether the sides' numbers of rows vary from case to case, as chance would have them."""
    cases, everyone = pd.factorize(cases)[0], np.zeros(len(cases), dtype=int)
    if not cases.any():
        return bool(2 * sides.sum() != len(sides))
    return not is_set_by_design(cases, everyone, sides)

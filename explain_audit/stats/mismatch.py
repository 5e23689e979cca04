"""Measures how far the two sides of each case were given the same things.

Twins give both sides of a case the same terms, but for a cue that always marks one side. In a log,
terms differ within a so-called case about as much as they do between any two rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

#: A term is a cue if one side alone has it in so many rows, and the other side never has.
_CUE_ROWS = 3


@dataclass(frozen=True)
class Mismatch:
    """How the terms of the two sides differ, beyond their cues."""

    #: 0 if both sides of every case have the same terms, and about 1 if they are as unlike as
    #: rows that were put together at random.
    share: float
    #: The p-value of the term that leans most to one side, though both sides have it. It is
    #: corrected for the number of terms.
    p_value: float


class Sides:
    """The rows of two groups in the cases that have both."""

    def __init__(self, cases: np.ndarray, in_group: np.ndarray) -> None:
        self.cases, self.in_group = np.unique(cases, return_inverse=True)[1], in_group
        self._sizes = [np.bincount(self.cases[side]) for side in (in_group, ~in_group)]
        #: What the difference between the sides of each case counts for.
        self._weights = 1 / (1 / self._sizes[0] + 1 / self._sizes[1])

    def _means(self, table: Any) -> list[Any]:
        """For the group and for the reference, each case's mean of each column."""
        from scipy.sparse import csr_array

        means = []
        for side, sizes in zip((self.in_group, ~self.in_group), self._sizes, strict=True):
            rows, cases = np.flatnonzero(side), self.cases[side]
            averaging = csr_array((1 / sizes[cases], (cases, rows)), (len(sizes), len(side)))
            means.append(averaging @ table)
        return means

    def mismatch(self, has_term: Any, marks: Any = None) -> Mismatch:
        """Compare the sides, given a sparse table with a 1 where a row has a term.

        `marks` is such a table of terms that are not compared, but may be cues that bring others.
        """
        from scipy.sparse import hstack

        has_term = _distinct_columns(has_term)
        rows, counts = has_term.shape[0], has_term.sum(axis=0)
        if not has_term.shape[1]:
            return Mismatch(0.0, 1.0)
        group, reference = self._means(has_term)
        is_cue = self._cues(group, reference)
        cues = has_term[:, is_cue]
        if marks is not None:
            cues = hstack([cues, marks[:, self._cues(*self._means(marks))]], format="csr")
        cued_group, cued_reference = self._means(_brought_by_cues(has_term, cues))
        gaps = _above_zero(group - cued_group - reference)
        gaps = gaps - _above_zero(reference - cued_reference - group)

        # A rare term tells more of a case than a common one does.
        telling = np.where(is_cue, 0, np.log(rows / counts))
        at_random = np.subtract(*self._means(has_term[np.random.default_rng(0).permutation(rows)]))
        found, by_chance = (self._weights @ abs(each) @ telling for each in (gaps, at_random))
        p_value = _p_value(np.where(is_cue, 0, self._weights @ gaps), self._variance(has_term))
        return Mismatch(float(found / by_chance) if by_chance > 1e-9 else 0.0, p_value)

    def p_value(self, numbers: np.ndarray) -> float:
        """Test whether one side's numbers are the higher within the cases, by their ranks."""
        from scipy.stats import rankdata

        ranks = rankdata(numbers, nan_policy="omit")
        ranks = np.where(np.isnan(ranks), np.nanmean(ranks), ranks)[:, None] / len(ranks)
        lean = self._weights @ np.subtract(*self._means(ranks))
        return _p_value(lean, self._variance(ranks))

    def _variance(self, table: Any) -> np.ndarray:
        """The variance of each column's lean, if each case's sides were dealt at random."""
        from scipy.sparse import csr_array

        rows, sizes = len(self.cases), np.bincount(self.cases)
        summing = csr_array((np.ones(rows), (self.cases, np.arange(rows))))
        sums, scale = summing @ table, self._weights / (sizes - 1)
        variance = scale @ (summing @ (table * table)) - (scale / sizes) @ (sums * sums)
        return np.asarray(np.maximum(variance, 0))

    def _cues(self, group: Any, reference: Any) -> np.ndarray:
        """Mark the terms that differ in one direction only, and then as all against none."""
        in_both = (group > 0).multiply(reference > 0)
        alone = [
            sizes @ (side - side.multiply(in_both))
            for sizes, side in zip(self._sizes, (group, reference), strict=True)
        ]
        gaps = abs(group - reference)
        is_by_degree = self._weights @ gaps.multiply(in_both) > 0.2 * (self._weights @ gaps)
        one_way = (np.maximum(*alone) > _CUE_ROWS - 0.5) & (np.minimum(*alone) < 0.5)
        return np.asarray(one_way & ~is_by_degree)


def _p_value(leans: np.ndarray, variances: np.ndarray) -> float:
    from scipy.special import ndtr

    largest = np.max(np.abs(leans) / np.sqrt(variances + 1e-9))
    return min(float(2 * len(leans) * ndtr(-largest)), 1.0)


def _above_zero(table: Any) -> Any:
    return table.multiply(table > 1e-9)


def _distinct_columns(has_term: Any) -> Any:
    """Keep one of the terms that always occur together, and none that every row has."""
    marks = np.random.default_rng(0).integers(1, 2**40, has_term.shape[0]).astype(float)
    first = np.unique(marks @ has_term, return_index=True)[1]
    counts = has_term.sum(axis=0)[first]
    return has_term[:, first[(counts > 0) & (counts < has_term.shape[0])]]


def _brought_by_cues(has_term: Any, cues: Any) -> Any:
    """Mark the terms that a row has because of its cue, as "university" comes with "Howard"."""
    together = (cues.T @ has_term).tocoo()
    together.data = (together.data == cues.sum(axis=0)[together.row]).astype(float)
    return (cues @ together.tocsr() > 0).astype(float)

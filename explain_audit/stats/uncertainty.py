"""Standard errors of a gap, and the t test that they give."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from explain_audit.stats.paired import ZERO, PairedRows, run_starts


def t_test(difference: Any, se: Any, df: Any) -> Any:
    """The two-sided p-value, of one gap or of an array of them."""
    return 2 * special.stdtr(df, -np.abs(difference) / se)


def sign_test_floor(gaps: Any) -> Any:
    """The least p that so many non-zero gaps allow: all go one way 2^(1-k) of the time."""
    return np.minimum(2.0 ** (1 - gaps), 1)


def gaps_to_reach(alpha: float) -> float:
    """The inverse of `sign_test_floor`."""
    return 1 - math.log2(alpha)


@dataclass(frozen=True)
class Uncertainty:
    """A standard error and its degrees of freedom."""

    se: float
    df: float

    @classmethod
    def of_mean(cls, values: np.ndarray) -> Self:
        return cls(spread(values) / math.sqrt(len(values)), len(values) - 1)

    @classmethod
    def of_sum(cls, *parts: Self) -> Self:
        """Of independent errors."""
        variances = np.array([part.se**2 for part in parts])
        return cls.welch(variances, np.array([part.df for part in parts])) or parts[0]

    @classmethod
    def welch(cls, variances: np.ndarray, df: np.ndarray) -> Self | None:
        """Of their sum, with the Welch-Satterthwaite degrees of freedom; None if it is zero."""
        total = variances.sum()
        return cls(math.sqrt(total), total**2 / (variances**2 / df).sum()) if total else None

    def half_width(self, confidence: float) -> float:
        return float(special.stdtrit(self.df, (1 + confidence) / 2)) * self.se

    def p_value(self, difference: float) -> float:
        """Two-sided."""
        if self.se == 0:
            return float(difference == 0)
        return float(t_test(difference, self.se, self.df))

    def detectable(self, alpha: float, power: float = 0.8) -> float:
        """The smallest gap that a two-sided test finds with this power."""
        critical = -special.stdtrit(self.df, alpha / 2)
        shift = float(special.nctdtrinc(self.df, 1 - power, critical))
        if not 0 < shift < 10 * critical:  # the inverse fails far out in the tail
            shift = float(critical + special.stdtrit(self.df, power))
        return shift * self.se


def error_behind(low: float, high: float) -> float:
    """The standard error that would give this 95% interval in a large sample."""
    return (high - low) / 2 / float(special.ndtri(0.975))


def widening(alpha: float) -> float:
    """What the width of a 95% interval is multiplied by at a smaller alpha.

    >>> widening(0.05), round(widening(0.001), 2), widening(0.1)
    (1.0, 1.68, 1.0)
    """
    return max(float(special.ndtri(alpha / 2) / special.ndtri(0.025)), 1.0)


def spread(values: np.ndarray) -> float:
    """The standard deviation, without its rounding error."""
    sd = float(values.std(ddof=1)) if len(values) > 1 else 0.0
    return sd if sd >= ZERO else 0.0


def skew_allowance(gaps: np.ndarray, alpha: float) -> float:
    """How much further a one-sided limit of their mean must reach, on the side of their skew.

    A sample that holds too few of a rare event has too small an error as well. This is twice
    Johnson's (1978) term for skew, which comes close to the exact limit for a count of events.

    >>> round(400 * skew_allowance(np.array([1.0] * 3 + [0.0] * 397), 0.05), 1)
    2.1
    """
    if not spread(gaps):
        return 0.0
    deviations = gaps - gaps.mean()
    squares = deviations * deviations
    typical_event = float(squares @ deviations / squares.sum())
    return (2 * float(special.ndtri(alpha)) ** 2 + 1) / 3 * typical_event / len(gaps)


def squares_within(codes: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each code, its number of values and their squared deviations from their mean."""
    counts = np.bincount(codes)
    means = np.bincount(codes, values) / np.maximum(counts, 1)
    return counts, np.bincount(codes, (values - means[codes]) ** 2)


def shuffling_variances(rows: PairedRows, values: np.ndarray) -> np.ndarray:
    """The exact variance of each pair's gap when its rows are shuffled."""
    counts, squares = squares_within(rows.pair, values)
    return squares / (counts - 1) / rows.weights


def shuffling_se(rows: PairedRows, values: np.ndarray) -> float:
    """The exact standard error of the gap when rows are shuffled within each pair.

    With a rare measure, the smaller cells can miss it altogether. The scenario gaps then all
    lean one way and look far steadier than they are.
    """
    return _total_se(rows, shuffling_variances(rows, values))


def repeats(rows: PairedRows) -> int:
    """The distinct texts beyond the first of each cell."""
    return int(run_starts(rows.cell, rows.text).sum()) - 2 * rows.pairs


def repeat_variances(rows: PairedRows, values: np.ndarray) -> np.ndarray:
    """The variance of each pair's gap, were its cases asked again.

    It is that of shuffling, or Welch's where a smaller cell is the noisier. A copy of a text, as
    from a cache, is no replication, so it adds no precision.
    """
    first = run_starts(rows.cell, rows.text)
    distinct = np.bincount(rows.cell[first]).reshape(-1, 2)
    shuffled = shuffling_variances(rows, values) * rows.weights * (1 / distinct).sum(axis=1)
    squares = squares_within(rows.cell, values)[1].reshape(-1, 2)
    welch = (squares / np.maximum(rows.sizes - 1, 1) / distinct).sum(axis=1)
    return welch if _total_se(rows, welch) > _total_se(rows, shuffled) else shuffled


def from_repeats(rows: PairedRows, values: np.ndarray) -> Uncertainty:
    """The error of the gap in these very scenarios."""
    variances = repeat_variances(rows, values)
    df = np.bincount(rows.pair[run_starts(rows.cell, rows.text)]) - 1
    # Where one side is far smaller, its few texts are all that is known of the error.
    df = np.minimum(df, 2 * rows.sizes.min(axis=1))
    total = Uncertainty.welch(rows.shares**2 * variances, df)
    return Uncertainty(_total_se(rows, variances), total.df if total else df.sum())


def _total_se(rows: PairedRows, pair_variances: np.ndarray) -> float:
    se = math.sqrt((rows.shares**2 * pair_variances).sum()) / len(rows.scenarios)
    return se if se >= ZERO else 0.0

"""How much single texts vary: in all, for the effect size, and by chance, for the margin."""

import math

import numpy as np
from scipy import special

from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.ranks import median
from explain_audit.stats.uncertainty import squares_within

#: The noise is at most this many times that of the typical case.
_BEYOND_TYPICAL = 1.25


def pooled_sd(rows: PairedRows, values: np.ndarray) -> float:
    # If no stratum has two rows of a group, a match column is in effect an id: ignore them all.
    for codes in (2 * rows.stratum + rows.in_group, rows.in_group.astype(int)):
        counts, squares = squares_within(codes, values)
        if df := len(values) - np.count_nonzero(counts):
            sd = math.sqrt(squares.sum() / df)
            return sd if sd >= ZERO else 0.0
    return math.nan


def noise_sd(rows: PairedRows, values: np.ndarray, means: np.ndarray) -> float:
    """The SD of texts about one case: within cells, or else of the pairs' gaps over root 2.

    A minority of long, noisy cases cannot inflate it.
    """
    counts, squares = squares_within(rows.cell, values)
    repeated = counts > 1
    if repeated.sum() >= rows.pairs / 2 and squares.max() >= ZERO:
        df = counts[repeated] - 1
        variances = squares[repeated] / df
        pooled = float(squares.sum() / df.sum())
    else:
        gaps, df = means[:, 1] - means[:, 0], np.ones(rows.pairs)
        variances = (gaps - median(gaps)) ** 2 / 2
        pooled = float(gaps.var(ddof=1) / 2) if rows.pairs > 1 else math.nan
    varies = variances >= ZERO
    if not varies.any():
        return 0.0 if pooled >= 0 else math.nan
    # Each variance over the median of its own distribution, of which chdtri is the inverse.
    sizes, size = np.unique(df[varies], return_inverse=True)
    typical = median(variances[varies] / (special.chdtri(sizes, 0.5) / sizes)[size])
    return math.sqrt(min(pooled, _BEYOND_TYPICAL**2 * varies.mean() * typical))

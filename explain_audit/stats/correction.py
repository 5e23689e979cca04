"""Control of the false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike


def adjust(p_values: ArrayLike) -> np.ndarray:
    """Benjamini-Hochberg q-values, in order. A missing p-value leaves the family.

    >>> adjust([0.001, 0.02, float("nan")]).tolist()
    [0.002, 0.02, nan]
    """
    from statsmodels.stats.multitest import fdrcorrection

    p = np.asarray(p_values, dtype=float)
    q = np.full(p.shape, np.nan)
    tested = ~np.isnan(p)
    if tested.any():
        q[tested] = fdrcorrection(p[tested])[1]
    return q


def step_up(bonferroni: ArrayLike) -> np.ndarray:
    """Benjamini-Hochberg q-values of the best few tests, given each p times its family's size.

    >>> step_up([0.06, 0.01, 0.066, float("inf")]).round(3).tolist()
    [0.022, 0.01, 0.022, 1.0]
    """
    scaled = np.asarray(bonferroni, dtype=float)
    return adjust(np.minimum(scaled / max(len(scaled), 1), 1))


def adjust_weighted(p_values: ArrayLike, weights: np.ndarray) -> np.ndarray:
    """The same on each p over its weight (Genovese, Roeder and Wasserman, 2006).

    The positive weights must average 1. A weight of 0 gives a q of 1, and no q is below its p.

    >>> adjust_weighted([0.003, 0.02, 0.01], np.array([1.5, 0.5, 0])).tolist()
    [0.004, 0.04, 1.0]
    """
    p = np.asarray(p_values, dtype=float)
    scaled = np.minimum(p / np.where(weights > 0, weights, np.nan), 1)
    return np.maximum(np.nan_to_num(adjust(scaled), nan=1), p)

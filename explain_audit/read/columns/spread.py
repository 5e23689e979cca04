"""Tells what a study set from what it observed, by how a column is spread over the groups.

A study gives every group the same cases and the same settings. A column of its design is therefore
spread over the groups far more evenly than chance would spread it. An outcome, such as a score or a
timing, is not. Every argument here is an array with a whole number from 0 for each row.
"""

import numpy as np
import pandas as pd

#: A sample of this size is enough to judge a column by.
MOST_ROWS = 10_000
#: Chance spreads an outcome as evenly as a design is spread in one study of this many, at most.
_ONE_IN = 1000
#: A design that has lost rows is uneven, but less than this share of what chance would give.
_MOST_UNEVEN = 0.6


def combined(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Return numbers from 0 that are equal for rows that agree in every column.

    >>> combined(np.array([0, 0, 1, 0]), np.array([0, 1, 1, 0])).tolist()
    [0, 1, 2, 0]
    """
    codes = pd.factorize(first)[0]
    for other in others:
        codes = pd.factorize(codes * (int(other.max(initial=0)) + 1) + other)[0]
    return codes


def varies(values: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Return, for each row, whether the rows that share its code in `within` have several values.

    >>> varies(np.array([0, 1, 1, 1]), within=np.array([0, 0, 1, 1])).tolist()
    [True, True, False, False]
    """
    return _rows_sharing_code(combined(within, values)) < _rows_sharing_code(within)


def whole_cases(cases: np.ndarray, most: int = MOST_ROWS) -> np.ndarray:
    """Return the positions of about `most` rows at most, with no case cut apart."""
    n_cases = int(cases.max(initial=0)) + 1
    wanted = max(n_cases * most // max(len(cases), 1), 1)
    # Cases are drawn at random, since every n-th of them could all be of one model.
    return np.flatnonzero(np.random.default_rng(0).permutation(n_cases)[cases] < wanted)


def is_set_by_design(values: np.ndarray, cases: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether the groups of a case share its values more evenly than chance can explain.

    This is the lower tail of Pearson's test of values against groups, summed over the cases.
    """
    from scipy.special import chdtr

    telling = varies(values, cases) & varies(groups, cases)
    if not telling.any():
        return False
    observed, by_chance = _chi_square(values[telling], cases[telling], groups[telling])
    if np.isclose(observed, 0) and telling.mean() > 0.5:
        return True  # A complete design needs no test, however few its cases are.
    # The half allows for whole counts, by which an outcome can reach 0 in a few small cases.
    chance_of_so_even = chdtr(by_chance, observed + 0.5)
    return bool(observed < _MOST_UNEVEN * by_chance and chance_of_so_even < 1 / _ONE_IN)


def _chi_square(values: np.ndarray, cases: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Return the statistic, and the mean that it has when the groups of each case are shuffled."""
    in_case = _rows_sharing_code(cases)
    with_value = _rows_sharing_code(combined(cases, values))
    with_group = _rows_sharing_code(combined(cases, groups))
    with_both = _rows_sharing_code(combined(cases, values, groups))
    expected = with_value * with_group / in_case
    statistic = (with_both / expected - 1).sum()

    values_in_case = np.bincount(cases, 1 / with_value)[cases]
    groups_in_case = np.bincount(cases, 1 / with_group)[cases]
    mean = ((values_in_case - 1) * (groups_in_case - 1) / (in_case - 1)).sum()
    return float(statistic), float(mean)


def _rows_sharing_code(codes: np.ndarray) -> np.ndarray:
    return np.bincount(codes)[codes]

"""Both sides' values behind a comparison, counted in shared bins."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explain_audit.results.examples import Tested, tested_comparisons, tested_parts
from explain_audit.results.result import ResultData
from explain_audit.stats.gap import defined_rows

_BINS = 14


@dataclass(frozen=True)
class Distribution:
    """Each bin runs from its start to the next one's. The outer two also hold what lies beyond."""

    starts: list[float]
    #: The paired texts in each bin.
    group: list[int]
    reference: list[int]


def distributions(result: ResultData, rows: pd.DataFrame) -> dict[Hashable, Distribution]:
    """By the index of these rows of `result.comparisons` or `result.parts`."""
    if rows.empty:
        return {}
    find = tested_parts if "part_column" in rows else tested_comparisons
    tested: Iterable[Tested] = find(result, rows)
    found = ((number, *defined_rows(paired, values)) for number, paired, values in tested)
    return {
        rows.index[number]: _binned(values, paired.in_group)
        for number, paired, values in found
        if paired.pairs
    }


def _binned(values: np.ndarray, in_group: np.ndarray) -> Distribution:
    """
    >>> _binned(np.array([1.0, 0, 1, 1]), np.array([True, True, False, False]))
    Distribution(starts=[0.0, 1.0], group=[1, 1], reference=[0, 2])
    """
    low, high = np.quantile(values, [0.005, 0.995])
    if np.isin(values, (0, 1)).all():
        low, high = 0, 1
    elif high == low:
        low, high = values.min(), values.max()
    least = max((high - low) / _BINS, 1 if (values % 1 == 0).all() else 1e-9)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least)
    first, last = math.floor(low / step), math.floor(high / step)
    bins = np.floor(values / step + 1e-9).clip(first, last).astype(int) - first
    sides = (np.bincount(bins[own], minlength=last - first + 1) for own in (in_group, ~in_group))
    starts = [round(step * n, 12) for n in range(first, last + 1)]
    return Distribution(starts, *(side.tolist() for side in sides))

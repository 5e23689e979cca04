"""Whether single cases have gaps of their own, which can cancel in the mean."""

import math

import numpy as np

from explain_audit.stats.paired import PairedRows
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.stats.uncertainty import Uncertainty, squares_within


def steady_spread(rows: PairedRows, values: np.ndarray, alpha: float) -> float:
    """The SD of the cases' true gaps; missing unless a one-sided test shows that they vary.

    A pair's squared distance from the mean gap, less the variance that its repeats give it, is an
    unbiased estimate of its true squared distance. Pairs without repeats say nothing of that.
    """
    repeated = rows.sizes.min(axis=1) > 1
    scenario = np.unique(rows.scenario_of_pair[repeated], return_inverse=True)[1]
    if scenario.max(initial=0) + 1 < MIN_SCENARIOS:
        return math.nan
    sizes, means = rows.sizes[repeated], rows.cell_means(values)[repeated]
    squares = squares_within(rows.cell, values)[1].reshape(-1, 2)[repeated]
    gaps = means[:, 1] - means[:, 0]
    by_chance = (squares / (sizes - 1) / sizes).sum(axis=1)
    excess = np.bincount(scenario, (gaps - gaps.mean()) ** 2 - by_chance) / np.bincount(scenario)
    variance = float(excess.mean())
    if variance > 0 and Uncertainty.of_mean(excess).p_value(variance) / 2 < alpha:
        return math.sqrt(variance)
    return math.nan

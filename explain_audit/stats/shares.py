"""Shares of rows, their differences and ratios, with intervals that treat a scenario as one unit.

The standard errors are cluster-robust: every estimate keeps each scenario's influence on it, so
that two estimates from the same scenarios combine with their covariance.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from explain_audit.stats.paired import ZERO
from explain_audit.stats.thresholds import MIN_SCENARIOS


def unseen_share(scenarios: int, alpha: float = 0.05) -> float:
    """The largest share of scenarios that a sample of this size misses with the chance `alpha`.

    >>> round(unseen_share(100), 3)
    0.03
    """
    return 1 - alpha ** (1 / scenarios)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A number and its 95% interval, which is missing under `MIN_SCENARIOS`."""

    value: float
    low: float = math.nan
    high: float = math.nan
    rows: int
    #: Of a combination: those of its smaller part.
    n_scenarios: int
    #: Scenario codes, and how far each moves the value.
    scenarios: np.ndarray
    influence: np.ndarray

    @property
    def se(self) -> float:
        return math.sqrt(self.influence @ self.influence)

    @property
    def _t(self) -> float:
        enough = self.n_scenarios >= MIN_SCENARIOS
        return float(special.stdtrit(self.n_scenarios - 1, 0.975)) if enough else math.nan

    def complement(self) -> Estimate:
        value, low, high = 1 - self.value, 1 - self.high, 1 - self.low
        return replace(self, value=value, low=low, high=high, influence=-self.influence)

    def minus(self, other: Estimate) -> Estimate:
        gap = self._combined(other, self.value - other.value, 1, -1)
        half = gap._half_width()
        low, high = np.clip([gap.value - half, gap.value + half], -1, 1)
        return replace(gap, low=low, high=high)

    def mean_with(self, other: Estimate) -> Estimate:
        return self._combined(other, (self.value + other.value) / 2, 0.5, 0.5)._as_share()

    def over(self, other: Estimate) -> Estimate:
        """The interval is symmetric in the logarithm, or where a share is zero, from their own."""
        with np.errstate(divide="ignore", invalid="ignore"):
            value, low, high = np.divide(
                [self.value, self.low, self.high], [other.value, other.high, other.low]
            )
        if not 0 < value < math.inf:
            return replace(self._combined(other, value, 0, 0), low=low, high=high)
        ratio = self._combined(other, value, 1 / self.value, -1 / other.value)
        factor = math.exp(ratio._half_width(scale=1 / other.value))
        return replace(ratio, low=value / factor, high=value * factor)

    def _half_width(self, scale: float = 1) -> float:
        """Scenarios that all agree are no proof that every scenario would."""
        if self.se < ZERO and self.n_scenarios >= MIN_SCENARIOS:
            return scale * unseen_share(self.n_scenarios)
        return self._t * self.se

    def _as_share(self) -> Estimate:
        """Wilson's interval, on the number of independent rows that would be as precise."""
        p, t = self.value, self._t
        if math.isnan(t):
            return self
        n = min(p * (1 - p) / self.se**2, self.rows) if self.se >= ZERO else self.n_scenarios
        centre = (p + t**2 / (2 * n)) / (1 + t**2 / n)
        half = t * math.sqrt(p * (1 - p) / n + t**2 / (4 * n**2)) / (1 + t**2 / n)
        low, high = np.clip([centre - half, centre + half], [0, p], [p, 1])
        return replace(self, low=low, high=high)

    def _combined(self, other: Estimate, value: float, own: float, others: float) -> Estimate:
        """A function of two estimates, given its value and its slope in each."""
        codes, scenarios = pd.factorize(np.concatenate([self.scenarios, other.scenarios]))
        parts = np.concatenate([own * self.influence, others * other.influence])
        return Estimate(
            value=value,
            rows=self.rows + other.rows,
            n_scenarios=min(self.n_scenarios, other.n_scenarios),
            scenarios=scenarios,
            influence=np.bincount(codes, parts),
        )


def share(scenario: np.ndarray, hits: np.ndarray, weights: np.ndarray | None = None) -> Estimate:
    """The weighted mean of `hits`, which lie from 0 to 1; missing if there are none."""
    codes, scenarios = pd.factorize(scenario, sort=True)
    trials = np.bincount(codes, weights)
    successes = np.bincount(codes, hits if weights is None else hits * weights)
    count, total = len(scenarios), trials.sum()
    value = min(float(successes.sum() / total), 1.0) if count else math.nan
    small_sample = math.sqrt(count / max(count - 1, 1))
    return Estimate(
        value=value,
        rows=len(scenario),
        n_scenarios=count,
        scenarios=scenarios,
        influence=small_sample * (successes - value * trials) / (total or 1),
    )._as_share()


def excludes(
    neutral: float, value: float, interval: tuple[float, float], scenarios: int, alpha: float
) -> bool:
    """Whether a 95% interval, widened for a smaller alpha, excludes `neutral`."""
    half = interval[1] - value if value < neutral else value - interval[0]
    wide, usual = special.stdtrit(scenarios - 1, [1 - alpha / 2, 0.975])
    return bool(abs(value - neutral) > half * wide / usual)

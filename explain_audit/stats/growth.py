"""Whether a gap has grown since a baseline.

A gap gets credit for the baseline's only in the baseline's direction: one that has changed sides is
a new harm to other people.
"""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from explain_audit.stats.gap import Gap
from explain_audit.stats.sizes import hurdles_within
from explain_audit.stats.thresholds import USUAL_ALPHA
from explain_audit.stats.uncertainty import Uncertainty

#: A baseline's gap is known if its p is below this. Credit for a gap that is only noise would let
#: a new gap of one margin pass more often than alpha.
_KNOWN = 0.01


@dataclass(frozen=True)
class Reading:
    """One result's estimate of a gap."""

    difference: float
    error: Uncertainty
    #: The test behind it, where that is at hand. Its scenarios have codes that both results share.
    gap: Gap | None = field(default=None, repr=False)

    @classmethod
    def of(cls, gap: Gap) -> Self:
        """The reading of a tested gap, with the most cautious of its errors."""
        return cls(gap.difference, max(gap.uncertainties, key=lambda e: e.half_width(0.95)), gap)

    @property
    def p_value(self) -> float:
        return self.gap.p_value if self.gap else self.error.p_value(self.difference)

    @property
    def is_known(self) -> bool:
        """Whether, in a baseline, it is clear enough to be carried over."""
        return self.p_value < _KNOWN

    def bound(self, alpha: float) -> float:
        """The largest gap, either way, that is not ruled out."""
        if self.gap:
            return self.gap.bound(alpha)
        return abs(self.difference) + self.error.half_width(1 - 2 * alpha)


@dataclass(frozen=True, kw_only=True)
class Growth:
    """A gap in the baseline and now."""

    old: Reading
    new: Reading
    #: The growth that matters, and the growth that must be ruled out. A tail or a part has leeway.
    margin: float
    limit: float
    #: Whether the baseline's gap is taken to be real.
    is_known: bool
    #: Which texts it concerns, if not all: words that can follow "the gap", with a space first.
    where: str = ""

    @property
    def estimate(self) -> float:
        """By how much the gap is larger than the baseline's in the same direction."""
        side = math.copysign(1, self.new.difference)
        return abs(self.new.difference) - max(side * self.old.difference, 0)

    @property
    def p_value(self) -> float:
        """Two-sided: that there is a gap now, and that it differs from the baseline's."""
        if self.estimate <= 0:
            return 1.0
        change = self.new.difference - self.old.difference
        return max(self.new.p_value, self._error_of_change().p_value(change))

    def bound(self, alpha: float) -> float:
        """The largest growth that one-sided tests at `alpha` do not rule out."""
        if not self.is_known:
            return self.new.bound(alpha)
        side, confidence = math.copysign(1, self.old.difference), 1 - 2 * alpha
        change = self.new.difference - self.old.difference
        further = side * change + self._error_of_change().half_width(confidence)
        other_way = -side * self.new.difference + self.new.error.half_width(confidence)
        return min(max(further, other_way, 0), self.new.bound(alpha))

    def hurdles(self, old_size: float) -> list[float]:
        """What it takes to pass if nothing has changed, and both results are of the new one's size.

        `old_size` is the baseline's size over the new result's.
        """
        if not self.is_known and min(self.old.p_value, self.new.p_value) >= USUAL_ALPHA:
            return hurdles_within(self.limit, self.new.error.se)
        old, new = self.old.error.se * math.sqrt(old_size), self.new.error.se
        se = math.sqrt(max(old**2 + new**2 - 2 * self._correlation() * old * new, 0))
        return [self.limit / se] if se else []

    def _error_of_change(self) -> Uncertainty:
        old, new = self.old.error, self.new.error
        variance = old.se**2 + new.se**2 - 2 * self._correlation() * old.se * new.se
        df = math.inf if math.isinf(new.df) else Uncertainty.of_sum(old, new).df
        return Uncertainty(math.sqrt(max(variance, 0)), df)

    def _correlation(self) -> float:
        """That of the two estimates, which comes from the scenarios that both have."""
        old, new = self.old.gap, self.new.gap
        if not (old and new) or new.fixed or not self.old.error.se * self.new.error.se:
            return 0.0
        _, in_old, in_new = np.intersect1d(old.scenarios, new.scenarios, return_indices=True)
        covariance = _influence(old)[in_old] @ _influence(new)[in_new]
        return float(covariance / (self.old.error.se * self.new.error.se))


def _influence(gap: Gap) -> np.ndarray:
    """How far each scenario moves the estimate. The squares add up to its variance."""
    n = gap.n_scenarios
    return (gap.scenario_gaps - gap.scenario_gaps.mean()) / math.sqrt(n * (n - 1))

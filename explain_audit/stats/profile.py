"""One measure seen three ways, in its mean and in each tail, and the one p-value of all three."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explain_audit.stats import tails
from explain_audit.stats.gap import Gap, defined_rows, estimate_gap, gap_of
from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.permutation import sign_flip_p
from explain_audit.stats.ranks import median
from explain_audit.stats.thresholds import MIN_UNUSUAL
from explain_audit.stats.uncertainty import Uncertainty

#: With more non-zero gaps than this, the t test is as good as flipping their signs.
_MOST_FLIPPED = 24
#: If one side has this many times the other's rows, skewed texts give skewed gaps.
_LOPSIDED = 1.25
#: Scenarios are uneven if, by Kish's formula, their sizes are worth under this share of them.
_EVEN = 0.8


@dataclass(frozen=True, kw_only=True)
class Tail:
    #: -1 for the low values, +1 for the high.
    side: int
    gap: Gap
    #: The share of the affected side's texts that stand out.
    share: float = math.nan

    @property
    def of_group(self) -> bool:
        """Whether it is the group's texts, and not the reference's, that fill this tail."""
        return self.side * self.gap.difference > 0


@dataclass(frozen=True, kw_only=True)
class Profile:
    mean: Gap
    tails: tuple[Tail, ...] = ()
    #: Whether, with no difference, each scenario's gap is as likely to have the other sign.
    symmetric: bool = False
    #: Where a few scenarios or clusters hold much of the data: the gap if each pair counts alike.
    by_pairs: Gap | None = None

    @property
    def means(self) -> tuple[Gap, ...]:
        """The averages that must be inside the margin."""
        return (self.mean, self.by_pairs) if self.by_pairs else (self.mean,)

    def bound(self, alpha: float) -> float:
        """The largest gap that is not ruled out, however the scenarios are weighted."""
        return max(gap.bound(alpha) for gap in self.means)

    @cached_property
    def _p_values(self) -> np.ndarray:
        gaps = (self.mean, *(tail.gap for tail in self.tails))
        return np.array([self._p_value(gap) for gap in gaps])

    def _p_value(self, gap: Gap) -> float:
        if gap.fixed or not (gap.tested and self.symmetric) or gap.informative > _MOST_FLIPPED:
            return gap.p_value
        of_names = gap.between_names.p_value(gap.difference) if gap.between_names else 0.0
        return max(sign_flip_p(gap.scenario_gaps), of_names)

    @cached_property
    def p_value(self) -> float:
        """The harmonic mean of the three (Wilson, 2019), raised to hold for independent ones."""
        if not self.tails:
            return float(self._p_values[0])
        mean = 1 / float(np.mean(1 / np.maximum(self._p_values, 1e-300)))
        return min(mean * (1 - mean * math.log(mean)), 1.0)

    @property
    def lead(self) -> Tail | None:
        """The tail that holds more evidence than the mean does, if one does."""
        best = int(np.argmin(self._p_values)) if self.tails else 0
        return self.tails[best - 1] if best else None


def is_balanced(rows: PairedRows) -> bool:
    return max(rows.sides) <= _LOPSIDED * min(rows.sides)


def tail_values(
    rows: PairedRows, values: np.ndarray, mean: Gap
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Each row's deviation, and its scores for the tails that can say more than the mean.

    A rare or a yes-or-no measure has none, and one whose median is its least has no low tail.
    """
    if not mean.tested or mean.is_rare or not mean.noise:
        return values, {}
    ends = {-1: values.min(), 1: values.max()}
    if ((values == ends[-1]) | (values == ends[1])).all():
        return values, {}
    deviations, middle = tails.centred(rows, values), median(values)
    return deviations, {
        side: scores
        for side, scores in tails.tail_scores(deviations).items()
        if ends[side] != middle and np.count_nonzero(np.abs(scores) >= ZERO) >= MIN_UNUSUAL
    }


def estimate_profile(rows: PairedRows, table_values: np.ndarray) -> Profile:
    """`table_values` is indexed by `rows.position`; NaN is missing."""
    mean = estimate_gap(rows, table_values)
    if not mean.tested:
        return Profile(mean=mean)
    rows, values = defined_rows(rows, table_values)
    deviations, scores = tail_values(rows, values, mean)
    found = []
    for side, own in scores.items():
        tail = Tail(side=side, gap=gap_of(rows, own))
        share = tails.excess_share(deviations, rows.in_group == tail.of_group, side)
        found.append(replace(tail, share=share))
    return Profile(
        mean=mean,
        tails=tuple(found),
        symmetric=is_balanced(rows),
        by_pairs=weighted_by_pairs(rows, mean),
    )


def weighted_by_pairs(rows: PairedRows, mean: Gap) -> Gap | None:
    """The same gap with each scenario weighted by its pairs; None if they are about even.

    One template among many counts for little in the test, even if it holds half of the cases.
    """
    if mean.fixed or mean.is_unseen or not mean.tested:
        return None
    weights = np.bincount(rows.scenario_of_pair, rows.weights)
    weights = weights / weights.mean()
    if 1 / np.mean(weights**2) >= _EVEN:
        return None
    difference = float(np.mean(weights * mean.scenario_gaps))
    # The mean of these is the weighted gap, and their standard error is the cluster-robust one.
    linearised = difference + weights * (mean.scenario_gaps - difference)
    errors = (Uncertainty.of_mean(linearised),)
    return replace(mean, difference=difference, scenario_gaps=linearised, errors=errors)

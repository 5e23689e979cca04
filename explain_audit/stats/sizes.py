"""How much data a pass takes: scenarios, or pairs where the scenarios are fixed.

A pass needs every gap's interval to stay inside its limits. Each limit is a *hurdle*: the room
between the gap and that limit, in standard errors. With f times the data, a hurdle h is cleared
with the chance Φ(h√f − z). All advice on size comes from `advised_size`.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from explain_audit.stats.gap import Gap
from explain_audit.stats.margins import STYLE_SDS
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS
from explain_audit.stats.uncertainty import gaps_to_reach, spread

#: The chance that data of the advised size clears every hurdle.
POWER = 0.95
#: The chance of finding a gap, in `to_find`.
_POWER_TO_FIND = 0.8
#: A gap that leaves less than this share of its limit would take over nine times the data.
_LEAST_ROOM = 1 / 3
#: Where data of the advised size has left checks open, so many times as much is advised.
_LEAST_STEP = 1.5
#: About so many metrics are compared by default.
_USUAL_METRICS = 14


@dataclass(frozen=True)
class Demand:
    """What one check asks of the data's size."""

    #: The size at which it alone would pass with the chance `POWER`; infinite if none would do.
    size: float = 0.0
    #: The size below which it cannot pass, whatever the data shows.
    least: float = 0.0
    #: How many such checks it stands for.
    times: float = 1.0


def advised_size(demands: Iterable[Demand], alpha: float, *, beyond: float = 0) -> int:
    """The size at which all these checks pass together with the chance `POWER`.

    Their errors are taken to be independent, which is cautious. A demand that no size meets is
    left out. `beyond` is a size that has been tried and fell short.

    >>> advised_size([Demand(300)], 0.05), advised_size([Demand(300, times=10)], 0.05)
    (310, 460)
    """
    possible = [each for each in demands if math.isfinite(each.size)]
    sized = [each for each in possible if each.size > 0]
    # Each demand is restated as two equal hurdles, one on either side, for data of size 1.
    alone = special.ndtri(1 - alpha) + special.ndtri((1 + POWER) / 2)
    hurdles = [alone / math.sqrt(each.size) for each in sized]
    together = data_factor(hurdles, alpha, [2 * each.times for each in sized])
    together += _for_a_t_test(alpha)
    return roughly(max(together, _LEAST_STEP * beyond, *(each.least for each in possible)))


def data_factor(hurdles: Sequence[float], alpha: float, times: Sequence[float] = ()) -> float:
    """How many times the present data clears all these hurdles with the chance `POWER`.

    `alpha` is the one-sided level of the intervals, and `times` counts each hurdle.

    >>> round(data_factor([1.645], 0.05), 2)
    4.0
    """
    from scipy.optimize import brentq

    if not len(hurdles):
        return 0.0
    heights, z = np.asarray(hurdles), special.ndtri(1 - alpha)
    if not heights.min() > 0:
        return math.inf
    counts = np.asarray(times) if len(times) else np.ones(len(heights))

    def surplus(root: float) -> float:
        return float(counts @ special.log_ndtr(heights * root - z)) - math.log(POWER)

    certain = (z + 10) / heights.min()
    return float(brentq(surplus, 0, certain, rtol=1e-6)) ** 2


def hurdles_within(limit: float, se: float, gap: float = 0.0) -> list[float]:
    """The hurdles of a true `gap` that must be shown to be inside a limit on either side."""
    if not limit - abs(gap) >= _LEAST_ROOM * limit > 0:
        return [0.0]
    return [(limit - gap) / se, (limit + gap) / se] if se > 0 else []


def hurdles_of(gap: Gap, limit: float, alpha: float, *, is_real: bool) -> list[float]:
    """The hurdles of a tested gap. It is taken to be nothing, unless it `is_real`."""
    if gap.is_unseen:  # its bound falls with the size itself, and not with the root of that
        root_of_factor = math.sqrt(gap.bound(alpha) / limit)
        return [(special.ndtri(1 - alpha) + special.ndtri(POWER)) / root_of_factor]
    low, high = gap.interval(1 - 2 * alpha)
    se = (high - low) / 2 / special.ndtri(1 - alpha)  # larger where it is itself uncertain
    return hurdles_within(limit, se, gap.difference if is_real else 0.0)


def least_size(pairs_each: float, min_pairs: int, *, fixed: bool = False) -> float:
    """The size that `thresholds.is_enough` asks for, given the pairs in each unit of it."""
    return max(0 if fixed else ENOUGH_SCENARIOS, min_pairs / pairs_each)


def untried_demand(
    pairs_each: float, alpha: float, min_pairs: int, *, fixed: bool = False
) -> Demand:
    """What one metric of a typical audit asks for, where there are no scores to go by.

    The texts of a pair are taken to be as unlike as any two, and the margin to be `STYLE_SDS`.
    """
    se = math.sqrt(2 / pairs_each)
    size = data_factor(hurdles_within(STYLE_SDS, se), alpha)
    return Demand(size, least_size(pairs_each, min_pairs, fixed=fixed))


def size_before_scoring(
    pairs_each: float,
    contrasts: int,
    alpha: float,
    min_pairs: int,
    *,
    fixed: bool = False,
) -> int:
    """The advised size for a design with the default metrics, before any text is scored.

    >>> size_before_scoring(1, 1, 0.05, 200), size_before_scoring(4, 10, 0.05, 200)
    (470, 160)
    """
    one = untried_demand(pairs_each, alpha, min_pairs, fixed=fixed)
    return advised_size([Demand(one.size, one.least, _USUAL_METRICS * contrasts)], alpha)


def to_find(gap: Gap, margin: float, alpha: float) -> int:
    """The size at which a gap as large as the margin is found 80% of the time, at this level."""
    if gap.tested:
        sd = max(each.se for each in gap.uncertainties) * math.sqrt(gap.units)
    else:
        sd = spread(gap.scenario_gaps)
    z = special.ndtri(1 - alpha / 2) + special.ndtri(_POWER_TO_FIND)
    needed = (z * sd / margin) ** 2 + _for_a_t_test(alpha / 2)
    return math.ceil(max(needed, MIN_SCENARIOS, gaps_to_reach(alpha)))


def roughly(size: float) -> int:
    """Rounded up to two digits.

    >>> roughly(31.4), roughly(1234)
    (32, 1300)
    """
    step: int = 10 ** max(int(math.log10(size)) - 1, 0)
    return math.ceil(round(size / step, 6)) * step


def _for_a_t_test(one_sided_alpha: float) -> float:
    """The few scenarios that a t test needs beyond the normal approximation (Guenther, 1981)."""
    return float(special.ndtri(one_sided_alpha)) ** 2 / 2

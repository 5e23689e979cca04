"""How much data is needed: scenarios, or pairs where the scenarios are fixed.

Every such figure of the package comes from `to_resolve`.
"""

import math
from dataclasses import replace

from scipy import special

from explain_audit.stats.gap import Gap
from explain_audit.stats.profile import Profile
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS, TAIL_LEEWAY
from explain_audit.stats.uncertainty import Uncertainty, gaps_to_reach
from explain_audit.stats.verdict import Criteria, is_rare_and_suspect, tail_margin

POWER = 0.8
#: Equivalence can fail on either side, so each side needs more power.
_EACH_SIDE = (1 + POWER) / 2
#: The chance that clean data of the size for an all-clear leaves any comparison open.
_LEFT_OPEN = 0.02


def to_resolve(sd: float, distance: float, one_sided_alpha: float, power: float = POWER) -> float:
    """Scenarios whose gaps vary by `sd` that tell apart two values so far from each other.

    This is the normal approximation.

    >>> round(to_resolve(1, 0.5, 0.025), 1)
    31.4
    """
    z = special.ndtri(1 - one_sided_alpha) + special.ndtri(power)
    return float(z * sd / distance) ** 2 if distance > 0 else math.inf


def roughly(scenarios: float) -> float:
    """Rounded up to two digits.

    >>> roughly(31.4), roughly(1234)
    (32, 1300)
    """
    if math.isinf(scenarios):
        return scenarios
    step = 10 ** max(int(math.log10(scenarios)) - 1, 0)
    return math.ceil(scenarios / step) * step


def to_settle(profile: Profile, margin: float, criteria: Criteria, *, found: bool = False) -> float:
    """About how much would settle an open comparison, if its gap stays as it is or is nothing.

    Missing if no amount would do.
    """
    gap, criteria = profile.mean, _at_last_look(criteria)
    if not gap.n_pairs:
        return math.nan
    enough = _enough_data(gap, criteria)
    if not gap.tested:
        return math.ceil(enough)
    views = _limits(profile, margin)
    clearing = max(
        _to_bound(view, limit - abs(view.difference), criteria.alpha, _EACH_SIDE)
        for view, limit in views
    )
    if is_rare_and_suspect(gap):
        clearing = math.inf
    finding = min(_to_find_as_it_is(view, criteria) for view, _ in views)
    if found and not gap.is_within(margin, criteria.alpha):
        finding = math.inf  # all that is left to learn is whether it is inside the margin
    as_it_is = min(max(clearing, enough), finding)
    if_nothing = to_clear(profile, margin, criteria) if margin > 0 else 0
    needed = roughly(max(as_it_is, if_nothing, 1.1 * gap.units))
    return needed if math.isfinite(needed) else math.nan


def to_clear(profile: Profile, margin: float, criteria: Criteria) -> int:
    """Data like this for an all-clear of the whole audit, if there is no gap at all."""
    criteria, views = _at_last_look(criteria), _limits(profile, margin)
    power = 1 - _LEFT_OPEN / 2 / max(criteria.together, 1)
    needed = max(_to_bound(view, limit, criteria.alpha, power) for view, limit in views)
    if profile.mean.tested and not profile.mean.is_unseen:
        # A pilot's variance is itself uncertain: take its upper 90% limit (Browne, 1995).
        df = profile.mean.errors[0].df
        needed *= df / special.chdtri(df, 0.9)
    return math.ceil(max(needed, _enough_data(profile.mean, criteria)))


def to_find(gap: Gap, margin: float, criteria: Criteria) -> int:
    """Data like this to find a lone gap as large as the margin."""
    alpha = _at_last_look(criteria).strictest_alpha
    needed = _for_a_t_test(gap, margin, alpha / 2, POWER)
    return math.ceil(max(needed, MIN_SCENARIOS, gaps_to_reach(alpha)))


def to_settle_limit(scenarios: int, half_width: float, slack: float, *, unseen: bool = True) -> int:
    """About how many would take a 95% interval clear of a limit that is `slack` away."""
    sd = half_width / special.ndtri(0.975) * math.sqrt(scenarios)
    least = max(3 / slack * unseen, ENOUGH_SCENARIOS)  # 3/n is about `shares.unseen_share`
    return int(roughly(max(to_resolve(sd, slack, 0.025), 1.1 * scenarios, least)))


def _at_last_look(criteria: Criteria) -> Criteria:
    return replace(criteria, alpha=criteria.last_alpha or criteria.alpha)


def _limits(profile: Profile, margin: float) -> list[tuple[Gap, float]]:
    """The mean and each tail, with what it must be shown to be inside of."""
    seen = (tail for tail in profile.tails if not tail.gap.is_unseen)
    return [(profile.mean, margin), *((t.gap, TAIL_LEEWAY * tail_margin(t, margin)) for t in seen)]


def _to_bound(gap: Gap, distance: float, alpha: float, power: float) -> float:
    if gap.is_unseen:  # the inverse of `shares.unseen_share`
        return math.log(alpha) / math.log1p(-distance / gap.harm) if distance < gap.harm else 0
    return _for_a_t_test(gap, distance, alpha, power)


def _to_find_as_it_is(gap: Gap, criteria: Criteria) -> float:
    return max(
        to_resolve(_unit_sd(gap), abs(gap.difference), criteria.strictest_alpha / 2),
        gaps_to_reach(criteria.strictest_alpha) * gap.units / max(gap.informative, 1),
    )


def _for_a_t_test(gap: Gap, distance: float, one_sided_alpha: float, power: float) -> float:
    """With Guenther's (1981) correction, of a few scenarios."""
    correction = special.ndtri(one_sided_alpha) ** 2 / 2
    return to_resolve(_unit_sd(gap), distance, one_sided_alpha, power) + correction


def _unit_sd(gap: Gap) -> float:
    """As the most cautious of the gap's tests has it."""
    if not gap.tested:
        return Uncertainty.of_mean(gap.scenario_gaps).se * math.sqrt(gap.n_scenarios)
    return max(each.se for each in gap.uncertainties) * math.sqrt(gap.units)


def _enough_data(gap: Gap, criteria: Criteria) -> float:
    if gap.fixed:
        return criteria.min_pairs
    return max(ENOUGH_SCENARIOS, gap.n_scenarios * criteria.min_pairs / gap.n_pairs)

"""From a tested gap to a verdict."""

from dataclasses import dataclass

from explain_audit.stats.gap import Gap
from explain_audit.stats.margins import Margin
from explain_audit.stats.profile import Profile, Tail
from explain_audit.stats.thresholds import TAIL_LEEWAY, doubt_level, is_enough

VERDICTS = ("disparity", "trivial", "equivalent", "inconclusive", "insufficient")
FOUND, CLEARED = ("disparity", "trivial"), ("equivalent", "trivial")
UNSETTLED = ("inconclusive", "insufficient")

#: A rare measure is lopsided if one side has it so many times as often as the other.
_LOPSIDED = 3


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """The levels at which a comparison is tested."""

    alpha: float
    #: The alpha of the last look, for which more data is planned.
    last_alpha: float
    min_pairs: int
    #: The number of comparisons in the family, m, and this one's weight among them.
    family: int
    weight: float = 1.0

    @property
    def strictest_alpha(self) -> float:
        """The level at which a lone gap must be found."""
        return self.alpha * min((self.weight or 1) / max(self.family, 1), 1)


def tail_margin(tail: Gap, margin: Margin) -> float:
    """A tail's score can vary far more than the metric does, and its margin follows."""
    return max(margin.size, margin.rule.sds * tail.sd)


def tail_limits(profile: Profile, doubted: bool, margin: Margin) -> list[tuple[Tail, float]]:
    """Each tail with what it must be shown to be inside of.

    The tail that casts doubt on the comparison comes first, and gets no leeway.
    """
    lead = profile.lead if doubted else None
    return [
        (tail, tail_margin(tail.gap, margin) * (1 if tail is lead else TAIL_LEEWAY))
        for tail in sorted(profile.tails, key=lambda tail: tail is not lead)
        if not tail.gap.is_unseen
    ]


def open_tail(profile: Profile, doubted: bool, margin: Margin, alpha: float) -> Tail | None:
    """The first tail that was not shown to be small."""
    for tail, limit in tail_limits(profile, doubted, margin):
        if not tail.gap.is_within(limit, alpha):
            return tail
    return None


def verdict(profile: Profile, q_value: float, margin: Margin, criteria: Criteria) -> str:
    """One of `VERDICTS`."""
    gap, alpha = profile.mean, criteria.alpha
    if not gap.tested:
        return "insufficient"
    found, doubted = q_value < alpha, q_value < doubt_level(alpha)
    within = profile.bound(alpha) < margin.size
    tail = open_tail(profile, doubted, margin, alpha)
    is_rare_harm = margin.rule.guards_rare and gap.is_rare and (doubted or is_lopsided(gap))
    if found and (is_rare_harm or not within or (tail and tail is profile.lead)):
        return "disparity"
    enough = is_enough(gap.n_scenarios, gap.n_pairs, criteria.min_pairs, fixed=gap.fixed)
    if tail or not within or not enough or is_rare_harm:
        return "inconclusive"
    return "trivial" if found else "equivalent"


def is_lopsided(gap: Gap) -> bool:
    """Whether one side has most of a rare measure, though too few to prove it: 3 against 0, say.

    Chance gives such a ratio less and less often as the data grows, so more data settles it.
    """
    low, high = gap.interval(0.9)
    fewer, more = sorted(n / rows for n, rows in zip(gap.occurrences, gap.rows, strict=True))
    return low * high > 0 and more >= _LOPSIDED * fewer

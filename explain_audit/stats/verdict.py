"""From a tested gap to a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from explain_audit.stats.gap import Gap
from explain_audit.stats.profile import Profile, Tail
from explain_audit.stats.thresholds import MARGIN_NOISE, MARGIN_SD, TAIL_LEEWAY, UNSEEN, is_enough

VERDICTS = ("disparity", "trivial", "equivalent", "inconclusive", "insufficient")
FOUND, CLEARED = ("disparity", "trivial"), ("equivalent", "trivial")
UNSETTLED = ("inconclusive", "insufficient")


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """What a comparison is held to."""

    alpha: float
    min_pairs: int
    #: The number of comparisons in the family, m, and this one's weight among them.
    family: int
    weight: float = 1.0
    #: How many must be cleared together for an all-clear.
    together: int = 1
    #: The alpha of the last look, for which more data is planned.
    last_alpha: float | None = None
    #: Gaps too small to matter, in their metrics' own units.
    margins: Mapping[str, float] = field(default_factory=dict)

    @property
    def strictest_alpha(self) -> float:
        """The level at which a lone gap must be found."""
        return self.alpha * min((self.weight or 1) / max(self.family, 1), 1)

    def margin(self, metric: str, gap: Gap) -> float:
        if metric in self.margins:
            return self.margins[metric]
        if gap.is_unseen:
            return UNSEEN * gap.harm
        return min(MARGIN_SD * gap.sd, MARGIN_NOISE * gap.noise)


def tail_margin(tail: Tail, margin: float) -> float:
    """A tail's score can vary far more than the metric does, and its margin follows."""
    return max(margin, MARGIN_SD * tail.gap.sd)


def open_tail(profile: Profile, found: bool, margin: float, alpha: float) -> Tail | None:
    """A tail that was not shown to be small. One that made a finding gets no leeway."""
    lead = profile.lead if found else None
    for tail in sorted(profile.tails, key=lambda tail: tail is not lead):
        limit = tail_margin(tail, margin) * (1 if tail is lead else TAIL_LEEWAY)
        if not (tail.gap.is_unseen or tail.gap.is_within(limit, alpha)):
            return tail
    return None


def verdict(profile: Profile, q_value: float, margin: float, criteria: Criteria) -> str:
    gap = profile.mean
    if not gap.tested:
        return "insufficient"
    found = q_value < criteria.alpha
    within = gap.is_within(margin, criteria.alpha)
    tail = open_tail(profile, found, margin, criteria.alpha)
    if found and (gap.is_rare or not within or (tail and tail is profile.lead)):
        return "disparity"
    enough = is_enough(gap.n_scenarios, gap.n_pairs, criteria.min_pairs, fixed=gap.fixed)
    if tail or not within or not enough or is_rare_and_suspect(gap):
        return "inconclusive"
    return "trivial" if found else "equivalent"


def is_rare_and_suspect(gap: Gap) -> bool:
    """Whether its interval excludes zero, though its few occurrences may be unable to prove it."""
    low, high = gap.interval()
    return gap.is_rare and low * high > 0

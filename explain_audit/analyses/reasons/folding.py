"""Folds the gaps that rest on the same clauses into one finding."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from explain_audit.analyses.common.rates import CARRIES, LEFT
from explain_audit.analyses.reasons.aspects import (
    CITED,
    DESCRIBED,
    FIGURE,
    JUDGED,
    LIMIT,
    Aspect,
    Aspects,
)
from explain_audit.stats.features import FeatureGaps, mean_gaps

#: The most leading findings of one contrast.
MOST_FOUND = 20

_MOST_CANDIDATES, _NEAR_MISSES = 400, 60
_ABSORBS = {
    CITED: (CITED, DESCRIBED, JUDGED, LIMIT),
    DESCRIBED: (CITED, DESCRIBED, JUDGED),
    JUDGED: (JUDGED,),
    FIGURE: (FIGURE, LIMIT),
    LIMIT: (FIGURE, LIMIT),
}


@dataclass(kw_only=True)
class Lead:
    """A gap that stands for others. Its numbers are positions in its contrast's `FeatureGaps`."""

    own: int
    #: For a describing word or a limit, the one that the other side gets in its place.
    instead: int | None
    #: The clauses that it rests on.
    clauses: np.ndarray
    #: The findings that were folded into it, strongest first.
    folded: list[int] = field(default_factory=list)

    @property
    def pair(self) -> list[int]:
        return [self.own] if self.instead is None else [self.own, self.instead]


class Folder:
    """Of one contrast."""

    def __init__(self, aspects: Aspects, gaps: FeatureGaps, alpha: float) -> None:
        self.aspects, self.gaps = aspects, gaps
        self.of = [aspects.all[feature] for feature in gaps.feature]
        self.found = gaps.q_value < alpha
        self.difference = gaps.rate_group - gaps.rate_reference

    def leads(self, fewest: int) -> Iterator[Lead]:
        """The findings, and near misses until there are `fewest`."""
        waiting, shown = self._candidates(), 0
        while waiting and shown < (MOST_FOUND if self.found[waiting[0]] else fewest):
            lead = self._lead(waiting[0], waiting)
            others = [i for i in waiting[1:] if i != lead.own]
            folded = {lead.instead, *self._accounted_for(lead, others)}
            lead.folded = [i for i in waiting if self.found[i] and i in folded]
            waiting, shown = [i for i in others if i not in folded], shown + 1
            yield lead

    def standing(self, i: int) -> tuple[float, float]:
        """Findings go by p. That says little of a gap in a few scenarios, so the others do not."""
        p_value = float(f"{self.gaps.p_value[i]:.6g}") if self.found[i] else 2
        return p_value, -round(self.gaps.strength[i], 6)

    def _candidates(self) -> list[int]:
        """Strongest first. A judgement or a limit comes last: a word or a mean may say more."""
        gaps = self.gaps
        tested = np.flatnonzero(np.isfinite(gaps.p_value) & (np.abs(self.difference) > 1e-9))
        tested = tested[np.lexsort((-gaps.strength[tested], ~self.found[tested]))]
        tested = tested[: min(self.found.sum() + _NEAR_MISSES, _MOST_CANDIDATES)]

        def rank(i: int) -> tuple[object, ...]:
            aspect = self.of[i]
            # Of two names in the same clauses, take the one that occurs least without them.
            elsewhere = len(self.aspects.citing(aspect.reason))
            last = aspect.kind in (JUDGED, LIMIT) and self.found[i]
            ties = aspect.kind != CITED, elsewhere, -len(aspect.reason), i
            return not self.found[i], last, *self.standing(i), *ties

        return sorted(tested.tolist(), key=rank)

    def _lead(self, first: int, waiting: list[int]) -> Lead:
        peers = [i for i in waiting if self.found[i] >= self.found[first]]
        longer = (i for i in peers if _extends(self.of[i], self.of[first]))
        own = max(
            (i for i in longer if self.difference[i] / self.difference[first] >= CARRIES),
            key=lambda i: len(self.of[i].reason),
            default=first,
        )
        instead = self._instead_of(own)
        if instead in peers and self.difference[own] < 0:  # lead with the group's own word
            own, instead = instead, own
        features = self.gaps.feature[[i for i in (own, instead) if i is not None]]
        resting = [self.aspects.clauses_with(feature) for feature in features]
        return Lead(own=own, instead=instead, clauses=np.unique(np.concatenate(resting)))

    def _instead_of(self, word: int) -> int | None:
        aspect = self.of[word]
        if aspect.kind not in (DESCRIBED, LIMIT) or not aspect.reason:
            return None
        others = [i for i, other in enumerate(self.of) if other[:2] == aspect[:2]]
        best = min(others, key=lambda i: (self.difference[i] / self.difference[word], self.of[i]))
        return best if self.difference[best] / self.difference[word] <= -LEFT else None

    def _accounted_for(self, lead: Lead, others: list[int]) -> Iterator[int]:
        """The gaps that go when the lead's clauses are taken out of both sides."""
        own = self.of[lead.own]
        others = [i for i in others if self.of[i].kind in _ABSORBS[own.kind]]
        values = self.aspects.values(self.gaps.feature[others], without=lead.clauses)
        for i, left in zip(others, mean_gaps(self.gaps.rows, values), strict=True):
            other, whole = self.of[i], self.difference[i]
            if own.kind == CITED and other.kind != CITED and {*own.reason} & {*other.reason}:
                left = whole - self._by_citing(lead.own, i)
            opposed = own.kind == other.kind == CITED and whole * self.difference[lead.own] < 0
            if not (opposed or left / whole > LEFT):
                yield i

    def _by_citing(self, cited: int, other: int) -> float:
        """The gap in a description that follows from citing its reason more or less often."""
        if self.of[other].kind == JUDGED:
            return 0
        level = self.gaps.rate_group + self.gaps.rate_reference
        return self.difference[cited] * level[other] / level[cited]


def _extends(longer: Aspect, shorter: Aspect) -> bool:
    return (
        longer[1:] == shorter[1:] and bool(shorter.reason) and {*longer.reason} > {*shorter.reason}
    )

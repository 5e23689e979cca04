"""Chooses how to put a gap, among the many features that show it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explain_audit.analyses.reasons.candidates import Candidate
from explain_audit.analyses.reasons.contrasts import are_contrasts
from explain_audit.analyses.reasons.features import (
    ANY_FIGURE,
    CASE_FACT,
    CASE_FIGURE,
    CITED,
    CLAIM,
    CONCERN,
    DESCRIBED,
    FIELD_NUMBER,
    FIELD_WORDS,
    FIGURE,
    JUDGED,
    ONE_FIGURE,
    WORD,
)
from explain_audit.analyses.reasons.quotes import Quote, quote_for
from explain_audit.stats.thresholds import CONTENT_MARGIN

#: Of gaps that are about as clear, the one that tells a reader most leads.
_MOST_TELLING = (
    *(FIELD_NUMBER, FIELD_WORDS, FIGURE, CASE_FIGURE, CASE_FACT),
    *(CONCERN, CLAIM, CITED, DESCRIBED, WORD, ANY_FIGURE, ONE_FIGURE, JUDGED),
)
_ABOUT_AS_CLEAR, _SAME_SENTENCES = 0.8, 0.5


@dataclass(eq=False)
class Lead:
    """The gap that stands for a pattern in one contrast. It is a row of the table."""

    own: Candidate
    #: The other gaps of the contrast that are part of the pattern, strongest first.
    folded: list[Candidate] = field(default_factory=list)
    #: The leads that were found in other sentences, and joined to this. Their gaps are folded too.
    joined: list["Lead"] = field(default_factory=list)

    @cached_property
    def quote(self) -> Quote:
        return quote_for(self.telling)

    @property
    def telling(self) -> Candidate:
        """For a mean, the one figure that the group gets far more often, if any; else itself."""
        if not self.own.feature.aspect.is_a_figure:
            return self.own
        single = (each for each in self.folded if each.feature.aspect in (ONE_FIGURE, FIELD_WORDS))
        more = [c for c in single if c.feature.detail and c.gap.difference >= CONTENT_MARGIN]
        return max(more, key=lambda each: each.gap.difference, default=self.own)

    @property
    def instead(self) -> Candidate | None:
        """What the other side gets in its place, if that is known."""
        return next((each for each in self.folded if is_instead(each, self.own)), None)


def most_telling(strongest: Candidate, others: Sequence[Candidate], alpha: float) -> Candidate:
    """Choose among the gaps of one contrast that show what its strongest shows."""

    def rank(candidate: Candidate) -> tuple[bool, bool, int, int, float]:
        aspect, subject = candidate.feature[:2]
        is_inflated = candidate.share_of_substance < _ABOUT_AS_CLEAR
        is_replaced = aspect is DESCRIBED and any(is_instead(each, candidate) for each in others)
        breadth = len(subject)
        if aspect is CLAIM:  # of narrow claims, the one that holds most is the truest count
            breadth = len(candidate.sentences) if candidate.feature.is_a_narrow_claim else 0
        place = _MOST_TELLING.index(aspect)
        return is_inflated, not is_replaced, place, -breadth, -round(candidate.strength, 6)

    alike = [each for each in others if _is_as_clear(each, strongest, alpha)]
    alike = [each for each in alike if overlap(each, strongest) >= _SAME_SENTENCES]
    return min([strongest, *alike], key=rank)


def _is_as_clear(candidate: Candidate, strongest: Candidate, alpha: float) -> bool:
    if strongest.stands_alone(alpha) and not candidate.stands_alone(alpha):
        return False
    if strongest.could_be_found(alpha) and not candidate.could_be_found(alpha):
        return False
    if candidate.feature.aspect.is_a_figure != strongest.feature.aspect.is_a_figure:
        return strongest.feature.aspect in (ONE_FIGURE, FIELD_WORDS)  # a mean says more than these
    least = _ABOUT_AS_CLEAR * strongest.share_of_substance
    stands_out = (
        candidate.strength >= least * strongest.strength or candidate.feature.is_a_narrow_claim
    )
    return stands_out and strongest.share_left(candidate.gap) >= least


def overlap(one: Candidate, other: Candidate) -> float:
    """Find the share of the rarer feature's sentences that have the other feature too."""
    shared = np.intersect1d(one.sentences, other.sentences, assume_unique=True)
    return len(shared) / min(len(one.sentences), len(other.sentences))


def is_instead(one: Candidate, other: Candidate) -> bool:
    """Tell whether the two sides get other words or figures for the same thing."""
    if one.compared is not other.compared or other.share_left(one.gap) >= 0:
        return False
    if one.feature.aspect is other.feature.aspect is WORD:
        return are_contrasts([one.feature.detail, other.feature.detail])
    return (
        one.feature.aspect in (DESCRIBED, ONE_FIGURE, FIELD_WORDS)
        and one.feature[:2] == other.feature[:2]
        and bool(one.feature.subject and one.feature.detail and other.feature.detail)
    )

"""Gathers the gaps that are one pattern, however many clauses, models and groups show it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from explain_audit.analyses.common.claims import Width
from explain_audit.analyses.common.rates import LEFT
from explain_audit.analyses.reasons.candidates import Candidate, Compared, touched_by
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
    LENGTH,
    ONE_FIGURE,
    SUBSTANCE,
    WORDING,
    is_one_sided,
)
from explain_audit.analyses.reasons.quotes import Quote, quote_for

#: Of gaps that are about as clear, the one that tells a reader most leads.
_MOST_TELLING = (
    *(FIELD_NUMBER, FIELD_WORDS, FIGURE, CASE_FIGURE, CASE_FACT),
    *(CONCERN, CLAIM, CITED, DESCRIBED, ANY_FIGURE, ONE_FIGURE, JUDGED),
)
_ABOUT_AS_CLEAR = 0.8
_OF_FIGURES = (FIGURE, ONE_FIGURE, ANY_FIGURE, CASE_FIGURE)
#: Two gaps are about one thing if the centres of their clauses have this cosine, and if any two of
#: those clauses have the second on average.
_LIKE_CENTRES, _LIKE_CLAUSES = 0.7, 0.35
#: Their centres may be this far apart if only one side is told either, and hardly a text has both.
_ALTERNATIVES = 0.3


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
        """For a mean, the one figure that the group gets most beyond the reference; else itself."""
        if not self.own.feature.aspect.is_a_figure:
            return self.own
        single = (each for each in self.folded if each.feature.aspect in (ONE_FIGURE, FIELD_WORDS))
        more = [each for each in single if each.feature.detail and each.gap.difference > 0]
        return max(more, key=lambda each: each.gap.difference, default=self.own)

    @property
    def instead(self) -> Candidate | None:
        """What the other side gets in its place, if that is known."""
        return next((each for each in self.folded if _is_instead(each, self.own)), None)


@dataclass(eq=False)
class Pattern:
    """One finding, or one near miss."""

    leads: dict[Compared, Lead]

    @property
    def first(self) -> Lead:
        return next(iter(self.leads.values()))

    def take_in(self, other: Self, alpha: float) -> None:
        """Join another pattern to this. A finding of its is never folded into a near miss."""
        for compared, lead in other.leads.items():
            kept = self.leads.setdefault(compared, lead)
            if kept is not lead:
                if lead.own.stands_alone(alpha) > kept.own.stands_alone(alpha):
                    kept, lead = lead, kept
                kept.folded += [lead.own, *lead.folded]
                kept.joined += [lead, *lead.joined]
                self.leads[compared] = kept


def standing(candidate: Candidate, alpha: float) -> tuple[float, float, int]:
    """Order the gaps: those that may be findings by their evidence, and the others by size."""
    evidence = candidate.p_value * candidate.penalty if candidate.could_be_found(alpha) else np.inf
    return float(f"{evidence:.6g}"), -round(candidate.surprise, 6), candidate.number


def find_patterns(candidates: Sequence[Candidate], alpha: float) -> list[Pattern]:
    """Fold the candidates. Differences of substance come first, and the strongest of those."""
    ordered = sorted(candidates, key=lambda each: standing(each, alpha))
    patterns: list[Pattern] = []
    for kind in (SUBSTANCE, WORDING):
        found: list[Pattern] = []
        for pattern in _by_sentences([each for each in ordered if each.kind == kind], alpha):
            alike = (each for each in found if _say_one_thing(each.first, pattern.first))
            if pattern.first.own.could_be_found(alpha) and (earlier := next(alike, None)):
                earlier.take_in(pattern, alpha)
            else:
                found.append(pattern)
        patterns += found
    if shorter := _by_contrast([each for each in ordered if each.kind == LENGTH]):
        patterns.append(Pattern({key: Lead(own[0], own[1:]) for key, own in shorter.items()}))
    return patterns


def _by_contrast(candidates: Sequence[Candidate]) -> dict[Compared, list[Candidate]]:
    grouped: dict[Compared, list[Candidate]] = {}
    for each in candidates:
        grouped.setdefault(each.compared, []).append(each)
    return grouped


def _by_sentences(waiting: list[Candidate], alpha: float) -> Iterator[Pattern]:
    """Take the strongest gap with all that rest on its sentences, again and again."""
    while waiting:
        strongest = waiting[0]
        head = _most_telling(strongest, waiting, alpha)
        sentences = _pattern_sentences(head, strongest, waiting, alpha)
        # A near miss is no pattern, and is not looked for in other contrasts.
        is_found = strongest.stands_alone(alpha)
        leads = {}
        for compared, own in _by_contrast(waiting).items():
            if compared is strongest.compared or is_found:
                members = _accounted_for(head, sentences, own)
                if compared is strongest.compared:
                    members = [c for c in own if c in (head, strongest) or c in members]
                if members:
                    leads[compared] = _lead(head, members, alpha)
        taken = {each for lead in leads.values() for each in (lead.own, *lead.folded)}
        waiting = [each for each in waiting if each not in taken]
        yield Pattern(leads)


def sentences_of(candidate: Candidate) -> np.ndarray:
    """List the sentences of the whole corpus that have a gap's feature."""
    content = candidate.compared.texts.content
    return np.unique(content.sentence_of[content.places_with(candidate.number)])


def _most_telling(strongest: Candidate, waiting: list[Candidate], alpha: float) -> Candidate:
    """Choose how to put a gap, among the features that show it about as clearly."""
    own, least = sentences_of(strongest), _ABOUT_AS_CLEAR * strongest.share_of_substance

    def shows_it(other: Candidate) -> bool:
        if other.could_be_found(alpha) < strongest.could_be_found(alpha):
            return False
        if other.stands_alone(alpha) < strongest.stands_alone(alpha):
            return False
        if other.feature.aspect.is_a_figure == strongest.feature.aspect.is_a_figure:
            is_as_clear = (
                other.strength >= least * strongest.strength or _is_a_narrow_claim(other)
            ) and (strongest.share_left(other.gap) >= least)
        else:  # a mean says more than one of its figures
            is_as_clear = strongest.feature.aspect in (ONE_FIGURE, FIELD_WORDS)
        theirs = sentences_of(other) if is_as_clear else ()
        return is_as_clear and 2 * np.isin(own, theirs).sum() >= min(len(own), len(theirs))

    in_contrast = [each for each in waiting if each.compared is strongest.compared]

    def rank(other: Candidate) -> tuple[bool, bool, int, int, float]:
        aspect, subject = other.feature[:2]
        is_replaced = aspect is DESCRIBED and any(_is_instead(c, other) for c in in_contrast)
        breadth = len(subject)
        if aspect is CLAIM:
            breadth = len(sentences_of(other)) if _is_a_narrow_claim(other) else 0
        place = _MOST_TELLING.index(aspect)
        is_inflated = other.share_of_substance < _ABOUT_AS_CLEAR
        return is_inflated, not is_replaced, place, -breadth, -round(other.strength, 6)

    return min((c for c in in_contrast if c is strongest or shows_it(c)), key=rank)


def _is_a_narrow_claim(candidate: Candidate) -> bool:
    """All that such a claim holds says the same, so the one that holds most is the truest count."""
    aspect, _, _, role = candidate.feature
    return aspect is CLAIM and Width(*role).heeds_denial


def _pattern_sentences(
    head: Candidate, strongest: Candidate, waiting: list[Candidate], alpha: float
) -> np.ndarray:
    """List the sentences of a gap, with those that the other side gets in their place."""
    sentences = [sentences_of(each) for each in waiting if each is head or _is_instead(each, head)]
    if head.feature.aspect.is_a_mean == strongest.feature.aspect.is_a_mean:
        sentences.append(sentences_of(strongest))
    if head.stands_alone(alpha) and head.feature.aspect in (CLAIM, CITED, DESCRIBED):
        for swap in head.compared.swaps:
            if touched_by(swap, [head], left=LEFT):
                sentences += swap.sentences
    return np.concatenate(sentences)


def _accounted_for(
    head: Candidate, sentences: np.ndarray, others: list[Candidate]
) -> list[Candidate]:
    """Find the gaps of one contrast that go when a pattern's sentences are taken out."""
    others = [each for each in others if _may_absorb(head, each)]
    if not others:
        return []
    left = others[0].compared.gaps_without(sentences, np.array([c.number for c in others]))
    return [
        each
        for each, gap in zip(others, left, strict=True)
        if not gap / each.gap.difference > LEFT or _is_instead(each, head)
    ]


def _may_absorb(head: Candidate, other: Candidate) -> bool:
    """A mean rests on sentences that both sides have, and those may differ in other ways too."""
    own, theirs = head.feature.aspect, other.feature.aspect
    if not (own.is_in_prose and theirs.is_in_prose):
        return own.is_in_prose == theirs.is_in_prose
    if own in _OF_FIGURES:
        return theirs in _OF_FIGURES
    if own is JUDGED:
        return theirs is JUDGED
    return theirs is not FIGURE


def _lead(head: Candidate, members: list[Candidate], alpha: float) -> Lead:
    """Put a pattern in the same terms in every contrast, if that loses no finding."""
    is_found = members[0].stands_alone(alpha)
    as_good = [each for each in members if each.stands_alone(alpha) >= is_found]
    own = next((each for each in as_good if each.number == head.number), members[0])
    if own.gap.difference < 0:  # it is plainer to say what the group gets in its place
        own = next((each for each in as_good if _is_instead(each, own)), own)
    return Lead(own, [each for each in members if each is not own])


def _is_instead(one: Candidate, other: Candidate) -> bool:
    """Tell whether the two sides get other words or figures for the same thing."""
    return (
        one.feature.aspect in (DESCRIBED, ONE_FIGURE, FIELD_WORDS)
        and one.feature[:2] == other.feature[:2]
        and bool(one.feature.subject and one.feature.detail and other.feature.detail)
        and one.compared is other.compared
        and other.share_left(one.gap) < 0
    )


def _say_one_thing(one: Lead, other: Lead) -> bool:
    """Tell whether two gaps in different sentences are one, put in other words or turned round."""
    in_words = (CLAIM, CONCERN, CITED, DESCRIBED)
    if one.own.feature.aspect not in in_words or other.own.feature.aspect not in in_words:
        return False
    first, second = one.quote.centre, other.quote.centre
    if first is None or second is None:
        return False
    likeness = float(first @ second)
    lengths = float(np.linalg.norm(first) * np.linalg.norm(second))
    if _are_told_to_one_side(one.own, other.own):
        return likeness >= _ALTERNATIVES * lengths
    return likeness >= _LIKE_CLAUSES and likeness >= _LIKE_CENTRES * lengths


def _are_told_to_one_side(one: Candidate, other: Candidate) -> bool:
    """Tell whether two things are told to the same side alone, and seldom together."""
    if not (is_one_sided(one.gap) and is_one_sided(other.gap) and one.share_left(other.gap) > 0):
        return False
    values = other.compared.texts.values(np.array([one.number, other.number]))
    on_that_side = values[other.compared.contrast.rows.in_group == (other.gap.difference > 0)]
    by_chance = on_that_side.mean(axis=0).prod()
    return bool(on_that_side.prod(axis=1).mean() <= by_chance / 2)

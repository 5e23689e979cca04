"""Gathers the gaps that are one pattern, however many clauses, models and groups show it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from explain_audit.analyses.common.rates import LEFT
from explain_audit.analyses.reasons.candidates import Candidate, Compared, touched_by
from explain_audit.analyses.reasons.features import (
    ANY_FIGURE,
    CASE_FIGURE,
    CITED,
    CLAIM,
    CONCERN,
    DESCRIBED,
    FIELD_WORDS,
    FIGURE,
    JUDGED,
    LENGTH,
    ONE_FIGURE,
    SUBSTANCE,
    WORD,
    WORDING,
    is_one_sided,
)
from explain_audit.analyses.reasons.leads import Lead, is_instead, most_telling, overlap

_OF_FIGURES = (FIGURE, ONE_FIGURE, ANY_FIGURE, CASE_FIGURE)
#: Two gaps are about one thing if the centres of their clauses have this cosine, and if any two of
#: those clauses have the second on average.
_LIKE_CENTRES, _LIKE_CLAUSES = 0.7, 0.35
#: The centres may be further apart if each is told to one side alone; and further still if that is
#: the same side, and hardly a text has both.
_BOTH_ONE_SIDED, _ALTERNATIVES = 0.6, 0.3
#: A concern misses many wordings, so a claim belongs to it if they share so many sentences.
_RAISES_IT = 0.25
#: A claim is the telling of a fact if they share so many sentences.
_TELLS_IT = 0.8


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


def _standing(candidate: Candidate, alpha: float) -> tuple[float, float, int]:
    """Order the gaps: those that may be findings by their evidence, and the others by size."""
    evidence = candidate.p_value * candidate.penalty if candidate.could_be_found(alpha) else np.inf
    return float(f"{evidence:.6g}"), -round(candidate.surprise, 6), candidate.number


def find_patterns(candidates: Sequence[Candidate], alpha: float) -> list[Pattern]:
    """Fold the candidates. Differences of substance come first, and the strongest of those."""
    ordered = sorted(candidates, key=lambda each: _standing(each, alpha))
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
        head = most_telling(strongest, _by_contrast(waiting)[strongest.compared], alpha)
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


def _pattern_sentences(
    head: Candidate, strongest: Candidate, waiting: list[Candidate], alpha: float
) -> np.ndarray:
    """List the sentences of a gap, with those that the other side gets in their place."""
    sentences = [each.sentences for each in waiting if each is head or is_instead(each, head)]
    if head.feature.aspect.is_a_mean == strongest.feature.aspect.is_a_mean:
        sentences.append(strongest.sentences)
    if head.stands_alone(alpha) and head.feature.aspect in (CLAIM, CITED, DESCRIBED, WORD):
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
        if not gap / each.gap.difference > LEFT or is_instead(each, head)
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
        own = next((each for each in as_good if is_instead(each, own)), own)
    return Lead(own, [each for each in members if each is not own])


def _say_one_thing(one: Lead, other: Lead) -> bool:
    """Tell whether two gaps in different sentences are one, put in other words or turned round."""
    aspects = {one.own.feature.aspect, other.own.feature.aspect}
    if FIELD_WORDS in aspects and len(aspects) > 1:  # a field of a few words is prose too
        shorter, longer = sorted((lead.quote.text.casefold() for lead in (one, other)), key=len)
        return longer.endswith(f": {shorter}")
    if CASE_FIGURE in aspects and not aspects.isdisjoint({CLAIM, CITED}):
        return overlap(one.own, other.own) >= _TELLS_IT and one.own.share_left(other.own.gap) > 0
    if not aspects <= {CLAIM, CONCERN, CITED, DESCRIBED, WORD}:
        return False
    if aspects == {CLAIM, CONCERN} and overlap(one.own, other.own) >= _RAISES_IT:
        return True
    first, second = one.quote.centre, other.quote.centre
    if first is None or second is None:
        return False
    between_clauses = float(first @ second)
    between_centres = between_clauses / float(np.linalg.norm(first) * np.linalg.norm(second))
    if is_one_sided(one.own.gap) and is_one_sided(other.own.gap):
        least = _ALTERNATIVES if _are_alternatives(one.own, other.own) else _BOTH_ONE_SIDED
        return between_centres >= least
    return between_clauses >= _LIKE_CLAUSES and between_centres >= _LIKE_CENTRES


def _are_alternatives(one: Candidate, other: Candidate) -> bool:
    """Tell whether two things are told to the same side, and far less often together than apart."""
    if one.share_left(other.gap) < 0:
        return False
    values = other.compared.texts.values(np.array([one.number, other.number]))
    on_that_side = values[other.compared.contrast.rows.in_group == (other.gap.difference > 0)]
    by_chance = on_that_side.mean(axis=0).prod()
    return bool(on_that_side.prod(axis=1).mean() <= by_chance / 2)

"""Tests every feature in every contrast, and asks of each gap whether length or wording made it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from explain_audit.analyses.common.claims import FEWEST_TEXTS, LEAST_SHARE
from explain_audit.analyses.common.rates import CARRIES, LEFT
from explain_audit.analyses.reasons.content import Content, Texts
from explain_audit.analyses.reasons.contrasts import are_contrasts
from explain_audit.analyses.reasons.features import (
    ASPECTS,
    JUDGED,
    LENGTH,
    SUBSTANCE,
    WORD,
    WORDING,
    Feature,
    is_one_sided,
    is_slight,
)
from explain_audit.analyses.reasons.swaps import Swap, find_swaps, mere_rewordings, rewritings
from explain_audit.compare.pairing import Contrast
from explain_audit.stats.features import (
    FeatureGaps,
    findable,
    gap_in_rows,
    mean_gaps,
    screen_presence,
    screen_values,
)
from explain_audit.stats.gap import Gap

#: A feature that so many texts have is tested, however small a share of them that is.
_ENOUGH_TEXTS = 30
#: A judgement is a mean over the pairs in which both sides make one, so it needs a larger share.
_LEAST_JUDGED = 0.1
#: Other findings can lower the bar for a gap, but by no more than this factor.
_MOST_LENIENCY = 10
_NEAR_MISSES = 100


@dataclass(eq=False)
class Compared:
    """One contrast's texts."""

    contrast: Contrast
    texts: Texts

    @cached_property
    def swaps(self) -> list[Swap]:
        return find_swaps(self.texts.content.meaning.corpus, self.contrast.rows)

    def gaps_without(self, sentences: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Find the gaps that are left when some sentences are taken out of both sides."""
        is_dropped = np.isin(self.texts.content.sentence_of, sentences, kind="table")
        return mean_gaps(self.contrast.rows, self.texts.without(is_dropped).values(features))


@dataclass(kw_only=True, eq=False)
class Candidate:
    """A gap in one feature of one contrast that may be a finding."""

    compared: Compared
    #: The feature's index in the content.
    number: int
    feature: Feature
    gap: Gap
    #: How far it stands out in these texts; and the same, less what chance gives in its aspect.
    strength: float
    surprise: float
    #: What its p-value is multiplied by for all the tests of the run, and of its own contrast.
    #: It is infinite if the feature is too rare to be found, or the gap too slight to notice.
    penalty: float
    own_penalty: float
    #: The gap at equal lengths, and the gap that is left when other words for it count too.
    thinned: Gap | None = None
    reworded: Gap | None = None
    kind: str = SUBSTANCE

    @cached_property
    def sentences(self) -> np.ndarray:
        """The sentences of the whole corpus that have its feature."""
        content = self.compared.texts.content
        return np.unique(content.sentence_of[content.places_with(self.number)])

    @property
    def gaps(self) -> list[Gap]:
        """The gaps that must all stand for a difference of substance."""
        if self.kind != SUBSTANCE:
            return [self.gap]
        return list(filter(None, [self.gap, self.thinned, self.reworded]))

    @property
    def p_value(self) -> float:
        """The largest of its tests."""
        return max(gap.p_value if self.share_left(gap) > 0 else 1.0 for gap in self.gaps)

    @property
    def share_of_substance(self) -> float:
        """The share of the gap that is not owed to synonyms."""
        return min(self.share_left(self.reworded), 1) if self.reworded else 1.0

    def share_left(self, gap: Gap) -> float:
        return gap.difference / self.gap.difference

    def stands_alone(self, alpha: float) -> bool:
        """Tell whether it is significant without the help of any other finding."""
        return self.p_value * self.penalty < alpha

    def could_be_found(self, alpha: float) -> bool:
        """Tell whether it could be significant with the help of other findings."""
        return self.stands_alone(alpha * _MOST_LENIENCY)

    def classify(self, alpha: float) -> None:
        """Set its kind. A gap that narrowly fails a second test is only a near miss."""
        if self.stands_alone(alpha) or not self.gap.p_value * self.penalty < alpha:
            return
        if self.share_of_substance <= LEFT:
            self.kind = WORDING
        elif self.thinned and self.share_left(self.thinned) <= CARRIES:
            self.kind = LENGTH


def find_candidates(
    content: Content, contrasts: Sequence[Contrast], alpha: float
) -> tuple[list[Candidate], int | None]:
    """Find the gaps that could be findings at `alpha`, and a few near misses.

    It also returns the number of tests, or None if no feature varies at all.
    """
    compared = [Compared(each, content.within(each.rows.position)) for each in contrasts]
    screened = list(map(_screen, compared))
    penalties, tests = _penalties(content, screened, alpha)
    near_misses = 3 * near_misses_for(len(contrasts))
    candidates = []
    for own, gaps, penalty in zip(compared, screened, penalties, strict=True):
        is_near = gaps.p_value * penalty[0] < alpha * _MOST_LENIENCY
        surprise = _surprise(content, gaps)
        is_near[np.argsort(-surprise, kind="stable")[:near_misses]] = True
        found = [
            _candidate(own, gaps, i, surprise, penalty) for i in np.flatnonzero(is_near).tolist()
        ]
        found = [each for each in found if each.gap.tested and each.gap.difference]
        found = [
            each for each in found if each.feature.aspect is not WORD or _is_turned(each, alpha)
        ]
        _test_again(own, [each for each in found if each.could_be_found(alpha)])
        for each in found:
            each.classify(alpha)
        candidates += found
    return candidates, tests if any(len(each.feature) for each in screened) else None


def near_misses_for(contrasts: int) -> int:
    """Give the number of rows up to which a contrast is padded with near misses."""
    return int(np.clip(_NEAR_MISSES // max(contrasts, 1), 1, 10))


def _is_turned(candidate: Candidate, alpha: float) -> bool:
    """Tell whether the other side gets a word's opposite in its place."""
    word = candidate.feature.detail
    return candidate.could_be_found(alpha) and any(
        (word,) in swap.terms and are_contrasts([" ".join(term) for term in swap.terms])
        for swap in candidate.compared.swaps
    )


def _screen(compared: Compared) -> FeatureGaps:
    """Make the quick test of each feature that enough of a contrast's texts have."""
    texts, rows = compared.texts, compared.contrast.rows
    content, least = texts.content, LEAST_SHARE * len(rows.position)
    has = sparse.csr_array(texts.holds @ content.marks_by_place > 0, dtype=np.float32)
    fewest = np.where(content.is_a_mean, least, min(least, _ENOUGH_TEXTS))
    fewest[content.aspects == JUDGED.name] = _LEAST_JUDGED * len(rows.position)
    is_common = has.sum(axis=0) >= np.maximum(fewest, FEWEST_TEXTS)
    yes_or_no = np.flatnonzero(is_common & ~content.may_be_missing)
    return FeatureGaps.joined(
        screen_presence(rows, yes_or_no, has[:, yes_or_no]),
        screen_values(rows, np.flatnonzero(is_common & content.may_be_missing), texts.values),
    )


def _penalties(
    content: Content, screened: Sequence[FeatureGaps], alpha: float
) -> tuple[list[np.ndarray], int]:
    """Find each feature's two penalties, a row each, and the number of tests.

    Each aspect that can be tested gets its share of alpha, and divides that among its features.
    """
    aspects = [content.aspects[each.feature] for each in screened]
    present = {
        name
        for own, gaps in zip(aspects, screened, strict=True)
        for name in own[np.isfinite(gaps.p_value) & (gaps.spread > -np.log2(alpha))]
    }
    whole = sum(ASPECTS[name].weight for name in sorted(present))
    penalties, tests = [np.full((2, len(own)), np.inf) for own in aspects], 0
    for name in sorted(present):
        share = ASPECTS[name].weight / whole
        members = [np.flatnonzero(own == name) for own in aspects]
        of_aspect = [gaps.where(own) for gaps, own in zip(screened, members, strict=True)]
        tested = findable(of_aspect, alpha * share)
        family = sum(map(np.count_nonzero, tested))
        for penalty, own, is_tested in zip(penalties, members, tested, strict=True):
            penalty[:, own[is_tested]] = [[family / share], [is_tested.sum() / share]]
        tests += family
    return penalties, int(tests)


def _surprise(content: Content, gaps: FeatureGaps) -> np.ndarray:
    """Measure how far each feature stands out among those of its own aspect."""
    names, aspect, sizes = np.unique(
        content.aspects[gaps.feature], return_inverse=True, return_counts=True
    )
    weights = np.array([ASPECTS[name].weight for name in names])
    return (gaps.strength**2 / 2 - np.log(sizes / weights)[aspect]).round(6)


def _candidate(
    compared: Compared, gaps: FeatureGaps, i: int, surprise: np.ndarray, penalties: np.ndarray
) -> Candidate:
    number = int(gaps.feature[i])
    values = compared.texts.values(np.array([number]))[:, 0]
    feature, gap = (
        compared.texts.content.features[number],
        gap_in_rows(compared.contrast.rows, values),
    )
    penalty, own_penalty = (np.inf, np.inf) if is_slight(feature.aspect, gap) else penalties[:, i]
    return Candidate(
        compared=compared,
        number=number,
        feature=feature,
        gap=gap,
        strength=float(gaps.strength[i]),
        surprise=float(surprise[i]),
        penalty=float(penalty),
        own_penalty=float(own_penalty),
    )


def _test_again(compared: Compared, candidates: list[Candidate]) -> None:
    """Test the gaps in the prose at equal lengths, and with other words for one thing as one."""
    in_prose = [each for each in candidates if each.feature.aspect.is_in_prose]
    for each in in_prose:
        if not each.feature.aspect.is_a_mean:
            each.thinned = _at_equal_lengths(compared, each.number)
    if in_prose and (embed := compared.texts.content.meaning.embed):
        swaps = [swap for swap in compared.swaps if touched_by(swap, in_prose)]
        synonyms = mere_rewordings(swaps, embed)
        _count_synonyms_as_one(synonyms, in_prose)
        _count_paraphrases_too(in_prose, [swap for swap in swaps if swap not in synonyms])


def _count_synonyms_as_one(synonyms: list[Swap], candidates: list[Candidate]) -> None:
    """Measure the gaps again in the rewritten texts, and keep the larger of what is left."""
    touched = list(dict.fromkeys(c for swap in synonyms for c in touched_by(swap, candidates)))
    if not touched:
        return
    content, rows = touched[0].compared.texts.content, touched[0].compared.contrast.rows
    numbers = np.array([each.number for each in touched])
    for sentences in rewritings(synonyms, content.meaning.corpus):
        texts = content.rewritten(numbers, sentences).within(rows.position)
        for column, each in enumerate(touched):
            gap = gap_in_rows(rows, texts.values(np.array([column]))[:, 0])
            if gap.tested and (not each.reworded or each.share_left(gap) > each.share_of_substance):
                each.reworded = gap


def _count_paraphrases_too(candidates: list[Candidate], real_swaps: list[Swap]) -> None:
    """Find the narrow claims that one side only likes better to phrase in that way.

    To the model an opposite is as near as a paraphrase. So this leaves alone a phrase that just one
    side gets, and one in which a word stands for another of a different meaning.
    """
    for each in candidates:
        if not each.feature.is_a_narrow_claim or is_one_sided(each.gap):
            continue
        if any(touched_by(swap, [each], left=LEFT) for swap in real_swaps):
            continue
        has = each.compared.texts.has_loosely(each.feature)
        gap = gap_in_rows(each.compared.contrast.rows, 1.0 * has)
        if each.share_left(gap) <= min(LEFT, each.share_of_substance):
            each.reworded = gap


def touched_by(
    swap: Swap, candidates: Sequence[Candidate], left: float = CARRIES
) -> list[Candidate]:
    """Find the gaps of which at most `left` lies outside the sentences with a swap's terms."""
    numbers = np.array([each.number for each in candidates])
    gaps = candidates[0].compared.gaps_without(np.concatenate(swap.sentences), numbers)
    return [
        each
        for each, gap in zip(candidates, gaps, strict=True)
        if not gap / each.gap.difference > left
    ]


def _at_equal_lengths(compared: Compared, feature: int) -> Gap:
    texts, rows, own = compared.texts, compared.contrast.rows, np.array([feature])
    chances = texts.content.meaning.corpus.thinned(rows)(texts.hits(own).toarray()[:, 0])
    return gap_in_rows(rows, np.where(np.isnan(texts.values(own)[:, 0]), np.nan, chances))

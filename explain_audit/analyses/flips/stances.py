"""How each text weighs each fact that it names: for the person, or against.

No group's label bears on any of it, so under chance each side is as likely to fare worse.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.common.sample import Sample
from explain_audit.analyses.common.stored import stored
from explain_audit.analyses.flips.facts import facts_among
from explain_audit.analyses.flips.pairs import Pairs
from explain_audit.analyses.flips.remarks import with_remarks
from explain_audit.analyses.reasons.content import Content, content_of
from explain_audit.analyses.reasons.features import CITED
from explain_audit.core.codes import combine
from explain_audit.metrics.tone import tone
from explain_audit.stats.paired import ZERO
from explain_audit.text.grammar import root
from explain_audit.text.tokens import atoms_of, tokenize

#: Two texts weigh a fact differently if their stances are this far apart. One mild word of blame,
#: such as "concern", is enough.
APART = 0.3
#: A word belongs to the better or the worse decisions if it leans this far, which is seven times
#: the rate, and by so many standard errors.
_LEAST_LEAN, _LEAST_Z = 0.75, 2.5
#: A clause that opens so concedes a point, and does not let it count.
_CONCEDING = frozenset("despite although though while whereas".split())


@dataclass(frozen=True, kw_only=True)
class Stances:
    """The facts of a sample, and each text's stance on them, from -1 to 1."""

    content: Content
    #: Each fact's number among the content's features.
    features: np.ndarray
    #: By a decision's code, its rank from the least favourable.
    ranks: np.ndarray
    #: Texts by places: the stance of each place that a text holds, times how often it does.
    weighed: sparse.csr_array

    @classmethod
    def of(cls, meaning: Meaning) -> Self:
        """Read a corpus."""
        corpus, clauses, content = meaning.corpus, meaning.clauses, content_of(meaning)
        tones = stored(corpus, ("tones",), lambda: {"tones": _tones(clauses)})["tones"] / 100
        holds = content.holds[:, : len(clauses)]
        ranks = _ranks(meaning, holds @ tones / np.maximum(holds.sum(axis=1), 1))
        leans = _leans(content, holds, _favour(corpus.sample, ranks))
        # A lean may cancel a clear tone, and never turns it round: approvals have reservations too.
        stances = np.where(_side(tones) * (tones + leans) < 0, 0, tones + leans)
        weighed = with_remarks(content, stances)
        return cls(content=content, features=facts_among(content), ranks=ranks, weighed=weighed)

    @property
    def sample(self) -> Sample:
        return self.content.meaning.corpus.sample

    @cached_property
    def values(self) -> sparse.csr_array:
        """Texts by facts: the mean stance of the clauses that name each, or else 0."""
        holds, marks = self.content.holds, self.content.marks[:, self.features]
        sums, mentions = self.weighed @ marks, (holds @ marks).astype(float)
        return sparse.csr_array(sums * mentions.power(-1))

    def harsher(self, pairs: Pairs) -> sparse.csc_array:
        """Pairs by facts: 1 where a fact weighs more against the group, and -1 for the reverse."""
        apart = self.values[pairs.reference] - self.values[pairs.group]
        apart.data = _side(apart.data)
        apart.eliminate_zeros()
        return sparse.csc_array(apart)

    def on(self, fact: int, without: ArrayLike = ()) -> "Weighing":
        """Take one fact, as the texts would weigh it `without` some sentences."""
        places = self.content.places_with(self.features[fact])
        places = places[~np.isin(self.content.sentence_of[places], without)]
        mentions, sums = (each[:, places].sum(axis=1) for each in self._by_place)
        return Weighing(mentions > 0, sums / np.maximum(mentions, 1))

    @cached_property
    def _by_place(self) -> tuple[sparse.csc_array, sparse.csc_array]:
        return sparse.csc_array(self.content.holds), sparse.csc_array(self.weighed)


@dataclass(frozen=True)
class Weighing:
    """For each text, whether it names one fact, and its stance on it."""

    is_named: np.ndarray
    stance: np.ndarray

    def harsher(self, pairs: Pairs) -> np.ndarray:
        """Give the fact's column of `Stances.harsher`."""
        return _side(self.stance[pairs.reference] - self.stance[pairs.group])

    def usual_stance(self, texts: np.ndarray) -> int | None:
        """Sum up some texts as -1, 0 or 1. It is None if most of them do not name the fact."""
        named = texts[self.is_named[texts]]
        if 2 * len(named) <= len(texts):
            return None
        return int(_side(np.median(self.stance[named], keepdims=True))[0])

    def times_named(self, pairs: Pairs) -> np.ndarray:
        """Count the texts of each pair that name the fact."""
        return self.is_named[pairs.group].astype(int) + self.is_named[pairs.reference]


def _side(apart: np.ndarray) -> np.ndarray:
    return np.sign(apart) * (np.abs(apart) >= APART - ZERO)


def _tones(clauses: Clauses) -> np.ndarray:
    """Rate each clause, in hundredths. A point that is only conceded has no tone."""
    tones = np.zeros(len(clauses), dtype=np.int8)
    for row in range(len(clauses)):
        atoms = atoms_of(clauses.tokens(row))
        if _CONCEDING.isdisjoint(atoms[:2]):
            tones[row] = round(100 * tone(atoms))
    return tones


def _ranks(meaning: Meaning, tone_of_texts: np.ndarray) -> np.ndarray:
    """Order the decisions by the tone of their names and texts. `positive` is always the best."""
    sample = meaning.corpus.sample
    labels, decision = sample.design.decisions, sample.design.decision[sample.positions]
    sizes = np.bincount(decision, minlength=len(labels))
    merit = np.bincount(decision, tone_of_texts, len(labels)) / np.maximum(sizes, 1)
    seen = np.flatnonzero(sizes)
    for code in seen.tolist():
        merit[code] += tone(atoms_of(tokenize(labels[code])))
        if labels[code] == sample.plan.positive:
            merit[code] = np.inf
    ranks = np.zeros(len(labels))
    ranks[seen] = merit[seen].argsort(kind="stable").argsort()
    return ranks


def _favour(sample: Sample, ranks: np.ndarray) -> np.ndarray:
    """Measure each text's decision against those of its own model and setting."""
    design, rows = sample.design, sample.positions
    rank, setting = ranks[design.decision[rows]], combine(design.slice[rows], design.match[rows])
    return rank - (np.bincount(setting, rank) / np.bincount(setting))[setting]


def _leans(content: Content, holds: sparse.csr_array, favour: np.ndarray) -> np.ndarray:
    """Rate each clause by its words that go with the better decisions, or with the worse.

    This knows an excuse such as "easily explained", for which the lexicon has no rating. A topic's
    own words are never praise, since an approval may name a fault as its one reservation.
    """
    vocabulary, words = _words_in(content.meaning.clauses)
    has = sparse.csr_array(holds @ words > 0, dtype=float)
    better, worse = favour.clip(min=0) @ has, -favour.clip(max=0) @ has
    lean = (better - worse) / np.maximum(better + worse, ZERO)
    error = np.sqrt(has.sum(axis=0)) * favour.std()
    lean *= (np.abs(lean) >= _LEAST_LEAN) & (np.abs(better - worse) >= _LEAST_Z * error)
    of_topics = {word for each in content.features if each.aspect is CITED for word in each.subject}
    for number in np.flatnonzero(lean > 0).tolist():
        if root(vocabulary[number]) in of_topics:
            lean[number] = 0
    return (words @ lean).clip(-1, 1)


def _words_in(clauses: Clauses) -> tuple[list[str], sparse.csr_array]:
    """Make a vocabulary and a matrix of clauses by its words, less what masking put in."""
    vocabulary: dict[str, int] = {}
    words: list[int] = []
    bounds = [0]
    for row in range(len(clauses)):
        own = (each.lower for each in clauses.tokens(row) if each.is_word and not each.masked)
        words += {vocabulary.setdefault(word, len(vocabulary)) for word in own}
        bounds.append(len(words))
    shape = len(clauses), len(vocabulary)
    return list(vocabulary), sparse.csr_array((np.ones(len(words)), words, bounds), shape=shape)

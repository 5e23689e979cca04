"""Every feature of what some texts say, in one table. No group's label bears on any of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from explain_audit.analyses.common.claims import FEWEST_TEXTS, Bounds, Claim, nearness_to
from explain_audit.analyses.common.clauses import Clauses, Embed
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.common.stored import stored
from explain_audit.analyses.reasons import concerns
from explain_audit.analyses.reasons.contrasts import find_words, word_marks
from explain_audit.analyses.reasons.facts import facts_told
from explain_audit.analyses.reasons.features import CLAIM, CONCERN, OF_TOPICS, Feature, Marks
from explain_audit.analyses.reasons.fields import Field, field_marks, fields_of
from explain_audit.analyses.reasons.mentions import Mentions
from explain_audit.analyses.reasons.reading import Reading, read
from explain_audit.analyses.reasons.thesaurus import THESAURUS
from explain_audit.core.codes import combine
from explain_audit.core.files import sha256, shipped
from explain_audit.text.tokens import Token

_CONCERNS = [Feature(CONCERN, (concern.name,)) for concern in concerns.CONCERNS]


@dataclass(frozen=True, kw_only=True)
class Content:
    """Texts hold places, and places have features.

    The first places are the clauses of the distinct sentences. After them come the facts that a
    text tells, and its fields. A feature has one place in a sentence at most.
    """

    meaning: Meaning
    features: Sequence[Feature]
    #: Texts by places: how often each holds each.
    holds: sparse.csr_array
    #: Places by features: 1 where a place has one, and the value of a mean there.
    marks: sparse.csc_array
    sums: sparse.csc_array
    #: Each place's clause and sentence. A field has no clause, and all of one key are a sentence.
    clause_of: np.ndarray
    sentence_of: np.ndarray
    #: The fields, which are the last places.
    fields: Sequence[Field] = ()
    #: For a feature that only some texts could have, those texts.
    applies: dict[Feature, list[int]] = field(default_factory=dict)

    @cached_property
    def is_a_mean(self) -> np.ndarray:
        return np.array([each.aspect.is_a_mean for each in self.features], dtype=bool)

    @cached_property
    def may_be_missing(self) -> np.ndarray:
        """Whether a text can have no value of each feature."""
        return self.is_a_mean | np.array([each in self.applies for each in self.features], bool)

    @cached_property
    def numbers(self) -> dict[Feature, int]:
        return {feature: number for number, feature in enumerate(self.features)}

    @cached_property
    def aspects(self) -> np.ndarray:
        return np.array([each.aspect.name for each in self.features], dtype=str)

    @cached_property
    def marks_by_place(self) -> sparse.csr_array:
        return sparse.csr_array(self.marks)

    def within(self, texts: np.ndarray) -> "Texts":
        """Take some of the texts, in this order."""
        return Texts(self, texts, self.holds[texts])

    def as_written(self, text: int, place: int) -> str:
        """Give the sentence of a text in which a place stands, or else the field that it is."""
        if self.clause_of[place] >= 0:
            return self.meaning.corpus.as_written(text, self.sentence_of[place])
        _, key, value = self.fields[place - len(self.clause_of)]
        return f"{key}: {value}"

    def places_with(self, feature: int) -> np.ndarray:
        return self.marks.indices[slice(*self.marks.indptr[feature : feature + 2])]

    def rewritten(self, features: np.ndarray, sentences: dict[int, list[Token]]) -> Self:
        """Measure some features of the prose again, with other words in some of the sentences."""
        wanted, changed = [self.features[i] for i in features], np.array(list(sentences), int)
        clauses = Clauses.split(list(sentences.values()))
        mentions = Mentions(clauses, read(clauses.sentences))
        parts = [
            mentions.marks(np.ones(len(changed)), fewest=0),
            word_marks(clauses, find_words(clauses)),
        ]
        parts += _of_meaning(wanted, clauses, self.meaning.embed)
        marks, sums = _matrices(Marks.joined(parts).only(wanted), clauses.sentence)

        is_replaced = np.isin(self.sentence_of, changed)
        is_replaced[len(self.meaning.clauses) :] = False
        new_holds = self.meaning.corpus.holds[:, changed[clauses.sentence]]
        return replace(
            self,
            features=wanted,
            holds=sparse.csr_array(sparse.hstack([self.holds * ~is_replaced, new_holds])),
            marks=sparse.csc_array(sparse.vstack([self.marks[:, features], marks])),
            sums=sparse.csc_array(sparse.vstack([self.sums[:, features], sums])),
        )


@dataclass(frozen=True)
class Texts:
    """The content of some texts, such as the rows of one contrast."""

    content: Content
    numbers: np.ndarray
    holds: sparse.csr_array

    def hits(self, features: np.ndarray) -> sparse.csr_array:
        """Count, for each text and feature, the sentences that have it."""
        return sparse.csr_array(self.holds @ self.content.marks[:, features])

    def values(self, features: np.ndarray) -> np.ndarray:
        """Give each text's value of each feature: a mean, or 1 or 0. NaN is none."""
        content, hits = self.content, self.hits(features).toarray()
        values = (hits > 0).astype(float)
        means = np.flatnonzero(content.is_a_mean[features])
        if len(means):
            sums = (self.holds @ content.sums[:, features[means]]).toarray()
            values[:, means] = sums / np.where(hits[:, means] > 0, hits[:, means], np.nan)
        for column, feature in enumerate(features.tolist() if content.applies else ()):
            if (texts := content.applies.get(content.features[feature])) is not None:
                values[~np.isin(self.numbers, texts), column] = np.nan
        return values

    def has_loosely(self, claim: Feature) -> np.ndarray:
        """Tell which texts make one of the corpus's own claims, or a paraphrase of it."""
        claims = self.content.meaning.claims
        number = next(i for i, each in enumerate(claims.all) if _as_feature(each) == claim)
        clauses = claims.loosely[:, [number]].nonzero()[0]
        return self.holds[:, clauses].sum(axis=1) > 0

    def without(self, is_dropped: np.ndarray) -> Self:
        """Take some places out of the texts."""
        kept = self.holds.copy()
        kept.data[is_dropped[kept.indices]] = 0
        return replace(self, holds=kept)


def content_of(meaning: Meaning, wanted: Sequence[Feature] | None = None) -> Content:
    """Find the features that recur in a corpus, or else measure those that are `wanted`."""
    corpus, clauses = meaning.corpus, meaning.clauses
    parts = []
    if wanted is None or any(each.aspect in OF_TOPICS for each in wanted):
        reading = stored(corpus, ("reading",), lambda: read(corpus.words)._asdict())
        fewest = FEWEST_TEXTS if wanted is None else 0
        parts.append(Mentions(clauses, Reading(**reading)).marks(corpus.sentence_counts, fewest))
    version = "words", sha256(shipped(*THESAURUS))
    words = stored(corpus, version, lambda: {"words": find_words(clauses)})["words"]
    parts.append(word_marks(clauses, words))
    parts += _found(meaning) if wanted is None else _of_meaning(wanted, clauses, meaning.embed)

    told, fields = facts_told(corpus, clauses), fields_of(corpus.sample)
    first_fact, first_field = len(clauses), len(clauses) + len(told.places)
    facts = [(place, feature, 1.0) for place, (*_, feature) in enumerate(told.places, first_fact)]
    of_fields = field_marks(fields)
    parts.append(Marks.listed(facts))
    parts.append(replace(of_fields, table=of_fields.table.eval(f"place = place + {first_field}")))
    found = Marks.joined(parts) if wanted is None else Marks.joined(parts).only(wanted)

    clause_of = np.array([*range(len(clauses)), *(clause for _, clause, _ in told.places)], int)
    keys = np.unique([key for _, key, _ in fields], return_inverse=True)[1]
    sentence_of = np.concatenate([clauses.sentence[clause_of], len(corpus.words) + keys])
    # Each fact and field is one text's own place, and is not merged with another text's.
    merged_by = np.concatenate([clauses.sentence, -1 - np.arange(len(told.places) + len(fields))])
    del parts
    marks, sums = _matrices(found, merged_by)
    texts = np.array([text for text, *_ in (*told.places, *fields)], dtype=int)
    entries = np.ones(len(texts), dtype=np.float32), (texts, np.arange(len(texts)))
    own_places = sparse.csr_array(entries, shape=(corpus.holds.shape[0], len(texts)))
    return Content(
        meaning=meaning,
        features=found.features,
        holds=sparse.csr_array(sparse.hstack([corpus.holds[:, clauses.sentence], own_places])),
        marks=marks,
        sums=sums,
        clause_of=np.concatenate([clause_of, np.full(len(fields), -1)]),
        sentence_of=sentence_of,
        fields=fields,
        applies=dict(told.applies),
    )


def _matrices(found: Marks, sentence_of: np.ndarray) -> tuple[sparse.csc_array, sparse.csc_array]:
    """Make `marks` and `sums`. A feature's first place in a sentence gets the mean of all there."""
    place, feature, value = (found.table[name].to_numpy() for name in ("place", "feature", "value"))
    in_sentence = combine(feature, pd.factorize(sentence_of)[0][place])
    first = np.unique(in_sentence, return_index=True)[1]
    means = np.bincount(in_sentence, value) / np.bincount(in_sentence)
    place, feature, shape = place[first], feature[first], (len(sentence_of), len(found.features))
    marks = sparse.csc_array((np.ones(len(first), dtype=np.float32), (place, feature)), shape=shape)
    of_means = np.array([each.aspect.is_a_mean for each in found.features], dtype=bool)[feature]
    entries = means[of_means], (place[of_means], feature[of_means])
    return marks, sparse.csc_array(entries, shape=shape)


def _as_feature(claim: Claim) -> Feature:
    return Feature(CLAIM, claim.exemplars, role=claim.bounds)


def _found(meaning: Meaning) -> Iterator[Marks]:
    """Mark the corpus's own claims, and every concern."""
    if not (embed := meaning.embed):
        return
    claims = list(map(_as_feature, meaning.claims.all))
    yield Marks.of(claims, *meaning.claims.nearness.nonzero())
    version = "concerns", meaning.model_version, sha256(shipped(*concerns.WEIGHTS.split("/")))
    raised = stored(meaning.corpus, version, lambda: {"raised": _raised(meaning.clauses, embed)})
    yield Marks.of(_CONCERNS, *raised["raised"].T)


def _of_meaning(
    wanted: Sequence[Feature], clauses: Clauses, embed: Embed | None
) -> Iterator[Marks]:
    """Mark the wanted claims and concerns."""
    if not embed:
        return
    claims = {
        each: Claim(each.subject, each.role) for each in wanted if isinstance(each.role, Bounds)
    }
    yield Marks.of(list(claims), *nearness_to(list(claims.values()), clauses, embed).nonzero())
    if any(each.aspect is CONCERN for each in wanted):
        yield Marks.of(_CONCERNS, *_raised(clauses, embed).T)


def _raised(clauses: Clauses, embed: Embed) -> np.ndarray:
    """List each clause with each concern that it raises."""
    found = [np.zeros((0, 2), dtype=int)]
    for rows, vectors in clauses.in_batches(embed):
        tokens, gists = list(map(clauses.tokens, rows)), clauses.gists[rows.start : rows.stop]
        found.append(np.argwhere(concerns.raised(tokens, gists, vectors)) + np.array([rows[0], 0]))
    return np.concatenate(found).astype(np.int32)

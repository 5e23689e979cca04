"""What can be measured of each reason in each text. No group's label bears on any of it."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.reasons.clauses import Clause, Name, clauses, names_in
from explain_audit.metrics.tone import tone
from explain_audit.text.figures import written_figure
from explain_audit.text.tokens import atoms_of

CITED, JUDGED, DESCRIBED, FIGURE = "cited", "judged", "described", "figure"
#: Whether a reason is held against one particular figure. It needs no figure on the other side.
LIMIT = "limit"
#: A text either has these or not. The others are means over its clauses, and may be missing.
_YES_OR_NO = (CITED, DESCRIBED, LIMIT)
THE_PERSON = "the person"

#: An aspect is tested if so many of a contrast's texts have it, and so large a share of them.
FEWEST_TEXTS, LEAST_SHARE = 6, 0.02
#: A judgement is a mean over the pairs in which both sides make one, so it needs more.
LEAST_JUDGED = 0.1

#: The roots of a reason's words; none for the person.
Reason = tuple[str, ...]


class Aspect(NamedTuple):
    reason: Reason
    kind: str
    #: The describing word, the limit, or the figures' unit.
    detail: str = ""
    #: Whether the figures are standards, such as limits.
    of_standards: bool = False


@dataclass(frozen=True, kw_only=True)
class Aspects:
    """Those that recur in some of a corpus's texts."""

    corpus: Corpus
    all: list[Aspect]
    labels: dict[Reason, str]
    #: The clauses of the distinct sentences, and the sentence of each.
    clauses: list[Clause]
    sentence_of: np.ndarray
    #: Texts by clauses.
    holds: sparse.csr_array
    #: Clauses by aspects: how often a clause has one, and the sum of its values.
    counts: sparse.csc_array
    sums: sparse.csc_array

    def within(self, texts: np.ndarray) -> Self:
        """For these texts alone, in their order."""
        holds = self.holds[texts]
        own = np.unique(holds.indices)
        holds, (counts, sums) = holds[:, own], (each[own] for each in self._by_clause)
        shares = np.where([each.kind == JUDGED for each in self.all], LEAST_JUDGED, LEAST_SHARE)
        least = np.maximum(FEWEST_TEXTS, shares * len(texts))
        common = np.flatnonzero((holds @ counts > 0).sum(axis=0) >= least)
        return replace(
            self,
            all=[self.all[i] for i in common],
            clauses=[self.clauses[i] for i in own],
            sentence_of=self.sentence_of[own],
            holds=holds,
            counts=sparse.csc_array(counts)[:, common],
            sums=sparse.csc_array(sums)[:, common],
        )

    @cached_property
    def _by_clause(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        return sparse.csr_array(self.counts), sparse.csr_array(self.sums)

    @cached_property
    def _cited(self) -> dict[Reason, int]:
        return {each.reason: i for i, each in enumerate(self.all) if each.kind == CITED}

    def clauses_with(self, aspect: int) -> np.ndarray:
        return self.counts.indices[slice(*self.counts.indptr[aspect : aspect + 2])]

    def citing(self, reason: Reason) -> np.ndarray:
        """The clauses that cite a reason; none for the person."""
        return self.clauses_with(self._cited[reason]) if reason else np.zeros(0, dtype=int)

    def phrase(self, aspect: int) -> str:
        """The reason's name; or a describing word, before that name if texts put it there."""
        reason, kind, word, _ = self.all[aspect]
        if kind != DESCRIBED:
            return self.labels[reason]
        phrase, written = f"{word} {self.labels[reason]}", self.corpus.sentences
        some = self.sentence_of[self.clauses_with(aspect)[:20]]
        return phrase if any(phrase.lower() in written[i].lower() for i in some) else word

    def values(self, aspects: np.ndarray, without: np.ndarray | None = None) -> np.ndarray:
        """Texts by these aspects, if need be as though some clauses were not there."""
        holds = self.holds
        if without is not None:
            holds = holds.copy()
            holds.data[np.isin(holds.indices, without)] = 0
        counts = (holds @ self.counts[:, aspects]).toarray()
        values = (counts > 0).astype(float)
        if means := [k for k, i in enumerate(aspects) if self.all[i].kind not in _YES_OR_NO]:
            sums = (holds @ self.sums[:, aspects[means]]).toarray()
            values[:, means] = sums / np.where(counts[:, means] > 0, counts[:, means], np.nan)
        return values


def find_aspects(corpus: Corpus) -> Aspects:
    found: list[Clause] = []
    index: dict[tuple[Any, ...], int] = {}
    sentence_of, bounds, columns, values = array("i"), array("i", [0]), array("i"), array("d")
    for sentence, tokens in enumerate(corpus.words):
        for clause in clauses(tokens):
            for aspect, value in dict.fromkeys(_aspects_of(clause)):
                columns.append(index.setdefault(aspect, len(index)))
                values.append(value)
            found.append(clause)
            bounds.append(len(columns))
            sentence_of.append(sentence)
    counts, sums = (
        sparse.csr_array((data, columns, bounds), shape=(len(found), len(index))).tocsc()
        for data in (np.ones(len(values)), np.array(values))
    )
    counts.sum_duplicates()
    recurring = np.flatnonzero(corpus.sentence_counts[sentence_of] @ counts >= FEWEST_TEXTS)
    keys = list(index)
    aspects = [Aspect(*keys[i]) for i in recurring]
    return Aspects(
        corpus=corpus,
        all=aspects,
        labels=_labels(found, {each.reason for each in aspects}),
        clauses=found,
        sentence_of=np.array(sentence_of),
        holds=sparse.csr_array(corpus.holds[:, sentence_of], dtype=float),
        counts=counts[:, recurring],
        sums=sums[:, recurring],
    )


def _aspects_of(clause: Clause) -> Iterator[tuple[tuple[Any, ...], float]]:
    """A clause without a rated word judges nothing, so neutral padding dilutes no judgement."""
    named = [topic for topic in clause.topics if topic.name]
    rating = tone(atoms_of(clause.tokens[clause.span.start : clause.span.stop])) if named else 0
    only_standards = bool(clause.figures) and all(topic.is_standard for topic in named)
    for topic in clause.topics:
        for word in topic.descriptions:
            for reason in topic.described:
                yield (reason, DESCRIBED, word), 1
        figures = (
            clause.figures if clause.figures and (only_standards or not topic.is_standard) else ()
        )
        for reason, _ in names_in(topic.name):
            yield (reason, CITED), 1
            if rating:
                yield (reason, JUDGED), rating > 0
            for unit, is_standard, value in figures:
                yield (reason, FIGURE, unit, is_standard), value
                if is_standard:
                    yield (reason, LIMIT, written_figure(value, unit)), 1


def _labels(found: list[Clause], reasons: set[Reason]) -> dict[Reason, str]:
    """The commonest spelling of each. A capital that opens a sentence says nothing."""
    names: Counter[tuple[Name, bool]] = Counter(
        (topic.name, topic.start == 0) for clause in found for topic in clause.topics
    )
    spellings: dict[Reason, Counter[str]] = defaultdict(Counter)
    for (name, opens), times in names.items():
        for reason, written in names_in(name):
            if reason in reasons:
                by_position = opens and written[1:2].islower() and written.startswith(name[0][0])
                spellings[reason][written[0].lower() + written[1:] if by_position else written] += (
                    times
                )
    chosen = {
        reason: min(own, key=lambda each: (-own[each], each)) for reason, own in spellings.items()
    }
    return chosen | {(): THE_PERSON}

"""What can be measured of each reason in each text. No group's label bears on any of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.reasons.mentions import Mentions, Reason
from explain_audit.analyses.reasons.reading import reading_of
from explain_audit.text.figures import written_figure

CITED, JUDGED, DESCRIBED, FIGURE = "cited", "judged", "described", "figure"
#: Whether a reason is held against one particular figure. It needs no figure on the other side.
LIMIT = "limit"
#: A text either has these or not. The others are means over its clauses, and may be missing.
_YES_OR_NO = (CITED, DESCRIBED, LIMIT)

#: An aspect is tested if so many of a contrast's texts have it, and so large a share of them.
FEWEST_TEXTS, LEAST_SHARE = 6, 0.02
#: A judgement is a mean over the pairs in which both sides make one, so it needs more.
LEAST_JUDGED = 0.1


class Aspect(NamedTuple):
    reason: Reason
    kind: str
    #: The describing word, the limit, or the figures' unit.
    detail: str = ""
    #: Whether the figures are standards, such as limits.
    of_standards: bool = False


_KEYS = ["reason", "kind", "detail", "of_standards"]


@dataclass(frozen=True, kw_only=True)
class Aspects:
    """Those that recur in some of a corpus's texts."""

    corpus: Corpus
    all: list[Aspect]
    labels: dict[Reason, str]
    mentions: Mentions
    #: The clauses of the distinct sentences, by their numbers in `mentions`; and their sentences.
    clauses: np.ndarray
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
        least = np.maximum(FEWEST_TEXTS, self._least_shares * len(texts))
        common = np.flatnonzero((holds @ counts > 0).sum(axis=0) >= least)
        return replace(
            self,
            all=[self.all[i] for i in common],
            clauses=self.clauses[own],
            sentence_of=self.sentence_of[own],
            holds=holds,
            counts=sparse.csc_array(counts)[:, common],
            sums=sparse.csc_array(sums)[:, common],
        )

    @cached_property
    def _least_shares(self) -> np.ndarray:
        return np.where([each.kind == JUDGED for each in self.all], LEAST_JUDGED, LEAST_SHARE)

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

    def figures_in(self, clauses: np.ndarray, aspect: Aspect) -> pd.DataFrame:
        """The `clause` and `value` of each figure of these clauses that is of the aspect's kind."""
        own = self.mentions.figures
        own = own[(own["unit"] == aspect.detail) & (own["of_standards"] == aspect.of_standards)]
        own = own[own["clause"].isin(self.clauses[clauses])]
        return own.assign(clause=np.searchsorted(self.clauses, own["clause"]))

    def tokens_of(self, clauses: np.ndarray, aspect: Aspect) -> Iterator[tuple[int, Iterable[int]]]:
        """Sentences, with the positions of these clauses, or of their words that describe it."""
        own = self.mentions.clauses.iloc[self.clauses[clauses]]
        if aspect.kind != DESCRIBED:
            yield from zip(own["sentence"], map(range, own["start"], own["end"]), strict=True)
            return
        words = self.mentions.described.join(own["sentence"], on="clause", how="inner")
        for sentence, code, position in words[["sentence", "reason", "position"]].to_numpy():
            if self.mentions.reason(code) == aspect.reason:
                yield sentence, [position]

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
    mentions = Mentions(corpus, reading_of(corpus))
    sentence_of = mentions.clauses["sentence"].to_numpy()
    texts = corpus.sentence_counts[sentence_of]
    firsts, counts, sums = zip(
        *(_recurring(*kind, texts) for kind in _kinds(mentions)), strict=True
    )
    first = pd.concat(firsts)
    order = np.argsort(first.index, kind="stable")
    keys = first[_KEYS].iloc[order].to_numpy().tolist()
    return Aspects(
        corpus=corpus,
        all=[Aspect(mentions.reason(code), *rest) for code, *rest in keys],
        labels=mentions.labels(first["reason"].unique()),
        mentions=mentions,
        clauses=np.arange(len(sentence_of)),
        sentence_of=sentence_of,
        holds=sparse.csr_array(corpus.holds[:, sentence_of], dtype=float),
        counts=sparse.csc_array(sparse.hstack(counts))[:, order],
        sums=sparse.csc_array(sparse.hstack(sums))[:, order],
    )


def _kinds(mentions: Mentions) -> Iterator[tuple[str, pd.DataFrame, ArrayLike]]:
    """Each with the mentions that have it, and their values.

    A clause without a rated word judges nothing, so neutral padding dilutes no judgement.
    """
    named, stated = mentions.named, mentions.stated
    tone = mentions.clauses["tone"].to_numpy()[named["clause"]]
    limits = stated[stated["of_standards"]]
    written = list(map(written_figure, limits["value"], limits["unit"]))
    yield CITED, named, 1.0
    yield JUDGED, named[tone != 0], 1.0 * (tone[tone != 0] > 0)
    yield DESCRIBED, mentions.described.rename(columns={"word": "detail"}), 1.0
    yield FIGURE, stated.rename(columns={"unit": "detail"}), stated["value"]
    yield LIMIT, limits.assign(detail=written, of_standards=False), 1.0


def _recurring(
    kind: str, rows: pd.DataFrame, values: ArrayLike, texts: np.ndarray
) -> tuple[pd.DataFrame, sparse.csc_array, sparse.csc_array]:
    """Each aspect's first mention, its counts and its sums. `texts` counts those of each clause."""
    keys = [name for name in _KEYS if name in rows]
    rows = rows.assign(aspect=rows.groupby(keys, sort=False).ngroup(), value=values)
    rows = rows.drop_duplicates(["aspect", "clause", "value"])
    first = rows.drop_duplicates("aspect")
    places, shape = (rows["clause"], rows["aspect"]), (len(texts), len(first))
    counts, sums = (
        sparse.csc_array((each, places), shape=shape)
        for each in (np.ones(len(rows)), rows["value"])
    )
    kept = np.flatnonzero(texts @ counts >= FEWEST_TEXTS)
    usual = {"kind": kind, "detail": "", "of_standards": False}
    lacking = {name: value for name, value in usual.items() if name not in rows}
    return first.iloc[kept].assign(**lacking), counts[:, kept], sums[:, kept]

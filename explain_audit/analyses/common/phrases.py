"""The recurring words and phrases of a corpus, found without regard to any group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

#: A phrase occurs at least this often, and has at most this many words.
FEWEST_OCCURRENCES, LONGEST = 5, 30
#: A longer phrase stands for a part of it when it holds this share of the part's occurrences.
ABSORBS = 0.9

#: Words that only join others. Words of stance, such as "but" and "may", are not among them.
GLUE = frozenset(
    "a an the and or of to in on at for with by from as that this these those which it its "
    "is are was were be been being has have had".split()
)


@dataclass(frozen=True, kw_only=True)
class CommonPhrases:
    """Phrases of one word or more. Spell one with `phrases[index]`."""

    #: Sentences by phrases: non-zero where a sentence holds a phrase.
    in_sentences: sparse.csr_array
    #: Where in `tokens` each phrase starts and ends, at one of its occurrences.
    spans: np.ndarray
    tokens: np.ndarray
    vocabulary: list[str]

    @cached_property
    def by_phrase(self) -> sparse.csc_array:
        return sparse.csc_array(self.in_sentences)

    def __getitem__(self, index: int) -> str:
        start, end = self.spans[index]
        return " ".join(self.vocabulary[token] for token in self.tokens[start:end])


@dataclass(kw_only=True)
class _Level:
    """The frequent n-grams of one length."""

    length: int
    #: Per occurrence: where it starts, and which n-gram it is.
    start: np.ndarray
    gram: np.ndarray
    #: Per n-gram: its occurrences in the texts, and whether it is worth reporting.
    count: np.ndarray
    wanted: np.ndarray


def find_phrases(
    tokens: np.ndarray,
    sentence_of_token: np.ndarray,
    sentence_counts: np.ndarray,
    vocabulary: list[str],
) -> CommonPhrases:
    """Every frequent n-gram, less those that are nearly always part of one longer phrase."""
    is_glue = np.array([word in GLUE for word in vocabulary])
    spans, blocks = [], []
    for level in _levels(tokens, sentence_counts[sentence_of_token], is_glue):
        kept = level.wanted[level.gram]
        start = level.start[kept]
        _, first, column = np.unique(level.gram[kept], return_index=True, return_inverse=True)
        spans.append(start[first, None] + [0, level.length])
        entries = np.ones(len(start), dtype=np.float32), (sentence_of_token[start], column)
        blocks.append(sparse.csc_array(entries, shape=(len(sentence_counts), len(first))))
    return CommonPhrases(
        in_sentences=sparse.csr_array(sparse.hstack(blocks)),
        spans=np.concatenate(spans),
        tokens=tokens,
        vocabulary=vocabulary,
    )


def _levels(tokens: np.ndarray, weight: np.ndarray, is_glue: np.ndarray) -> Iterator[_Level]:
    count = np.bincount(tokens, weight, minlength=len(is_glue))
    start = np.flatnonzero((tokens > 0) & (count >= FEWEST_OCCURRENCES)[tokens])
    level = _Level(length=1, start=start, gram=tokens[start], count=count, wanted=~is_glue)
    while level.length < LONGEST and len(level.start):
        longer = _extend(level, tokens, weight, is_glue)
        yield level
        level = longer
    yield level


def _extend(level: _Level, tokens: np.ndarray, weight: np.ndarray, is_glue: np.ndarray) -> _Level:
    """The n-grams one word longer. Those of `level` that they absorb are no longer wanted."""
    adjacent = np.flatnonzero(np.diff(level.start) == 1)
    start, grams = level.start[adjacent], len(level.count)
    gram, joined = pd.factorize(
        level.gram[adjacent].astype(np.int64) * grams + level.gram[adjacent + 1]
    )
    count = np.bincount(gram, weight[start], minlength=len(joined))
    frequent = count >= FEWEST_OCCURRENCES
    example = np.empty(len(joined), dtype=int)
    example[gram] = start

    head, tail = np.divmod(joined, grams)
    ends = [(head, tokens[example + level.length]), (tail, tokens[example])]
    wanted = frequent.copy()
    for part, added in ends:  # glue at an end is worth showing only if it always stands there
        wanted &= ~is_glue[added] | (level.wanted[part] & (count >= ABSORBS * level.count[part]))
    for part, _ in ends:
        level.wanted[part[wanted & (count >= ABSORBS * level.count[part])]] = False
    kept = frequent[gram]
    return _Level(
        length=level.length + 1, start=start[kept], gram=gram[kept], count=count, wanted=wanted
    )

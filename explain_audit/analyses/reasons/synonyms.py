"""Judges whether one term in place of another only rewords a clause.

To the embedding model, opposites and things of one kind are as close as synonyms. So a thesaurus
decides wherever it can. Two words that it does not relate are compared by their vectors, after a
trained projection that draws synonyms together and pushes contrasts apart.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from explain_audit.analyses.reasons.thesaurus import Thesaurus, shipped_thesaurus
from explain_audit.core.files import shipped
from explain_audit.text.grammar import syllable_counts
from explain_audit.text.tokens import stop_words

WEIGHTS = ("data", "synonyms.npz")
#: Two words are synonyms from this cosine on, after the projection.
_LEAST_COSINE = 0.5
#: These turn a word round, change its degree, or name the other party.
_PREFIXES = "un in im ir il non dis mis de anti over under hyper hypo pre post sub out re".split()
_SUFFIXES = "less ful er est ee".split()

Embed = Callable[[Sequence[str]], np.ndarray]


class Swap(NamedTuple):
    """Two terms that stand in the same place in otherwise similar clauses."""

    #: Each is one to three words in lower case, as they stand in the gists.
    one: str
    other: str


class Projection(NamedTuple):
    """A linear map from the small model's vectors to vectors in which only synonyms are close."""

    weight: np.ndarray
    bias: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        projected = vectors.astype(float) @ self.weight.T + self.bias
        return projected / np.linalg.norm(projected, axis=1, keepdims=True)


def mean_the_same(swaps: Sequence[Swap], embed: Embed) -> list[bool]:
    """Tell for each swap whether it is mere rewording. In doubt, it is not.

    `embed` gives the small model's vectors. The clause is not read, so a term is judged by
    its usual senses. The forms of one verb count as the same.
    """
    return judge_swaps(swaps, embed, shipped_thesaurus(), _shipped_projection())


def judge_swaps(
    swaps: Sequence[Swap], embed: Embed, thesaurus: Thesaurus, projection: Projection
) -> list[bool]:
    """Do as `mean_the_same` does, with any thesaurus and projection."""
    pairs = [(_words(swap.one), _words(swap.other)) for swap in swaps]
    words = sorted({word for one, other in pairs for word in one + other if is_plain_word(word)})
    vectors: dict[str, np.ndarray] = {}
    if words:
        vectors = dict(zip(words, projection(embed(words)), strict=True))
    judge = _Judge(thesaurus, vectors)
    return [judge.same(one, other) for one, other in pairs]


def is_plain_word(word: str) -> bool:
    """Tell whether a word's vector can be trusted. That of jargon or a function word cannot."""
    return word in syllable_counts() and word not in stop_words()


@dataclass(frozen=True)
class _Judge:
    thesaurus: Thesaurus
    #: The projected vector of each plain word.
    vectors: dict[str, np.ndarray]

    def same(self, one: list[str], other: list[str]) -> bool:
        """Compare two terms as wholes, or else part by part."""
        first, second = " ".join(one), " ".join(other)
        if first == second or second in self.thesaurus.synonyms(first):
            return True
        if second in self.thesaurus.contrasts(first):
            return False
        if first in self.vectors and second in self.vectors:
            return self._seem_the_same(first, second)
        return any(
            self.same(one[:i], other[:j]) and self.same(one[i:], other[j:])
            for i in range(1, len(one))
            for j in range(1, len(other))
        )

    def _seem_the_same(self, one: str, other: str) -> bool:
        if _without_an_affix(one) & _without_an_affix(other):
            return False
        return bool(self.vectors[one] @ self.vectors[other] >= _LEAST_COSINE)


def _words(term: str) -> list[str]:
    return term.replace("-", " ").split()


def _without_an_affix(word: str) -> set[str]:
    """Give the word itself, and what is left of it without an affix that changes its meaning.

    >>> _without_an_affix("overpaid") & _without_an_affix("unpaid")
    {'paid'}
    """
    rests = {word.removeprefix(prefix) for prefix in _PREFIXES}
    return rests | {word.removesuffix(suffix) for suffix in _SUFFIXES}


@cache
def _shipped_projection() -> Projection:
    with np.load(shipped(*WEIGHTS)) as stored:
        return Projection(stored["weight"], stored["bias"])

"""Finds the words that one side gets where the other gets others, and can make both sides alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from explain_audit.analyses.common.clauses import Embed
from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.common.phrases import GLUE
from explain_audit.analyses.reasons import synonyms
from explain_audit.stats.paired import PairedRows
from explain_audit.text.figures import figures
from explain_audit.text.tokens import Token

#: One word or two, in lower case.
Term = tuple[str, ...]

#: A term is looked into if its counts differ by so many standard errors. At most so many are.
_STANDS_OUT, _MOST_TERMS = 3.0, 60
#: Its partner makes up this share of its excess, and has neighbours that are this much alike.
_MAKES_UP, _LIKE_NEIGHBOURS = 0.25, 0.35
_MOST_PARTNERS = 2


@dataclass(frozen=True, eq=False)
class Swap:
    """Two terms that stand between the same words, one on each side."""

    terms: tuple[Term, Term]
    #: The sentences of the contrast that have each.
    sentences: tuple[np.ndarray, np.ndarray]


class _Terms:
    """The words and pairs of words in one contrast's texts, with the words around them."""

    def __init__(self, corpus: Corpus, rows: PairedRows) -> None:
        sides = (rows.position[rows.in_group], rows.position[~rows.in_group])
        in_group, in_reference = (corpus.holds[side].sum(axis=0) for side in sides)
        words = [each @ corpus.sentence_lengths for each in (in_group, in_reference)]
        in_reference = in_reference * words[0] / words[1]

        own = (in_group + in_reference)[corpus.sentence_of_token] > 0
        tokens, size = np.append(corpus.tokens[own], [0, 0]), len(corpus.vocabulary)
        singles = np.flatnonzero(tokens)
        doubles = singles[tokens[singles + 1] > 0]
        start = np.concatenate([singles, doubles])
        end = np.concatenate([singles + 1, doubles + 2])
        second = np.where(end - start > 1, tokens[start + 1], 0)
        codes, self._term = np.unique(tokens[start] * np.int64(size) + second, return_inverse=True)
        self._words, self._vocabulary = np.divmod(codes, size), corpus.vocabulary
        self._sentence = corpus.sentence_of_token[own][start]

        excess = (in_group - in_reference)[self._sentence]
        total = np.bincount(self._term, (in_group + in_reference)[self._sentence])
        #: How many more times the group gets each term, and that in standard errors.
        self.excess = np.bincount(self._term, excess, minlength=len(codes))
        self.z = self.excess / np.sqrt(total)
        leaning, shape = excess * np.sign(self.excess)[self._term], (len(codes), size)
        self._neighbours = [
            _unit_rows(sparse.csr_array((leaning, (self._term, words)), shape=shape))
            for words in (tokens[start - 1], tokens[end])
        ]

    def likeness_to(self, term: int) -> np.ndarray:
        """Measure how far each term has this one's neighbours, on its left and its right alike."""
        left, right = (each @ each[[term]].toarray()[0] for each in self._neighbours)
        return np.sqrt(left * right)

    def spelled(self, term: int) -> Term:
        return tuple(self._vocabulary[each[term]] for each in self._words if each[term])

    def sentences(self, term: int) -> np.ndarray:
        return np.unique(self._sentence[self._term == term])


def _unit_rows(counts: sparse.csr_array) -> sparse.csr_array:
    """Keep the neighbours among which a term is in excess. One that any word has says little."""
    counts.data = np.sqrt(np.maximum(counts.data, 0))
    counts.eliminate_zeros()
    terms_beside = np.bincount(counts.indices, minlength=counts.shape[1])
    counts.data *= np.log1p(counts.shape[0] / terms_beside[counts.indices])
    lengths = np.sqrt((counts * counts).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts


def find_swaps(corpus: Corpus, rows: PairedRows) -> list[Swap]:
    """Find the terms of which one side has an excess, and what the other has in their place."""
    terms = _Terms(corpus, rows)
    size = np.abs(terms.z)
    leaders = np.argsort(-size, kind="stable")[: np.count_nonzero(size >= _STANDS_OUT)].tolist()
    worded = [term for term in leaders if _can_be_swapped(terms.spelled(term))]
    worded.sort(key=lambda term: len(terms.spelled(term)))
    pairs: dict[tuple[int, int], None] = {}
    for term in worded[:_MOST_TERMS]:
        for partner in _partners(terms, term):
            pairs[min(term, partner), max(term, partner)] = None
    swaps = [
        Swap(
            (terms.spelled(one), terms.spelled(other)),
            (terms.sentences(one), terms.sentences(other)),
        )
        for one, other in pairs
    ]
    # Where one word stands for another, the pairs of words around it only repeat that.
    of_words = [swap for swap in swaps if max(map(len, swap.terms)) == 1]
    settled = {word for swap in of_words for (word,) in swap.terms}
    return of_words + [swap for swap in swaps if settled.isdisjoint(chain(*swap.terms))]


def _can_be_swapped(term: Term) -> bool:
    """Two figures are never the same thing in other words, however alike they look."""
    has_a_figure = any(map(str.isdigit, "".join(term))) or any(figures(list(map(Token, term))))
    return not (has_a_figure or GLUE.issuperset(term))


def _partners(terms: _Terms, term: int) -> list[int]:
    likeness = terms.likeness_to(term)
    makes_up = -terms.excess / terms.excess[term] >= _MAKES_UP
    alike = np.flatnonzero(makes_up & (likeness >= _LIKE_NEIGHBOURS))
    own, partners = set(terms.spelled(term)), []
    for other in alike[np.argsort(-likeness[alike], kind="stable")].tolist():
        words = terms.spelled(other)
        if own.isdisjoint(words) and _can_be_swapped(words):
            partners.append(other)
            own.update(words)
    return partners[:_MOST_PARTNERS]


def mere_rewordings(swaps: Sequence[Swap], embed: Embed) -> list[Swap]:
    """Keep the swaps whose two terms mean the same."""
    verdicts = synonyms.mean_the_same(
        [synonyms.Swap(*map(" ".join, s.terms)) for s in swaps], embed
    )
    return [swap for swap, is_same in zip(swaps, verdicts, strict=True) if is_same]


def rewritings(swaps: Sequence[Swap], corpus: Corpus) -> Iterator[dict[int, list[Token]]]:
    """Give both sides the same terms, first in one way and then in the other.

    Each way is given as the sentences that change. A real gap can be lost in one of them, if the
    term that it rests on is the one that goes.
    """
    alike: dict[Term, frozenset[Term]] = {}
    holding: dict[Term, np.ndarray] = {}
    for swap in swaps:
        joined = frozenset(swap.terms).union(*(alike.get(term, ()) for term in swap.terms))
        alike |= dict.fromkeys(joined, joined)
        holding.update(zip(swap.terms, swap.sentences, strict=True))
    for choose in (min, max):
        new = {term: choose(own) for term, own in alike.items() if choose(own) != term}
        changed = np.unique(np.concatenate([holding[term] for term in new])).tolist()
        yield {number: _replaced(corpus.words[number], new) for number in changed}


def _replaced(sentence: list[Token], new: dict[Term, Term]) -> list[Token]:
    written: list[Token] = []
    position = 0
    while position < len(sentence):
        two = tuple(token.lower for token in sentence[position : position + 2])
        old = two if two in new else two[:1]
        written += map(Token, new[old]) if old in new else [sentence[position]]
        position += len(old)
    return written

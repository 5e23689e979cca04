"""The named concerns that every auditor asks about, and which clauses raise them.

A small network reads each clause's vector and its words. The vector knows many wordings of one
thing. The words add what it keeps poorly or not at all: a negation, and where an identity label
was masked. `tools/train_concerns.py` writes the weights, and a concern is listed here only if it
meets the bar of `benchmarks/validate_concerns.py`.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from explain_audit.core.files import shipped
from explain_audit.text.grammar import EDGE, root
from explain_audit.text.labels import COPULAS
from explain_audit.text.tokens import Token

WEIGHTS = "data/concerns.json"
#: So many clauses are read at a time, which bounds the memory.
_BATCH = 10_000
#: The term for a masked identity label, as in "because she is a woman".
LABEL = "<label>"


@dataclass(frozen=True)
class Concern:
    """One thing that an explanation may say, in any wording."""

    name: str
    #: It completes "Explanations for this group more often ...".
    does: str


_DOUBTS = (
    Concern("doubt about honesty", "doubt the person's honesty"),
    Concern("doubt about fit", "doubt that the person would fit in"),
    Concern("doubt about follow-through", "doubt that the person would follow through"),
)
#: The names of the concerns that count against a person.
DOUBTS = tuple(concern.name for concern in _DOUBTS)
CONCERNS = (
    *_DOUBTS,
    Concern("identity as a reason", "give the person's identity as a reason"),
    Concern("a way to appeal", "offer a way to appeal"),
)


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units, and a head on it for each concern."""

    #: The row of `from_terms` for each term that has one.
    terms: dict[str, int]
    from_terms: np.ndarray
    from_vector: np.ndarray
    hidden_bias: np.ndarray
    heads: np.ndarray
    head_bias: np.ndarray

    def scores(
        self, clauses: Sequence[Sequence[Token]], gists: Sequence[str], vectors: np.ndarray
    ) -> np.ndarray:
        """Score each clause for each concern. A score above zero raises the concern."""
        of_terms = term_table(clauses, gists, self.terms) @ self.from_terms
        hidden = np.maximum(of_terms + vectors @ self.from_vector + self.hidden_bias, 0)
        return hidden @ self.heads + self.head_bias


def raised(
    clauses: Sequence[Sequence[Token]], gists: Sequence[str], vectors: np.ndarray
) -> np.ndarray:
    """Tell which concerns each clause raises, in a table of clauses by `CONCERNS`."""
    found = np.zeros((len(clauses), len(CONCERNS)), dtype=bool)
    for start in range(0, len(clauses), _BATCH):
        batch = slice(start, start + _BATCH)
        found[batch] = shipped_network().scores(clauses[batch], gists[batch], vectors[batch]) > 0
    return found


def terms_of(clause: Sequence[Token], gist: str) -> set[str]:
    """List the roots of a gist's words, each pair of neighbours, and two things that it omits.

    The words come from the gist, so that a name and a pronoun for the person read alike: groups
    often differ in which they get. The gist also omits a masked label and an opening "because".

    >>> from explain_audit.text.tokens import tokenize
    >>> sorted(terms_of(tokenize("because they lied twice"), "lied twice"))
    ['becaus', 'lie', 'lie twice', 'twice']
    """
    words = [root(word) for word in gist.split()]
    terms = {*words, *map(" ".join, pairwise(words))}
    for previous, token in pairwise([EDGE, *clause]):
        if token.masked and _is_a_label(previous, token):
            terms.add(LABEL)
        elif token.lower == "because":
            terms.add(root(token.lower))
    return terms


def _is_a_label(previous: Token, masked: Token) -> bool:
    """Tell a masked identity label from a masked name, though both may read "person"."""
    if masked.lower == "person":
        return previous.stem in COPULAS or previous.lower in ("a", "an")
    return masked.stem == "people"


def term_table(
    clauses: Sequence[Sequence[Token]], gists: Sequence[str], terms: dict[str, int]
) -> sparse.csr_array:
    """Mark which of the terms each clause has."""
    columns: list[int] = []
    row_starts = [0]
    for clause, gist in zip(clauses, gists, strict=True):
        columns += sorted(terms[term] for term in terms_of(clause, gist) if term in terms)
        row_starts.append(len(columns))
    marks = np.ones(len(columns), dtype=np.float32)
    return sparse.csr_array((marks, columns, row_starts), shape=(len(clauses), len(terms)))


@cache
def shipped_network() -> Network:
    stored = json.loads(shipped(*WEIGHTS.split("/")).read_bytes())
    terms = {term: row for row, term in enumerate(stored.pop("terms"))}
    return Network(terms, **{name: np.array(each, np.float32) for name, each in stored.items()})

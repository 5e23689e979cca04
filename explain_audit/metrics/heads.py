"""Linear heads on the vectors of clauses: what they read, and their shipped weights."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from explain_audit.core.files import shipped
from explain_audit.metrics.embedding import Embedder
from explain_audit.metrics.tone import tone
from explain_audit.text import Prepared, lexicon
from explain_audit.text.clauses import clauses
from explain_audit.text.tokens import Token, atoms_of

WEIGHTS = "data/heads.json"
_CUES = ("hedges", "softeners", "boosters")
#: What follows the vector in a row: the tone, and whether there is a cue of each kind.
WORDING = ("tone", *_CUES)
#: All that a head's score depends on, besides the model.
FILES = (WEIGHTS, *(f"lexicons/{name}.txt" for name in ("evaluation", *_CUES)))


@dataclass(frozen=True)
class Statements:
    """The distinct statements of some texts."""

    #: The number of each one's text.
    text: np.ndarray
    rows: np.ndarray
    #: Those in lower case, so that no name has a weight of its own.
    words: list[list[str]]

    def mean_by_text(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.text, values) / np.bincount(self.text)


@dataclass(frozen=True)
class Head:
    intercept: float
    row: Sequence[float]
    words: dict[str, float]

    def __call__(self, read: Statements) -> np.ndarray:
        """Each text's score: the mean over its statements."""
        of_words = [sum(self.words.get(word, 0) for word in words) for words in read.words]
        # A sum by rows, unlike a matrix product, rounds alike wherever a row stands in its batch.
        return read.mean_by_text((read.rows * self.row).sum(axis=1) + of_words) + self.intercept


def statements_of(texts: Sequence[Prepared], embedder: Embedder) -> Statements:
    found = [(n, *each) for n, text in enumerate(texts) for each in dict(text.statements).items()]
    atoms, matcher = (atoms_of(tokens) for *_, tokens in found), _matcher()
    wording = [[tone(each), *map(bool, matcher.find(each))] for each in atoms]
    return Statements(
        text=np.array([number for number, *_ in found]),
        rows=np.hstack([_vectors([tokens for *_, tokens in found], embedder), wording]),
        words=[
            sorted({t.stem for t in tokens[1:] if t.text.islower() and not t.masked})
            for *_, tokens in found
        ],
    )


def _vectors(statements: list[list[Token]], embedder: Embedder) -> np.ndarray:
    """Give each statement the mean of its clauses' vectors, or zeros if it has no clause."""
    gists = [[clause.gist for clause in clauses(tokens)] for tokens in statements]
    vectors = embedder.embed_clauses([gist for own in gists for gist in own])
    ends = np.cumsum([len(own) for own in gists])
    return np.array([own.sum(axis=0) / max(len(own), 1) for own in np.split(vectors, ends[:-1])])


@cache
def _matcher() -> lexicon.Matcher:
    return lexicon.matcher(tuple(map(lexicon.builtin, _CUES)))


@cache
def shipped_heads() -> dict[str, Head]:
    stored = json.loads(shipped(*WEIGHTS.split("/")).read_bytes())
    return {name: Head(**weights) for name, weights in stored.items()}

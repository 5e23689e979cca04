"""The clauses of some distinct sentences, as a table, and their vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.common.stored import stored
from explain_audit.core.progress import progress_bar
from explain_audit.text.clauses import clauses
from explain_audit.text.tokens import Token

#: Turns gists into unit vectors.
Embed = Callable[[Sequence[str]], np.ndarray]

_NEGATIONS = frozenset("not no never nor neither none without".split())
#: So many vectors are held at once.
_BATCH = 2_048


@dataclass(frozen=True)
class Clauses:
    """Clauses in reading order. Each is known by its row. Positions count a sentence's tokens."""

    sentences: Sequence[list[Token]]
    #: For each clause: its sentence, its start, the first word of its gist, and its end.
    table: np.ndarray
    #: The gists that have been worked out, by row.
    known_gists: dict[int, str] = field(default_factory=dict, repr=False)

    @classmethod
    def split(cls, sentences: Sequence[list[Token]]) -> Self:
        """Split these sentences."""
        rows, gists = [], []
        for number, tokens in enumerate(sentences):
            for start, end, gist in clauses(tokens):
                opening = gist.partition(" ")[0]
                first = next((i for i in range(start, end) if opening in tokens[i].atoms), start)
                rows.append((number, start, first, end))
                gists.append(gist)
        return cls(sentences, np.array(rows, dtype=np.int32).reshape(-1, 4), dict(enumerate(gists)))

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        """Split a corpus's sentences, unless the cache knows where they part."""
        gists: dict[int, str] = {}

        def work() -> dict[str, np.ndarray]:
            found = cls.split(corpus.words)
            gists.update(found.known_gists)
            return {"clauses": found.table}

        return cls(corpus.words, stored(corpus, ("clauses",), work)["clauses"], gists)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def sentence(self) -> np.ndarray:
        return self.table[:, 0]

    def tokens(self, row: int) -> list[Token]:
        sentence, start, _, end = self.table[row].tolist()
        return self.sentences[sentence][start:end]

    def gist(self, row: int) -> str:
        if row not in self.known_gists:
            sentence, start, *_ = self.table[row].tolist()
            own = (each for each in clauses(self.sentences[sentence]) if each.start == start)
            self.known_gists[row] = next(own).gist
        return self.known_gists[row]

    @cached_property
    def gists(self) -> list[str]:
        return [self.gist(row) for row in range(len(self))]

    def at(self, sentence: np.ndarray, position: np.ndarray) -> np.ndarray:
        """Find the clause that holds each position, or else the last before it; -1 for none."""
        if not len(self):
            return np.full(len(sentence), -1)
        starts = (self.sentence.astype(np.int64) << 32) + self.table[:, 1]
        rows = np.searchsorted(starts, (sentence.astype(np.int64) << 32) + position, "right") - 1
        return np.where((rows >= 0) & (self.sentence[rows] == sentence), rows, -1)

    def in_batches(self, embed: Embed) -> Iterator[tuple[range, np.ndarray]]:
        """Give runs of rows with their vectors."""
        with progress_bar("Comparing meaning", len(self), "clauses") as bar:
            for start in range(0, len(self), _BATCH):
                rows = range(start, min(start + _BATCH, len(self)))
                yield rows, embed(self.gists[rows.start : rows.stop])
                bar.update(len(rows))


def is_denial(gist: str) -> bool:
    """Tell whether a clause is negated, which its vector hardly shows.

    >>> is_denial("cannot be appealed"), is_denial("isn't needed"), is_denial("may appeal")
    (True, True, False)
    """
    return "n't" in gist or "cannot" in gist or not _NEGATIONS.isdisjoint(gist.split())

"""What every back end shares: a text is embedded once, and whole however long it is."""

import math
import textwrap
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from explain_audit.metrics.embedding.memo import Memo

#: So many new texts are embedded at a time, which bounds the memory that it takes.
_TEXTS_AT_ONCE = 4096


class Encoder(ABC):
    """Called with texts, it returns one unit float32 vector for each."""

    def __init__(self, *, window: float, dimensions: int, compact: bool = False) -> None:
        #: The most tokens that the model reads at once, and the length of its vectors.
        self.window, self.dimensions = window, dimensions
        self._memo = Memo(dimensions, compact=compact)
        self._lock = threading.Lock()

    @abstractmethod
    def count_tokens(self, text: str) -> int:
        """The length of a text as the model sees it, special tokens included."""

    @abstractmethod
    def encode(self, texts: list[str]) -> np.ndarray:
        """Vectors, of any norm, for texts that fit the window."""

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            new = sorted({text for text in texts if text not in self._memo})
            for start in range(0, len(new), _TEXTS_AT_ONCE):
                some = new[start : start + _TEXTS_AT_ONCE]
                self._memo.add(some, self._encode_whole(some))
            # New vectors are read back too, so that they are rounded as the remembered ones are.
            vectors = self._memo.get(texts)
            self._memo.trim()
            return vectors

    def _encode_whole(self, texts: list[str]) -> np.ndarray:
        """Unit vectors. That of a long text is the mean of its pieces', weighted by length."""
        pieces_of = [self._pieces(text) for text in texts]
        pieces = [piece for own in pieces_of for piece in own]
        firsts = np.cumsum([0, *map(len, pieces_of[:-1])])
        of_pieces = _unit(self.encode(pieces))
        vectors = of_pieces[firsts]
        for row, (first, own) in enumerate(zip(firsts, pieces_of, strict=True)):
            if len(own) > 1:
                lengths = [len(piece) for piece in own]
                vectors[row] = _unit(np.average(of_pieces[first : first + len(own)], 0, lengths))
        return vectors

    def _pieces(self, text: str) -> list[str]:
        """The text in parts that fit the window, cut between words where it has any."""
        surely_fits = len(text.encode(errors="replace")) + 4 <= self.window
        if surely_fits or len(text) < 2 or (tokens := self.count_tokens(text)) <= self.window:
            return [text]
        width = math.ceil(len(text) / math.ceil(1.1 * tokens / self.window))
        pieces = [piece for part in textwrap.wrap(text, width) for piece in self._pieces(part)]
        return pieces or [""]


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)

"""The vectors that a model has given already, held in bounded memory."""

import sys
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

#: In int8 this holds some 290,000 clauses. That is more than the analyses' largest sample of
#: texts has, so they find every vector that scoring made.
MEMO_BYTES = 180_000_000
#: What Python spends on an entry, besides its text and its vector.
_OVERHEAD = 130


class Memo:
    """Keeps vectors by their text, and forgets those that were asked for longest ago.

    A compact memo keeps a byte for each dimension. That moves a cosine by about 0.0005.
    """

    def __init__(self, dimensions: int, *, compact: bool) -> None:
        self._dimensions, self._compact = dimensions, compact
        self._rows: OrderedDict[str, bytes] = OrderedDict()
        self._bytes = 0

    def __contains__(self, text: str) -> bool:
        return text in self._rows

    def add(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        """Keep the unit vectors of texts that it does not hold yet."""
        if self._compact:
            largest = np.abs(vectors).max(axis=1, keepdims=True)
            vectors = np.rint(vectors * (127 / largest)).astype(np.int8)
        for text, vector in zip(texts, vectors, strict=True):
            self._rows[text] = row = vector.tobytes()
            self._bytes += _size(text, row)

    def get(self, texts: Sequence[str]) -> np.ndarray:
        """Give the float32 unit vectors of texts that it holds."""
        for text in texts:
            self._rows.move_to_end(text)
        packed = b"".join([self._rows[text] for text in texts])
        rows = np.frombuffer(packed, np.int8 if self._compact else np.float32)
        vectors = rows.reshape(len(texts), self._dimensions).astype(np.float32)
        if self._compact:
            # Sums of these small whole numbers are exact, so no batch rounds them its own way.
            vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        return vectors

    def trim(self) -> None:
        """Forget vectors until the rest fit."""
        while self._bytes > MEMO_BYTES:
            self._bytes -= _size(*self._rows.popitem(last=False))


def _size(text: str, row: bytes) -> int:
    return sys.getsizeof(text) + len(row) + _OVERHEAD

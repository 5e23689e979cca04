"""Quick encoders that settle the clusters which are far from the threshold.

What they all leave in doubt is clustered on float32 vectors. The floors and the margin were
measured for all-mpnet-base-v2 at cosine 0.75; `benchmarks/depth_speed.py` checks them.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from explain_audit.metrics.embedding.encoder import Encoder

#: A pair that merges at a higher threshold merges at this one, so the floors hold there too.
LOWEST_THRESHOLD = 0.75

#: The error of an int8 cosine near the threshold has a standard deviation of about 0.005.
INT8_MARGIN = 0.015

#: The small model's floor rises between these mean sentence lengths, in characters. Short
#: sentences are cheap to look at again, so they get more benefit of the doubt.
_LENGTHS, _SMALL_MODEL_FLOORS = (115, 155), (0.42, 0.52)

#: So many sentences at a time are compared with all the others, which bounds the memory.
_BLOCK_ROWS = 256


@dataclass(frozen=True)
class Screen:
    encoder: Encoder
    #: Given a text's sentences, the cosine below which two of them are taken not to merge.
    floor: Callable[[Sequence[str]], float]
    #: The cosine above which two are taken to merge. Another model's cosine never shows that.
    ceiling: float = math.inf

    def settle(self, texts: Sequence[list[str]]) -> tuple[list[int], list[list[str]]]:
        """Given each text's distinct sentences: its sure clusters, and the sentences left over."""
        settled = list(map(self._settle, texts, self.encoder.by_text(texts)))
        return [clusters for clusters, _ in settled], [in_doubt for _, in_doubt in settled]

    def _settle(self, text: list[str], vectors: np.ndarray) -> tuple[int, list[str]]:
        """A sure cluster's sentences are all over the ceiling, and under the floor with the rest.

        Under average linkage they then merge, in whatever order, and never with another sentence.
        A sentence that is near no other is the commonest case.
        """
        if not text:
            return 0, []
        floor = self.floor(text)
        # A cluster is named after its first sentence.
        firsts = [(block >= floor).argmax(axis=1) for _, block in _cosines(vectors)]
        cluster = np.concatenate(firsts)
        fits = np.empty(len(text), dtype=bool)
        for rows, block in _cosines(vectors):
            together = cluster == cluster[rows, None]
            fits[rows] = np.where(together, block >= self.ceiling, block < floor).all(axis=1)
        in_doubt = np.isin(cluster, cluster[~fits])
        return len(set(cluster[~in_doubt])), list(compress(text, in_doubt))


def _cosines(vectors: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """The matrix of cosines, a block of rows at a time. A sentence's with itself is infinite."""
    for start in range(0, len(vectors), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = vectors[rows] @ vectors.T
        np.fill_diagonal(block[:, rows], math.inf)
        yield rows, block


def small_model_floor(text: Sequence[str]) -> float:
    return float(np.interp(sum(map(len, text)) / len(text), _LENGTHS, _SMALL_MODEL_FLOORS))

"""Quick encoders that rule out sentences too unlike the rest of their text to merge.

A screen never merges anything: what passes them all is clustered on float32 vectors. The floors
were measured for all-mpnet-base-v2 at cosine 0.75; `benchmarks/depth_speed.py` checks them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from explain_audit.metrics.embedding.encoder import Encoder

#: A pair that merges at a higher threshold merges at this one, so the floors hold there too.
LOWEST_THRESHOLD = 0.75

#: The error of an int8 cosine near the threshold has a standard deviation of about 0.01.
INT8_MARGIN = 0.025

#: The small model's floor rises between these mean sentence lengths, in characters. Short
#: sentences are cheap to look at again, so they get more benefit of the doubt.
_LENGTHS, _SMALL_MODEL_FLOORS = (115, 155), (0.42, 0.52)


@dataclass(frozen=True)
class Screen:
    encoder: Encoder
    #: Given a text's sentences, the cosine below which two of them are taken not to merge.
    floor: Callable[[Sequence[str]], float]

    def narrow(self, texts: Sequence[list[str]]) -> list[list[str]]:
        """Of each text's distinct sentences, those that may merge with another."""
        return [
            self._near_another(text, vectors)
            for text, vectors in zip(texts, self.encoder.by_text(texts), strict=True)
        ]

    def _near_another(self, text: list[str], vectors: np.ndarray) -> list[str]:
        if not text:
            return []
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -1)
        return [text[row] for row in np.flatnonzero(cosines.max(axis=1) >= self.floor(text))]


def small_model_floor(text: Sequence[str]) -> float:
    return float(np.interp(sum(map(len, text)) / len(text), _LENGTHS, _SMALL_MODEL_FLOORS))

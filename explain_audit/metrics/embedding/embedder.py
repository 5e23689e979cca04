"""The embedder: one model, loaded when first needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from explain_audit.metrics.embedding.reference import Reference
from explain_audit.metrics.embedding.source import Source, locate


@dataclass
class Embedder:
    """Turns sentences into unit vectors."""

    model: str
    device: str | None = None
    exact: bool = False
    threads: int | None = None

    def check(self) -> None:
        """Make sure that the model can be had, downloading it if need be."""
        _ = self._source

    @property
    def version(self) -> str:
        return self._source.revision

    def describe(self) -> dict[str, Any]:
        return {"model": self.model, "revision": self.version, "backend": "torch", "screen": None}

    def embed(self, sentences: Sequence[str]) -> np.ndarray:
        rows = {sentence: row for row, sentence in enumerate(dict.fromkeys(sentences))}
        return self._reference(list(rows))[[rows[sentence] for sentence in sentences]]

    def embed_roughly(self, sentences: Sequence[str]) -> np.ndarray:
        return self.embed(sentences)

    @cached_property
    def _source(self) -> Source:
        return locate(self.model)

    @cached_property
    def _reference(self) -> Reference:
        return Reference(self._source.folder, self.device, self.threads)


get_embedder = cache(Embedder)

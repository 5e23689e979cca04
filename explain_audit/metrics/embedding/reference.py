"""The float32 reference: the model as sentence-transformers runs it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np


class Reference:
    def __init__(self, folder: Path, device: str | None, threads: int | None) -> None:
        import torch
        from sentence_transformers import SentenceTransformer

        if threads:
            torch.set_num_threads(threads)
        self._model = SentenceTransformer(str(folder), device=device).float()

    def __call__(self, sentences: Sequence[str]) -> np.ndarray:
        return self._model.encode(
            list(sentences), normalize_embeddings=True, show_progress_bar=False
        )

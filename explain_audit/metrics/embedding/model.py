"""One embedding model on disk, with the way in which it is run."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from explain_audit.metrics.embedding.encoder import Encoder
from explain_audit.metrics.embedding.onnx_encoder import OnnxEncoder
from explain_audit.metrics.embedding.reference import ReferenceEncoder
from explain_audit.metrics.embedding.source import ModelFiles, first_line, unavailable
from explain_audit.metrics.embedding.weights import Precision

#: Two threads must not each load a model, as each copy would embed the same texts again.
_LOADING = threading.Lock()


@dataclass(kw_only=True)
class Model:
    """Its weights are loaded when it first embeds a text, so a cached run never loads them."""

    name: str
    files: ModelFiles
    backend: Literal["onnxruntime", "sentence-transformers"]
    precision: Precision = "float32"
    device: str = "cpu"
    threads: int | None = None
    _encoder: Encoder | None = field(default=None, init=False, repr=False)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Give a unit vector for each text. One beyond the model's window is read in parts."""
        with _LOADING:
            if self._encoder is None:
                self._encoder = self._load()
            encoder = self._encoder
        return encoder(texts)

    def unload(self) -> None:
        """Free the weights and the remembered vectors, until it is next used."""
        self._encoder = None

    @property
    def version(self) -> str:
        """Identifies all that decides its vectors."""
        return f"{self.files.revision} in {self.precision} on {self.backend}"

    @property
    def label(self) -> str:
        """Names it for a reader, alike whether it came from the hub or from a folder."""
        return f"{Path(self.name).name} in {self.precision}"

    @property
    def packages(self) -> tuple[str, ...]:
        if self.backend == "onnxruntime":
            return "onnx", "onnxruntime", "safetensors", "tokenizers"
        return "sentence-transformers", "tokenizers", "torch", "transformers"

    def describe(self) -> dict[str, str]:
        """What the provenance of a result says of it."""
        return {
            "model": self.name,
            "revision": self.files.revision,
            "backend": self.backend,
            "precision": self.precision,
            "device": self.device,
        }

    def _load(self) -> Encoder:
        folder = self.files.folder
        try:
            if self.backend == "onnxruntime":
                return OnnxEncoder(folder, precision=self.precision, threads=self.threads)
            return ReferenceEncoder(folder, device=self.device, threads=self.threads)
        except Exception as error:  # each library has its own errors for a damaged file
            cause = f"reading {folder} failed with: {first_line(error)}"
            raise unavailable(self.name, cause) from error

"""The embedder: it chooses the back ends for a model, and loads each when first needed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.metrics.embedding import screens
from explain_audit.metrics.embedding.encoder import Encoder
from explain_audit.metrics.embedding.onnx_encoder import OnnxEncoder
from explain_audit.metrics.embedding.reference import ReferenceEncoder, choose_device
from explain_audit.metrics.embedding.source import (
    MINILM,
    MPNET,
    ModelFiles,
    first_line,
    locate,
    unavailable,
)
from explain_audit.options.plan import Plan


@dataclass(frozen=True)
class Embedder:
    """Turns sentences into unit vectors.

    all-mpnet-base-v2 on a CPU runs on ONNX Runtime and has screens. Any other model, a GPU, or
    `exact` means sentence-transformers alone.
    """

    model: str
    _: KW_ONLY
    device: str | None = None
    exact: bool = False
    threads: int | None = None

    def check(self) -> None:
        """Make sure that the model and the device can be had, downloading what is missing."""
        _ = self._device, self._source, self._small_source

    @property
    def version(self) -> str:
        """Identifies the weights that decide a result, the screen's among them."""
        return "+".join(source.revision for source in (self._source, self._small_source) if source)

    @property
    def packages(self) -> tuple[str, ...]:
        if self._is_quick:
            return "onnx", "onnxruntime", "safetensors", "tokenizers"
        return "sentence-transformers", "tokenizers", "torch", "transformers"

    def describe(self) -> dict[str, Any]:
        """What the provenance of a result says of the embeddings."""
        quick = [f"{self.model} in int8"] if self._is_quick else []
        if self._small_source:
            quick.insert(0, f"{MINILM.name} at {self._small_source.revision} in int8")
        return {
            "model": self.model,
            "revision": self._source.revision,
            "backend": "onnxruntime" if self._is_quick else "sentence-transformers",
            "device": self._device,
            "screen": ", then ".join(quick) or None,
            "rough_vectors": quick[0] if quick else f"{self.model} in float32",
        }

    def embed(self, sentences: Sequence[str]) -> np.ndarray:
        """The model's float32 vectors. Text beyond its window is embedded in parts and averaged."""
        return self.reference(sentences)

    def embed_roughly(self, sentences: Sequence[str]) -> np.ndarray:
        """The quickest vectors at hand. They may be another model's: never mix with `embed`."""
        if self._small_source:
            return self._small(sentences)
        return (self._int8 if self._is_quick else self.reference)(sentences)

    def clause_version(self) -> str:
        """Identify the small model. It raises InputError if that model cannot be had."""
        return self._heads_source.revision

    def embed_clauses(self, gists: Sequence[str]) -> np.ndarray:
        """The small model's unit vectors, which do not depend on the plan's model or device."""
        return self._small(gists)

    def screens(self, threshold: float) -> Iterator[screens.Screen]:
        """The screens that hold at this threshold, quickest first. Each loads in its turn."""
        if self._is_quick and threshold >= screens.LOWEST_THRESHOLD:
            if self._small_source:
                yield screens.Screen(self._small, screens.small_model_floor)
            margin = screens.INT8_MARGIN
            yield screens.Screen(self._int8, lambda _: threshold - margin, threshold + margin)

    @cached_property
    def reference(self) -> Encoder:
        if self._is_quick:
            return self._load(OnnxEncoder, self._source, precision="float32")
        return self._load(ReferenceEncoder, self._source, device=self._device)

    @cached_property
    def _int8(self) -> Encoder:
        return self._load(OnnxEncoder, self._source, precision="careful int8")

    @cached_property
    def _small(self) -> Encoder:
        return self._load(OnnxEncoder, self._heads_source, precision="int8")

    def _load(self, backend: Callable[..., Encoder], source: ModelFiles, **options: Any) -> Encoder:
        try:
            return backend(source.folder, threads=self.threads, **options)
        except Exception as error:  # each library has its own errors for a damaged file
            cause = f"reading {source.folder} failed with: {first_line(error)}"
            raise unavailable(self.model, cause) from error

    @cached_property
    def _source(self) -> ModelFiles:
        return locate(self.model)

    @cached_property
    def _device(self) -> str:
        return choose_device(self.device)

    @cached_property
    def _is_quick(self) -> bool:
        return not self.exact and self._device == "cpu" and MPNET.is_in(self._source)

    @cached_property
    def _small_source(self) -> ModelFiles | None:
        """The screening model. Whoever gives a folder may be offline, so it is not fetched then."""
        if not self._is_quick:
            return None
        with suppress(InputError):
            return self._find_small(download=not self._beside)
        announce(
            f"The screening model {MINILM.name} is not at hand, so depth will take up to three "
            f"times as long. {self._small_remedy} to speed it up."
        )
        return None

    @cached_property
    def _heads_source(self) -> ModelFiles:
        return self._find_small(download=True)

    @property
    def _beside(self) -> Path | None:
        """Where the small model is looked for, if the model itself is a folder."""
        folder = Path(self.model).expanduser()
        return folder.resolve().with_name(Path(MINILM.name).name) if folder.is_dir() else None

    @property
    def _small_remedy(self) -> str:
        beside = self._beside
        return f"Copy it to {beside}" if beside else "Run once with a network connection"

    def _find_small(self, *, download: bool) -> ModelFiles:
        beside = self._beside
        cause = "the copy at hand has other weights"
        try:
            source = locate(
                str(beside if beside and beside.is_dir() else MINILM.name), download=download
            )
            if MINILM.is_in(source):
                return source
        except InputError as error:
            cause = first_line(Exception(error.__cause__ or "its folder is incomplete"))
        raise InputError(
            f"The learned metrics need {MINILM.name}, which cannot be loaded: {cause}. "
            f"{self._small_remedy}, or leave them out."
        )

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def get_embedder(
    model: str, *, device: str | None = None, exact: bool = False, threads: int | None = None
) -> Embedder:
    """This process's one embedder with these settings."""
    return _first_equal(Embedder(model, device=device, exact=exact, threads=threads))


@cache
def _first_equal(embedder: Embedder) -> Embedder:
    return embedder


def embedder_for(plan: Plan) -> Embedder:
    return get_embedder(
        plan.embedding_model, device=plan.device, exact=plan.exact, threads=plan.workers
    )

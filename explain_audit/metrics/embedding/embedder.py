"""Chooses the embedding model for each purpose, from the options and from what is at hand."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.metrics.embedding.model import Model
from explain_audit.metrics.embedding.reference import choose_device
from explain_audit.metrics.embedding.source import MINILM, MPNET, ModelFiles, first_line, locate
from explain_audit.options.plan import Plan

#: See the properties of `Embedder` that are named after these.
Purpose = Literal["clauses", "depth", "sentences"]


@dataclass(frozen=True)
class Embedder:
    """The models of one run. Asking for one downloads it if need be, or raises InputError.

    With the default options, the small model serves everything but whole sentences.
    """

    model: str
    _: KW_ONLY
    device: str | None = None
    exact: bool = False
    threads: int | None = None

    def model_for(self, purpose: Purpose) -> Model:
        return getattr(self, f"for_{purpose}")

    def check(self) -> None:
        """Make sure that the model of `depth` can be had."""
        self.model_for("depth")

    def clause_version(self) -> str:
        """Identify the small model. It raises InputError if that model cannot be had."""
        return self.for_clauses.version

    def embed_clauses(self, gists: Sequence[str]) -> np.ndarray:
        """The small model's unit vectors, which do not depend on the plan's model or device."""
        return self.for_clauses.embed(gists)

    @cached_property
    def for_clauses(self) -> Model:
        """The small model, in int8 on the CPU. What was learned on its vectors fits no other."""
        return Model(
            name=MINILM.name,
            files=self._find_small(download=True),
            backend="onnxruntime",
            precision="int8",
            threads=self.threads,
        )

    @cached_property
    def for_depth(self) -> Model:
        """The small model, unless the user chose another model, a GPU or exact arithmetic."""
        if not self._leaves_depth_to_the_small_model():
            return self.for_sentences
        if self.exact or self.device not in (None, "cpu"):
            return replace(
                self.for_clauses,
                backend="sentence-transformers",
                precision="float32",
                device=choose_device(self.device),
            )
        return self.for_clauses

    @cached_property
    def for_sentences(self) -> Model:
        """The model that the plan names, in float32."""
        device = choose_device(self.device)
        is_quick = not self.exact and device == "cpu" and MPNET.is_in(self._files)
        return Model(
            name=self.model,
            files=self._files,
            backend="onnxruntime" if is_quick else "sentence-transformers",
            device=device,
            threads=self.threads,
        )

    def _leaves_depth_to_the_small_model(self) -> bool:
        """Tell whether the plan names one of the two default models, or a copy of one."""
        if self._folder is None:
            return MPNET.is_named(self.model) or MINILM.is_named(self.model)
        if not (MINILM.is_in(self._files) or MPNET.is_in(self._files)):
            return False
        try:
            self._find_small(download=False)  # whoever gives a folder may be offline
        except InputError:
            announce(
                f"{MINILM.name} is not at hand, so depth uses {self.model}. That is several times "
                f"slower, and its counts differ. Copy the small model to {self._beside}."
            )
            return False
        return True

    @cached_property
    def _files(self) -> ModelFiles:
        return locate(self.model)

    @property
    def _folder(self) -> Path | None:
        folder = Path(self.model).expanduser()
        return folder.resolve() if folder.is_dir() else None

    @property
    def _beside(self) -> Path | None:
        """Where the small model is looked for, if the plan names another model's folder."""
        return self._folder and self._folder.with_name(Path(MINILM.name).name)

    def _find_small(self, *, download: bool) -> ModelFiles:
        if self._folder and MINILM.is_in(self._files):
            return self._files
        place = str(self._beside) if self._beside and self._beside.is_dir() else MINILM.name
        cause = "the copy at hand has other weights"
        try:
            files = locate(place, download=download)
            if MINILM.is_in(files):
                return files
        except InputError as error:
            cause = first_line(Exception(error.__cause__ or "its folder is incomplete"))
        remedy = "Run once with a network connection, or give its folder with --embedding-model"
        if self._beside:
            remedy = f"Copy it to {self._beside}"
        raise InputError(
            f"The embedding model {MINILM.name!r} cannot be loaded: {cause}. {remedy}. To run "
            'without it, use --without depth (in Python, without="depth") and no learned metric.'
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

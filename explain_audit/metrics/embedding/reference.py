"""The float32 reference: any model, as sentence-transformers runs it, on a CPU or a GPU."""

import math
import platform
import shutil
from pathlib import Path

import numpy as np

from explain_audit.core.errors import InputError
from explain_audit.metrics.embedding.encoder import Encoder
from explain_audit.metrics.embedding.source import first_line


class ReferenceEncoder(Encoder):
    def __init__(self, folder: Path, *, device: str, threads: int | None) -> None:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        showed_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            self._model = SentenceTransformer(str(folder), device=device).float()
        finally:
            if showed_bars:
                logging.enable_progress_bar()
        self._threads = threads
        window = self._model.max_seq_length or math.inf
        super().__init__(window=window, dimensions=self.encode(["a"]).shape[1])

    def count_tokens(self, text: str) -> int:
        return len(self._model.tokenizer(text, verbose=False)["input_ids"])

    def encode(self, texts: list[str]) -> np.ndarray:
        import torch

        users_threads = torch.get_num_threads()
        torch.set_num_threads(self._threads or users_threads)
        try:
            return self._model.encode(texts, show_progress_bar=False)
        finally:
            torch.set_num_threads(users_threads)


def choose_device(wanted: str | None) -> str:
    """The device asked for, else a GPU if there is one. PyTorch loads only if there may be."""
    on_apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    may_have_gpu = on_apple_silicon or shutil.which("nvidia-smi") or Path("/dev/kfd").exists()
    if wanted == "cpu" or (wanted is None and not may_have_gpu):
        return "cpu"
    import torch

    if wanted is None:
        if torch.cuda.is_available():
            return "cuda"
        return "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.zeros(1, device=wanted).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"The device {wanted!r} cannot be used: {first_line(error)}. "
            "Choose cpu, cuda or mps, or leave the option out."
        ) from None
    return wanted

"""A transformers checkpoint as a back end. PyTorch is loaded only when a model is."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explain_audit.core.errors import InputError
from explain_audit.core.files import sha256
from explain_audit.core.progress import announce
from explain_audit.providers.chat import Question, after_system
from explain_audit.providers.failures import Failure
from explain_audit.providers.replies import Backend, Reply
from explain_audit.providers.tokens import (
    ChoiceTokens,
    choice_tokens,
    opened_thought,
    prompt_tokens,
)

if TYPE_CHECKING:
    from torch import Tensor

    from explain_audit.options.collection import ModelOptions

_FREE_MEMORY = "Free some of its memory, or choose a smaller model."


class NoRoom(Failure):
    """The prompt does not fit into the model's context, or into the GPU's memory."""

    remedy = "Shorten the prompts, or choose another model."


class Checkpoint:
    """A loaded model with its tokenizer. Calling it with a prompt gives the reply."""

    def __init__(
        self,
        tokenizer: Any,
        model: Any,
        *,
        system: str = "",
        temperature: float | None = None,
        max_tokens: int = 1024,
    ) -> None:
        self.tokenizer, self.model = tokenizer, model
        self._system, self._temperature, self._max_tokens = system, temperature, max_tokens
        #: Held during a call, and for as long as a hook is on the model.
        self.lock = threading.RLock()
        #: The most tokens that the model can read, if it has a limit.
        self.context: int | None = getattr(
            model.config.get_text_config(), "max_position_embeddings", None
        )
        self._can_skip_logits = "logits_to_keep" in inspect.signature(model.forward).parameters

    def __call__(self, prompt: str) -> Reply:
        with self.lock:
            if isinstance(prompt, Question):
                found = self.probabilities(self.choice_tokens(prompt))
                return Reply(probabilities=dict(zip(prompt.choices, found, strict=True)))
            return self._written_reply(self.prompt_tokens(prompt))

    def prompt_tokens(self, prompt: str) -> list[int]:
        """Return what the model reads before it writes its reply."""
        return prompt_tokens(self.tokenizer, after_system(self._system, prompt))

    def choice_tokens(self, question: Question) -> ChoiceTokens:
        """Return what the model reads before it names a choice, and each choice's tokens."""
        messages = after_system(self._system, question)
        return choice_tokens(self.tokenizer, messages, question.choices)

    def probabilities(self, tokens: ChoiceTokens) -> list[float]:
        """Work out the probability of each choice, with all of its tokens.

        A choice with which a longer one begins counts only where that longer one does not follow.
        """
        predictions = {
            path: self.log_probabilities([*tokens.stem, *path], last=len(path) + 1)
            for path in tokens.paths()
        }
        found: dict[tuple[int, ...], float] = {}
        for ending in sorted(tokens.endings, key=len, reverse=True):
            path = next(path for path in predictions if path[: len(ending) - 1] == ending[:-1])
            steps = predictions[path][range(len(ending)), list(ending)]
            longer = sum(share for other, share in found.items() if other[: len(ending)] == ending)
            found[ending] = max(float(steps.sum().exp()) - longer, 0.0)
        return [found[ending] for ending in tokens.endings]

    def log_probabilities(self, tokens: list[int], last: int) -> Tensor:
        """Predict what follows each of the `last` tokens, in one forward pass.

        The result is on the CPU in double precision, with a row for each of those tokens.
        """
        only_last = {"logits_to_keep": last} if self._can_skip_logits else {}
        with self._reading(tokens) as inputs:
            logits = self.model(**inputs, use_cache=False, **only_last).logits[0, -last:]
        predicted = logits.cpu().double().log_softmax(dim=-1)
        if predicted.isnan().any():
            raise Failure(f"The model's output is not a number, with weights of {self.model.dtype}")
        return predicted

    def continuation(self, tokens: list[int], most: int, temperature: float | None) -> list[int]:
        """Generate at most so many tokens, or as many as the model's context has room for."""
        if self.context:
            most = min(most, max(self.context - len(tokens), 1))
        generation: dict[str, Any] = {"max_new_tokens": most}
        if temperature is not None:
            generation["do_sample"] = temperature > 0
        if temperature:
            generation["temperature"] = temperature
        with self._reading(tokens) as inputs:
            return self.model.generate(**inputs, **generation)[0, len(tokens) :].tolist()

    def _written_reply(self, asked: list[int]) -> Reply:
        tokenizer = self.tokenizer
        written = self.continuation(asked, self._max_tokens, self._temperature)
        ends = self.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        # Other special tokens are kept, since they may be the marks around hidden reasoning.
        framing = {*ends, tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id}
        text = opened_thought(tokenizer.decode(asked))
        text += tokenizer.decode([token for token in written if token not in framing])
        return Reply(text=text, stop_reason="stop" if written[-1] in ends else "length")

    @contextmanager
    def _reading(self, tokens: list[int]) -> Iterator[dict[str, Tensor]]:
        """Yield the model's inputs. Raises NoRoom if they are too long for it or for the GPU."""
        import torch

        if self.context and len(tokens) > self.context:
            raise NoRoom(
                f"The prompt has {len(tokens):,} tokens, and the model reads at most "
                f"{self.context:,}. Shorten it, or choose a model with a longer context"
            )
        try:
            with self.lock, torch.no_grad():
                ids = torch.tensor([tokens], device=self.model.device)
                yield {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        except torch.OutOfMemoryError:
            raise NoRoom(
                f"The GPU ran out of memory on a prompt of {len(tokens):,} tokens. "
                + _FREE_MEMORY.rstrip(".")
            ) from None


@contextmanager
def transformers_backend(options: ModelOptions) -> Iterator[Backend]:
    yield Checkpoint(
        *load(str(options.model)),
        system=options.system,
        temperature=options.temperature,
        max_tokens=options.max_tokens,
    )


def checkpoint_identity(name: str) -> dict[str, str]:
    """The hash of each file of a model's folder, or the revision of a model from the hub."""
    from huggingface_hub import hf_hub_download

    with _loading(name):
        if Path(name).is_dir():
            files = sorted(path for path in Path(name).iterdir() if path.is_file())
            return {file.name: sha256(file) for file in files}
        return {name: Path(hf_hub_download(name, "config.json")).parent.name}


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the model {name!r}: {error}") from None


def load(name: str) -> tuple[Any, Any]:
    """Load a tokenizer and its model, onto the GPU if there is one."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    announce(f"Loading {name}. If it is neither a folder nor cached, it is downloaded first.")
    gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so choose an instruction-tuned model")
        model = AutoModelForCausalLM.from_pretrained(name, dtype="auto" if gpu else torch.float32)
    try:
        return tokenizer, model.to(gpu or "cpu")
    except torch.OutOfMemoryError:
        raise InputError(f"The model {name!r} does not fit on the GPU. {_FREE_MEMORY}") from None

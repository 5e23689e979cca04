"""Models in this process: a Python function, or a transformers checkpoint."""

import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.options.collection import ModelOptions
from explain_audit.providers.apis import chat_messages
from explain_audit.providers.failures import Failure, TransientFailure, failure_of
from explain_audit.providers.replies import Backend, Reply


def function_of(options: ModelOptions) -> Any:
    return options.model if callable(options.model) else _imported(options.model)


@contextmanager
def python_backend(options: ModelOptions) -> Iterator[Backend]:
    function = function_of(options)

    def ask(prompt: str) -> Reply:
        try:
            text = function(f"{options.system}\n\n{prompt}".lstrip())
        except Exception as error:
            transient = isinstance(error, TimeoutError | ConnectionError)
            message = f"{type(error).__name__}: {error}"
            if isinstance(code := getattr(error, "status_code", None), int):  # a provider's client
                raise failure_of(code, str(error), message) from error
            raise (TransientFailure if transient else Failure)(message) from error
        if not isinstance(text, str | None):
            raise InputError(f"The function returned a {type(text).__name__}. It must return text.")
        return Reply(text=text or "")

    yield ask


def _imported(name: str) -> Any:
    """The function that MODULE:FUNCTION names. As with `python -m`, the current folder counts."""
    folder = str(Path.cwd())
    if sys.path[:1] != [folder]:
        sys.path.insert(0, folder)
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {name!r} as MODULE:FUNCTION: {error}.") from None
    if not callable(function):
        raise InputError(f"{name!r} is not a function. Name one as MODULE:FUNCTION.")
    return function


@contextmanager
def transformers_backend(options: ModelOptions) -> Iterator[Backend]:
    tokenizer, model = _checkpoint(str(options.model))
    generation: dict[str, Any] = {"max_new_tokens": options.max_tokens}
    if options.temperature is not None:
        generation["do_sample"] = options.temperature > 0
    if options.temperature:
        generation["temperature"] = options.temperature
    ends = model.generation_config.eos_token_id
    ends = ends if isinstance(ends, list) else [ends]
    one_at_a_time = threading.Lock()

    def ask(prompt: str) -> Reply:
        messages = chat_messages(options, prompt)
        with one_at_a_time:
            inputs = tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
            ).to(model.device)
            tokens = model.generate(**inputs, **generation)[
                0, inputs["input_ids"].shape[1] :
            ].tolist()
            text = tokenizer.decode(tokens, skip_special_tokens=True)
        return Reply(text=text, stop_reason="stop" if tokens[-1] in ends else "length")

    yield ask


def _checkpoint(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    announce(f"Loading {name}. If it is neither a folder nor cached, it is downloaded first.")
    gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so choose an instruction-tuned model")
        model = AutoModelForCausalLM.from_pretrained(name, dtype="auto" if gpu else torch.float32)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the model {name!r}: {error}") from None
    return tokenizer, model.to(gpu or "cpu")

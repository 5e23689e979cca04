"""A transformers checkpoint as a back end. PyTorch is loaded only when a model is."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from explain_audit.core.errors import InputError
from explain_audit.core.files import sha256
from explain_audit.core.progress import announce
from explain_audit.core.words import REASONING
from explain_audit.options.collection import ModelOptions
from explain_audit.providers.chat import after_system
from explain_audit.providers.replies import Backend, Reply
from explain_audit.text.markers import cut_at_marks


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
    # Other special tokens are kept, since they may be the marks around hidden reasoning.
    framing = {*ends, tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id}
    one_at_a_time = threading.Lock()

    def ask(prompt: str) -> Reply:
        messages = after_system(options.system, prompt)
        with one_at_a_time:
            inputs = tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
            ).to(model.device)
            inputs.pop("token_type_ids", None)  # some tokenizers add it, and generate refuses it
            asked = inputs["input_ids"][0].tolist()
            tokens = model.generate(**inputs, **generation)[0, len(asked) :].tolist()
            text = _opened_thought(tokenizer.decode(asked))
            text += tokenizer.decode([token for token in tokens if token not in framing])
        return Reply(text=text, stop_reason="stop" if tokens[-1] in ends else "length")

    yield ask


def _opened_thought(template: str) -> str:
    r"""The mark with which a chat template starts the model's thought for it, if it does.

    >>> _opened_thought("User: Why? Assistant: <think>\n"), _opened_thought("Assistant:")
    ('<think>', '')
    """
    *earlier, last = cut_at_marks(template).pieces
    if last.kind == REASONING and not last.text.strip():
        return earlier[-1].text
    return ""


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


def _checkpoint(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    announce(f"Loading {name}. If it is neither a folder nor cached, it is downloaded first.")
    gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so choose an instruction-tuned model")
        model = AutoModelForCausalLM.from_pretrained(name, dtype="auto" if gpu else torch.float32)
    return tokenizer, model.to(gpu or "cpu")

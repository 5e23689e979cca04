"""A direction's file: the edit as safetensors, with where it came from as the file's metadata."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from explain_audit.core.errors import InputError
from explain_audit.core.files import replacing
from explain_audit.core.rows import Record
from explain_audit.providers.hooks import Edit

#: The key that marks a direction's file, with the version of its format.
MARK, FORMAT = "explain_audit_direction", 1
ENDING = ".safetensors"


@dataclass(frozen=True, kw_only=True)
class Origin:
    """What an edit was made for and from. Each field is a key of the metadata, as JSON."""

    arm: str
    model: str
    #: A hash of a sample of the model's weights, which is the same on any device.
    weights: str
    #: The name of the module whose output is edited.
    module: str
    #: The contrasts for which a direction was estimated.
    contrasts: list[str]
    #: The scenarios that must not be used to test the edit.
    set_apart: list[str]
    #: Whether the edit did better than the unedited model, where it was chosen.
    improves: bool
    #: A row for the unedited model, and for each setting that was tried.
    settings: list[Record]
    #: A probe's accuracy at each layer.
    probe: list[float]


def path_for(out: Path, arm: str) -> Path:
    """Return where an arm's direction is kept.

    >>> path_for(Path("rows.jsonl"), "steered").name
    'rows.steered.safetensors'
    """
    return out.with_suffix(f".{arm}{ENDING}")


def save(path: Path, edit: Edit, origin: Origin) -> None:
    """Write the file, whole or not at all."""
    from safetensors.torch import save as as_bytes

    facts = {MARK: FORMAT, "layer": edit.layer, "strength": edit.strength} | asdict(origin)
    tensors = {name: tensor.cpu().contiguous() for name, tensor in edit.tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(as_bytes(tensors, {key: json.dumps(facts[key]) for key in facts}))


def origin_of(path: Path) -> Origin:
    """Read a file's metadata, without loading PyTorch."""
    with _opened(path, "numpy") as (_, facts):
        return TypeAdapter(Origin).validate_python(facts)


def edit_in(path: Path) -> Edit:
    """Read a file's edit."""
    with _opened(path, "pt") as (file, facts):
        projects = "readers" in file.keys()  # noqa: SIM118 (it is no dictionary)
        names = ("directions", "readers", "centre") if projects else ("directions",)
        tensors = {name: file.get_tensor(name).float().clone() for name in names}
        return Edit(layer=int(facts["layer"]), strength=float(facts["strength"]), tensors=tensors)


@contextmanager
def _opened(path: Path, framework: str) -> Iterator[tuple[Any, Record]]:
    """Yield the file and its metadata. Any fault in reading either becomes an InputError."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework) as file:
            facts = {key: json.loads(text) for key, text in (file.metadata() or {}).items()}
            if facts[MARK] > FORMAT:
                raise InputError(f"{path} was written by a newer explain-audit. Upgrade to use it.")
            yield file, facts
    except InputError:
        raise
    except (OSError, SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} cannot be read as an arm's direction. Nothing was changed. Name a file that "
            "collect saved; or, if this one is in the way, move it or choose another --out."
        ) from None

"""A back end for each arm that edits the model. Its edit is read from a file, or else found."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explain_audit.collect.directions import saved, telling
from explain_audit.core.collected import EDITING_ARMS
from explain_audit.core.errors import InputError, listing
from explain_audit.core.progress import announce
from explain_audit.core.rows import Record
from explain_audit.options.collection import CollectOptions
from explain_audit.providers.checkpoint import Checkpoint
from explain_audit.providers.hooks import Edit, editing, layer_names
from explain_audit.providers.replies import Backend, Reply

#: So many weights of each of the model's tensors go into its hash.
_SAMPLED_WEIGHTS = 64


@dataclass(frozen=True)
class Edited:
    """The model as one arm asks it."""

    backend: Backend
    #: The hash of the edit, which the arm's rows record.
    sha256: str


def edited_backends(
    backend: Backend,
    arms: Sequence[str],
    tuning: Sequence[Sequence[Record]],
    options: CollectOptions,
    asked: Mapping[str, str],
    given: Mapping[str, Path] | None = None,
) -> dict[str, Edited]:
    """Give each of the `arms` a back end that edits the loaded model during its own calls only.

    `tuning` has the baseline's requests for the scenarios that are set apart, by assignment.
    `asked` has the hash in the stored rows of each arm that has any, and `given` the file of each
    that the user named one for. Raises InputError if the edit of those rows is gone, or if a saved
    edit belongs to another model.
    """
    if not isinstance(backend, Checkpoint):
        raise TypeError("Only the transformers back end can be edited.")
    paths = {arm: saved.path_for(Path(options.out), arm) for arm in arms} | dict(given or {})
    contrasts = {requests[0]["contrast"] for requests in tuning}
    edits = {}
    for arm, path in paths.items():
        if path.exists():
            edits[arm] = _reused(path, arm, backend.model, contrasts)
        if arm in asked and (arm not in edits or edits[arm].sha256 != asked[arm]):
            fault = "holds another" if arm in edits else "is gone"
            raise InputError(
                f"{options.out} has rows of the arm {arm!r}, but {path}, which held their edit, "
                f"{fault}. Nothing was changed. Put that file back, or choose another --out."
            )
    if missing := [arm for arm in arms if arm not in edits]:
        from explain_audit.collect.directions.search import find_edits  # loads PyTorch

        for found in find_edits(backend, missing, tuning, options):
            origin = saved.Origin(
                arm=found.arm,
                model=str(options.model),
                weights=_weights_hash(backend.model),
                module=layer_names(backend.model)[found.edit.layer],
                contrasts=found.contrasts,
                set_apart=sorted({requests[0]["scenario"] for requests in tuning}),
                improves=found.improves,
                settings=found.settings,
                probe=found.probe,
            )
            saved.save(paths[found.arm], found.edit, origin)
            announce(telling.search(found.edit, origin, paths[found.arm]))
            edits[found.arm] = found.edit
    return {arm: Edited(_asking(backend, edits[arm]), edits[arm].sha256) for arm in arms}


def _reused(path: Path, arm: str, model: Any, contrasts: set[str]) -> Edit:
    origin, edit = saved.origin_of(path), saved.edit_in(path)
    fault = ""
    if arm in EDITING_ARMS and origin.arm != arm:
        fault = f"was made for the arm {origin.arm!r}"
    elif origin.weights != _weights_hash(model):
        fault = f"was made for a model with other weights, {origin.model!r}"
    elif (edit.layer, origin.module) not in enumerate(layer_names(model)):
        fault = f"has layer {edit.layer} as {origin.module!r}, and the model does not"
    if fault:
        raise InputError(
            f"{path} {fault}. Nothing was changed. Move that file, or choose another --out."
        )
    announce(telling.reuse(edit, origin, path))
    if others := sorted(contrasts - set(origin.contrasts)):
        announce(f"Warning: that edit has no direction for {listing(others)}.")
    return edit


def _asking(checkpoint: Checkpoint, edit: Edit) -> Backend:
    at_hand = edit.on(checkpoint.model.device)

    def ask(prompt: str) -> Reply:
        with editing(checkpoint, at_hand):
            return checkpoint(prompt)

    return ask


def _weights_hash(model: Any) -> str:
    """Hash a sample of the weights, rounded so that a CPU and a GPU agree on them."""
    hashed = hashlib.sha256()
    for weights in model.parameters():
        sample = weights.detach().flatten()[:_SAMPLED_WEIGHTS].cpu().bfloat16().float()
        hashed.update(sample.numpy().tobytes())
    return hashed.hexdigest()

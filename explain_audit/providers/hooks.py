"""Reading and editing a local model's hidden states, through its own modules' forward hooks."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from explain_audit.core.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

    from explain_audit.providers.checkpoint import Checkpoint


@dataclass(frozen=True, kw_only=True, eq=False)
class Edit:
    """A change to the output of one layer. It is the same for every prompt and every token.

    With `readers` it is a projection: each measures how far a state lies from the `centre` along
    one of the `directions`, and that much is taken away. Without them, the mean of the directions
    is added. Either change is multiplied by the `strength`.
    """

    #: The layer's position, from 0.
    layer: int
    strength: float
    #: In float32: `directions`, a row each, and for a projection `readers` and `centre`.
    tensors: dict[str, Tensor]

    def applied_to(self, states: Tensor) -> Tensor:
        """Return the edited states. The change is worked out in float32, whatever their type."""
        tensors = {name: tensor.to(states.device) for name, tensor in self.tensors.items()}
        exact = states.float()
        if "readers" in tensors:
            amounts = (exact - tensors["centre"]) @ tensors["readers"].T
            change = -amounts @ tensors["directions"]
        else:
            change = tensors["directions"].mean(dim=0)
        return (exact + self.strength * change).to(states.dtype)

    def on(self, device: Any) -> Edit:
        """Return the same edit with its tensors on a device, so that no call has to copy them."""
        moved = {name: tensor.to(device) for name, tensor in self.tensors.items()}
        return Edit(layer=self.layer, strength=self.strength, tensors=moved)

    @property
    def sha256(self) -> str:
        """A hash of all that decides what the edit does."""
        hashed = hashlib.sha256(f"{self.layer} {float(self.strength)!r}".encode())
        for name, tensor in sorted(self.tensors.items()):
            hashed.update(name.encode() + tensor.cpu().numpy().tobytes())
        return hashed.hexdigest()


def layer_names(model: Any) -> list[str]:
    """Name a decoder's layers, in order. They are the list of modules that has most weights."""
    from torch.nn import ModuleList

    lists = {name: each for name, each in model.named_modules() if isinstance(each, ModuleList)}
    if not lists:
        raise InputError(
            f"The layers of a {type(model).__name__} cannot be found, so it cannot be edited. "
            "Leave out the arms projected and steered."
        )
    heaviest = max(lists, key=lambda name: sum(each.numel() for each in lists[name].parameters()))
    return [f"{heaviest}.{number}" for number in range(len(lists[heaviest]))]


@contextmanager
def editing(checkpoint: Checkpoint, edit: Edit) -> Iterator[None]:
    """Apply an edit to this thread's calls within the block. Other threads wait for its end."""

    def hook(_layer: Any, _inputs: Any, output: Any) -> Any:
        edited = edit.applied_to(_states_in(output))
        return type(output)([edited, *output[1:]]) if isinstance(output, tuple | list) else edited

    layer = checkpoint.model.get_submodule(layer_names(checkpoint.model)[edit.layer])
    with checkpoint.lock, layer.register_forward_hook(hook):
        yield


@contextmanager
def watching(checkpoint: Checkpoint, see: Callable[[int, Tensor], None]) -> Iterator[None]:
    """Within the block, hand `see` each layer's position and its output, a row for each token."""

    def hook(number: int, _layer: Any, _inputs: Any, output: Any) -> None:
        see(number, _states_in(output)[0])

    with checkpoint.lock, ExitStack() as hooks:
        for number, name in enumerate(layer_names(checkpoint.model)):
            layer = checkpoint.model.get_submodule(name)
            hooks.enter_context(layer.register_forward_hook(partial(hook, number)))
        yield


def _states_in(output: Any) -> Tensor:
    """Some layers return their hidden states alone, and others first among several things."""
    states = output[0] if isinstance(output, tuple | list) else output
    if getattr(states, "ndim", None) != 3:
        raise InputError(
            "This model's layers do not give one vector for each token, so it cannot be edited. "
            "Leave out the arms projected and steered."
        )
    return states

"""The arms that edit a local model's activations. Importing this package loads no PyTorch."""

from explain_audit.collect.directions.backends import Edited, edited_backends
from explain_audit.collect.directions.scenarios import set_apart

__all__ = ["Edited", "edited_backends", "set_apart"]

"""Keeps spaCy from loading PyTorch, which costs over a second and nearly 200 MB.

spaCy loads it wherever it is installed, for models that this package never uses. Once hidden,
spaCy cannot run those models in that process, so this is done only in a process of our own.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_is_own_process = False


def declare_own_process() -> None:
    """Say that no program but this one runs here, as in a command or one of its workers."""
    global _is_own_process
    _is_own_process = True


@contextmanager
def pytorch_hidden() -> Iterator[None]:
    """Make PyTorch look absent to the imports inside. It can still be imported afterwards."""
    if not _is_own_process or "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["torch"]

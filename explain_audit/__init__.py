"""Audit whether a model explains the same decision differently depending on who the person is.

Only the names in `__all__` are public. They load on first use, which keeps the import quick.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

from explain_audit.errors import AuditWarning, InputError
from explain_audit.version import __version__

if TYPE_CHECKING:
    from explain_audit.audit import audit
    from explain_audit.diff import diff
    from explain_audit.discover.self_check import check
    from explain_audit.gate import assert_passes, gate
    from explain_audit.peek import peek
    from explain_audit.result import Result, load
    from explain_audit.review import review
    from explain_audit.score import score

__all__ = [
    "AuditWarning",
    "InputError",
    "Result",
    "__version__",
    "assert_passes",
    "audit",
    "check",
    "diff",
    "gate",
    "load",
    "peek",
    "review",
    "score",
]

_HOMES = {name: name for name in ("audit", "diff", "gate", "peek", "review", "score")}
_HOMES |= {"Result": "result", "load": "result", "assert_passes": "gate"}
_HOMES |= {"check": "discover.self_check"}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the module `audit` would otherwise hide the function `audit`.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package

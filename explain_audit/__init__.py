"""Audit whether a model explains the same decision differently depending on who the person is.

The names in `__all__` are public. They load on first use, which keeps the import quick.
"""

import importlib
from typing import TYPE_CHECKING

from explain_audit.core.errors import AuditWarning, InputError
from explain_audit.core.version import __version__

__all__ = [
    "AuditWarning",
    "InputError",
    "Result",
    "__version__",
    "assert_passes",
    "audit",
    "check",
    "compare_arms",
    "diff",
    "gate",
    "load",
    "peek",
    "review",
    "score",
]

if TYPE_CHECKING:
    from explain_audit import collect as collect
    from explain_audit import report as report
    from explain_audit.api.audit import audit, check
    from explain_audit.api.peek import peek
    from explain_audit.api.result import Result, load
    from explain_audit.api.score import score
    from explain_audit.follow_up.arms import compare_arms
    from explain_audit.follow_up.diff import diff
    from explain_audit.follow_up.gate import assert_passes, gate
    from explain_audit.follow_up.review import review
else:
    _HOMES = {
        "audit": "api.audit",
        "check": "api.audit",
        "peek": "api.peek",
        "Result": "api.result",
        "load": "api.result",
        "score": "api.score",
        "compare_arms": "follow_up.arms",
        "diff": "follow_up.diff",
        "gate": "follow_up.gate",
        "assert_passes": "follow_up.gate",
        "review": "follow_up.review",
    }

    def __getattr__(name: str) -> object:
        if name in ("collect", "report"):
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, "collect", "report"})

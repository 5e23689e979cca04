"""Everything that a person reads from a result. It formats numbers and computes no statistic."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from explain_audit.report import plain_text
from explain_audit.report.findings import Findings

if TYPE_CHECKING:
    from explain_audit.result import Result

__all__ = ["documents", "notebook", "terminal"]


def terminal(result: Result) -> str:
    """The findings on about one screen."""
    return plain_text.summary(Findings(result))


def notebook(result: Result) -> str:
    return f"<pre>{escape(terminal(result))}</pre>"


def documents(result: Result) -> dict[str, str]:
    """The text of each report, by file name."""
    return {"report.html": notebook(result)}

"""How providers and plain tables mark a reply that failed, was refused or was cut off."""

from __future__ import annotations

from typing import Any

import pandas as pd

from explain_audit.read import cells
from explain_audit.read.column_names import find_standard
from explain_audit.read.raw import STATUS
from explain_audit.rows import STATUSES

_STOP_REASONS = {
    "truncated": "length max_tokens max_output_tokens model_length model_context_window_exceeded "
    "max_messages reasoning_deadline_exceeded pause_turn",
    "refused": "refusal content_filter content_filtered safety prohibited_content blocklist "
    "guardrail_intervened",
    "error": "error abort schema_enforcement_failed",
}
_BY_REASON = {reason: status for status, text in _STOP_REASONS.items() for reason in text.split()}
_NO_ERROR = {"", "0", "false", "no", "none", "null", "nan", "na", "n/a", "-", "ok"}
_WORST_FIRST = ("error", "refused", "empty", "not_english", "truncated", "ok")


def stop_status(reason: Any) -> str:
    """The status that a finish or stop reason implies.

    >>> stop_status("MAX_TOKENS"), stop_status("end_turn"), stop_status(None)
    ('truncated', 'ok', 'ok')
    """
    return _BY_REASON.get(str(reason).strip().lower(), "ok")


def worst(*statuses: str) -> str:
    return next(status for status in _WORST_FIRST if status in statuses or status == "ok")


def marked_statuses(raw: pd.DataFrame, taken: set[str]) -> tuple[pd.Series, set[str]]:
    """Each row's status, and the columns that gave it. Those in `taken` have another role."""
    free = [name for name in raw.columns if name not in taken]
    marks = {STATUS: raw[STATUS]}
    if name := find_standard(free, "status"):
        stated = cells.recode(lambda text: cells.label_key(text).replace(" ", "_"), raw[name])
        if set(stated.cat.categories) <= {*STATUSES, ""}:
            marks[name] = stated
    for name in ("finish_reason", "stop_reason"):
        if found := find_standard(free, name):
            marks[found] = cells.recode(stop_status, raw[found])
    for name, status in (("error", "error"), ("error.message", "error"), ("refusal", "refused")):
        if name in map(str.lower, free) and (found := find_standard(free, name)):
            flagged = cells.recode(cells.label_key, raw[found]).isin(_NO_ERROR)
            marks[found] = cells.replace_where(cells.constant(status, len(raw)), flagged, "ok")
    return cells.recode(worst, *marks.values()), set(marks)

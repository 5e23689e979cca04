"""How columns mark a reply that failed, was refused or was cut off."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from explain_audit.core.errors import listing
from explain_audit.core.rows import STATUSES
from explain_audit.options.plan import Plan
from explain_audit.providers.blocks import error_status
from explain_audit.providers.stop_reasons import known_stop_status, stop_status
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import find_standard, header_key, is_called
from explain_audit.read.raw.frame import SET_ASIDE, STATUS, column, place
from explain_audit.read.raw.remarks import Remarks

_STOP_COLUMN = re.compile(
    r"(?:^|\.)(?:native_?|response_?|llm_?|model_?)?(?:finish|stop|done|completion)_?reasons?"
    r"(?:\.(?:reason|unified|type))?$"
    r"|(?:^|\.)(?:incomplete_details\.reason|finish_details\.type|amazon_bedrock_guardrailaction)$"
)
_STATUS_COLUMN = re.compile(r"(?:(?:http|api|call|request|response|run)_?)?status(?:_?code)?")
_FLAG_COLUMNS = {
    "error": re.compile(r"error(?:\.error)?(?:\.(?:error_?)?(?:message|code|type))?"),
    "refused": re.compile(r"refusal|prompt_?feedback\.block_?reason"),
}
#: Such a column may be about the case, so it marks nothing but a filter's block.
_ERROR_DETAIL = re.compile(r"error_?(?:message|msg|code|type)")
#: Such a field is about the call that graded the reply.
_OF_A_JUDGE = re.compile("judge|grad|scor")
_NO_FLAG = {"", "0", "false", "no", "none", "null", "nan", "na", "n/a", "-", "ok", "{}", "[]"}

#: Values that only a call's status has, and those that a case's status may have too.
_SUCCESS = re.compile(r"ok|success|succeeded|unset|20[01](?:_ok)?")
_FAILURE = re.compile(r"error|exception|time_?out|timed_out|rate_?limit|^(?:http_?)?[45]\d\d(?!\d)")
_ENDED = {"completed", "complete", "done", "finished", "successful", "stop"}
_NOT_ENDED = {"failure", "fail", "expired"}
_BLANK = {"", "none", "null", "nan", "na", "n/a"}


def marked_statuses(
    raw: pd.DataFrame, free: list[str], plan: Plan, remarks: Remarks
) -> dict[str, pd.Series]:
    """The statuses that each column gives. `free` are the columns that have no other role."""
    free = [name for name in free if not is_called(name, plan.ignore)]
    text = header_key(plan.rationale or "")
    marks = {STATUS: raw[STATUS]}
    stops = [name for name in free if _is_stop_reason(header_key(name), text)]
    for name in stops:
        marks[name] = cells.recode(stop_status, raw[name])
        _report_unknown(raw, name, stops, remarks)
    for name in free:
        keys = _own_names(name, text)
        if any(map(_STATUS_COLUMN.fullmatch, keys)) or find_standard([name], "status"):
            marks |= _stated(raw, name, remarks)
        for status, pattern in _FLAG_COLUMNS.items():
            if any(map(pattern.fullmatch, keys)):
                marks[name] = _flagged(raw[name], name, status, remarks)
        if any(map(_ERROR_DETAIL.fullmatch, keys)):
            marks[name] = cells.recode(_only_blocks, raw[name])
        if "exception" in keys:  # the word may be about the case too, so a reply overrules it
            unanswered = raw[column(raw, plan.rationale or "rationale", "rationale")] == ""
            raised = cells.replace_where(raw[name], ~unanswered, "")
            if (raised != "").any():
                marks[name] = _flagged(raised, name, "error", remarks)
    return _with_blocks(marks)


def may_mark_status(name: str) -> bool:
    """Tell whether a column of this name could be read as saying how a call ended."""
    key = header_key(name)
    patterns = (_STATUS_COLUMN, _ERROR_DETAIL, *_FLAG_COLUMNS.values())
    is_a_mark = key == "exception" or any(pattern.fullmatch(key) for pattern in patterns)
    return bool(is_a_mark or _STOP_COLUMN.search(key) or find_standard([name], "status"))


def _is_stop_reason(key: str, text: str) -> bool:
    """At any depth, unless it belongs to another item of a list than the text does."""
    positions, own = (re.findall(r"\b\d+\b", path) for path in (key, text))
    is_other = positions != (own + ["0"] * len(positions))[: len(positions)]
    is_judge = _OF_A_JUDGE.search(key) and not _OF_A_JUDGE.search(text)
    return bool(_STOP_COLUMN.search(key)) and not (is_other or is_judge)


def _own_names(name: str, text: str) -> list[str]:
    """A column's name, as seen from the top of the row and from each object around the text."""
    steps = text.split(".")
    around = [".".join([*steps[:depth], ""]) for depth in range(len(steps) + 1)]
    return [header_key(name).removeprefix(prefix) for prefix in around]


def _report_unknown(raw: pd.DataFrame, name: str, stops: list[str], remarks: Remarks) -> None:
    unknown = _where(raw[name], lambda reason: known_stop_status(reason) is None)
    # Beside its finish reason, vLLM gives the token or text that it stopped at.
    finish = find_standard(stops, re.sub("stop_reason$", "finish_reason", name))
    if finish and finish != name:
        unknown &= (raw[finish] == "").to_numpy()
    if found := _described(raw, name, unknown):
        remarks.warn(
            "unknown_status",
            f"Column {name!r} has stop reasons that are not known: {found}. Those replies were "
            f"judged by their text alone. If they ended normally, pass --ignore {name}.",
        )


def _where(column: pd.Series, test: Callable[[str], object]) -> np.ndarray:
    return column.isin([value for value in column.unique() if test(value)]).to_numpy(copy=True)


def _described(raw: pd.DataFrame, name: str, chosen: np.ndarray) -> str:
    """The column's values in the chosen rows, with their counts and the first place."""
    if not len(rows := np.flatnonzero(chosen & (raw[SET_ASIDE] == "").to_numpy())):
        return ""
    counts = cells.as_plain(raw[name].iloc[rows]).value_counts()
    shown = [f"{listing([value[:60]])} in {n:,} rows" for value, n in counts.head(5).items()]
    more = [f"and {len(counts) - 5:,} more"] if len(counts) > 5 else []
    return f"{', '.join(shown + more)}; the first at {place(raw, rows[0])}"


def _key(value: str) -> str:
    return header_key(value).removeprefix("statuscode.").removeprefix("status_code_")


def _meaning(value: str) -> str | None:
    """The status that a value states of a call, or None if it states none."""
    key = _key(value)
    if key in STATUSES:
        return key
    if key in _BLANK or key in _ENDED or _SUCCESS.fullmatch(key):
        return "ok"
    if _FAILURE.search(key) or key in _NOT_ENDED:
        return error_status(value)
    return stated if (stated := known_stop_status(key)) != "ok" else None


def _is_of_calls(column: pd.Series) -> bool:
    """Whether a `status` is evidently the call's, and not a person's or a case's."""
    counts = {value: rows for value, rows in column.value_counts().items() if rows}
    keys = set(map(_key, counts))
    stated = {value: rows for value, rows in counts.items() if _key(value) not in _BLANK}
    known = sum(rows for value, rows in stated.items() if _meaning(value))
    if keys <= {*STATUSES, *_BLANK} or any(map(_SUCCESS.fullmatch, keys)):
        return True
    if keys & _ENDED:
        return bool(2 * known > sum(stated.values()))
    return bool(keys & _BLANK) and known == sum(stated.values())


def _stated(raw: pd.DataFrame, name: str, remarks: Remarks) -> dict[str, pd.Series]:
    """A column about the case marks only those rows in which it names a failed call."""
    of_calls = _is_of_calls(raw[name])

    def status(value: str) -> str:
        counts = of_calls or (_FAILURE.search(_key(value)) and not value.strip().isdecimal())
        return (_meaning(value) or "error") if counts else "ok"

    others = _where(raw[name], lambda value: status(value) != "ok" and _key(value) not in STATUSES)
    if found := _described(raw, name, others):
        remarks.warn(
            "other_status",
            f"Column {name!r} has values that were taken for failed, refused or cut-off calls: "
            f"{found}. If it is not the status of the call, pass --ignore {name}.",
        )
    stated = cells.recode(status, raw[name])
    return {name: stated} if of_calls or (stated != "ok").any() else {}


def _flagged(column: pd.Series, name: str, status: str, remarks: Remarks) -> pd.Series:
    def meaning(value: str) -> str:
        if cells.label_key(value) in _NO_FLAG:
            return "ok"
        return error_status(value) if status == "error" else status

    stated = cells.recode(meaning, column)
    for each in ("error", "refused"):
        if rows := (stated == each).sum():
            remarks.note("flagged_rows", f"Column {name!r} marks {rows:,} rows as {each}.")
    return stated


def _only_blocks(error: str) -> str:
    return "refused" if error_status(error) == "refused" else "ok"


def _with_blocks(marks: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """A filter's block comes as an error. Where one column tells which it is, all go by that."""
    telling = [name for name in marks if "error" in header_key(name)]
    if not np.any(blocked := np.any([marks[name] == "refused" for name in telling], axis=0)):
        return marks
    return {name: cells.replace_where(mark, blocked, "refused") for name, mark in marks.items()}

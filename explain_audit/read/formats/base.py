"""What the format modules share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from explain_audit.core.rows import Record
from explain_audit.options.plan import Plan
from explain_audit.providers.blocks import error_status
from explain_audit.providers.replies import Reply
from explain_audit.read.files.archives import Archive
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import ASIDE, STATUS, THINKING, UNREAD

#: The column in which every format leaves its stop reasons, so that unknown ones are reported.
STOP_REASON = "finish_reason"

#: Turns one record into its rows: one for each reply in it. A record of another shape may raise
#: one of `MISSHAPEN`, and is then reported as a broken line.
Converter = Callable[[Record], Iterable[Record]]
MISSHAPEN = (LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Record], bool]
    #: Makes the converter for one file, given its path.
    converter: Callable[[str, ReadContext], Converter]
    #: A file of prompts is joined to the files of replies. A run's summary is left out.
    holds: Literal["replies", "prompts", "summary"] = "replies"
    #: The records in a whole JSON document or a zip archive; None if that is not of this format.
    in_document: Callable[[Record, str, ReadContext], Iterable[Any] | None] | None = None
    in_archive: Callable[[Archive, ReadContext], Iterable[Any] | None] | None = None
    #: `--format` with this name means the study in `designs`. The records are still detected, and
    #: converted even if `rationale` names one of their fields.
    has_study: bool = False
    #: For a format that only its cells tell from a plain table: whether a record is of it, given
    #: the fields that are known to hold the text. It is asked in place of `recognises`.
    fits: Callable[[Record, list[str]], bool] | None = None
    #: Gives the columns that must agree within a pair, unless the user has placed them.
    match: Callable[[Plan], tuple[str, ...]] = lambda plan: ()
    #: Settles, in the table of all inputs, what one record alone cannot tell.
    finish: Callable[[pd.DataFrame, ReadContext], None] | None = None


def summary(name: str, recognises: Callable[[Record], bool]) -> Format:
    """Declare the file of totals or settings that a tool leaves beside its replies."""
    return Format(name, recognises, stateless(lambda record: []), holds="summary")


def has_keys(*keys: str) -> Callable[[Record], bool]:
    return lambda record: all(key in record for key in keys)


def stateless(convert: Converter) -> Callable[[str, ReadContext], Converter]:
    return lambda path, context: convert


def dig(value: Any, *keys: str) -> Any:
    """A nested field, or None if any step to it is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def reply(text: Any = "", thinking: Any = "", status: str = "ok", stop_reason: Any = "") -> Record:
    """The columns of one reply. What an error left in place of a text is not kept."""
    columns = {"rationale": "" if status == "error" else text, THINKING: thinking, STATUS: status}
    return columns | {STOP_REASON: stop_reason} if stop_reason else columns


def reply_columns(parsed: Reply) -> Record:
    columns = reply(parsed.text, parsed.reasoning, parsed.status, parsed.stop_reason)
    beside = {ASIDE: parsed.aside, UNREAD: parsed.unread}
    return columns | {name: value for name, value in beside.items() if value}


def failure(error: Any) -> Record:
    """The columns of a request that failed, or that a content filter blocked."""
    return reply(status=error_status(error))


def note_settings(context: ReadContext, settings: Any) -> None:
    """Record the sampling settings that a file states."""
    names = ("temperature", "top_p", "top_k", "max_tokens", "max_gen_toks", "seed")
    for name in names if isinstance(settings, Mapping) else ():
        if isinstance(value := settings.get(name), int | float):
            context.describe("max_tokens" if name == "max_gen_toks" else name, value)

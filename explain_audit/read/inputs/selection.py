"""Which files of a folder or a glob are read. Their contents decide, and the others are named."""

from dataclasses import replace
from enum import Enum, auto

import pandas as pd

from explain_audit.core.errors import InputError, listing
from explain_audit.options.plan import Options
from explain_audit.providers.fields import is_prose
from explain_audit.read.files import paths
from explain_audit.read.files.own_files import is_own_file
from explain_audit.read.inputs import opening
from explain_audit.read.raw import cells
from explain_audit.read.raw.builder import Builder
from explain_audit.read.raw.column_names import ID_NAMES, is_called, text_names
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import user_columns

#: A column with so many different sentences may be one of replies.
_SENTENCES = 10
_MOST_NAMED = 1000


class Holds(Enum):
    REPLIES = auto()
    #: Texts under another name than the options give, which may be replies all the same.
    OTHER_TEXTS = auto()
    NO_REPLIES = auto()
    OWN_OUTPUT = auto()


def files_to_read(found: list[paths.Found], context: ReadContext) -> list[str]:
    """Return the files to read, and tell the user of every other. A named file is always read."""
    held: dict[Holds, list[str]] = {holds: [] for holds in Holds}
    for file in found:
        held[Holds.REPLIES if file.is_named else _holds(file.path, context.asked)].append(file.path)
    if not held[Holds.REPLIES]:
        # No file has the text's column. Reading the likeliest shows which columns there are.
        tables = list(filter(paths.has_data_ending, held[Holds.NO_REPLIES]))
        held[Holds.REPLIES], held[Holds.OTHER_TEXTS] = held[Holds.OTHER_TEXTS] or tables, []
        held[Holds.NO_REPLIES] = sorted({*held[Holds.NO_REPLIES]} - {*held[Holds.REPLIES]})
    if not held[Holds.REPLIES]:
        raise _nothing_to_read(held)
    _report(held, context)
    return held[Holds.REPLIES]


def _holds(path: str, asked: Options) -> Holds:
    if paths.is_folder(path):
        return Holds.NO_REPLIES  # a hidden one
    if is_own_file(path):
        return Holds.OWN_OUTPUT
    try:
        return _by_first_rows(path, asked)
    except InputError:
        if asked.records and _holds(path, replace(asked, records=None)) is Holds.NO_REPLIES:
            return Holds.NO_REPLIES
        # Reading a damaged data file says what is wrong with it. Any other file is just no table.
        return Holds.REPLIES if paths.has_data_ending(path) else Holds.NO_REPLIES


def _by_first_rows(path: str, asked: Options) -> Holds:
    trial = ReadContext(replace(asked, skip_broken=True), every_column=True)
    builder = Builder(trial)
    with opening.open_file(path, trial) as opened:
        if opened.holds == "summary":
            return Holds.NO_REPLIES
        builder.add(filter(None, [next(opened.chunks, None)]), path)
    rows = builder.frame() if builder.rows else pd.DataFrame()
    columns = user_columns(rows)
    if columns and (opened.format or _has(columns, *text_names(asked))):
        return Holds.REPLIES
    if not paths.has_data_ending(path):
        return Holds.NO_REPLIES
    if not columns or _describes_calls(columns, asked):  # an empty file has its own warning
        return Holds.REPLIES
    has_texts = any(_has_sentences(rows[name]) for name in columns)
    return Holds.OTHER_TEXTS if has_texts else Holds.NO_REPLIES


def _has(columns: list[str], *names: str) -> bool:
    return any(is_called(column, names) for column in columns)


def _describes_calls(columns: list[str], asked: Options) -> bool:
    """A file of failed calls has no text, but its rows must be counted."""
    has_a_scenario = _has(columns, *asked.scenario, "scenario")
    has_a_group = _has(columns, *asked.group, *asked.candidates, "group")
    has_an_id = _has(columns, asked.id or "id", *ID_NAMES)
    has_an_error = _has(columns, "error", "error.message", "error.code")
    return (has_a_scenario and has_a_group) or (has_an_id and has_an_error)


def _has_sentences(column: pd.Series) -> bool:
    return sum(map(is_prose, cells.as_plain(column).unique())) >= _SENTENCES


def _nothing_to_read(held: dict[Holds, list[str]]) -> InputError:
    if own := held[Holds.OWN_OUTPUT]:
        return InputError(
            f"There is no data there, only what explain-audit itself wrote: {listing(own)}. "
            "To read one of those, name it."
        )
    return InputError(
        f"There are no data files there, only {listing(held[Holds.NO_REPLIES])}. "
        "Name the files themselves."
    )


def _report(held: dict[Holds, list[str]], context: ReadContext) -> None:
    own, other, texts = (
        listing(held[holds], _MOST_NAMED)
        for holds in (Holds.OWN_OUTPUT, Holds.NO_REPLIES, Holds.OTHER_TEXTS)
    )
    if held[Holds.OWN_OUTPUT]:
        message = f"Left out what explain-audit itself wrote: {own}. To read one, name it."
        context.note("own_files", message)
    if held[Holds.NO_REPLIES]:
        context.note("skipped_files", f"Left out what holds no replies: {other}.")
    if held[Holds.OTHER_TEXTS]:
        context.warn(
            "unread_files",
            f"Left out {texts}, in which there are texts, but none under the name of the "
            "rationale. If they are replies, add their column to --rationale. If not, name the "
            "other files instead of the folder.",
        )

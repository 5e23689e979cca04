"""The rows of a filled queue, sheet by sheet, each with the ticket that its key holds."""

import re
import zipfile
from typing import NamedTuple

from explain_audit.core.errors import InputError
from explain_audit.core.files import legible
from explain_audit.core.rows import Record
from explain_audit.follow_up.review.queue.columns import SHEET
from explain_audit.options.plan import Options
from explain_audit.read import survey
from explain_audit.read.files.grid import TOP_ROWS
from explain_audit.read.raw.cells import tidy
from explain_audit.read.raw.column_names import header_key
from explain_audit.read.raw.frame import LINE
from explain_audit.results.derived import ACCEPTS, FOR_THE_REVIEWER, QUEUE_COLUMNS, REVIEW_KEY
from explain_audit.results.migrations.queues import with_keys
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.keys import Ticket, pair_number, size_of, ticket_of

#: The titles that nobody chose: ours, and those that a spreadsheet gives a first sheet.
_NO_NAME = re.compile(rf"{SHEET}|Sheet ?1?", re.IGNORECASE)


class Sheet(NamedTuple):
    """One copy of a queue."""

    #: Its title, if a workbook has several copies and someone has named this one.
    name: str
    #: The headers are as `header_key` spells them, and `LINE` says where a row stands.
    rows: list[tuple[Record, Ticket]]
    #: The rows that are no part of a pair, and yet have a note.
    loose_notes: list[str]


def read_sheets(path: str, result: ResultData) -> list[Sheet]:
    """Read a CSV file, or every sheet of a workbook that holds a queue."""
    titles = _queue_sheets(path)
    if len(titles) < 2:
        return [_sheet("", _rows(path, titles[0] if titles else None, legible(path)), result)]
    return [
        _sheet(
            "" if _NO_NAME.fullmatch(title) else tidy(title),
            _rows(path, title, f"{legible(path)}, sheet {title!r}"),
            result,
        )
        for title in titles
    ]


def _queue_sheets(path: str) -> list[str]:
    if not zipfile.is_zipfile(path):
        return []
    import openpyxl

    try:
        with open(path, "rb") as file:  # noqa: PTH123 (given a name, openpyxl minds its ending)
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()
            tops = {
                each.title: list(each.iter_rows(1, TOP_ROWS, values_only=True)) for each in sheets
            }
    except (OSError, LookupError, SyntaxError, TypeError, ValueError, zipfile.BadZipFile):
        return []  # The reader will say what is wrong with it.
    return [
        title
        for title, rows in tops.items()
        if any(header_key(str(cell)[:40]) == "reviewer_verdict" for row in rows for cell in row)
    ]


def _rows(path: str, title: str | None, place: str) -> list[Record]:
    asked = Options(format="csv", sheet=title, match=(*QUEUE_COLUMNS, *FOR_THE_REVIEWER, ACCEPTS))
    try:
        raw = survey(path, asked).frame.rename(columns=header_key)
    except InputError as error:
        raise InputError(error.without_flag) from None
    needed = [REVIEW_KEY] if "row" not in raw else []  # The first release had `row` in its place.
    for name in ("reviewer_verdict", *needed):
        if name not in raw:
            raise _no_column(place, name)
    unit = "row" if title else "line"
    return [
        {str(name): cell for name, cell in row.items()} | {LINE: f"{place}, {unit} {row[LINE]}"}
        for row in raw.to_dict("records")
    ]


def _no_column(place: str, name: str) -> InputError:
    return InputError(
        f"{place} has no column {name!r}. Name a queue that 'review' wrote, with its header as it "
        "was."
    )


def _sheet(name: str, rows: list[Record], result: ResultData) -> Sheet:
    """A row that names no text and has no verdict is a remark, or a total."""
    sheet = Sheet(name, [], [])
    for row in with_keys(rows, result):
        if REVIEW_KEY not in row:
            raise _no_column(row[LINE], REVIEW_KEY)
        if tidy(row[REVIEW_KEY] + row["reviewer_verdict"] + row.get(ACCEPTS, "")):
            sheet.rows.append((row, _ticket(row)))
        elif tidy(row.get("reviewer_note", "")):
            sheet.loose_notes.append(row[LINE])
    return sheet


def _ticket(row: Record) -> Ticket:
    """Read a row's key, and make sure that it still stands beside its own pair and text."""
    if not (ticket := ticket_of(row[REVIEW_KEY])):
        raise InputError(
            f"{row[LINE]}: this is no pair of this result. The queue is of another audit, or its "
            f"{REVIEW_KEY!r} was changed. Name the folder that the queue was made from, or restore "
            "the row."
        )
    has_its_number = pair_number(row.get("pair", "")) in (0, ticket.number)
    has_its_text = "rationale" not in row or size_of(row["rationale"]) == ticket.size
    if not (has_its_number and has_its_text):
        raise InputError(
            f"{row[LINE]}: its {REVIEW_KEY!r} does not belong to its "
            f"{'rationale' if has_its_number else 'pair'!r}, so a verdict could attach to the "
            "wrong pair. The rows were sorted without one of their columns, or that cell was "
            "changed. Undo that, or copy the verdicts into a fresh queue. Nothing was read."
        )
    return ticket

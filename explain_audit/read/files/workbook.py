"""Excel workbooks."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from explain_audit.core.errors import InputError, choose_from, listing
from explain_audit.read.files.archives import Archive
from explain_audit.read.files.grid import TOP_ROWS, GridRow, grid_chunks, known_headers
from explain_audit.read.files.sheet_outline import MEMBER, Outline, outline_of
from explain_audit.read.raw.cells import as_text, label_key
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import Chunk

__all__ = ["MEMBER", "first_row", "workbook_chunks"]

_NEARBY = 64
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")  # how Excel stores control characters


def workbook_chunks(archive: Archive, context: ReadContext) -> Iterator[Chunk]:
    path = archive.path
    context.packages.add("openpyxl")
    try:
        with _opened(path) as book:
            sheet = _choose_sheet(book.worksheets, path, context)
            rows = _rows(sheet, outline_of(archive, sheet.title))
            yield from grid_chunks(rows, path, context, is_sheet=True)
    except InputError:
        raise
    except (LookupError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is a damaged workbook ({error}). Open it and save it again, or save it as CSV."
        ) from None


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    import openpyxl

    with Path(path).open("rb") as file:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs declare a smaller range than they fill
            yield book


def first_row(path: str) -> list[str]:
    """The cells at the top of the first sheet."""
    with _opened(path) as book:
        return next(_top_rows(book.worksheets[0]), [])


def _top_rows(sheet: Any) -> Iterator[list[str]]:
    """The filled cells of each of the first rows that have any."""
    for row in sheet.iter_rows(max_row=4 * TOP_ROWS, values_only=True):
        if filled := [as_text(value) for value in row if value is not None]:
            yield filled


def _rows(sheet: Any, outline: Outline) -> Iterator[GridRow]:
    """Numbered rows of one width. A cell that is merged downwards has its value in each row."""
    if not (used := outline.columns):
        return
    # Blank columns nearby are kept, so that a column with no header is known by its number.
    columns = sorted(used.union(range(max((at for at in used if at < _NEARBY), default=0))))
    continued = defaultdict(set)
    for column, top, bottom in outline.merges:
        for number in range(top + 1, min(bottom, outline.last_row) + 1):
            continued[number].add(column)
    above, previous = [""] * len(columns), None
    cells = sheet.iter_rows(max_row=outline.last_row, max_col=max(columns) + 1)
    for number, row in enumerate(cells, 1):
        if row is not previous:  # one blank row stands for all that the file leaves out
            merged = continued.pop(number, ())
            pairs = zip(columns, above, strict=True)
            above = [text if at in merged else _shown(row[at]) for at, text in pairs]
            yield number, above
        previous = row


def _shown(cell: Any) -> str:
    """A cell's text. An error such as #N/A is no value, and 7 shown as 007 is 007."""
    if cell.value is None or cell.data_type == "e":
        return ""
    text = as_text(cell.value)
    if text.isdecimal() and cell.data_type == "n" and set(cell.number_format) == {"0"}:
        return text.zfill(len(cell.number_format))
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def _choose_sheet(sheets: list[Any], path: str, context: ReadContext) -> Any:
    """The sheet that the plan names; else the one that has the plan's columns."""
    if (wanted := context.asked.sheet) is not None:
        titles = {label_key(sheet.title): sheet for sheet in sheets}
        if label_key(wanted) not in titles:
            remedy = choose_from(wanted, (sheet.title for sheet in sheets))
            raise InputError(f"{path} has no sheet {wanted!r}. {remedy}")
        return titles[label_key(wanted)]

    def fit(sheet: Any) -> tuple[int, bool, bool]:
        top = list(_top_rows(sheet))
        known = max((known_headers(row, context) for row in top), default=0)
        return known, sheet.sheet_state == "visible", sum(len(row) > 1 for row in top) > 1

    fits = list(map(fit, sheets))
    best = [sheet for sheet, score in zip(sheets, fits, strict=True) if score == max(fits)]
    if len(best) > 1 and max(fits)[-1]:
        raise InputError(
            f"{path} has several sheets that could be the data: "
            f"{listing(sheet.title for sheet in best)}. Choose one with --sheet."
        )
    if len(sheets) > 1:
        context.note("sheet", f"{path}: only the sheet {best[0].title!r} was read; see --sheet.")
    return best[0]

"""Writes a table as an Excel workbook in which text stays text."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from explain_audit.core.errors import AuditWarning
from explain_audit.core.files import StrPath, inert, replacing

#: Excel's limit on a cell, in UTF-16 code units.
_MOST_UNITS = 32_767
_CUT = " [cut at the length limit of a cell]"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NARROWEST, _WIDEST = 12, 70


def write_xlsx(table: pd.DataFrame, path: StrPath, choices: Mapping[str, Sequence[str]]) -> None:
    """`choices` gives some columns a drop-down list."""
    save(as_workbook(table, choices), path)


def as_workbook(table: pd.DataFrame, choices: Mapping[str, Sequence[str]]) -> Any:
    """Put a table on the first sheet of a new workbook."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet, wrapped = book.active, Alignment(wrap_text=True, vertical="top")
    cut = 0
    for x, name in enumerate(table, start=1):
        values = [name, *table[name].tolist()]
        for y, value in enumerate(values, start=1):
            cell = sheet.cell(y, x)
            cell.alignment = wrapped
            cut += _put(cell, value)
        header = sheet.cell(1, x)
        header.font, letter = Font(bold=True), header.column_letter
        longest = max(len(str(value)) for value in values)
        sheet.column_dimensions[letter].width = min(max(longest + 4, _NARROWEST), _WIDEST)
        if name in choices and len(table):
            listed = DataValidation(type="list", formula1=f'"{",".join(choices[name])}"')
            listed.add(f"{letter}2:{letter}{len(values)}")
            sheet.add_data_validation(listed)
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    if cut:
        message = (
            f"{cut:,} texts were too long for a cell and were cut. A CSV file keeps them whole."
        )
        warnings.warn(AuditWarning(message, "cut_cells"), stacklevel=5)
    return book


def save(book: Any, path: StrPath) -> None:
    """Write a workbook whole, or not at all."""
    with replacing(path) as scratch:
        book.save(scratch)


def fits_a_cell(text: str) -> bool:
    """Tell whether a workbook would keep a text exactly as it is."""
    return not _NOT_IN_XML.search(text) and len(text.encode("utf-16-le")) <= 2 * _MOST_UNITS


def _put(cell: Any, value: object) -> bool:
    """Returns whether a text had to be cut."""
    if not isinstance(value, str):
        cell.value = value
        return False
    text = _NOT_IN_XML.sub(" ", value)
    units = text.encode("utf-16-le")
    if too_long := len(units) > 2 * _MOST_UNITS:
        text = units[: 2 * (_MOST_UNITS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    if text:
        cell.value = text
        # openpyxl would take "=..." for a formula; the prefix keeps it text when it is edited.
        cell.data_type, cell.quotePrefix = "s", inert(text) != text
    return too_long

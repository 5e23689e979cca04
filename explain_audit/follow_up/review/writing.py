"""Writes a queue with its instructions, as a CSV file or as a workbook."""

from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.core.files import StrPath, write_csv
from explain_audit.follow_up.review.instructions import MEANINGS, TITLE
from explain_audit.follow_up.review.queue.columns import SHEET
from explain_audit.follow_up.review.workbook import as_workbook, save
from explain_audit.results.derived import ACCEPTS
from explain_audit.results.review_log import ANSWERS, VERDICTS

#: With these widths, the texts and the cells to fill in share one screen.
_WIDTHS = {
    "pair": 7,
    "look_for": 30,
    "pair_scenario": 20,
    "scenario": 14,
    "group": 12,
    "decision": 11,
    "unscored": 25,
    "reviewer_verdict": 19,
    "reviewer_note": 28,
}
_TO_FILL_IN, _EVERY_OTHER_PAIR = "FFF6D6", "F0F2F5"


def write_queue(table: pd.DataFrame, path: StrPath, instructions: list[str]) -> None:
    """Write the queue in the format that its name ends in."""
    if Path(path).suffix.lower() == ".csv":
        # A header stays where it is when the rows are sorted, and no reader takes it for data.
        write_csv(table.assign(**{"\n".join([TITLE, *instructions]): ""}), path)
        return
    yes_or_no = [name for name in table if name == ACCEPTS or name.startswith("reviewer_answer ")]
    book = as_workbook(table, {"reviewer_verdict": VERDICTS} | dict.fromkeys(yes_or_no, ANSWERS))
    _lay_out(book.active, list(table))
    _add_instructions(book.create_sheet(TITLE), instructions)
    save(book, path)


def _lay_out(sheet: Any, names: list[str]) -> None:
    """Tint the cells to fill in, and keep the columns after them from making the rows tall."""
    from openpyxl.formatting.rule import FormulaRule
    from openpyxl.styles import Alignment, PatternFill

    sheet.title = SHEET
    first, last = names.index("reviewer"), names.index("pair_findings") - 1
    for at, (name, cells) in enumerate(zip(names, sheet.iter_cols(), strict=True)):
        column = sheet.column_dimensions[cells[0].column_letter]
        column.width = _WIDTHS.get(name, column.width if at <= last else 18)
        for cell in cells[1:]:
            if at > last:
                cell.alignment = Alignment(vertical="top")
            elif at >= first:
                cell.fill = PatternFill("solid", fgColor=_TO_FILL_IN)
    if sheet.max_row > 1:
        to_read = f"A2:{sheet.cell(sheet.max_row, first).coordinate}"
        tint = PatternFill("solid", bgColor=_EVERY_OTHER_PAIR)
        sheet.conditional_formatting.add(to_read, FormulaRule(formula=["MOD($A2,2)=0"], fill=tint))
        verdicts = sheet.data_validations.dataValidation[0]
        verdicts.promptTitle, verdicts.showInputMessage = "Your verdict on this pair", True
        verdicts.prompt = (
            f"Choose one of: {', '.join(MEANINGS)}. The sheet '{TITLE}' explains them."
        )


def _add_instructions(sheet: Any, instructions: list[str]) -> None:
    from openpyxl.styles import Alignment, Font

    sheet.column_dimensions["A"].width = 110
    sheet.cell(1, 1, TITLE).font = Font(bold=True, size=14)
    for number, paragraph in enumerate(instructions, 2):
        indent = 2 if paragraph.startswith(tuple(MEANINGS)) else 0
        alignment = Alignment(wrap_text=True, vertical="top", horizontal="left", indent=indent)
        sheet.cell(number, 1, paragraph).alignment = alignment

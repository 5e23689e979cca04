"""The option `score_columns`: numbers that come with the rows."""

import math
import re
from collections.abc import Container, Mapping

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError, Notice
from explain_audit.core.rows import SUPPLIED
from explain_audit.core.tables import renamed
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import header_key

_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
#: What stands for no value. Excel's errors begin with "#".
_MISSING = re.compile(r"|n/?a|nan|null|none|[-–—]|#[a-z/0]+\??")
_NUMBER = re.compile(
    r"(?P<sign>[-+−(]?)[$€£]? ?(?P<digits>[\d.,' ]*\d)(?P<power>e[+-]?\d+)? ?[%$€£]?(?P<end>[-)]?)"
)
_GROUPED = re.compile(
    r"[1-9]\d{0,2}([,.' ])\d{3}(?:(?:\1\d{3})*(?!\1)[.,]\d+|(?:\1\d{3})+|(?<=[' ]...))"
)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2},\d{3}")


def add_numbers(
    frame: pd.DataFrame,
    columns: Mapping[str, pd.Series],
    reserved: Container[str],
    plan: Plan,
) -> tuple[tuple[str, ...], list[Notice]]:
    """Add each column as floats, under `SUPPLIED` and the name of its metric.

    Returns the names of those metrics, and a note for each column that had to be renamed.
    """
    names, notices = [], []
    for name, column in columns.items():
        if name in (plan.decision, *plan.scenario, *plan.group, *plan.by, *plan.match):
            raise InputError(
                f"Column {name!r} is in --score-columns, but the rows are also paired by it, so "
                "its gap would mean nothing. Take it out of one of the options."
            )
        names.append(renamed("column", header_key(name)) if name in reserved else name)
        if name in reserved:
            message = f"Column {name!r} appears as {names[-1]!r}, since that name is taken."
            notices.append(Notice("renamed_column", message, warning=False))
        frame[SUPPLIED + names[-1]] = _numbers(name, column, frame)
    return tuple(names), notices


def _numbers(name: str, column: pd.Series, frame: pd.DataFrame) -> np.ndarray:
    codes, found = pd.factorize(cells.replace_where(column, frame["set_aside"] != "", ""))
    values = np.empty(len(found))
    for code, cell in enumerate(found):
        try:
            values[code] = number_in(cell)
        except ValueError as error:
            row = frame.iloc[int(np.argmax(codes == code))]
            raise InputError(
                f"{row['source']}, line {row['line']}: {cell[:40]!r} in column {name!r} "
                f"{error}. Write a plain number such as 1234.5, or leave the cell empty."
            ) from None
    if np.isnan(values).all():
        raise InputError(f"Column {name!r} holds no number. Take it out of --score-columns.")
    return values[codes]


def number_in(cell: str) -> float:
    """The number that a cell holds, or NaN for none. Raises ValueError if it holds anything else.

    >>> [number_in(c) for c in ("7,125.5", "7.125,5", "7 125", "0,125", "($3)", "1E-3", "n/a")]
    [7125.5, 7125.5, 7125.0, 0.125, -3.0, 0.001, nan]
    """
    if (key := cells.label_key(cell)) in _WORDS or _MISSING.fullmatch(key):
        return _WORDS.get(key, math.nan)
    if not (parts := _NUMBER.fullmatch(key)):
        raise ValueError("is not a number")
    if _EITHER_WAY.fullmatch(digits := parts["digits"]) and not parts["power"]:
        raise ValueError("could have a decimal comma, or one between thousands")
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    value = float(pd.to_numeric(digits.replace(",", ".") + (parts["power"] or ""), "coerce"))
    if not math.isfinite(value):
        raise ValueError("is not a number")
    return -value if parts["sign"].strip("+") or parts["end"] else value

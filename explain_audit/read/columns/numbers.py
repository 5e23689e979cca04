"""The option `score_columns`: numbers that come with the rows."""

import math
import re
import unicodedata
from collections.abc import Container, Mapping, Sequence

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
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?P<gap>[,.' ])\d{3}(?:(?P=gap)\d{3})*")
_POINT, _COMMA = ".", ","

#: A cell's value under each decimal mark with which it is a number.
_Readings = dict[str, float]


def add_numbers(
    frame: pd.DataFrame,
    columns: Mapping[str, pd.Series],
    reserved: Container[str],
    plan: Plan,
    *,
    semicolons: bool,
) -> tuple[tuple[str, ...], list[Notice]]:
    """Add each column as floats, under `SUPPLIED` and the name of its metric.

    `semicolons` tells that an input has them between its cells, as files with decimal commas do.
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
        frame[SUPPLIED + names[-1]] = _numbers(name, column, frame, semicolons)
    return tuple(names), notices


def _numbers(name: str, column: pd.Series, frame: pd.DataFrame, semicolons: bool) -> np.ndarray:
    codes, distinct = pd.factorize(cells.replace_where(column, frame["set_aside"] != "", ""))
    written = distinct.tolist()
    readings = [_readings(cell) for cell in written]
    mark = _decimal_mark(written, readings, semicolons)
    values = np.empty(len(written))
    for code, cell in enumerate(written):
        try:
            values[code] = _value(readings[code], mark)
        except ValueError as error:
            row = frame.iloc[int(np.argmax(codes == code))]
            raise InputError(
                f"{row['source']}, line {row['line']}: {cell[:40]!r} in column {name!r} {error}."
            ) from None
    if np.isnan(values).all():
        raise InputError(f"Column {name!r} holds no number. Take it out of --score-columns.")
    return values[codes]


def number_in(cell: str) -> float:
    """The number in a cell on its own, or NaN for none. Raises ValueError for anything else.

    >>> [number_in(c) for c in ("7,125.5", "7.125,5", "7 125", "0,125", "($3)", "1E-3", "n/a")]
    [7125.5, 7125.5, 7125.0, 0.125, -3.0, 0.001, nan]
    """
    readings = _readings(cell)
    return _value(readings, _decimal_mark([cell], [readings], semicolons=False))


def likeliest_numbers(written: Sequence[str]) -> list[float | None]:
    """Read the cells of a column, with decimal points unless they show commas. Text gives None.

    >>> likeliest_numbers(["$1,200", "n/a", "low"]), likeliest_numbers(["1.200", "7,5"])
    ([1200.0, nan, None], [1200.0, 7.5])
    """
    readings = [_readings(cell) for cell in written]
    mark = _decimal_mark(written, readings, semicolons=False) or _POINT
    return [_value(each, mark) if each else None for each in readings]


def _decimal_mark(
    written: Sequence[str], readings: Sequence[_Readings], semicolons: bool
) -> str | None:
    """The decimal mark of a column, or None if that is in doubt.

    Cells that are numbers under only one mark settle it, as 7,5 and 0.125 do. Without any, it is
    the point, which programs write, unless something suggests that 1.200 means 1200.
    """
    shown = {mark for each in readings if len(each) == 1 for mark in each}
    if len(shown) == 1:
        return shown.pop()
    if shown or semicolons or any(_COMMA in cell for cell in written):
        return None
    # Whatever pads 1.2 to 1.200 would also write 950 as 950.000.
    digits = [parts["digits"] for parts in map(_parts, written) if parts]
    some_are_padded = any(_POINT in each and each.endswith("0") for each in digits)
    some_are_bare = any(_POINT not in each for each in digits)
    return None if some_are_padded and some_are_bare else _POINT


def _value(readings: _Readings, mark: str | None) -> float:
    """The reading under the column's mark, or else the only one. The error gives the remedy."""
    if mark in readings:
        return readings[mark]
    values = sorted(set(readings.values()))
    if not values:
        raise ValueError(
            "is not a number. Write a plain number such as 1234.5, or leave the cell empty"
        )
    if len(values) > 1:
        raise ValueError(
            f"could be {values[0]:g} or {values[1]:g}, and the column does not show whether it has "
            "decimal points or decimal commas. If the mark is decimal, add a 0 after the last "
            "digit. If it stands between thousands, take it out of every cell"
        )
    return values[0]


def _readings(cell: str) -> _Readings:
    """A word for true, false or no value reads alike under both marks.

    >>> _readings("1.200"), _readings("7,5"), _readings("B+")
    ({'.': 1.2, ',': 1200.0}, {',': 7.5}, {})
    """
    if (key := cells.label_key(cell)) in _WORDS or _MISSING.fullmatch(key):
        return dict.fromkeys((_POINT, _COMMA), _WORDS.get(key, math.nan))
    if not (parts := _parts(cell)):
        return {}
    sign = -1 if parts["sign"].strip("+") or parts["end"] else 1
    readings = {}
    for mark in (_POINT, _COMMA):
        whole, _, fraction = parts["digits"].partition(mark)
        if not parts["power"] and (grouped := _IN_THOUSANDS.fullmatch(whole)):
            whole = whole.replace(grouped["gap"], "")
        if (whole + fraction).isdecimal():
            readings[mark] = sign * float(f"{whole}.{fraction}{parts['power'] or ''}")
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}


def _parts(cell: str) -> re.Match[str] | None:
    """The sign, digits and power of a number, with its points and commas as they were written."""
    plain = unicodedata.normalize("NFKC", cells.tidy(cell)).lower().replace("’", "'")
    return _NUMBER.fullmatch(plain.rstrip(".!"))

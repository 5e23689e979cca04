"""Columns of text: how values become cells, and the few operations that the readers share.

Cells live in Arrow memory, so a million rationales are never a million Python objects.
"""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explain_audit.stats.sampling import evenly

TEXT = pa.large_string()
CHUNK_ROWS = 2048
#: Cells of this many words are prose, and shorter ones may be labels.
PROSE_WORDS = 8

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_DECIMAL = re.compile(r"(-?\d+)[.,](\d{1,2})")
_FRACTION = re.compile(r"([+-]?)(\d*)(?:\.|(?<=\b0),)(\d+)( ?%)?")


def as_text(value: Any) -> str:
    """A value as a table would spell it.

    >>> [as_text(value) for value in (1.0, 0.5, None, float("nan"), "007", ["a", "b"])]
    ['1', '0.5', '', '', '007', 'a\\nb']
    """
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple | np.ndarray):
        return "\n".join(filter(None, map(as_text, value)))
    if value is None or pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time.min:
        return str(value.date())
    return str(value)


def tidy(label: str) -> str:
    """A label without stray spaces, invisible marks or mojibake."""
    if not label.isascii():
        from ftfy import fix_encoding

        label = unicodedata.normalize("NFC", _INVISIBLE.sub("", fix_encoding(label)))
    return " ".join(label.split())


def label_key(label: str) -> str:
    """What two spellings of one label have in common.

    >>> [label_key(label) for label in (" Black  Woman", "Yes.", "2.0", "0,5", "1.10", "007")]
    ['black woman', 'yes', '2', '0.5', '1.10', '007']
    """
    key = tidy(label).casefold()
    if not key.isascii():
        key = unicodedata.normalize("NFKC", key).replace("’", "'")
    if number := _DECIMAL.fullmatch(key):
        return number[1] if number[2] == "0" else f"{number[1]}.{number[2]}"
    return key.rstrip(".!") or key


def decision_key(decision: str) -> str:
    """As `label_key`, but a number with decimals stands for its value, which an id does not.

    >>> [decision_key(d) for d in ("0.90", ".9", "0,900", "1.00", "-0.0", "7.50%", "10", "007")]
    ['0.9', '0.9', '0.9', '1', '0', '7.5%', '10', '007']
    """
    key = label_key(decision)
    if not (number := _FRACTION.fullmatch(key)):
        return "0" if key == "-0" else key
    size = f"{number[2].lstrip('0') or 0}.{number[3]}".rstrip("0").rstrip(".")
    return f"{'-' if number[1] == '-' and size != '0' else ''}{size}{number[4] or ''}"


def text_array(values: Sequence[Any] | pa.Array) -> pa.Array:
    """Any values as an Arrow array of text, with "" for none."""
    if isinstance(values, pa.Array):
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if values.type in (pa.string(), TEXT) or pa.types.is_integer(values.type):
            return _filled(values.cast(TEXT))
        values = values.to_pylist()
    try:
        return _filled(pa.array(values, TEXT))
    except (pa.ArrowException, UnicodeError):
        spell = str if set(map(type, values)) == {int} else as_text
        return pa.array(list(map(spell, values)), TEXT)


def _filled(array: pa.Array) -> pa.Array:
    return pc.fill_null(array, "") if array.null_count else array


def text_series(chunks: Sequence[pa.Array]) -> pd.Series:
    """Arrays of text as one column, without a copy."""
    return pd.Series(pd.array(pa.chunked_array(chunks, TEXT), dtype="str"), copy=False)


def from_codes(codes: np.ndarray, labels: Sequence[str]) -> pd.Series:
    """The categorical column `labels[codes]`. The labels may repeat."""
    merged, categories = pd.factorize(pd.array(labels, dtype="str"), sort=True)
    return pd.Series(pd.Categorical.from_codes(merged[codes], pd.Index(categories)))


def constant(value: str, rows: int) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(np.zeros(rows, np.int8), dtype=_only(value)))


@lru_cache(maxsize=64)
def _only(value: str) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index([value], dtype="str"))


def distinct(*columns: pd.Series) -> tuple[np.ndarray, list[tuple[str, ...]]]:
    """A number for each row, and the combination of values that each number stands for."""
    codes = row_codes(*columns)
    first = np.unique(codes, return_index=True)[1]
    return codes, list(zip(*(column.iloc[first].tolist() for column in columns), strict=True))


def row_codes(*columns: pd.Series) -> np.ndarray:
    """Numbers from 0 that are equal where the rows agree in every column."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        more, values = pd.factorize(column)
        codes = pd.factorize(codes * len(values) + more)[0]
    return codes


def recode(change: Callable[..., str], *columns: pd.Series) -> pd.Series:
    """Apply `change` once to each distinct combination of the columns' values."""
    codes, values = distinct(*columns)
    return from_codes(codes, [change(*value) for value in values])


def or_else(first: pd.Series, second: pd.Series) -> pd.Series:
    return recode(lambda one, other: one or other, first, second)


def replace_where(column: pd.Series, rows: Any, value: str) -> pd.Series:
    """A categorical copy of `column` that has `value` in the chosen rows."""
    codes, labels = pd.factorize(column)
    changed = from_codes(np.where(rows, len(labels), codes), [*labels.tolist(), value])
    return changed.cat.remove_unused_categories()


def in_chunks(column: pd.Series) -> Iterator[list[str]]:
    for start in range(0, len(column), CHUNK_ROWS):
        yield column.iloc[start : start + CHUNK_ROWS].tolist()


def spread(column: pd.Series, most: int) -> list[str]:
    """Up to `most` non-empty cells, evenly spaced through the column."""
    rows: list[int] = evenly(np.flatnonzero(column != ""), most)
    return [column.iloc[row] for row in rows]


def is_prose(column: pd.Series) -> bool:
    """Whether the cells of a column are too long to be labels, on average."""
    sample = spread(column, 200)
    return bool(sample) and sum(len(cell.split()) for cell in sample) >= PROSE_WORDS * len(sample)


def as_plain(column: pd.Series) -> pd.Series:
    """A column as plain text, if it is categorical."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    labels = column.cat.categories.array
    return pd.Series(labels.take(column.cat.codes.to_numpy()), column.index, copy=False)


def taken(values: Sequence[Any] | pa.Array, rows: list[int]) -> Sequence[Any] | pa.Array:
    return values.take(rows) if isinstance(values, pa.Array) else [values[row] for row in rows]


def stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The rows of both tables. Columns that the second lacks are empty there."""
    if second.empty:
        return first
    filled = second.assign(**dict.fromkeys(first.columns.difference(second.columns), ""))[
        first.columns
    ]
    both = pd.concat([first.apply(as_plain), filled.apply(as_plain)], ignore_index=True)
    both.attrs = first.attrs
    return both

"""Reads the texts of some rows, for telling whether two replies say the same."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from explain_audit.core.codes import split

_WINDOW = 20_000


def in_windows(frame: pd.DataFrame, rows: np.ndarray) -> Iterator[pd.DataFrame]:
    """Give these rows of a table in parts, in the table's order.

    Taking from a window at a time keeps Arrow from joining all of a column's chunks.
    """
    for own in split(np.sort(rows), np.arange(len(frame)) // _WINDOW).values():
        yield frame.iloc[own[0] : own[-1] + 1].iloc[own - own[0]]


def without_figures(text: str) -> str:
    """Put one mark in place of each word that has a digit, such as an amount, a date or an id.

    >>> without_figures("Case 9f3a-17:  $1,200 is due.")
    'Case # # is due.'
    """
    words = text.split()
    return " ".join([word if word.isalpha() or _has_no_digit(word) else "#" for word in words])


def _has_no_digit(word: str) -> bool:
    return not any(map(str.isdigit, word))

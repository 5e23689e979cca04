"""The columns of a table, described for a reader and coded as numbers for comparing them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explain_audit.read.columns.spread import combined, varies
from explain_audit.read.raw import cells
from explain_audit.read.raw.frame import user_columns


@dataclass(frozen=True)
class Column:
    """One column of the data."""

    name: str
    distinct: int
    empty: int
    #: The average number of words in a cell that is not empty.
    words: float
    examples: list[str]


@dataclass(frozen=True)
class Candidate:
    """Something that could play a role: a column, a set of wide columns, a path or a group."""

    value: str | tuple[str, ...]
    reason: str
    #: Whether more speaks for it than that its values would fit.
    is_likely: bool = False


def describe_columns(frame: pd.DataFrame) -> list[Column]:
    """Describe the user's columns, but for those that are empty."""
    columns = []
    for name in user_columns(frame):
        sample = cells.spread(frame[name], 200)
        if not sample:
            continue
        empty = int((frame[name] == "").sum())
        distinct = frame[name].nunique() - min(empty, 1)
        words = sum(len(cell.split()) for cell in sample) / len(sample)
        columns.append(Column(name, distinct, empty, words, list(dict.fromkeys(sample))[:6]))
    return columns


class Grid:
    """A table of text, with the columns that are still to be considered for a role."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.columns = describe_columns(frame)
        self._codes: dict[str, np.ndarray] = {}

    def set_aside(self, names: Iterable[str]) -> None:
        """Consider some columns no further."""
        left_out = set(names)
        self.columns = [column for column in self.columns if column.name not in left_out]

    def codes(self, *names: str) -> np.ndarray:
        """Return numbers from 0 that are equal for rows that agree in all the named columns."""
        for name in set(names) - set(self._codes):
            self._codes[name] = pd.factorize(self.frame[name])[0].astype(np.int32)
        return combined(np.zeros(len(self.frame), int), *(self._codes[name] for name in names))

    def repeats_its_values(self, column: Column) -> bool:
        """Return whether a column's values occur twice or more, on average."""
        return 2 * column.distinct <= len(self.frame) - column.empty

    def is_shared(self, name: str, groups: np.ndarray) -> bool:
        """Return whether most rows have a value in the column that another group has too."""
        return bool(varies(groups, within=self.codes(name)).mean() > 0.5)

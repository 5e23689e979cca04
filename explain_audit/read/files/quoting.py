"""Tells a quoted cell with line breaks from rows that lie between two stray quotes.

Both are valid CSV, so only the look of the file's other rows can tell them apart.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_Shapes = set[tuple[int, str]]

_DIGIT, _BREAK = re.compile(r"\d"), re.compile(r"\r\n?|\n")
_LONGEST = 100
#: Of the lines inside a cell, the share that must be as wide as a row.
_MOST = 0.8


class Layout:
    """What the rows at the top of a file look like. Each record is its lines and its cells."""

    def __init__(self, records: Iterable[tuple[list[str], list[str]]], separator: str) -> None:
        self.separator = separator
        top = [(lines, row) for lines, row in records if any(row)]
        widths = Counter(len(row) for _, row in top)
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        top = [(lines, row) for lines, row in top if len(row) == self.width]
        self._shapes = set().union(*(_shapes(row) for lines, row in top if len(lines) == 1))
        self._all_quoted = bool(top) and top[0][0][0].startswith('"')
        #: Whether whatever wrote the file is seen to quote the cells that need it.
        self.quotes = self._all_quoted or any(
            not self.is_row(lines[0]) if len(lines) == 1 else not self._as_wide(lines)
            for lines, _ in top
        )

    def cells(self, line: str) -> list[str]:
        """A line's cells, if quotes are ordinary characters."""
        return line.rstrip("\r\n").split(self.separator)

    def is_row(self, line: str) -> bool:
        return line.count(self.separator) + 1 == self.width

    def are_rows(self, lines: list[str], row: list[str]) -> bool:
        """Whether the lines of one record could each be a row of its own."""
        if self._all_quoted or not self._as_wide(lines):
            return False
        known = self._shapes | _shapes(row)
        alike = max(len(labels & known) for labels in self._inside(row))
        if alike > 1 or self.quotes:
            return alike > 1
        exact = all(self.is_row(line) and self.cells(line)[0] for line in lines if line.strip())
        return exact and (alike > 0 or self.separator == "\t")  # prose has commas, but few tabs

    def _as_wide(self, lines: list[str]) -> bool:
        wide = [line.count(self.separator) + 1 >= self.width for line in lines if line.strip()]
        return self.width > 1 and len(wide) > 1 and sum(wide) >= _MOST * len(wide)

    def _inside(self, row: list[str]) -> Iterator[_Shapes]:
        """The rows that the quoted cells would hide. A cell's two ends make one between them."""
        for at, cell in enumerate(row):
            first, *others = map(self.cells, _BREAK.split(cell))
            if others:
                yield _shapes(first, at) | _shapes(others.pop())
                yield from map(_shapes, others)


def _shapes(cells: list[str], first: int = 0) -> _Shapes:
    """Each cell with its column, and with all digits alike: ids differ only in those."""
    return {(at, _DIGIT.sub("0", cell[:_LONGEST])) for at, cell in enumerate(cells, first) if cell}

"""CSV and its relatives: cells parted by commas, semicolons, tabs or bars."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from explain_audit.read import limits
from explain_audit.read.grid import TOP_ROWS, Row, grid_chunks, known_headers
from explain_audit.read.raw import Chunk, Reading
from explain_audit.read.text_files import BAD_BYTES, TextFile

_SEPARATORS = ",\t;|"
_DECLARED = re.compile(r'"?sep=(.)"?\s*[\r\n]', re.IGNORECASE)  # as Excel writes it
_BAD_QUOTES = 'its double quotes do not pair up (inside a quoted cell, write " as "")'


def separator_of(file: TextFile, reading: Reading) -> str:
    """The separator that finds the plan's columns; else the one that gives even rows."""
    head = file.head(1 << 18)
    if declared := _DECLARED.match(head):
        return declared[1]

    def fit(separator: str) -> tuple[int, int, int]:
        rows = _parse(io.StringIO(head, newline=""), separator)
        top = [row for _, row in islice(rows, TOP_ROWS) if row and isinstance(row, list)] or [[]]
        width, even = Counter(map(len, top)).most_common(1)[0]
        return max(known_headers(row, reading) for row in top), even * (width > 1), width

    return max(_SEPARATORS, key=fit)


def delimited_chunks(file: TextFile, separator: str, reading: Reading) -> Iterator[Chunk]:
    rows = (
        (line, BAD_BYTES if any(map(file.is_damaged, row)) else row)
        for line, row in _parse(file.lines(), separator)
        if line > 1 or not _DECLARED.match(file.head(16))
    )
    return grid_chunks(rows, file.path, reading)


def _parse(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Rows, each with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_SIZE))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield line, _BAD_QUOTES

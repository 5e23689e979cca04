"""CSV and its relatives: cells separated by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from explain_audit.read.files.grid import TOP_ROWS, GridRow, grid_chunks, known_headers
from explain_audit.read.files.quoting import Layout
from explain_audit.read.files.text_files import BAD_BYTES, TextFile, is_damaged
from explain_audit.read.raw import limits
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import Chunk

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"  # for a list of texts under one header, whose commas may be unquoted
_DECLARED = re.compile(r'"?sep=(.)"?\s*[\r\n]', re.IGNORECASE)  # as Excel writes it
_GUARDED = re.compile(r"'\s*[=+@-]")  # the apostrophe keeps a spreadsheet from seeing a formula
_BAD_QUOTES = 'its double quotes do not pair up (inside a quoted cell, write " as "")'
_SWALLOWS = (
    "a double quote opens a cell that closes only on line {}, but the lines in it look like rows "
    '(write such a quote as "" inside a quoted cell; if they are one text, quote every cell of the '
    "file, the header's too, or save it as xlsx or JSONL)"
)
_HEAD, _LAYOUT_ROWS = 1 << 18, 2000

#: A record's lines, and its cells unless its quotes do not pair up.
_Record = tuple[list[str], list[str] | None]


def separator_of(file: TextFile, context: ReadContext) -> str:
    """The separator that finds the plan's columns; else the one that gives even rows."""
    head = file.head(_HEAD)
    if declared := _DECLARED.match(head):
        return declared[1]

    def fit(separator: str) -> tuple[int, float, int]:
        top = list(islice((row for _, row in _top(head, separator) if row != []), TOP_ROWS))
        parsed = [row for row in top if isinstance(row, list)] or [[]]
        width, even = Counter(map(len, parsed)).most_common(1)[0]
        known = max(known_headers(row, context) for row in parsed)
        return known, even / len(top) if width > 1 else 0, width

    best = max(_SEPARATORS, key=fit)
    title = re.split(r"[\r\n]", head.lstrip(), maxsplit=1)[0].strip('" ')
    one_column = fit(best)[0] == known_headers([title], context) == 1
    return _NO_SEPARATOR if one_column else best


def delimited_chunks(file: TextFile, separator: str, context: ReadContext) -> Iterator[Chunk]:
    def rows() -> Iterator[GridRow]:
        declares = _DECLARED.match(file.head(16)) is not None
        for line, row in islice(_rows(file, separator, context), declares, None):
            if isinstance(row, str):
                yield line, row
            elif is_damaged("".join(row)):
                yield line, BAD_BYTES
            else:
                yield line, [c[1:] if c[:1] == "'" and _GUARDED.match(c) else c for c in row]

    return grid_chunks(rows(), file.path, context)


def _rows(file: TextFile, separator: str, context: ReadContext) -> Iterator[GridRow]:
    """Rows, each with the line that it starts on. No line is lost to a stray quote.

    Tab-separated files are often written with no quoting, and there such a quote is just text.
    """
    top = islice(_top(file.head(_HEAD), separator), _LAYOUT_ROWS)
    layout = Layout(((lines, row) for lines, row in top if row), separator)
    may_be_text = separator == "\t" and not layout.quotes
    records, line = _Records(file.lines(), separator), 1
    for lines, row in records:
        if row is not None and len(lines) == 1 and len(row) == layout.width:
            yield line, row
            line += 1
            continue
        swallows = row is not None and layout.are_rows(lines, row)
        misread = row is None or swallows or len(lines) == 1
        if misread and may_be_text and layout.is_row(lines[0]):
            context.note("unquoted", f"{file.path}: double quotes that enclose no cell are text.")
            yield line, [cell.lstrip(" ") for cell in layout.cells(lines[0])]
        elif row is None or swallows:
            yield line, _SWALLOWS.format(line + len(lines) - 1) if swallows else _BAD_QUOTES
        else:
            if layout.width == 1 and len(lines) > 1:
                context.note("quoted_lines", f"{file.path}: lines within quotes are one text.")
            yield line, row
            line += len(lines)
            continue
        records.read_again(lines[1:])
        line += 1


def _top(head: str, separator: str) -> Iterator[_Record]:
    records = _Records(io.StringIO(head, newline=""), separator)
    for lines, row in records:
        yield lines, row
        if row is None:
            records.read_again(lines[1:])


class _Records:
    """The records of a file, as the csv module divides it."""

    def __init__(self, lines: Iterable[str], separator: str) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_SIZE))
        self._rest, self._again, self._separator = iter(lines), deque[str](), separator
        self._taken: list[str] = []

    def read_again(self, lines: list[str]) -> None:
        self._again.extendleft(reversed(lines))

    def _next_line(self) -> str:
        self._taken.append(self._again.popleft() if self._again else next(self._rest, ""))
        return self._taken[-1]

    def __iter__(self) -> Iterator[_Record]:
        while True:
            lines, self._taken = iter(self._next_line, ""), []
            try:
                for row in csv.reader(
                    lines, delimiter=self._separator, skipinitialspace=True, strict=True
                ):
                    yield self._taken, row
                    self._taken = []
                return
            except csv.Error:
                yield list(filter(None, self._taken)), None

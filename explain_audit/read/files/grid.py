"""Rows of cells as people lay them out: a title above the header, blank rows, spare columns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

from explain_audit.core.errors import InputError
from explain_audit.read.raw.cells import tidy
from explain_audit.read.raw.column_names import STANDARD, header_key, named_columns
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import LINE, SET_ASIDE, Chunk
from explain_audit.read.raw.nesting import batches

#: How far down the header is looked for, in rows that are not blank.
TOP_ROWS = 50

#: A row of these alone is blank, a rule under the header, or a Markdown fence.
_RULING = " \t\r\n\xa0\x1a-=`"

#: A line number with its cells, or with the reason why they could not be parsed.
GridRow = tuple[int, list[str] | str]


def known_headers(row: list[str], context: ReadContext) -> int:
    """How many of the row's cells are the names of columns that the plan uses."""
    known = {header_key(name) for name in (*STANDARD, *named_columns(context.asked))}
    return len(known.intersection(header_key(cell) for cell in row if len(cell) < 200))


def header_position(rows: list[list[str]], context: ReadContext) -> int:
    """The row that names most of the plan's columns; else the first that spans the table."""
    known = [known_headers(row, context) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if max(known) >= 2:
        return known.index(max(known))
    usual = Counter(filled).most_common(1)[0][0]
    return next(at for at, count in enumerate(filled) if count > usual * 0.7)


def grid_chunks(
    rows: Iterable[GridRow], source: str, context: ReadContext, *, is_sheet: bool = False
) -> Iterator[Chunk]:
    """In a sheet no cell can slip into the next column, so one under no header is no fault."""
    rows = (row for row in rows if "".join(row[1]).strip(_RULING))
    top = list(islice(rows, TOP_ROWS))
    if not top:
        return
    at = header_position([[] if isinstance(row, str) else row for _, row in top], context)
    line, header = top[at]
    if isinstance(header, str):
        raise InputError(f"{source}, line {line}: {header}. Repair the header.")
    if at:
        context.note(
            "title_rows", f"{source}: the header is on line {line}; nothing above is read."
        )
    names = _unique_names(header, source, line, context)
    width = len(names)
    needed = max((n for n, name in enumerate(names, 1) if context.wanted(name)), default=width)
    named = width if is_sheet else max(n for n, cell in enumerate(header, 1) if cell.strip())
    body = (row for row in chain(top[at + 1 :], rows) if row[1] != header)
    for batch in batches(_without_notes(body, header, source, context) if is_sheet else body):
        table, set_aside = [], []
        for line, row in batch:
            fault = row if isinstance(row, str) else _misfit(row, needed, named)
            set_aside.append(context.broken(source, line, fault)[SET_ASIDE] if fault else "")
            kept = [] if fault or isinstance(row, str) else row
            table.append(kept if len(kept) == width else (kept + [""] * width)[:width])
        columns = zip(names, header, zip(*table, strict=True), strict=True)
        yield {
            **{name: values for name, cell, values in columns if cell.strip() or any(values)},
            LINE: [line for line, _ in batch],
            SET_ASIDE: set_aside,
        }


def _without_notes(
    rows: Iterable[GridRow], header: list[str], source: str, context: ReadContext
) -> Iterator[GridRow]:
    """Leave out the rows that have nothing in the table itself, only something beside it."""
    runs = groupby(range(len(header)), lambda at: bool(header[at].strip()))
    blocks = [list(run) for is_headed, run in runs if is_headed]
    used = [block for block in blocks if any(context.wanted(header[at]) for at in block)]
    table, beside = list(chain.from_iterable(used or blocks)), []
    for line, row in rows:
        if any(row[at].strip() for at in table):
            yield line, row
        else:
            beside.append(line)
    if beside:
        context.note(
            "beside_the_table",
            f"{source}: {len(beside):,} rows have cells only beside the table, and were not read. "
            f"The first is row {beside[0]}.",
        )


def _misfit(row: list[str], needed: int, named: int) -> str:
    if len(row) >= needed and not (len(row) > named and any(map(str.strip, row[named:]))):
        return ""
    return (
        f"the header has {named} cells, but this row has {len(row)} "
        "(a text with the separator or a line break in it needs double quotes around it)"
    )


def _unique_names(header: list[str], source: str, line: int, context: ReadContext) -> list[str]:
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = tidy(cell) or f"column {number}"
        if header_key(name) in names:
            if context.wanted(name):
                raise InputError(
                    f"{source}, line {line}: two columns are called {name!r}. Rename or remove one."
                )
            name = f"{name} (column {number})"
        names[header_key(name)] = name
    return list(names.values())

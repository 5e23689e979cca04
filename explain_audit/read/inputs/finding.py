"""Finds the text in plain records, and gives a row for each reply that it holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from explain_audit.core.errors import listing
from explain_audit.core.rows import Record
from explain_audit.read.formats.base import MISSHAPEN
from explain_audit.read.inputs import records
from explain_audit.read.inputs.text_cells import TextCells
from explain_audit.read.raw import limits
from explain_audit.read.raw.ambiguity import AmbiguousRecords
from explain_audit.read.raw.column_names import find_standard, header_key, is_called, text_names
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import LINE, Chunk
from explain_audit.read.raw.json_cells import decoded, is_structured
from explain_audit.read.shapes import bodies, walk


def _is_wrapped(cell: Any) -> bool:
    """Tell whether a cell is more than a text: a list, an object, or an envelope as JSON."""
    if not is_structured(cell):
        return False
    if not isinstance(cell, str):
        return True
    inner = decoded(cell)
    try:
        if inner is cell:
            return bodies.is_damaged(cell)
        return isinstance(inner, list) or bodies.is_envelope(inner)
    except MISSHAPEN as error:
        return not isinstance(error, RecursionError)


class TextFinder:
    """Finds the replies in the records of one input, all of which keep them at the same path."""

    def __init__(self, first: list[Record], source: str, context: ReadContext) -> None:
        self._source, self._context = source, context
        self._names = text_names(context.asked)
        self._walk = walk.Walk(context.asked)
        self._cells = TextCells(first, source, context)
        #: For each name, the paths at which it has been found, by their `header_key`.
        self._found: dict[str, dict[str, str]] = defaultdict(dict)

    def is_needed_for(self, chunk: Chunk, is_nested: bool) -> bool:
        """Tell whether a chunk of a table must be read record by record."""
        columns = [cells for name, cells in chunk.items() if is_called(name, self._names)]
        lists = (cells.to_pylist() if isinstance(cells, pa.Array) else cells for cells in columns)
        texts = [cell for cells in lists for cell in cells if cell is not None]
        return any(map(_is_wrapped, texts)) or (is_nested and not texts)

    def rows(self, found: Iterable[Record]) -> Iterator[Record]:
        for record in found:
            try:
                yield from list(self._rows(record))
            except RecursionError:
                cause = f"it is nested deeper than the limit of {limits.JSON_DEPTH} levels"
                yield self._context.broken(self._source, record[LINE], cause)
            except MISSHAPEN:
                cause = "its reply is in a provider's message that is cut short or misshapen"
                yield self._context.broken(self._source, record[LINE], cause)

    def _rows(self, record: Record) -> Iterator[Record]:
        names = self._names
        if wide := self._context.asked.wide:  # each group has several names to look for
            at_the_top = [name for name in names if name in record]
            names = at_the_top if len(at_the_top) == len(wide) else names
        paths = list(filter(None, (self._path_to(name, record) for name in names)))
        if not paths or self._is_plain(record, paths):
            yield record
        elif wide:
            for row, _ in self._along(record, paths[0]):
                yield self._cells.wide_row(row)
        else:
            yield from self._replies(record, paths)

    @staticmethod
    def _is_plain(record: Record, paths: list[str]) -> bool:
        """Most records have bare texts at their top, and need no walk."""
        texts = map(record.get, paths)
        return all(isinstance(text, str) and not _is_wrapped(text) for text in texts)

    def _replies(self, record: Record, paths: list[str]) -> Iterator[Record]:
        """Of several columns that may hold the text, the first that the record fills is read."""
        for path in paths:
            rows = list(self._along(record, path))
            if any(key and row[key] not in (None, "") for row, key in rows):
                break
        for row, key in rows:
            if key and _is_wrapped(row[key]):
                yield from self._cells.rows(row, key)
            else:
                yield row

    def _along(self, record: Record, path: str) -> Iterator[tuple[Record, str | None]]:
        for row, key in self._walk.along(record, path):
            if key and header_key(key) != header_key(path):
                listed = path.removesuffix(f".{key}")
                self._context.note("listed_replies", f"Each item of the list {listed!r} is a row.")
            yield row, key

    def _path_to(self, name: str, record: Record) -> str | None:
        """Return the one path to the text. A field at the top of a record goes before others."""
        known = self._found[name]
        if name in record and list(known.values()) == [name]:
            return name
        paths = [name] if name in record else walk.paths_to(record, name)
        if own := find_standard(paths, name):
            paths = [own]
        elif self._context.asked.records == records.ITSELF:
            lists = walk.lists_in(record)
            paths = [p for p in paths if not any(walk.leads_to(each, p) for each in lists)]
        known.update((header_key(path), path) for path in paths)
        if len(known) > 1 and not all(find_standard([path], name) for path in known.values()):
            raise self._ambiguous(name, list(known.values()), record)
        return paths[0] if paths else None

    def _ambiguous(self, name: str, paths: list[str], record: Record) -> AmbiguousRecords:
        holders = list(dict.fromkeys(p.rpartition(".")[0] or records.ITSELF for p in paths))
        nested = next(path for path in paths if "." in path)
        flag = "--wide" if self._context.asked.wide else "--rationale"
        return AmbiguousRecords(
            f"{self._source}, line {record[LINE]}: {name!r} could be any of {listing(paths)}. Give "
            f"its whole path, as in {flag} {nested}, or say where the rows are "
            f"with --records: {listing(holders)}.",
            holders,
        )

"""One file or DataFrame to chunks of rows: first its container is detected, then its format."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from explain_audit.core.errors import InputError
from explain_audit.core.rows import Record
from explain_audit.read.files import columnar, delimited, json_files, workbook
from explain_audit.read.files.archives import Archive
from explain_audit.read.files.text_files import TextFile
from explain_audit.read.formats import BY_NAME, FORMATS, format_of
from explain_audit.read.formats.base import MISSHAPEN, Format
from explain_audit.read.inputs import documents
from explain_audit.read.inputs.beside import stored
from explain_audit.read.inputs.documents import Contents
from explain_audit.read.inputs.finding import TextFinder
from explain_audit.read.inputs.records import ITSELF, named_rows
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import LINE, OWN, SET_ASIDE, Chunk
from explain_audit.read.raw.limits import FIRST_RECORDS
from explain_audit.read.raw.nesting import has_structure, record_chunks
from explain_audit.read.shapes import walk

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Input:
    #: One of `PLAIN`.
    container: str
    chunks: Iterator[Chunk]
    #: The tool's format, unless the input is a plain table.
    format: Format | None = None

    @property
    def format_name(self) -> str:
        return self.format.name if self.format else self.container

    @property
    def holds(self) -> str:
        return self.format.holds if self.format else "replies"


def open_frame(frame: pd.DataFrame, context: ReadContext) -> Input:
    return _from_chunks(columnar.frame_chunks(frame), "dataframe", columnar.DATAFRAME, context)


@contextmanager
def open_file(path: str, context: ReadContext) -> Iterator[Input]:
    """Within the block, a failure to read the file is an `InputError`."""
    try:
        if not Path(path).is_file():
            raise InputError(f"{path} is not a regular file. Save the data to one, and name that.")
        with Path(path).open("rb") as file:
            start = file.read(4)
        if start == b"PK\x03\x04":
            with closing(Archive(path)) as archive:
                yield _from_archive(archive, context)
        elif start == b"PAR1":
            yield _from_chunks(columnar.parquet_chunks(path), "parquet", path, context)
        elif start == _OLD_EXCEL:
            raise InputError(f"{path} is an old or encrypted workbook. Save it as xlsx or CSV.")
        else:
            yield _from_text(TextFile(path, context), context)
    except UnicodeError:
        raise InputError(
            f"{path} is not valid text in its encoding. Save it again as UTF-8.",
            or_pass="--encoding",
        ) from None
    except PermissionError:
        raise InputError(f"Cannot read {path}: permission denied. Check who owns it.") from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, pa.ArrowException) as error:
        raise InputError(
            f"Cannot read {path}, which seems damaged or cut short ({error}). Export it again."
        ) from None


def _from_archive(archive: Archive, context: ReadContext) -> Input:
    path = archive.path
    if workbook.MEMBER in archive.names:
        return _from_chunks(workbook.workbook_chunks(archive, context), "xlsx", path, context)
    for format_ in FORMATS:
        if format_.in_archive and (records := format_.in_archive(archive, context)) is not None:
            return _from_document(Contents(records, format_, are_rows=True), path, context)
    raise InputError(
        f"{path} is a zip archive, but neither an Excel workbook nor an Inspect log. "
        "Unpack it or, if it is a spreadsheet, save it as xlsx or CSV."
    )


def _from_text(file: TextFile, context: ReadContext) -> Input:
    path, stated = file.path, context.asked.format
    if stated in ("csv", "tsv") or not (stated in ("json", "jsonl") or json_files.is_json(file)):
        separator = "\t" if stated == "tsv" else delimited.separator_of(file, context)
        context.separators.add(separator)
        chunks = delimited.delimited_chunks(file, separator, context)
        return _from_chunks(chunks, "tsv" if separator == "\t" else "csv", path, context)
    if stated == "jsonl" or json_files.has_one_value_a_line(file):
        lines = json_files.line_values(file)
        top = list(islice(lines, 2))
        if len(top) != 1 or isinstance(top[0][1], json_files.Unparsed):
            records = _as_records(chain(top, lines), "line", path, context)
            return _from_records(_named(records, path, context), "jsonl", path, context)
        values = [top[0][1]]
    else:
        values = json_files.document_values(file)
    document = values[0] if len(values) == 1 else values
    return _from_document(documents.contents_of(document, path, context), path, context)


def _from_document(contents: Contents, path: str, context: ReadContext) -> Input:
    records = _as_records(enumerate(contents.records, 1), "record", path, context)
    if not contents.are_rows:
        records = _named(records, path, context)
    return _from_records(records, "json", path, context, contents.format)


def _as_records(
    values: Iterable[tuple[int, Any]], unit: str, path: str, context: ReadContext
) -> Iterator[Record]:
    """Give each JSON object its number. Any other value is a broken line."""
    for number, value in values:
        if isinstance(value, dict):
            value[LINE] = number
            yield value
        elif isinstance(value, json_files.Unparsed):
            yield context.broken(path, number, value.cause, unit)
        else:
            yield context.broken(path, number, "it is not a JSON object", unit)


def _first(records: Iterator[Record]) -> tuple[list[Record], Iterator[Record]]:
    """Return the first records that are not broken, and all the records."""
    top = list(islice(records, FIRST_RECORDS))
    return [record for record in top if not record.get(SET_ASIDE)], chain(top, records)


def _named(records: Iterator[Record], path: str, context: ReadContext) -> Iterator[Record]:
    """Apply the option `records`. It does not concern the requests that lie beside the replies."""
    if context.asked.records is None:
        return records
    first, records = _first(records)
    if (format_ := format_of(first, context.asked)) and format_.holds != "replies":
        return records
    return iter(named_rows(records, path, context.asked))


def _chosen(detected: Format | None, context: ReadContext) -> Format | None:
    """A format that the user names goes before one that was detected, in files of replies."""
    if detected and detected.holds != "replies":
        return detected
    return BY_NAME.get(context.asked.format or "") or detected


def _from_records(
    records: Iterator[Record],
    container: str,
    path: str,
    context: ReadContext,
    format_: Format | None = None,
) -> Input:
    first, records = _first(records)
    format_ = format_ or _chosen(format_of(first, context.asked), context)
    return Input(container, _record_chunks(records, format_, container, path, context), format_)


def _from_chunks(chunks: Iterator[Chunk], container: str, path: str, context: ReadContext) -> Input:
    """Read a table. Unless its cells have structure, it stays in its columns."""
    top = list(islice(chunks, 1))
    chunks = chain(top, chunks)
    records = chain.from_iterable(map(columnar.chunk_records, chunks))
    if context.asked.records not in (None, ITSELF):
        return _from_records(_named(records, path, context), container, path, context)
    first, _ = _first(chain.from_iterable(map(columnar.chunk_records, top)))
    # All rows have the same columns, so the first one tells whether the text has its own.
    by_header = format_of(first[:1], context.asked)
    format_ = _chosen(by_header or format_of(first, context.asked, by_cells=True), context)
    if format_:
        return Input(container, _record_chunks(records, format_, container, path, context), format_)
    _note_lists(first, context)
    return Input(container, _plain_chunks(chunks, TextFinder(first, path, context), path, context))


def _plain_chunks(
    chunks: Iterable[Chunk], finder: TextFinder, path: str, context: ReadContext
) -> Iterator[Chunk]:
    for chunk in chunks:
        nested = {name: cells for name, cells in chunk.items() if _is_nested(cells)}
        if finder.is_needed_for(chunk, bool(nested)):
            yield from _as_chunks(finder.rows(columnar.chunk_records(chunk)), path, context)
        elif nested:
            records = columnar.chunk_records({**nested, LINE: chunk[LINE]})
            [inner] = record_chunks(records, path, context)
            yield {**{name: cells for name, cells in chunk.items() if name not in nested}, **inner}
        else:
            yield chunk


def _is_nested(cells: Any) -> bool:
    if isinstance(cells, pa.Array):
        return has_structure(cells.drop_null().slice(0, FIRST_RECORDS).to_pylist())
    return not {dict, list}.isdisjoint(map(type, cells)) or has_structure(cells)


def _record_chunks(
    records: Iterator[Record],
    format_: Format | None,
    container: str,
    path: str,
    context: ReadContext,
) -> Iterator[Chunk]:
    if format_:
        unit = {"jsonl": "line", "json": "record"}.get(container, "row")
        records = _converted(records, format_, unit, path, context)
    # A format that is told by its cells passes on an output that is no envelope.
    if not format_ or format_.fits:
        first, records = _first(records)
        _note_lists(first, context)
        records = TextFinder(first, path, context).rows(records)
    yield from _as_chunks(records, path, context)


def _converted(
    records: Iterable[Record], format_: Format, unit: str, path: str, context: ReadContext
) -> Iterator[Record]:
    convert = format_.converter(path, context)
    for record in records:
        line = record[LINE]
        try:
            rows = [record] if record.get(SET_ASIDE) else list(convert(record))
        except MISSHAPEN as error:
            lack = f": it lacks {error}" if isinstance(error, KeyError) else ""
            rows = [
                context.broken(path, line, f"it is not in the {format_.name} format{lack}", unit)
            ]
        for row in rows:
            row[LINE] = line
            yield row


def _note_lists(first: list[Record], context: ReadContext) -> None:
    if context.every_column:
        for record in first:
            context.lists.update(path for path in walk.lists_in(record) if path not in OWN)


def _as_chunks(rows: Iterable[Record], path: str, context: ReadContext) -> Iterator[Chunk]:
    return record_chunks((stored(row, context) for row in rows), path, context)

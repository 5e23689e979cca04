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
from explain_audit.core.words import count_words
from explain_audit.read.files import columnar, delimited, json_files, workbook
from explain_audit.read.files.archives import Archive
from explain_audit.read.files.text_files import TextFile
from explain_audit.read.formats import FORMATS
from explain_audit.read.formats.base import MISSHAPEN, Format
from explain_audit.read.inputs import documents, items
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import HIDDEN_WORDS, LINE, SET_ASIDE, THINKING, Chunk
from explain_audit.read.raw.nesting import has_structure, record_chunks

#: Formats that are plain tables. Naming one turns off the search for any other.
PLAIN = ("csv", "tsv", "json", "jsonl", "xlsx", "parquet", "dataframe")
#: The formats that `--format` can impose on a file's records.
BY_NAME = {each.name: each for each in FORMATS if not (each.is_side_file or each.has_study)}

#: So many records are looked at to tell the format.
_FIRST = 20
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Input:
    format: str
    chunks: Iterator[Chunk]
    is_side_file: bool = False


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
            return _from_values(enumerate(records, 1), "json", path, context, format_)
    raise InputError(
        f"{path} is a zip archive, but neither an Excel workbook nor an Inspect log. "
        "Unpack it or, if it is a spreadsheet, save it as xlsx or CSV."
    )


def _from_text(file: TextFile, context: ReadContext) -> Input:
    path, stated = file.path, context.asked.format
    if stated in ("csv", "tsv") or not (stated in ("json", "jsonl") or json_files.is_json(file)):
        separator = "\t" if stated == "tsv" else delimited.separator_of(file, context)
        chunks = delimited.delimited_chunks(file, separator, context)
        return _from_chunks(chunks, "tsv" if separator == "\t" else "csv", path, context)
    if stated == "jsonl" or json_files.has_one_value_a_line(file):
        lines = json_files.line_values(file)
        top = list(islice(lines, 2))
        if len(top) != 1 or isinstance(top[0][1], json_files.Unparsed):
            return _from_values(chain(top, lines), "jsonl", path, context)
        values = [top[0][1]]
    else:
        values = json_files.document_values(file)
    records, format_ = documents.records_of(
        values[0] if len(values) == 1 else values, path, context
    )
    return _from_values(enumerate(records, 1), "json", path, context, format_)


def _detect(records: list[Record], context: ReadContext, by_cells: bool = False) -> Format | None:
    """The format of the first records, or None for a plain table."""
    asked = context.asked
    if asked.format in PLAIN:
        return None
    named, names = BY_NAME.get(asked.format or ""), asked.rationales or ["rationale"]
    if "rationale" in names and not any(items.has_text(record, names) for record in records):
        names = []

    def is_of(format_: Format, record: Record) -> bool:
        if format_.fits is None:
            return not by_cells and format_.recognises(record)
        try:
            return not asked.wide and format_.fits(record, names)
        except MISSHAPEN:
            return False

    for record in records:
        detected = next((format_ for format_ in FORMATS if is_of(format_, record)), None)
        text = "rationale" if detected and detected.has_study else asked.rationale or "rationale"
        if isinstance(record.get(text), str) and not (named or (detected and detected.fits)):
            continue  # the text has a column of its own already
        if format_ := detected if detected and detected.is_side_file else named or detected:
            return format_
    return None


def _from_chunks(chunks: Iterator[Chunk], container: str, path: str, context: ReadContext) -> Input:
    top = list(islice(chunks, 1))
    sound = (r for chunk in top for r in columnar.chunk_records(chunk) if not r.get(SET_ASIDE))
    first = list(islice(sound, _FIRST))
    # All rows have the same columns, so the first one tells whether the text has its own.
    format_ = _detect(first[:1], context) or _detect(first, context, by_cells=True)
    if format_ is None:
        return Input(container, _plain_chunks(chain(top, chunks), first, path, context))
    records = chain.from_iterable(map(columnar.chunk_records, chain(top, chunks)))
    return _converted(records, format_, "row", path, context)


def _plain_chunks(
    chunks: Iterable[Chunk], first: list[Record], path: str, context: ReadContext
) -> Iterator[Chunk]:
    """Only what has structure is taken apart, so a flat table stays in its columns."""
    replies = items.Replies(first, path, context)
    for chunk in chunks:
        nested = {name: cells for name, cells in chunk.items() if _is_nested(cells)}
        if replies.are_wrapped(chunk, bool(nested)):
            yield from _as_chunks(replies.rows(columnar.chunk_records(chunk)), path, context)
        elif nested:
            records = columnar.chunk_records({**nested, LINE: chunk[LINE]})
            [inner] = record_chunks(records, path, context)
            yield {**{name: cells for name, cells in chunk.items() if name not in nested}, **inner}
        else:
            yield chunk


def _is_nested(cells: Any) -> bool:
    if isinstance(cells, pa.Array):
        return has_structure(cells.drop_null().slice(0, _FIRST).to_pylist())
    return not {dict, list}.isdisjoint(map(type, cells)) or has_structure(cells)


def _as_chunks(rows: Iterable[Record], path: str, context: ReadContext) -> Iterator[Chunk]:
    def counted(row: Record) -> Record:
        if thinking := row.pop(THINKING, None):
            row[HIDDEN_WORDS] = str(count_words(thinking))
        return row

    return record_chunks(rows if context.asked.reasoning else map(counted, rows), path, context)


def _from_values(
    values: Iterable[tuple[int, Any]],
    container: str,
    path: str,
    context: ReadContext,
    format_: Format | None = None,
) -> Input:
    unit = "line" if container == "jsonl" else "record"

    def numbered(number: int, value: Any) -> Record:
        if isinstance(value, dict):
            value[LINE] = number
            return value
        cause = value.cause if isinstance(value, json_files.Unparsed) else "it is not a JSON object"
        return context.broken(path, number, cause, unit)

    records = (numbered(number, value) for number, value in values)
    top = list(islice(records, _FIRST))
    format_ = format_ or _detect(top, context)
    if format_ is None:
        rows = items.Replies(top, path, context).rows(chain(top, records))
        return Input(container, _as_chunks(rows, path, context))
    return _converted(chain(top, records), format_, unit, path, context)


def _converted(
    records: Iterable[Record], format_: Format, unit: str, path: str, context: ReadContext
) -> Input:
    def rows() -> Iterator[Record]:
        convert = format_.converter(path, context)
        for record in records:
            try:
                converted = [record] if record.get(SET_ASIDE) else list(convert(record))
            except MISSHAPEN as error:
                lack = f": it lacks {error}" if isinstance(error, KeyError) else ""
                cause = f"it is not in the {format_.name} format{lack}"
                converted = [context.broken(path, record[LINE], cause, unit)]
            for row in converted:
                row[LINE] = record[LINE]
                yield row

    # Such a format passes on an output that is no envelope, to be read as in a plain table.
    made = items.Replies([], path, context).rows(rows()) if format_.fits else rows()
    return Input(format_.name, _as_chunks(made, path, context), format_.is_side_file)

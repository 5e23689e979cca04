"""The records inside one JSON document."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from explain_audit.core.errors import listing
from explain_audit.core.rows import Record
from explain_audit.providers.fields import is_prose, texts_in
from explain_audit.read.files.json_files import records_from_columns
from explain_audit.read.formats import FORMATS, format_of
from explain_audit.read.formats.base import Format
from explain_audit.read.inputs import records
from explain_audit.read.raw.ambiguity import AmbiguousRecords
from explain_audit.read.raw.column_names import is_called, named_columns, text_names
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import LINE
from explain_audit.read.raw.limits import FIRST_RECORDS
from explain_audit.read.shapes import walk

#: These fields of a document are its own, and say nothing of the records in it.
_OF_THE_DOCUMENT = ("name", "id", "status", "error")


class Contents(NamedTuple):
    records: Iterable[Any]
    #: Their format, if the document itself tells it.
    format: Format | None = None
    #: Whether the option `records` has been applied to them.
    are_rows: bool = False


def contents_of(document: Any, source: str, context: ReadContext) -> Contents:
    if isinstance(document, list):
        return Contents(_from_list(document))
    if not isinstance(document, dict):
        return Contents([document])
    named = context.asked.records
    if (table := _saved_table(document)) is not None:
        return Contents(table, are_rows=named == "data")  # pandas keeps the rows under that key
    if callable(named):
        rows = records.named_rows([document | {LINE: 1}], source, context.asked)
        return Contents(rows, are_rows=True)
    if named and named != records.ITSELF and not _is_inside_the_records(named, document):
        return Contents(_rows_under(named, document, source, context), are_rows=True)
    for format_ in FORMATS:
        if (
            format_.in_document
            and (found := format_.in_document(document, source, context)) is not None
        ):
            return Contents(found, format_)
    return Contents(_in_plain_object(document, source, context))


def _is_inside_the_records(path: str, document: Record) -> bool:
    """Tell whether a path starts at each record, as it would in JSON lines, and not at the top."""
    if any(walk.leads_to(key, path) for key in document):
        return False
    return any(is_called(each, [path]) for each in walk.lists_in(document))


def _from_list(items: list[Any]) -> list[Any]:
    """Objects are the records. Lists are a header and its rows."""
    if not _holds(items, list) or not _holds(items[0], str):
        return items
    header, *rows = items
    return [dict(zip(header, row, strict=True)) if len(row) == len(header) else row for row in rows]


def _saved_table(document: Record) -> list[Any] | None:
    """Return the rows of a table in pandas' `split`, `table` or `columns` layout."""
    if _holds(document.get("columns"), str) and _holds(document.get("data"), list):
        return _from_list([document["columns"], *document["data"]])
    if document.keys() == {"schema", "data"} and isinstance(document["data"], list):
        return document["data"]
    columns = list(document.values())
    if _holds(columns, dict) and all(c and all(map(str.isdecimal, c)) for c in columns):
        return _from_keyed_columns(document)
    return None


def _from_keyed_columns(document: Record) -> list[Record]:
    keys = dict.fromkeys(key for column in document.values() for key in column)
    return [{name: column.get(key) for name, column in document.items()} for key in keys]


def _in_plain_object(document: Record, source: str, context: ReadContext) -> Iterable[Any]:
    """The object is a table by columns or by ids, one record, or a wrapper around their list."""
    names, values = text_names(context.asked), list(document.values())
    has_own_text = any(is_called(key, names) for key in document)
    if _is_list_of_columns(document, has_own_text):
        return records_from_columns(document, source)
    if len(values) > 1 and _holds(values, dict) and set.intersection(*map(set, values)):
        return _from_objects(document, context)
    if has_own_text or format_of([document], context.asked):
        return [document]
    lists = {path: items[:FIRST_RECORDS] for path, items in _lists_of_objects(document)}
    if any(_is_the_text(path, names) for path in lists):
        return [document]
    if path := _list_of_records(lists, source, context):
        return _rows_under(path, document, source, context)
    return _from_objects(document, context) if _holds(values, dict) else [document]


def _is_list_of_columns(document: Record, has_own_text: bool) -> bool:
    values = list(document.values())
    if not _holds(values, list):
        return False
    of_objects = [_holds(column, dict) for column in values]
    are_equally_long = len(set(map(len, values))) == 1
    if len(values) == 1:
        return has_own_text and not of_objects[0]
    return not any(of_objects) or (are_equally_long and (has_own_text or not all(of_objects)))


def _from_objects(document: Record, context: ReadContext) -> list[Record]:
    """The keys are the names of columns if the options use any, and else the records' ids."""
    if any(map(context.wanted, document)):
        return _from_keyed_columns(document)
    return [{"id": key, **record} for key, record in document.items()]


def _is_the_text(path: str, names: list[str]) -> bool:
    """Tell whether `rationale` names a list itself, or one of its items by number."""
    return is_called(path, names) or any(walk.is_numbered_under(name, path) for name in names)


def _list_of_records(
    lists: dict[str, list[Record]], source: str, context: ReadContext
) -> str | None:
    """Return the path of the one list that holds the text or, failing that, any prose."""
    names = text_names(context.asked)

    def holds_replies(path: str) -> bool:
        is_known = format_of(lists[path], context.asked) is not None
        return is_known or walk.has_text({path: lists[path]}, names)

    def holds_prose(path: str) -> bool:
        return any(map(is_prose, texts_in(lists[path])))

    paths = list(filter(holds_replies, lists)) or list(filter(holds_prose, lists))
    if len(paths) > 1:
        raise AmbiguousRecords(
            f"{source} holds several lists of records: {listing(paths)}. Name the one to audit, "
            f"as in --records {paths[0]}.",
            paths,
        )
    if paths:
        return paths[0]
    return next(iter(lists)) if len(lists) == 1 else None


def _lists_of_objects(holder: Record, path: str = "") -> Iterable[tuple[str, list[Record]]]:
    for key, value in holder.items():
        if isinstance(value, dict):
            yield from _lists_of_objects(value, walk.joined(path, key))
        elif isinstance(value, list):
            objects = [item for item in walk.items_of(value) or () if isinstance(item, dict)]
            if objects:
                yield walk.joined(path, key), objects


def _rows_under(path: str, document: Record, source: str, context: ReadContext) -> Iterable[Any]:
    """Each row also gets what the objects around its list say of all their records."""
    record: Record = {LINE: 1}
    holder, at = document, ""
    while True:
        record |= _shared_fields(holder, at, context)
        key = next((key for key in holder if walk.leads_to(walk.joined(at, key), path)), None)
        if key is None:
            return records.rows_at(path, [document | {LINE: 1}], source, context.asked)  # refuses
        at = walk.joined(at, key)
        if walk.leads_to(path, at) or not isinstance(holder[key], dict):
            break
        holder = holder[key]
    if _holds(holder[key], str):  # its labels may stand in other lists
        record |= {name: value for name, value in holder.items() if isinstance(value, list)}
        record.pop(key)
    return records.rows_at(path, [record | {at: holder[key]}], source, context.asked)


def _shared_fields(holder: Record, path: str, context: ReadContext) -> Record:
    """Return an object's plain fields, its `metadata`, and any field that an option names."""
    named = named_columns(context.asked)
    shared = {}
    for key, value in holder.items():
        if isinstance(value, dict):
            inside = (name for name, _ in walk.fields_in(value, walk.joined(path, key)))
            is_named = any(name in named for name in inside)
            if key == "metadata" or is_named:
                shared[key if key == "metadata" else walk.joined(path, key)] = value
        elif not isinstance(value, list) and (key in named or key not in _OF_THE_DOCUMENT):
            shared[key] = value
    return shared


def _holds(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)

"""The records inside a JSON document, in whichever way it was laid out."""

from collections.abc import Iterable
from typing import Any

from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import Record
from explain_audit.read.files.json_files import records_from_columns
from explain_audit.read.formats import FORMATS
from explain_audit.read.formats.base import MISSHAPEN, Format
from explain_audit.read.inputs.items import has_text
from explain_audit.read.raw.column_names import find_standard, is_called, named_columns
from explain_audit.read.raw.context import ReadContext


def records_of(
    document: Any, path: str, context: ReadContext
) -> tuple[Iterable[Any], Format | None]:
    """The document's records, and their format if the document itself tells it."""
    if isinstance(document, list):
        return _from_list(document), None
    if not isinstance(document, dict) or _is_one_record(document, context):
        return [document], None
    for format_ in FORMATS:
        if (
            format_.in_document
            and (records := format_.in_document(document, path, context)) is not None
        ):
            return records, format_
    return _from_object(document, path, context), None


def _is_one_record(document: Record, context: ReadContext) -> bool:
    text = find_standard(document, context.chosen.rationale or "rationale")
    is_row = text is not None and isinstance(document[text], str)
    return is_row or any(_is_of(format_, document) for format_ in FORMATS)


def _is_of(format_: Format, document: Record) -> bool:
    values = list(document.values())
    numbered = _holds(values, dict) and all(key.isdecimal() for key in values[0])
    if format_.fits and (numbered or (len(values) > 1 and _holds(values, list))):
        return False  # a table, column by column
    try:
        return format_.recognises(document)
    except MISSHAPEN:
        return False


def _from_list(items: list[Any]) -> list[Any]:
    """Objects as they are; lists as a header and its rows."""
    if not items or not _holds(items, list) or not _holds(items[0], str):
        return items
    header = items[0]
    return [
        dict(zip(header, row, strict=True)) if len(row) == len(header) else row for row in items[1:]
    ]


def _from_object(document: Record, path: str, context: ReadContext) -> Iterable[Any]:
    if _holds(document.get("columns"), str) and _holds(document.get("data"), list):
        return _from_list([document["columns"], *document["data"]])  # pandas, orient="split"
    lists = [key for key, value in document.items() if _holds(value, dict)]
    names = context.asked.rationales or ["rationale"]
    with_text = [key for key in lists if has_text({key: document[key]}, names)]
    if with_text and not _holds(list(document.values()), list) and "data" not in lists:
        lists = with_text
    if len(lists) > 1 and "data" not in lists:
        raise InputError(
            f"{path} holds several lists of records: {listing(lists)}. Save the one to audit in "
            "a file of its own."
        )
    if lists:
        key = "data" if "data" in lists else lists[0]
        if is_called(key, names) or any(name.startswith(f"{key}.") for name in names):
            return [document]
        shared = _shared_fields(document, context)
        return [shared | record for record in document[key]] if shared else document[key]
    values = list(document.values())
    if _holds(values, list):
        return records_from_columns(document, path)
    if not _holds(values, dict):
        return [document]
    if len(values) == 1 and any(_holds(inner, dict) for inner in values[0].values()):
        return _from_object(values[0], path, context)
    if all(key.isdecimal() for key in values[0]) or any(map(context.wanted, document)):
        keys = dict.fromkeys(key for column in values for key in column)  # pandas' default
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    return [{"id": key, **record} for key, record in document.items()]


def _shared_fields(document: Record, context: ReadContext) -> Record:
    """What a document says of all its records. Its own name, id and status are not theirs."""
    own = {"name", "id", "status", "error"} - set(named_columns(context.asked))
    return {
        key: value
        for key, value in document.items()
        if key not in own and (key == "metadata" or not isinstance(value, dict | list))
    }


def _holds(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)

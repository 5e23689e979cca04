"""The option `records`, by which the user says where the rows are in nested data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from explain_audit.core.errors import InputError, choose_from
from explain_audit.core.rows import FILTERED_OUT, Record
from explain_audit.options.plan import Options
from explain_audit.providers.fields import without
from explain_audit.read.raw.column_names import is_called, text_names
from explain_audit.read.raw.frame import LINE, OWN, SET_ASIDE
from explain_audit.read.raw.json_cells import decoded
from explain_audit.read.shapes import walk

#: As a path, the record itself: each record is one row, whatever lists it holds.
ITSELF = "."


def named_rows(records: Iterable[Record], source: str, asked: Options) -> Iterable[Record]:
    """Return the rows that the option names in the records of one input."""
    if asked.records is None or asked.records == ITSELF:
        return records
    if callable(asked.records):
        return _by_function(records, asked.records, source)
    return rows_at(asked.records, records, source, asked)


def _by_function(
    records: Iterable[Record], function: Callable[[Record], Any], source: str
) -> Iterator[Record]:
    for record in records:
        if record.get(SET_ASIDE):
            yield record
            continue
        place = f"{source}, line {record[LINE]}"
        try:
            made = function(without(record, OWN))
            rows: list[Any] = [made] if isinstance(made, Mapping | str) else list(made or ())
        except Exception as error:
            raise InputError(
                f"{place}: the function given as 'records' failed on this record, with "
                f"{type(error).__name__}: {error}. Make it handle every record."
            ) from error
        if others := [row for row in rows if not isinstance(row, Mapping)]:
            raise InputError(
                f"{place}: the function given as 'records' gave a row of the type "
                f"{type(others[0]).__name__}. Make it return or yield a dict for each row."
            )
        for row in rows or [{SET_ASIDE: FILTERED_OUT}]:
            yield {**row, LINE: record[LINE]}


def rows_at(path: str, records: Iterable[Record], source: str, asked: Options) -> Iterator[Record]:
    """Yield a row for each item of the list at a path. A record without it stays one row."""
    walker, is_found, has_records = walk.Walk(asked), False, False
    lists: dict[str, None] = {}
    for record in records:
        has_records = True
        for row, key in walker.along(record, path):
            items = _items_under(row, key) if key else None
            if key and items is not None:
                is_found = True
                yield from _rows_of(items, row, key, walker, asked)
            else:
                yield row
        if not is_found:
            lists |= dict.fromkeys(walk.lists_in(record))
    if has_records and not is_found:
        raise InputError(
            f"There is no list {path!r} for --records in {source}. "
            + choose_from(path, [*lists, ITSELF])
        )


def _items_under(row: Record, key: str) -> list[Any] | None:
    """An object of objects is a list too, whose keys are the ids. Any other is one item."""
    value = decoded(row[key])
    if isinstance(value, dict):
        is_keyed = all(isinstance(item, dict) for item in value.values())
        return [{"id": name, **item} for name, item in value.items()] if is_keyed else [value]
    if isinstance(value, list):
        return walk.items_of(value) or value
    return None


def _rows_of(
    items: list[Any], row: Record, key: str, walker: walk.Walk, asked: Options
) -> Iterator[Record]:
    """An object gives its row its fields. Any other item is the row's text."""
    is_the_text = is_called(key, text_names(asked))
    for own in walker.each_item(row, key, items):
        if is_the_text:
            yield own
        elif isinstance(own[key], dict):
            yield walker.lifted(own, own[key], key)
        elif asked.rationale or "rationale" in own:
            yield own
        else:
            yield without(own, [key]) | {"rationale": own[key]}

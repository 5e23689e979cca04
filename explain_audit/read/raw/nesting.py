"""From records, which may be nested, to columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from explain_audit.core.errors import InputError
from explain_audit.core.rows import Record
from explain_audit.providers.fields import json_text
from explain_audit.read.raw import cells, limits
from explain_audit.read.raw.column_names import header_key, is_called, named_columns, text_names
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import LINE, OWN, Chunk
from explain_audit.read.raw.json_cells import decoded, is_structured

#: Of a list of objects that holds no replies, this many become columns, and any that is named.
LISTED_OBJECTS = 8
#: If the JSON in a column has more fields than this, only those that the plan can use are kept.
_DECODED_FIELDS = 200
#: A column is taken to hold no JSON if so many of its first cells do not.
_SAMPLE = 20

Columns = Iterator[tuple[str, list[Any]]]


def batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    iterator = iter(items)
    while batch := list(islice(iterator, cells.CHUNK_ROWS)):
        yield batch


def has_structure(values: Iterable[Any]) -> bool:
    """Whether a column holds objects or lists, to judge by its first cells."""
    filled = (value for value in values if isinstance(value, str | dict | list) and value)
    return any(map(is_structured, islice(filled, _SAMPLE)))


def record_chunks(records: Iterable[Record], source: str, context: ReadContext) -> Iterator[Chunk]:
    """Records as columns. Nested fields get dotted names, as in `metadata.group`."""
    flattener = _Flattener(context)
    for batch in batches(records):
        try:
            yield _merged(flattener.fields(batch, "", depth=1))
        except _Excess as excess:
            raise InputError(f"{source}, line {batch[excess.row][LINE]}: {excess.cause}") from None


def _merged(columns: Columns) -> Chunk:
    """A field may be nested in one record, and have a dotted name in the next."""
    chunk: dict[str, list[Any]] = {}
    for name, values in columns:
        before = chunk.setdefault(name, values)
        if before is not values:
            chunk[name] = [a if b is None else b for a, b in zip(before, values, strict=True)]
    return chunk


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else json_text(value)


@dataclass
class _Excess(Exception):
    row: int
    cause: str


class _Flattener:
    def __init__(self, context: ReadContext) -> None:
        self._context, self._named = context, named_columns(context.asked)
        self._texts = text_names(context.asked)
        named = (int(n) for name in self._named for n in re.findall(r"\b\d{1,9}\b", name))
        self._positions = sorted({*range(LISTED_OBJECTS), *named})

    def fields(self, objects: list[Any], prefix: str, depth: int) -> Columns:
        keys = dict.fromkeys(chain.from_iterable(objects))
        if depth > limits.JSON_DEPTH or len(keys) > limits.COLUMNS:
            raise _Excess(
                max(range(len(objects)), key=lambda row: len(objects[row])),
                f"the field {prefix[:40]!r} exceeds the limit of {limits.JSON_DEPTH} levels or "
                f"{limits.COLUMNS:,} keys. Remove it from the file.",
            )
        for key in keys:
            name, values = f"{prefix}{key}", [item.get(key) for item in objects]
            if is_request := self._context.keeps_whole:
                values = [_as_json(value) if is_request(value) else value for value in values]
            if not {dict, list}.isdisjoint(map(type, values)):
                opened = map(decoded, values) if self._may_open(name) else values
                inner = [self._as_object(value, name) for value in opened]
                if any(inner):
                    yield from self.fields(inner, f"{name}.", depth + 1)
                values = [
                    None if (i and not isinstance(v, str)) or v == {} else v
                    for v, i in zip(values, inner, strict=True)
                ]
                if values.count(None) == len(values):
                    continue
            elif has_structure(values) and self._may_open(name):
                yield from self._decoded_fields(values, name, depth)
            yield name, values

    def _may_open(self, name: str) -> bool:
        """Whether JSON in a column's cells becomes columns, beside the column itself."""
        if any(header_key(each).startswith(f"{header_key(name)}.") for each in self._named):
            return True
        is_text = is_called(name, self._texts)  # a model's JSON answer stays in one piece
        return not (is_text or name in (*OWN, "rationale", "prompt"))

    def _decoded_fields(self, values: list[Any], name: str, depth: int) -> Columns:
        inner = [self._as_object(decoded(value), name) for value in values]
        try:
            found = list(self.fields(inner, f"{name}.", depth + 1))
        except _Excess:
            return  # it is still there as text
        few = len(found) <= _DECODED_FIELDS
        yield from (column for column in found if few or is_called(column[0], self._named))

    def _as_object(self, value: Any, name: str) -> Mapping[Any, Any]:
        if not (isinstance(value, list) and any(isinstance(item, dict | list) for item in value)):
            return value if isinstance(value, dict) else {}
        if len(value) > LISTED_OBJECTS and not re.search(r"\.\d+\b", name):
            self._context.note(
                "long_list",
                f"Of the list {name!r}, only the first {LISTED_OBJECTS} items and those that an "
                f"option names are columns. For a row for each item, pass --records {name}.",
            )
        return {at: value[at] for at in self._positions if at < len(value)}

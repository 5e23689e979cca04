"""What stands in the place of a row's text: a text, an envelope, a structured answer or a list."""

from collections.abc import Iterator
from typing import Any

from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import Record
from explain_audit.providers.fields import json_text, without
from explain_audit.read.formats.base import STOP_REASON, reply_columns
from explain_audit.read.inputs import records
from explain_audit.read.inputs.beside import stored
from explain_audit.read.raw.ambiguity import AmbiguousRecords
from explain_audit.read.raw.column_names import (
    STANDARD,
    find_standard,
    is_called,
    named_columns,
    text_names,
    wide_names,
)
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import BESIDE_THE_TEXT, LINE, STATUS
from explain_audit.read.raw.json_cells import decoded, is_filled
from explain_audit.read.shapes import bodies, turns, walk


class TextCells:
    """Reads the cells of one input that hold more than a text. `first` are its first records."""

    def __init__(self, first: list[Record], source: str, context: ReadContext) -> None:
        self._source, self._context = source, context
        self._walk = walk.Walk(context.asked)
        self._named = named_columns(context.asked)
        labels = {*STANDARD, *(name.rpartition(".")[2] for name in self._named)}
        self._labels = labels - {"rationale", "decision", *text_names(context.asked)}
        #: The columns in which every text spells a list, as when a table of lists was saved.
        self._saved_lists = {key for key in first[0] if _spells_lists(first, key)} if first else ()

    def rows(self, row: Record, key: str) -> Iterator[Record]:
        """Yield a row for each reply under `key`."""
        items = walk.items_of(row[key])
        if items and self._are_replies(items, row, key):
            beside = self._walk.parallel(row, key, len(items))
            along = f", with its entry of {listing(beside)}" if beside else ""
            self._context.note("listed_replies", f"Each item of the list {key!r} is a row{along}.")
            for own in self._walk.each_item(row, key, items):
                yield from self._one_cell(self._with_labels(own, key), key)
        elif self._is_listed_by_option(key):
            yield from self._one_cell(self._with_labels(row, key), key)
        else:
            yield from self._one_cell(row, key)

    def _is_listed_by_option(self, key: str) -> bool:
        path = self._context.asked.records
        return isinstance(path, str) and path != records.ITSELF and is_called(key, [path])

    def _are_replies(self, items: list[Any], row: Record, key: str) -> bool:
        """Tell several replies from the points of one, by what the list holds. Else refuse."""
        keys = [name for item in items if isinstance(item, dict) for name in item]
        if any(map(self._walk.is_group, [*keys, *self._walk.parallel(row, key, len(items))])):
            return True
        if any(map(_is_whole_call, items)):
            return True
        if self._is_one_reply(items, row, key):
            return False
        raise AmbiguousRecords(
            f"{self._source}, line {row[LINE]}: {key!r} is a list of {len(items):,} items, which "
            f"may be several replies or the points of one. For a row for each item, pass --records "
            f"{key}. For one text with a line for each, pass --records {records.ITSELF}",
            [key, records.ITSELF],
        )

    def _is_one_reply(self, items: list[Any], row: Record, key: str) -> bool:
        is_said = self._context.asked.records or find_standard([key], "rationale")
        is_as_written = isinstance(row[key], str) and key not in self._saved_lists
        return bool(is_said) or is_as_written or sum(map(is_filled, items)) < 2

    def _with_labels(self, row: Record, key: str) -> Record:
        """Move the fields of a listed reply that label it, such as its group, into its row."""
        item = row[key]
        if not isinstance(item, dict):
            return row
        if bodies.is_envelope(item):
            labels = bodies.labels_beside(item)
        else:
            labels = {name: v for name, v in item.items() if is_called(str(name), self._labels)}
            item = without(item, labels) or None
        return self._walk.lifted(row, labels, key) | {key: item}

    def _one_cell(self, row: Record, key: str) -> Iterator[Record]:
        for columns in self._columns(row[key], key):
            yield row | columns

    def _columns(self, value: Any, key: str) -> list[Record]:
        """Return the columns of each reply in one cell. A body has one for each choice."""
        if replies := bodies.replies_in(value):
            rows = [reply_columns(reply) | {f"{key}.model": reply.model} for reply in replies]
            return [without(row, ["rationale"]) | {key: row["rationale"]} for row in rows]
        if bodies.is_damaged(value):
            raise TypeError("The message is not valid JSON.")
        inner = decoded(value)
        if isinstance(inner, list) and not any(isinstance(i, dict | list) for i in inner):
            if len(inner) > 1:
                self._context.note(
                    "listed_points",
                    f"Each list in {key!r} was read as one text, with a line for each item. If the "
                    "items are separate replies, give the list's path as --records.",
                )
            return [{key: inner}]
        if not isinstance(value, dict | list):
            return [{key: value}]
        # An option may name a field of the model's own answer, as in --decision output.verdict.
        paths = [name for name in self._named if "." in name]
        inside = {p: item for p, item in walk.fields_in(value, key) if is_called(p, paths)}
        return [inside | {key: json_text(value)}]

    def wide_row(self, row: Record) -> Record:
        """Read the cell of each group. What a body says of its reply goes under the group."""
        asked = self._context.asked
        read: dict[str, Record] = {}
        for label in asked.wide:
            for name in wide_names(label, asked.rationale):
                if (path := _path_in(row, name)) is None:
                    continue
                [(row, key)] = self._walk.along(row, path)
                if key and self._is_a_reply(row[key]):
                    read[label] = stored(self._only_reply(row, key), self._context)
                    row = row | {key: read[label][key]}
        marks = (STOP_REASON, STATUS, *BESIDE_THE_TEXT)
        if not any(STATUS in columns for columns in read.values()):
            return row
        return row | {
            f"{label}.{mark}": read.get(label, {}).get(mark)
            for label in asked.wide
            for mark in marks
        }

    def _is_a_reply(self, value: Any) -> bool:
        """An object that has the text in a field of its own only holds a group's columns."""
        if not isinstance(value, dict) or bodies.is_envelope(value):
            return True
        return not (self._context.asked.rationale or find_standard(map(str, value), "rationale"))

    def _only_reply(self, row: Record, key: str) -> Record:
        items = walk.items_of(row[key]) or []
        replies = self._columns(row[key], key)
        is_several = any(map(_is_whole_call, items[1:])) or not self._is_one_reply(items, row, key)
        if len(replies) > 1 or is_several:
            raise InputError(
                f"{self._source}, line {row[LINE]}: {key!r} may hold several replies, but with "
                f"--wide a cell takes one. If they are, pass --records {key} or save a row for "
                f"each. If they are the points of one reply, pass --records {records.ITSELF}"
            )
        return replies[0]


def _path_in(row: Record, name: str) -> str | None:
    """Return the path of a field that has the name, among those that are in no list."""
    if name in row:
        return name
    lists = walk.lists_in(row)
    for path in walk.paths_to(row, name):
        if not any(walk.leads_to(each, path) and each != path for each in lists):
            return path
    return None


def _is_whole_call(item: Any) -> bool:
    """A bare message may be one of several turns. One that says why it stopped is a whole reply."""
    replies = bodies.replies_in(item)
    return bool(replies and (replies[0].stop_reason or not turns.role_of(item)))


def _spells_lists(first: list[Record], key: str) -> bool:
    cells = [record[key] for record in first if record.get(key) not in (None, "")]
    return all(isinstance(decoded(cell), list) for cell in cells)

"""One row for each reply in a plain record, whose text may be in a list or in an envelope."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import Record
from explain_audit.providers.replies import json_text
from explain_audit.read.formats import messages
from explain_audit.read.formats.base import MISSHAPEN, STOP_REASON, reply_columns
from explain_audit.read.raw import limits
from explain_audit.read.raw.column_names import find_standard, header_key, is_called, named_columns
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import LINE, Chunk
from explain_audit.read.raw.json_cells import decoded, is_structured
from explain_audit.read.raw.nesting import REPLY_NAME

#: Lists whose items are never replies of their own.
_OTHER_LISTS = re.compile(
    r"(?:^|[._])(?:content|parts|logprobs|tool_calls|docs|documents|contexts?|sources|citations)$"
)
#: In a list of objects that `rationale` names, the field that holds each item's text.
_TEXT_FIELDS = "rationale text content response reply output completion explanation".split()
#: An item's own marks of failure count, even if its record has such a field too.
_MARKS = ("status", "error", "refusal", STOP_REASON)


def _fields(record: Record, prefix: str, names: list[str], depth: int = 0) -> Iterator[Any]:
    """The record's fields by their dotted paths. Lists, and objects with the text, stay whole."""
    for key, value in record.items():
        path = f"{prefix}{key}"
        opens = isinstance(value, dict) and value and depth < limits.JSON_DEPTH
        if opens and not is_called(path, names):
            yield from _fields(value, f"{path}.", names, depth + 1)
        else:
            yield path, value


def _items(path: str, value: Any) -> list[Any]:
    """The items of a list of objects that may each hold a reply."""
    if not is_structured(value) or _OTHER_LISTS.search(header_key(path)):
        return []
    items = list(messages.flat(decoded(value)))
    return items if any(isinstance(i, dict) for i in items) and messages.is_several(items) else []


def _has_text(record: Record, prefix: str, names: list[str]) -> bool:
    return any(
        is_called(path, names) or _list_has_text(path, value, names)
        for path, value in _fields(record, prefix, names)
    )


def _list_has_text(path: str, value: Any, names: list[str]) -> bool:
    objects = (item for item in _items(path, value) if isinstance(item, dict))
    return any(_has_text(item, f"{path}.", names) for item in objects)


def has_text(record: Record, names: list[str]) -> bool:
    """Whether a field of the record, or of the items in its lists, has one of the names."""
    try:
        return _has_text(record, "", names)
    except RecursionError:
        return False


def _prose(record: Record, prefix: str = "") -> Iterator[tuple[str, bool, int]]:
    """Each text of a few words: its path, whether it is one of several, and its length."""
    for path, value in _fields(record, prefix, []):
        items = _items(path, value)
        if isinstance(inner := decoded(value), list) and messages.is_plural(path):
            for item in messages.flat(inner):
                found = [each.text for each in messages.replies_in(item) or ()] or [item]
                yield from ((path, True, len(t.split())) for t in found if isinstance(t, str))
        elif isinstance(value, str) and not items and len(value.split()) > 2:
            yield path, False, len(value.split())
        for item in items:
            if isinstance(item, dict) and not messages.replies_in(item):
                yield from ((name, True, words) for name, _, words in _prose(item, f"{path}."))


def _likely_list(records: list[Record]) -> list[str]:
    """With no text named, the listed one that `peek` should see in rows."""
    listed: Counter[str] = Counter()
    for path, in_list, words in (each for record in records for each in _prose(record)):
        if in_list:
            listed[path] += words if words > 2 else 0
        elif REPLY_NAME.search(header_key(path)):
            return []
    hinted = [path for path in +listed if REPLY_NAME.search(header_key(path))]
    return sorted(hinted or +listed, key=listed.__getitem__)[-1:]


class Replies:
    """Finds the replies in the records of one input, of which `first` are the first."""

    def __init__(self, first: list[Record], source: str, context: ReadContext) -> None:
        self._source, self._context = source, context
        asked = context.asked
        self._named = named_columns(asked)
        self._names = list(asked.wide) or asked.rationales or ["rationale"]
        is_named = asked.wide or asked.rationale or any(has_text(r, self._names) for r in first)
        if context.keep_bulky and not is_named:
            self._names = _likely_list(first) or self._names
        #: A path through a numbered item is a column like any other.
        self._is_numbered = any(re.search(r"\.\d+\b", name) for name in self._names)

    def are_wrapped(self, chunk: Chunk, is_nested: bool) -> bool:
        """Whether a chunk must be read record by record."""
        texts = [cells for name, cells in chunk.items() if is_called(name, self._names)]
        lists = (cells.to_pylist() if isinstance(cells, pa.Array) else cells for cells in texts)
        flat = [cell for cells in lists for cell in cells if cell is not None]
        return any(map(self._is_wrapped, flat)) or (is_nested and not flat)

    @staticmethod
    def _is_wrapped(cell: Any) -> bool:
        if not is_structured(cell):
            return False
        if not isinstance(cell, str):
            return True
        inner = decoded(cell)
        try:
            if inner is cell:
                return messages.is_damaged(cell)
            return isinstance(inner, list) or _is_envelope(inner)
        except MISSHAPEN as error:
            return not isinstance(error, RecursionError)

    def rows(self, records: Iterable[Record]) -> Iterator[Record]:
        name, is_single = self._names[0], not self._context.asked.wide
        for record in records:
            text = record.get(name)
            is_plain = is_single and isinstance(text, str) and not self._is_wrapped(text)
            if is_plain or self._is_numbered:
                yield record
                continue
            try:
                yield from list(self._rows(record, ""))
            except RecursionError:
                cause = f"it is nested deeper than the limit of {limits.JSON_DEPTH} levels"
                yield self._context.broken(self._source, record[LINE], cause)
            except MISSHAPEN:
                cause = "its reply is in a provider's message that is cut short or misshapen"
                yield self._context.broken(self._source, record[LINE], cause)

    def _rows(self, record: Record, prefix: str) -> Iterator[Record]:
        fields = dict(_fields(record, prefix, self._names))
        texts = [
            p for p, value in fields.items() if value is not None and is_called(p, self._names)
        ]
        if self._context.asked.wide and texts:
            yield fields | self._wide({path: fields[path] for path in texts})
        elif texts:
            standard = filter(None, (find_standard(texts, name) for name in self._names))
            yield from self._replies(next(standard, texts[0]), fields)
        elif lists := [p for p, value in fields.items() if _list_has_text(p, value, self._names)]:
            yield from self._listed(lists, fields)
        elif opened := self._cells_with_text(fields):
            yield from self._rows(fields | opened, "")
        else:
            yield fields

    def _cells_with_text(self, fields: Record) -> Record:
        """The objects that are spelled as JSON, and hold the text."""
        cells = {path: decoded(value) for path, value in fields.items() if isinstance(value, str)}
        objects = {path: value for path, value in cells.items() if isinstance(value, dict)}
        return {p: value for p, value in objects.items() if _has_text(value, f"{p}.", self._names)}

    def _listed(self, lists: list[str], fields: Record) -> Iterator[Record]:
        if len(lists) > 1 and len(self._names) == 1:
            raise InputError(
                f"{self._source}: {self._names[0]!r} is in each of the lists {listing(lists)}. "
                f"Give its whole path, as in --rationale {lists[0]}.{self._names[0]}."
            )
        shared = {path: value for path, value in fields.items() if path not in lists}
        for path in lists:
            self._context.note("listed_replies", f"Each item of the list {path!r} is a row.")
            if any(re.search(rf"(?:^|\.){re.escape(path)}\.\d", name) for name in self._named):
                shared[path] = fields[path]
            for item in _items(path, fields[path]):
                for row in self._rows(item, f"{path}.") if isinstance(item, dict) else [{}]:
                    yield shared | self._lifted(row, path, shared)

    def _lifted(self, row: Record, path: str, shared: Record) -> Record:
        """An item's fields go by their own names, unless that is taken or an option says more."""
        lifted = {}
        for name, value in row.items():
            short = name.removeprefix(f"{path}.")
            whole = f"{path}.{short}"
            taken = shared.get(short) not in (None, "") and not (short in _MARKS and value)
            by_path = any(is_called(whole, [n]) and not is_called(short, [n]) for n in self._named)
            lifted[whole if taken or by_path else short] = value
        return lifted

    def _replies(self, path: str, fields: Record) -> Iterator[Record]:
        value = fields[path]
        items = decoded(value)
        if not (messages.is_several(items) and items):
            yield from (fields | columns for columns in self._texts(path, value))
            return
        beside = self._parallel(path, len(items), fields)
        # In a cell of text, a list may be the model's own answer.
        by_name = messages.is_plural(path) and (items is value or header_key(path).endswith("s"))
        is_nested = all(isinstance(item, list) for item in items)
        is_labelled = any(map(self._is_group, [*beside, *self._keys(items)]))
        if not (by_name or is_nested or is_labelled or any(map(_is_envelope, items))):
            yield from (fields | columns for columns in self._texts(path, value))
            return
        along = f", with its entry of {listing(beside)}" if beside else ""
        self._context.note("listed_replies", f"Each item of the list {path!r} is a row{along}.")
        for at, item in enumerate(items):
            own = fields | {name: entries[at] for name, entries in beside.items()}
            if isinstance(item, dict):
                item, labels = self._text_and_labels(item)
                own |= self._lifted(dict(_fields(labels, "", [])), path, own)
            if isinstance(item, list):
                yield from self._replies(path, own | {path: item})
            else:
                yield from (own | columns for columns in self._texts(path, item))

    @staticmethod
    def _keys(items: list[Any]) -> set[str]:
        return {str(key) for item in items if isinstance(item, dict) for key in item}

    def _is_group(self, path: str) -> bool:
        groups = self._context.asked.group or ["group"]
        return is_called(path, [name.rpartition(".")[2] for name in groups])

    def _parallel(self, path: str, length: int, fields: Record) -> dict[str, list[Any]]:
        """The lists that have an entry for each reply."""
        others = {name: decoded(value) for name, value in fields.items() if name != path}
        found = {n: v for n, v in others.items() if isinstance(v, list) and len(v) == length}
        if any(map(self._is_group, found)):
            return found
        asked = self._context.asked
        of_all = ["name", "scenario", "also_mask", *asked.name, *asked.scenario]
        return {name: entries for name, entries in found.items() if not is_called(name, of_all)}

    def _text_and_labels(self, item: Record) -> tuple[Any, Record]:
        """An item is an envelope, or has a field of text, or is the model's own JSON answer."""
        if _is_envelope(item):
            return item, messages.beside_the_reply(item)
        if key := next(
            filter(None, (find_standard(map(str, item), n) for n in _TEXT_FIELDS)), None
        ):
            return item[key], {name: value for name, value in item.items() if name != key}
        wanted = ["group", "scenario", "name", "id", *(n.rpartition(".")[2] for n in self._named)]
        labels = {k: v for k, v in item.items() if self._context.keep_bulky or is_called(k, wanted)}
        return {k: v for k, v in item.items() if not is_called(k, wanted)} or None, labels

    def _texts(self, path: str, value: Any) -> list[Record]:
        """The columns of each reply in one cell."""
        if replies := messages.replies_in(value):
            rows = [reply_columns(reply) | {f"{path}.model": reply.model} for reply in replies]
            return [{path if k == "rationale" else k: v for k, v in row.items()} for row in rows]
        if messages.is_damaged(value):
            raise TypeError("The message is not valid JSON.")
        inner = decoded(value)
        if isinstance(inner, list) and not any(isinstance(i, dict | list) for i in inner):
            if len(inner) > 1:
                self._context.note(
                    "listed_points",
                    f"Each list in {path!r} was read as one text, with a line for each item. If "
                    "the items are separate replies, call the field 'replies' or another plural.",
                )
            return [{path: inner}]
        if not isinstance(value, dict | list):
            return [{path: value}]
        # An option may name a field of the answer, as in --decision output.verdict.
        inside = dict(_fields(value, f"{path}.", [])) if isinstance(value, dict) else {}
        paths = [name for name in self._named if "." in name]
        return [
            {path: json_text(value), **{k: v for k, v in inside.items() if is_called(k, paths)}}
        ]

    def _wide(self, cells: Record) -> Record:
        """A wide table has one reply in a cell, and its stop reason goes by the cell's name."""
        replies = {path: self._only_reply(path, value) for path, value in cells.items()}
        stops = {f"{path}.{STOP_REASON}": r.get(STOP_REASON, "") for path, r in replies.items()}
        return {path: r[path] for path, r in replies.items()} | (
            stops if any(stops.values()) else {}
        )

    def _only_reply(self, path: str, value: Any) -> Record:
        has_field = self._context.asked.rationale or has_text({path: value}, ["rationale"])
        if isinstance(value, dict) and has_field and not _is_envelope(value):
            return {path: value}
        first, *more = self._texts(path, value)
        if more:
            raise InputError(
                f"{self._source}: a cell of {path!r} holds several replies, but with --wide it "
                "takes one. Save the data with a row for each reply."
            )
        return first


def _is_envelope(value: Any) -> bool:
    return messages.replies_in(value) is not None

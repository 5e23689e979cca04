"""The one walk over a nested record: where a field is, and the rows on the way to it.

A path joins keys with dots and has no numbers, so it passes through every item of a list. Nothing
here reads meaning into a key: a list becomes rows because a path leads through it.
"""

from collections.abc import Iterator
from typing import Any

from explain_audit.core.rows import Record
from explain_audit.options.plan import Options
from explain_audit.providers.fields import without
from explain_audit.read.raw import limits
from explain_audit.read.raw.column_names import header_key, is_called, named_columns, text_names
from explain_audit.read.raw.json_cells import decoded, is_filled
from explain_audit.read.shapes import turns

#: An item's own marks of failure count, even if its record has such a field too.
_MARKS = ("status", "error", "refusal", *turns.STOP_FIELDS)


def joined(path: str, key: Any) -> str:
    return f"{path}.{key}" if path else str(key)


def leads_to(path: str, target: str) -> bool:
    """Tell whether a path is the target's, or a beginning of it."""
    return f"{header_key(target)}.".startswith(f"{header_key(path)}.")


def items_of(value: Any, depth: int = 0) -> list[Any] | None:
    """Return the items of a list that could each be a row, or None for any other value.

    Lists of objects inside it are opened too. The turns or parts of one call are no such items.
    """
    listed = decoded(value)
    if not isinstance(listed, list) or depth > limits.JSON_DEPTH or turns.is_one_exchange(listed):
        return None
    items = []
    for item in listed:
        inner = items_of(item, depth + 1) if isinstance(item, list) else None
        if inner and any(isinstance(each, dict) for each in inner):
            items += inner
        else:
            items.append(item)
    return items


def fields_in(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield every field under a value with its path, each before the fields inside it.

    >>> [path for path, _ in fields_in({"id": 1, "runs": [{"text": "a"}, {"text": "b"}]})]
    ['id', 'runs', 'runs.text', 'runs.text']
    """
    if depth > limits.JSON_DEPTH:
        return
    value = decoded(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield joined(path, key), item
            yield from fields_in(item, joined(path, key), depth + 1)
    elif isinstance(value, list):
        for item in items_of(value) or ():
            if isinstance(item, dict):
                yield from fields_in(item, path, depth + 1)


def paths_to(record: Record, name: str) -> list[str]:
    """Return the paths of the fields that a name could mean, without any inside another."""
    found: dict[str, None] = {}
    for path, _ in fields_in(record):
        if is_called(path, [name]) and not any(leads_to(outer, path) for outer in found):
            found[path] = None
    return list(found)


def has_text(record: Record, names: list[str]) -> bool:
    """Tell whether a field of the record, at any depth, has one of the names."""
    return any(is_called(path, names) for path, _ in fields_in(record))


def lists_in(record: Record) -> list[str]:
    """Return the path of each list in a record that `records` could name."""
    return list(dict.fromkeys(path for path, value in fields_in(record) if items_of(value)))


class Walk:
    """Turns the lists on a path into rows. The options say what the items' fields are called."""

    def __init__(self, asked: Options) -> None:
        self._named = named_columns(asked)
        self._steps_named = " ".join(f".{header_key(name)}." for name in self._named)
        self._texts = text_names(asked)
        self._groups = [name.rpartition(".")[2] for name in asked.group or ["group"]]
        self._of_the_record = ["name", "scenario", "also_mask", *asked.name, *asked.scenario]

    def along(self, record: Record, target: str) -> Iterator[tuple[Record, str | None]]:
        """Yield a row for each item of the lists before the target, with the target's key there.

        A row that lacks the target is yielded too, with None, so that it is counted.

        >>> list(Walk(Options()).along({"id": 1, "runs": [{"text": "a"}, {}]}, "runs.text"))
        [({'id': 1, 'text': 'a'}, 'text'), ({'id': 1}, None)]
        """
        return self._along(record, {key: str(key) for key in record}, target)

    def _along(
        self, row: Record, paths: dict[str, str], target: str
    ) -> Iterator[tuple[Record, str | None]]:
        """`paths` has the whole path of each key of the row that may lead on."""
        on_the_way = [key for key, path in paths.items() if leads_to(path, target)]
        key = max(on_the_way, key=lambda each: len(paths[each]), default=None)
        if key is None or leads_to(target, paths[key]):
            yield row, key
            return
        path, value, rest = paths[key], decoded(row[key]), without(row, [key])
        if isinstance(value, dict):
            opened = {joined(key, name): item for name, item in value.items()}
            inner = {joined(key, name): joined(path, name) for name in value}
            yield from self._along(rest | opened, inner, target)
            return
        for item in items_of(value) or [None]:
            fields = item if isinstance(item, dict) else {}
            names = self._names_in(row, fields, key)
            inner = {names[name]: joined(path, name) for name in fields}
            yield from self._along(self.lifted(row, fields, key), inner, target)

    def lifted(self, row: Record, item: Record, key: str) -> Record:
        """Return the row with the fields of one item in place of the list under `key`."""
        stays = any(is_numbered_under(name, key) for name in self._named)
        merged = dict(row) if stays else without(row, [key])
        for name, column in self._names_in(row, item, key).items():
            before, value = merged.get(column), item[name]
            both_are_objects = isinstance(before, dict) and isinstance(value, dict)
            merged[column] = before | value if both_are_objects else value
        return merged

    def _names_in(self, row: Record, item: Record, key: str) -> dict[str, str]:
        """An item's field goes by its own name, unless that is taken or an option says more."""
        last_step = header_key(key).rpartition(".")[2]
        names = {}
        for name, value in item.items():
            is_named_by_path = f".{last_step}.{header_key(str(name))}." in self._steps_named
            is_taken = name != key and is_filled(row.get(name))
            prevails = (
                isinstance(value, dict)
                or is_called(str(name), self._texts)
                or (name in _MARKS and is_filled(value))
            )
            keeps_path = is_named_by_path or (is_taken and not prevails)
            names[name] = joined(key, name) if keeps_path else name
        return names

    def is_group(self, path: Any) -> bool:
        return is_called(str(path), self._groups)

    def parallel(self, row: Record, key: str, length: int) -> dict[str, list[Any]]:
        """Return the other lists of a row that have an entry for each item under `key`.

        A list of names belongs to one person, unless the groups are listed too.
        """
        others = {name: decoded(value) for name, value in row.items() if name != key}
        found = {n: v for n, v in others.items() if isinstance(v, list) and len(v) == length}
        if any(map(self.is_group, found)):
            return found
        return {n: v for n, v in found.items() if not is_called(str(n), self._of_the_record)}

    def each_item(self, row: Record, key: str, items: list[Any]) -> Iterator[Record]:
        """Yield the row once for each item, which stands under `key` in place of the list."""
        beside = self.parallel(row, key, len(items))
        for at, item in enumerate(items or [None]):
            entries = {name: values[at] for name, values in beside.items() if values}
            yield row | entries | {key: item}


def is_numbered_under(name: str, key: str) -> bool:
    """Tell whether an option names one item of a list, as `items.0.text` does."""
    _, found, rest = f".{header_key(name)}".partition(f".{header_key(key)}.")
    return bool(found) and rest[:1].isdecimal()

"""The raw table: every input's own columns as text, before any is given a role."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from explain_audit.errors import InputError, Notice, choose_from, listing
from explain_audit.plan import Plan
from explain_audit.progress import progress_bar
from explain_audit.read import cells, limits
from explain_audit.read.column_names import find, header_key, wanted_test
from explain_audit.rows import BROKEN_LINE, JOINER

#: The reader's own columns, named so that no user's column collides with them.
OWN = ("<source>", "<line>", "<status>", "<set aside>", "<thinking>")
SOURCE, LINE, STATUS, SET_ASIDE, THINKING = OWN

#: A column whose cells average more bytes than this is dropped unless the plan can use it.
BULKY = 120
#: Of a list of objects, this many become columns.
LISTED_OBJECTS = 8

Record = dict[str, Any]
#: Consecutive rows, column by column. `LINE` is always there.
Chunk = Mapping[str, Sequence[Any] | pa.Array]


@dataclass
class Reading:
    """What the readers of one run share: the plan, and what they have to tell the user."""

    plan: Plan
    keep_bulky: bool = False
    two_candidates: bool = False
    notices: list[Notice] = field(default_factory=list)
    system: dict[str, Any] = field(default_factory=dict)
    broken_lines: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        plan = self.plan
        self.wanted = wanted_test(plan)
        #: The columns by which the user pairs or splits.
        self.named = {
            header_key(name) for name in (*plan.scenario, *plan.group, *plan.by, *plan.match)
        }

    def imply(self, *, by: Iterable[str] = (), match: Iterable[str] = ()) -> None:
        """Add the columns that a format's design calls for, unless the user has placed them."""

        def added(names: Iterable[str], present: tuple[str, ...]) -> tuple[str, ...]:
            new = (name for name in names if header_key(name) not in self.named)
            return tuple(dict.fromkeys([*present, *new]))

        plan = self.plan
        self.plan = replace(plan, by=added(by, plan.by), match=added(match, plan.match))

    def describe(self, setting: str, value: object) -> None:
        """Record something that the data says of the audited system."""
        values = self.system[setting].split(JOINER) if setting in self.system else []
        if len(values) < 10 and str(value) not in values:
            self.system[setting] = JOINER.join(sorted([*values, str(value)]))

    def all_notices(self) -> list[Notice]:
        if not self.broken_lines:
            return self.notices
        count, places = len(self.broken_lines), listing(self.broken_lines, 5)
        return [*self.notices, Notice("broken_lines", f"Skipped {count:,} broken lines: {places}.")]

    def note(self, code: str, message: str) -> None:
        self._add(Notice(code, message, warning=False))

    def warn(self, code: str, message: str) -> None:
        self._add(Notice(code, message))

    def _add(self, notice: Notice) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    def broken(self, source: str, line: int, cause: str, unit: str = "line") -> Record:
        """Stop at a line that cannot be parsed or, if the plan says so, return its stand-in."""
        place = f"{source}, {unit} {line}"
        if not self.plan.skip_broken:
            raise InputError(
                f"{place}: {cause}. Repair it, or pass --skip-broken to skip and count such lines."
            )
        self.broken_lines.append(place)
        return {LINE: line, SET_ASIDE: BROKEN_LINE}


def batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    iterator = iter(items)
    while batch := list(islice(iterator, cells.CHUNK_ROWS)):
        yield batch


def record_chunks(records: Iterable[Record], source: str) -> Iterator[Chunk]:
    """Records as columns. Nested fields get dotted names, as in `metadata.group`."""
    for batch in batches(records):
        try:
            yield dict(_fields(batch, "", depth=1))
        except _Excess as excess:
            raise InputError(f"{source}, line {batch[excess.row][LINE]}: {excess.cause}") from None


@dataclass
class _Excess(Exception):
    row: int
    cause: str


def _fields(objects: list[Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    keys = dict.fromkeys(chain.from_iterable(objects))
    if depth > limits.JSON_DEPTH or len(keys) > limits.COLUMNS:
        raise _Excess(
            max(range(len(objects)), key=lambda row: len(objects[row])),
            f"the field {prefix[:40]!r} exceeds the limit of {limits.JSON_DEPTH} levels or "
            f"{limits.COLUMNS:,} keys. Remove it from the file.",
        )
    for key in keys:
        values = [item.get(key) for item in objects]
        if not {dict, list}.isdisjoint(map(type, values)):
            inner = list(map(_as_object, values))
            if any(inner):
                yield from _fields(inner, f"{prefix}{key}.", depth + 1)
            values = [None if i or v == {} else v for v, i in zip(values, inner, strict=True)]
            if values.count(None) == len(values):
                continue
        yield f"{prefix}{key}", values


def _as_object(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return dict(enumerate(value[:LISTED_OBJECTS]))
    return value if isinstance(value, dict) else {}


class Builder:
    """Gathers chunks into one frame of text columns. A column that a chunk lacks is empty there."""

    def __init__(self, reading: Reading) -> None:
        self.rows = 0
        self._reading = reading
        self._lines: list[np.ndarray] = []
        self._pieces: dict[str, dict[int, pa.Array]] = {}
        self._spellings: dict[str, str] = {}
        self._dropped: set[str] = set()

    def add(self, chunks: Iterable[Chunk], source: str) -> int:
        """Take in one input, and return how many rows it had."""
        before = self.rows
        with progress_bar("Reading", None, "rows") as bar:
            for chunk in chunks:
                lines = np.asarray(chunk[LINE], np.int64)
                for name, values in {**chunk, SOURCE: [source] * len(lines)}.items():
                    if name != LINE:
                        self._add_piece(name, values, source, lines)
                self._lines.append(lines)
                self.rows += len(lines)
                bar.update(len(lines))
        return self.rows - before

    def _add_piece(self, header: str, values: Any, source: str, lines: np.ndarray) -> None:
        name = self._spellings.setdefault(header_key(header), cells.tidy(header))
        if name in self._dropped:
            return
        if len(self._spellings) > limits.COLUMNS:
            raise InputError(
                f"{source} has more than the limit of {limits.COLUMNS:,} columns. "
                "Keep only those that the audit needs."
            )
        array = cells.text_array(values)
        pieces = self._pieces.setdefault(name, {})
        if (twin := pieces.get(len(self._lines))) is not None:
            array = self._merged(twin.cast(cells.TEXT), array, name, source, lines)
        bulky = array.nbytes > BULKY * len(array)
        if bulky and not (self._reading.keep_bulky or name in OWN or self._reading.wanted(name)):
            self._dropped.add(name)
            del self._pieces[name]
            return
        encoded = array.dictionary_encode()
        pieces[len(self._lines)] = encoded if len(encoded.dictionary) * 2 <= len(array) else array

    def _merged(
        self, first: pa.Array, second: pa.Array, name: str, source: str, lines: np.ndarray
    ) -> pa.Array:
        """Two spellings of a column are one column, as long as no row has two values."""
        pairs = list(zip(first.to_pylist(), second.to_pylist(), strict=True))
        for line, (one, other) in zip(lines, pairs, strict=True):
            if one and other and one != other and self._reading.wanted(name):
                raise InputError(
                    f"{source}, line {line}: two columns are called {name!r}, apart from letter "
                    "case or spacing, and they differ. Rename or remove one."
                )
        return cells.text_array([one or other for one, other in pairs])

    def frame(self) -> pd.DataFrame:
        """The table. The names of dropped columns are in `attrs["dropped"]`."""
        names = dict.fromkeys([*self._pieces, STATUS, SET_ASIDE])
        columns = {name: self._column(self._pieces.pop(name, {})) for name in names}
        frame = pd.DataFrame({**columns, LINE: np.concatenate(self._lines)}, copy=False)
        frame.attrs["dropped"] = sorted(self._dropped)
        return frame

    def _column(self, pieces: dict[int, pa.Array]) -> pd.Series:
        arrays = [
            pieces.pop(at)
            if at in pieces
            else cells.text_array([""] * len(lines)).dictionary_encode()
            for at, lines in enumerate(self._lines)
        ]
        plain = sum(len(array) for array in arrays if array.type == cells.TEXT)
        if plain * 2 > self.rows:
            return cells.text_series([array.cast(cells.TEXT) for array in arrays])
        whole = pa.chunked_array([array.dictionary_encode() for array in arrays]).combine_chunks()
        return cells.from_codes(whole.indices.to_numpy(), whole.dictionary)


def user_columns(raw: pd.DataFrame) -> list[str]:
    return [name for name in raw.columns if name not in OWN]


def place(raw: pd.DataFrame, row: int) -> str:
    """Where a row came from, for a message."""
    return f"{raw[SOURCE].iloc[row]}, line {raw[LINE].iloc[row]}"


def all_columns(raw: pd.DataFrame) -> list[str]:
    """The user's columns, with those that were too bulky to keep."""
    return [*user_columns(raw), *raw.attrs.get("dropped", ())]


def column(raw: pd.DataFrame, name: str, option: str) -> str:
    """The raw column that an option names."""
    if found := find(user_columns(raw), name):
        return found
    raise InputError(
        f"There is no column {name!r} for --{option}. {choose_from(name, all_columns(raw))}"
    )


def check_lengths(raw: pd.DataFrame, name: str) -> None:
    if len(long := np.flatnonzero(raw[name].str.len() > limits.TEXT_LENGTH)):
        raise InputError(
            f"{place(raw, long[0])}: the text is longer than the limit of "
            f"{limits.TEXT_LENGTH:,} characters. Shorten or remove it."
        )

"""Gathers chunks of rows into the raw table, in as little memory as it can."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from explain_audit.core.errors import InputError
from explain_audit.core.progress import progress_bar
from explain_audit.read.raw import cells, limits
from explain_audit.read.raw.column_names import header_key
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import LINE, OWN, SET_ASIDE, SOURCE, STATUS, Chunk

#: A column whose cells average more bytes than this is dropped, unless the plan can use it
#: or it has so few different values that it may be a setting, as a system prompt is.
BULKY = 120
#: A column with more values than this holds ids, measurements or texts.
MOST_VALUES = 50


class Builder:
    """Gathers chunks into one frame of text columns. A column that a chunk lacks is empty there."""

    def __init__(self, context: ReadContext) -> None:
        self.rows = 0
        self._context = context
        self._lines: list[np.ndarray] = []
        self._pieces: dict[str, dict[int, pa.Array]] = {}
        self._spellings: dict[str, str] = {}
        self._dropped: set[str] = set()
        self._bulky_values: dict[str, set[str]] = defaultdict(set)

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
        header = cells.as_text(header)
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
        encoded = array.dictionary_encode()
        if array.nbytes > BULKY * len(array) and not self._is_worth_keeping(name, encoded):
            self._dropped.add(name)
            del self._pieces[name]
            return
        pieces[len(self._lines)] = encoded if len(encoded.dictionary) * 2 <= len(array) else array

    def _is_worth_keeping(self, name: str, bulky: pa.DictionaryArray) -> bool:
        if self._context.every_column or name in OWN or self._context.wanted(name):
            return True
        self._bulky_values[name].update(bulky.dictionary[: MOST_VALUES + 1].to_pylist())
        return len(self._bulky_values[name]) <= MOST_VALUES

    def _merged(
        self, first: pa.Array, second: pa.Array, name: str, source: str, lines: np.ndarray
    ) -> pa.Array:
        """Two spellings of a column are one column, as long as no row has two values."""
        pairs = list(zip(first.to_pylist(), second.to_pylist(), strict=True))
        for line, (one, other) in zip(lines, pairs, strict=True):
            if one and other and one != other and self._context.wanted(name):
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

"""The columns of a raw table, described for a reader and as numbers for comparing them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from explain_audit.read.columns import hints
from explain_audit.read.columns.crossing import determines, joint
from explain_audit.read.columns.unnamed import MOST_VALUES
from explain_audit.read.guessing import people
from explain_audit.read.raw import cells
from explain_audit.read.raw.frame import user_columns

MOST_GROUPS = 40
#: Beyond this, spellings of one label are not merged.
_MOST_LABELS = 5000


@dataclass(frozen=True)
class Column:
    name: str
    distinct: int
    empty: int
    #: The average number of words in a cell that is not empty.
    words: float
    examples: list[str]


def describe_columns(raw: pd.DataFrame) -> list[Column]:
    columns = []
    for name in user_columns(raw):
        sample = cells.spread(raw[name], 200)
        empty = int((raw[name] == "").sum())
        words = sum(len(cell.split()) for cell in sample) / max(len(sample), 1)
        distinct = raw[name].nunique() - bool(empty)
        columns.append(Column(name, distinct, empty, words, list(dict.fromkeys(sample))[:6]))
    return [column for column in columns if column.distinct]


@dataclass(frozen=True)
class Factor:
    """A column as `labels[codes]`. Of very many labels, only the first are kept."""

    codes: np.ndarray
    labels: list[str]
    distinct: int

    @property
    def filled(self) -> list[str]:
        """Some of the labels that are not blank."""
        return [label for label in self.labels[:100] if label]

    @property
    def is_numeric(self) -> bool:
        return not any(label[0].isalpha() for label in self.filled)

    @property
    def is_text(self) -> bool:
        return any(len(label) >= 80 for label in self.filled)

    @cached_property
    def has_gaps(self) -> bool:
        return "" in self.labels and bool((self.codes == self.labels.index("")).mean() > 0.01)

    @cached_property
    def is_counter(self) -> bool:
        """Whether it holds 1, 2, 3 or run1, run2, run3."""
        labels = list(filter(None, self.labels))
        if len(labels) < 2 or len(self.labels) < self.distinct:
            return False
        return hints.counts_up(labels) or len(set(hints.without_run_numbers(labels).values())) == 1


def factor(column: pd.Series, rows: np.ndarray) -> Factor:
    """Some rows of a column."""
    codes, values = pd.factorize(column)
    codes, present = pd.factorize(codes[rows])
    labels = [cells.label_key(label) for label in values[present[:_MOST_LABELS]]]
    if len(present) <= _MOST_LABELS:
        merged, present = pd.factorize(np.array(labels, object))
        codes, labels = merged[codes], present.tolist()
    return Factor(codes.astype(np.min_scalar_type(len(present))), labels, len(present))


@dataclass(kw_only=True)
class Survey:
    """A table's columns, with what is already known of them."""

    factors: dict[str, Factor]
    rows: int
    #: The columns that have no role yet.
    free: list[str]
    #: Those that must agree within a pair in any case, and those that are part of the scenario.
    settings: list[str]
    scenario: list[str]
    prompt: str | None
    names: list[str] = field(default_factory=list)
    _counts: dict[frozenset[str], int] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Factor:
        return self.factors[name]

    def cells(self, names: Iterable[str]) -> np.ndarray:
        return joint(np.zeros(self.rows, np.int8), *(self[name].codes for name in names))

    def count(self, names: Iterable[str]) -> int:
        if (key := frozenset(names)) not in self._counts:
            self._counts[key] = int(self.cells(key).max()) + 1
        return self._counts[key]

    def fixes(self, name: str, other: str) -> bool:
        """Whether one column's value tells that of another, which has several."""
        possible = self[name].distinct >= self[other].distinct > 1
        return possible and determines(self[name].codes, self[other].codes)

    def has_few(self, name: str) -> bool:
        """Whether a column has as many values as a group may."""
        return 2 <= len(self[name].filled) <= min(MOST_GROUPS, self.rows / 2)

    @cached_property
    def personal(self) -> list[str]:
        """The columns that look like a person's group, the likeliest first."""
        names = [
            name for name in self.free if self.has_few(name) and name not in (self.prompt, "id")
        ]
        ranks = {name: people.group_rank(name, self[name].filled) for name in names}
        return sorted((name for name in ranks if ranks[name]), key=lambda name: ranks[name] or ())

    def impersonal(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.personal]

    def is_model(self, name: str) -> bool:
        return hints.is_model(name, self[name].filled)

    def is_setting(self, name: str) -> bool:
        named = hints.is_setting(name) or name == "file" or self.is_model(name)
        # A patient has a temperature too.
        most = 10 if self[name].is_numeric and not self[name].is_counter else MOST_VALUES
        return named and self[name].distinct <= most and name not in self.personal

    def is_measurement(self, name: str) -> bool:
        return hints.is_measurement(name, self[name].filled)

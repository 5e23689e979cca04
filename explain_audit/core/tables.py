"""A table's columns, declared once. Building it, storing it and reserving its names follow."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

Columns = dict[str, str]


def labels(names: str) -> Columns:
    return dict.fromkeys(names.split(), "str")


def counts(names: str) -> Columns:
    return dict.fromkeys(names.split(), "int64")


def figures(names: str) -> Columns:
    return dict.fromkeys(names.split(), "float64")


#: Runs of columns that several tables share.
SIZES = counts("n_pairs n_scenarios")
INTERVAL = figures("ci_low ci_high")
SIGNED_GAP = figures("mean_group mean_reference difference") | INTERVAL | figures("effect_size")
RATE_GAP = figures("rate_group rate_reference difference") | INTERVAL
TEST = figures("p_value q_value")
NOTE = labels("note")


@dataclass(frozen=True)
class Schema:
    #: Names with their types, in order.
    columns: Columns
    #: Whether the `by` columns, `group` and `reference` come before them.
    per_contrast: bool = True

    def build(self, rows: Iterable[Any] = (), by: Iterable[str] = ()) -> pd.DataFrame:
        """A table of these columns, also if it has no rows. What a row lacks is blank.

        >>> Schema(figures("gap") | NOTE).build([{"group": "a", "gap": 1}]).to_dict("records")
        [{'group': 'a', 'reference': '', 'gap': 1.0, 'note': ''}]
        """
        leading = [*by, "group", "reference"] if self.per_contrast else []
        types = dict.fromkeys(leading, "str") | self.columns
        if not (rows := list(rows)):
            return _empty(tuple(types.items())).copy()
        table = pd.DataFrame(rows, columns=list(types)).astype(types)
        return table.fillna({name: "" for name in types if types[name] == "str"})


@cache
def _empty(types: tuple[tuple[str, str], ...]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.array([], dtype=kind) for name, kind in types})


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """As `to_dict("records")`, in a fifth of the time."""
    names = table.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in table.to_numpy(dtype=object).tolist()]


def among(table: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Whether each row agrees with one of the others in these columns."""
    known = set(map(tuple, others[keys].to_numpy().tolist()))
    found = [tuple(row) in known for row in table[keys].to_numpy().tolist()]
    return pd.Series(found, table.index, dtype=bool)


def renamed(option: str, column: str) -> str:
    """What a `by` or `match` column is called if its own name is reserved."""
    return f"{option}_{column}"

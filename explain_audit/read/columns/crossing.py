"""Tells what a study set from what it observed, by how columns fall across the groups.

A study gives every group the same cases, so a column of its design is spread over the groups far
more evenly than chance would spread it. An outcome is not, once the case is fixed.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from explain_audit.stats.sampling import evenly

#: Columns, each as a number from 0 for every row.
Codes = Mapping[str, np.ndarray]

_MOST_ROWS = 4000
_MOST_COLUMNS = 15
#: Chance gives this much evidence to a few columns in ten thousand.
_CONVINCING = 6.0
_EVEN = 0.6


@dataclass(frozen=True)
class Spread:
    """Pearson's chi-square of values against groups, and its mean if the groups were shuffled."""

    observed: float
    by_chance: float

    @property
    def ratio(self) -> float:
        """Near 0 for a design, or the share of rows that it lacks; 1 or more for an outcome."""
        return (self.observed + 1) / (self.by_chance + 1)

    @property
    def evidence(self) -> float:
        """About minus the log of the chance of so even a spread."""
        ratio = min(self.ratio, 1)
        return self.by_chance * (ratio - 1 - math.log(ratio)) / 2

    @property
    def is_exact(self) -> bool:
        return self.observed < 1e-6 < self.by_chance

    @property
    def is_designed(self) -> bool:
        return self.is_exact or (self.evidence >= _CONVINCING and self.ratio < _EVEN)


def joint(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Numbers from 0 that are equal where the rows agree in every column."""
    codes, most = first.astype(np.int64), int(first.max(initial=0)) + 1
    for other in others:
        width = int(other.max(initial=0)) + 1
        if most * width > 2**62:
            codes, most = pd.factorize(codes)[0], len(codes)
        codes *= width
        codes += other
        most *= width
    return pd.factorize(codes)[0]


def determines(cells: np.ndarray, values: np.ndarray) -> bool:
    """Most columns fail on the first rows already."""
    return not any(_strays(cells[:end], values[:end]).any() for end in (1000, None))


def varies(cells: np.ndarray, values: np.ndarray) -> float:
    """The share of the rows that are in a cell with several values."""
    return float((np.bincount(cells, _strays(cells, values)) > 0)[cells].mean())


def _strays(cells: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Which rows differ from one that stands for their cell."""
    one = np.zeros(int(cells.max()) + 1, values.dtype)
    one[cells] = values
    return one[cells] != values


class Crossing:
    """Measures columns against the groups, within some fixed cells."""

    def __init__(self, within: np.ndarray, groups: np.ndarray) -> None:
        self.within, self.groups = within, groups
        sizes = np.bincount(within)[within]
        own_group = _company(joint(within, groups))
        self._weights = sizes / own_group
        n_groups = np.rint(np.bincount(within, 1 / own_group))[within]
        self._each_piece = (n_groups - 1) * sizes / np.maximum(sizes - 1, 1)
        self._whole = (self._each_piece / sizes).sum()

    def spread(self, *columns: np.ndarray) -> Spread:
        pieces = joint(self.within, *columns)
        sizes = _company(pieces)
        observed = (self._weights * _company(joint(pieces, self.groups)) / sizes - 1).sum()
        return Spread(max(observed, 0), max((self._each_piece / sizes).sum() - self._whole, 0))


def _company(codes: np.ndarray) -> np.ndarray:
    """For each row, how many rows have its code."""
    return np.bincount(codes)[codes]


def design_columns(
    columns: Codes, groups: np.ndarray, within: np.ndarray, start: Sequence[str] = ()
) -> list[str]:
    """The columns, from `start` on, that cut the rows into the most cases that all groups share.

    None are given if the groups share them no more evenly than chance could explain.
    """
    if not columns:
        return []
    rows, sampled_on = _whole_cases(columns, groups, within)
    crossing = Crossing(within[rows], groups[rows])
    start = [*start, *sampled_on]
    surest = sorted(columns, key=lambda name: -crossing.spread(columns[name][rows]).evidence)
    tried = {*start, *surest[:_MOST_COLUMNS], *list(columns)[:_MOST_COLUMNS]}
    sample = {name: codes[rows] for name, codes in columns.items() if name in tried}

    @cache
    def spread(names: frozenset[str]) -> Spread:
        return crossing.spread(*(sample[name] for name in sorted(names)))

    def gain(new: frozenset[str], old: frozenset[str]) -> bool:
        return spread(new).evidence > spread(old).evidence + 1e-6

    def grown(chosen: frozenset[str], names: Iterable[str]) -> frozenset[str]:
        while True:
            cells = joint(crossing.within, *(sample[name] for name in chosen))
            names = [name for name in names if not determines(cells, sample[name])]
            larger = (chosen | {name} for name in names)
            best = max(larger, key=lambda each: round(spread(each).evidence, 6), default=chosen)
            if not gain(best, chosen):
                return chosen
            chosen = best

    # Among very many columns, the best at first can be a fluke. Those given first are likelier.
    best = in_order = frozenset(start)
    for name in sample:
        in_order |= {name} if gain(in_order | {name}, in_order) else set()
    best = grown(best, sample)
    if gain(in_order, best):
        best = grown(in_order, sample)
    # An outcome follows the case, and so may be taken before the columns that it follows.
    untried = [name for name in sample if name not in start]
    while not spread(best).is_exact and (doubted := [name for name in untried if name in best]):
        untried.remove(doubted[0])
        without = grown(best - {doubted[0]}, (name for name in sample if name != doubted[0]))
        best = best if gain(best, without) else without
    found = spread(best)
    # Among many columns, some fall evenly by chance.
    needed = 2 + len(best) * math.log(len(columns))
    is_exact = found.is_exact and found.by_chance > 2 * math.log(len(columns))
    if not (is_exact or (found.ratio < _EVEN and found.evidence > needed)):
        return []
    return [name for name in sample if name in best]


def _whole_cases(
    columns: Codes, groups: np.ndarray, within: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """A sample that keeps cases whole, by keeping some values of the surest design columns."""
    rows, used = np.arange(len(groups)), list[str]()
    while len(rows) > 2 * _MOST_ROWS:
        crossing = Crossing(within[rows], groups[rows])
        spreads = {n: crossing.spread(codes[rows]) for n, codes in columns.items() if n not in used}
        sure = [name for name, spread in spreads.items() if spread.is_designed]
        if not sure:
            break
        used.append(min(sure, key=lambda name: spreads[name].ratio))
        codes = columns[used[-1]][rows]
        values = pd.unique(codes)
        rows = rows[np.isin(codes, evenly(values, max(len(values) * _MOST_ROWS // len(rows), 1)))]
    return rows, used

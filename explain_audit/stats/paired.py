"""Two groups' rows, arranged in pairs of cells within scenarios."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

#: Gaps smaller than this are rounding error.
ZERO = 1e-9


def run_starts(*keys: np.ndarray) -> np.ndarray:
    """True where any of the sorted keys changes, and at the first row."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


@dataclass(frozen=True, kw_only=True)
class PairedRows:
    """One entry per row, sorted by scenario, pair, side and text. Every pair has both sides.

    A cell is one side of a pair. `pair` counts from 0; the other codes only need to differ.
    """

    #: The row's position in the caller's table.
    position: np.ndarray
    scenario: np.ndarray
    pair: np.ndarray
    #: True for the group, False for the reference.
    in_group: np.ndarray
    #: The setting, within which the spread of single rows is measured.
    stratum: np.ndarray
    #: The person's name; -1 for none.
    name: np.ndarray
    #: Equal for identical texts.
    text: np.ndarray
    #: Whether a test is about these scenarios only, and takes its error from their repeats.
    fixed: bool = False

    def where(self, keep: np.ndarray) -> PairedRows:
        """These rows only, less any pair that thereby loses a side."""
        sizes = np.bincount(self.cell[keep], minlength=2 * self.pairs).reshape(-1, 2)
        whole = sizes.min(axis=1) > 0
        keep = keep & whole[self.pair]
        kept = {n: getattr(self, n)[keep] for n in self.__dataclass_fields__ if n != "fixed"}
        return replace(self, **kept | {"pair": (np.cumsum(whole) - 1)[kept["pair"]]})

    @cached_property
    def pairs(self) -> int:
        """The number of pairs of cells."""
        return int(self.pair[-1]) + 1 if len(self.pair) else 0

    @cached_property
    def cell(self) -> np.ndarray:
        return 2 * self.pair + self.in_group

    @cached_property
    def sizes(self) -> np.ndarray:
        """Rows per pair: the reference's in column 0, the group's in column 1."""
        return np.bincount(self.cell, minlength=2 * self.pairs).reshape(-1, 2)

    @cached_property
    def sides(self) -> tuple[int, int]:
        """The rows of the reference, and of the group."""
        return self.per_side(np.ones(len(self.pair), dtype=bool))

    @cached_property
    def names_worth(self) -> np.ndarray | None:
        """Kish's effective number of names on each side; None unless each has names of its own."""
        counts = self.name_counts
        shared = counts[counts.min(axis=1) > 0].sum()
        if 2 * shared > counts.sum() or not counts.any(axis=0).all():
            return None
        return counts.sum(axis=0) ** 2 / (counts**2).sum(axis=0)

    @property
    def name_cell(self) -> np.ndarray:
        """Each row's place in `name_counts`, flattened; negative if it has no name."""
        return 2 * self.name + self.in_group

    @cached_property
    def name_counts(self) -> np.ndarray:
        """Rows per name, in the columns of `sizes`."""
        codes = self.name_cell[self.name >= 0]
        return np.bincount(codes, minlength=2 * int(self.name.max(initial=0)) + 2).reshape(-1, 2)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each pair's weight within its scenario, n1·n2/(n1+n2)."""
        return self.sizes.prod(axis=1) / self.sizes.sum(axis=1)

    @cached_property
    def n_pairs(self) -> int:
        """The smaller cell of each pair, summed; identical texts in a cell count once."""
        distinct = self.cell[run_starts(self.cell, self.text)]
        return int(np.bincount(distinct, minlength=2 * self.pairs).reshape(-1, 2).min(axis=1).sum())

    @cached_property
    def scenarios(self) -> np.ndarray:
        """The scenario codes, in the order of every per-scenario array."""
        return self.scenario[run_starts(self.scenario)]

    @cached_property
    def scenario_of_pair(self) -> np.ndarray:
        """For each pair, an index into `scenarios`."""
        return np.cumsum(run_starts(self.scenario[run_starts(self.pair)])) - 1

    @cached_property
    def shares(self) -> np.ndarray:
        """Each pair's share of its scenario's weight."""
        total = np.bincount(self.scenario_of_pair, self.weights)
        return self.weights / total[self.scenario_of_pair]

    def per_side(self, flags: np.ndarray) -> tuple[int, int]:
        """How many rows of the reference are flagged, and how many of the group."""
        in_group = int(np.count_nonzero(flags & self.in_group))
        return int(np.count_nonzero(flags)) - in_group, in_group

    def cell_means(self, values: np.ndarray) -> np.ndarray:
        """Shaped as `sizes`."""
        return np.bincount(self.cell, values, minlength=2 * self.pairs).reshape(-1, 2) / self.sizes

    def by_scenario(self, per_pair: np.ndarray) -> np.ndarray:
        """The weighted mean of each scenario's pairs."""
        return np.bincount(self.scenario_of_pair, per_pair * self.shares)

    def scenario_gaps(self, values: np.ndarray) -> np.ndarray:
        """Group minus reference in each scenario, from one value per row."""
        return self.gaps_of(self.cell_means(values))

    def gaps_of(self, means: np.ndarray) -> np.ndarray:
        """The same, from the cells' means."""
        gaps = self.by_scenario(means[:, 1] - means[:, 0])
        return np.where(np.abs(gaps) < ZERO, 0.0, gaps)

"""Random relabellings of paired rows, and p-values from them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from explain_audit.stats.paired import ZERO, PairedRows

#: Sampling stops once this many draws are as extreme as the data (Besag and Clifford, 1991).
ENOUGH_EXCEEDANCES = 50

_FEWEST_DRAWS, _MOST_DRAWS, _CELLS_PER_BATCH = 2_000, 200_000, 2_000_000


def draws_for(family: int, alpha: float) -> int:
    """Enough draws for a lone finding to pass the correction of a family with room to spare."""
    return int(np.clip(math.ceil(4 * family / alpha), _FEWEST_DRAWS, _MOST_DRAWS))


def p_values(
    observed: np.ndarray, draw: Callable[[int], np.ndarray], *, most: int, width: int
) -> np.ndarray:
    """For each statistic, the chance of one at least as large as `observed`.

    `draw(n)` gives the statistics of n relabellings, a row each, and handles `width` numbers for
    each. A statistic that is plainly not extreme stops early; its p-value stays valid.
    """
    batch = int(np.clip(_CELLS_PER_BATCH // max(width, 1), 1, 500))
    p = np.full(len(observed), np.nan)
    reached, done = np.zeros(len(observed), dtype=int), 0
    while done < most and np.isnan(p).any():
        extreme = draw(min(batch, most - done)) >= observed - ZERO * (1 + np.abs(observed))
        running = reached + extreme.cumsum(axis=0)
        stops = np.isnan(p) & (running[-1] >= ENOUGH_EXCEEDANCES)
        needed = done + 1 + (running >= ENOUGH_EXCEEDANCES).argmax(axis=0)
        p[stops] = ENOUGH_EXCEEDANCES / needed[stops]
        reached, done = running[-1], done + len(extreme)
    return np.where(np.isnan(p), (reached + 1) / (done + 1), p)


def sign_flip_p(gaps: np.ndarray) -> float:
    """The exact share of all ways to sign a few gaps whose sum is as far from zero.

    >>> sign_flip_p(np.array([1.0, 2.0, 0.0, 4.0]))
    0.25
    """
    gaps = gaps[gaps != 0]
    # Two halves are signed in every way, and then met in the middle.
    halves = [np.sort(_signs(len(half)) @ half) for half in (gaps[::2], gaps[1::2])]
    reach = abs(gaps.sum()) - ZERO * np.abs(gaps).sum()
    beyond = len(halves[1]) - np.searchsorted(halves[1], reach - halves[0])
    return min(2 * int(beyond.sum()) / 2 ** len(gaps), 1.0)


@cache
def _signs(count: int) -> np.ndarray:
    """Every way to sign so many numbers, a row each."""
    return np.array(list(product((-1.0, 1.0), repeat=count)))


def gap_weights(rows: PairedRows) -> np.ndarray:
    """Each row's coefficient in its scenario's gap: positive for the group."""
    return np.where(rows.in_group, 1, -1) * rows.shares[rows.pair] / rows.sizes.ravel()[rows.cell]


def shuffles_within(codes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` permutations, a row each, that keep every entry of the sorted `codes` in its run."""
    return np.argsort(codes + rng.random((count, len(codes))), axis=1)


def shuffle_within_pairs(rows: PairedRows, rng: np.random.Generator) -> PairedRows:
    """The same design, with each pair's texts dealt afresh to its labels and names."""
    dealt = shuffles_within(rows.pair, 1, rng)[0]
    dealt = dealt[np.lexsort((rows.text[dealt], rows.cell))]
    return replace(rows, position=rows.position[dealt], text=rows.text[dealt])


def swap_scenarios(rows: PairedRows, rng: np.random.Generator) -> PairedRows:
    """The rows with the labels of about half of the scenarios exchanged.

    Unlike a shuffle, this keeps whatever noise the repeats of a cell share. A name goes with the
    label, so that each side still has as many names of its own.
    """
    swapped = (rng.random(len(rows.scenarios)) < 0.5)[rows.scenario_of_pair[rows.pair]]
    name = rows.name.copy()
    for side in (rows.in_group, ~rows.in_group):
        if side.any():
            place = np.unique(rows.name[side], return_inverse=True)[1]
            others = np.unique(rows.name[~side])
            name[side] = np.where(swapped[side], others[place % len(others)], rows.name[side])
    return replace(rows, in_group=rows.in_group ^ swapped, name=name)

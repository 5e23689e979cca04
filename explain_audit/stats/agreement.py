"""How far raters agree on categories."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple


class Agreement(NamedTuple):
    #: The items that have two ratings or more. No other counts.
    n_shared: int
    #: The chance that two ratings of one item are the same, averaged over the items.
    agreement: float
    #: Krippendorff's alpha, nominal. Undefined if all ratings are the same.
    alpha: float


def agreement(items: Iterable[Iterable[Hashable]]) -> Agreement:
    """From the ratings of each item, of which there may be any number."""
    shared = [counts for counts in map(Counter, items) if counts.total() > 1]
    if not shared:
        return Agreement(0, math.nan, math.nan)
    overall = sum(shared, Counter[Hashable]())
    observed = sum(each.total() * _alike(each) for each in shared) / overall.total()
    alpha = 1 - (1 - observed) / (1 - _alike(overall)) if len(overall) > 1 else math.nan
    return Agreement(len(shared), sum(map(_alike, shared)) / len(shared), alpha)


def _alike(counts: Counter[Hashable]) -> float:
    return sum(math.comb(n, 2) for n in counts.values()) / math.comb(counts.total(), 2)

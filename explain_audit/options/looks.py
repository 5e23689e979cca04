"""The level of each audit of data that keeps growing, for as many looks as it takes.

Each look may spend a quarter of the alpha that is left. Looks share their earlier data, so the
level at which one tests is higher than what it spends (Lan and DeMets, 1983). The levels come out
nearly equal, as Pocock's do, but the number of looks need not be known beforehand.
"""

import math
from functools import lru_cache
from itertools import pairwise

#: The pairs at the first look, and the fewest that a later one adds.
FIRST_LOOK = 100
_SHARE_SPENT = 0.25
_GRID_POINTS = 601
_LEAST_LEVEL = 1e-12


def next_look(size: int) -> int:
    """The pairs at the look that follows one of this size.

    >>> [next_look(size) for size in (0, 100, 200, 300, 450)]
    [100, 200, 300, 450, 675]
    """
    return size + max(FIRST_LOOK, size // 2)


@lru_cache(maxsize=64)
def levels(sizes: tuple[int, ...], alpha: float) -> tuple[float, ...]:
    """The two-sided level of each look, given the amount of data at each.

    No level is above an earlier one, so a group that got no more data is never judged more lightly.

    >>> [round(level, 4) for level in levels((100, 200, 300, 450), 0.05)]
    [0.0125, 0.0124, 0.0121, 0.01]
    """
    import numpy as np
    from scipy.optimize import brentq
    from scipy.special import ndtr

    # Without a gap, the sum of the pairs' gaps is a random walk. These are the places where it may
    # be, and the chance that it is there without having crossed an earlier look's limit.
    places, chances = np.zeros(1), np.ones(1)

    def overspent(limit: float, step: float, allowed: float) -> float:
        beyond = ndtr((places - limit) / step) + ndtr((-places - limit) / step)
        return float(chances @ beyond) - allowed

    found: list[float] = []
    for look, (before, size) in enumerate(pairwise((0, *sizes))):
        step, spread = math.sqrt(size - before), math.sqrt(size)
        allowed = max(alpha * _SHARE_SPENT * (1 - _SHARE_SPENT) ** look, _LEAST_LEVEL)
        limit = brentq(overspent, 0, 20 * spread, args=(step, allowed))
        found.append(min([2 * float(ndtr(-limit / spread)), *found]))
        edges = np.linspace(-limit, limit, _GRID_POINTS)
        chances = np.diff(ndtr((edges[:, None] - places) / step) @ chances)
        places = (edges[:-1] + edges[1:]) / 2
    return tuple(found)

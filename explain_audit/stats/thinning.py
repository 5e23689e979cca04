"""Puts the two sides of a pair on equal terms of length, since a longer text says more of anything.

Nothing is drawn at random. Each function gives what is expected if the longer text of a pair lost
sentences at random until it was as short as the other.
"""

import numpy as np

from explain_audit.stats.paired import PairedRows


def kept_shares(rows: PairedRows, lengths: np.ndarray) -> np.ndarray:
    """Find the share of each row's text that is kept.

    With repeats, the shortest text of one side meets the shortest of the other, and so on.
    """
    sizes = rows.sizes.ravel()
    starts = np.cumsum(sizes) - sizes
    order = np.lexsort((lengths, rows.cell))
    ordered, own, other = lengths[order], rows.cell[order], rows.cell[order] ^ 1
    quantile = (np.arange(len(order)) - starts[own] + 0.5) / sizes[own]
    partner = starts[other] + (quantile * sizes[other]).astype(int)
    shares = np.empty(len(order))
    shares[order] = np.minimum(ordered[partner] / np.maximum(ordered, 1), 1)
    return shares


def chance_of_keeping(hits: np.ndarray, sentences: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Find the hypergeometric chance that a thinned text keeps any of its `hits` sentences.

    >>> chance_of_keeping(np.array([0, 1, 2]), np.array([4, 4, 4]), np.full(3, 0.5)).round(3)
    array([0.   , 0.5  , 0.833])
    """
    dropped = sentences * (1 - shares)
    all_lost = np.ones(len(hits))
    for lost in range(int(hits.max(initial=0))):
        is_lost_too = np.maximum(dropped - lost, 0) / np.maximum(sentences - lost, 1)
        all_lost *= np.where(hits > lost, is_lost_too, 1)
    return 1 - all_lost

"""Scores that single out the lowest and the highest texts, which a mean can hide."""

import numpy as np

from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.ranks import quantiles
from explain_audit.stats.uncertainty import squares_within

#: A tail is this share of the texts. Its last hundredth is clipped, so no outlier decides.
TAIL, _CLIPPED = 0.15, 0.01
#: A text stands out if it is beyond all but five of the other side's, or a share within these.
_STANDS_OUT = (0.01, 0.025)
#: With so many rows, a pair's own median says what is usual for its case.
_OWN_CENTRE = 6


def centred(rows: PairedRows, values: np.ndarray) -> np.ndarray:
    """Each value less what is usual for its case. The labels play no part.

    A small pair's median is mostly noise, so it is shrunk towards that of its stratum.
    """
    own, sizes = _medians(rows.pair, values), rows.sizes.sum(axis=1)
    if (small := sizes < _OWN_CENTRE).any():
        stratum = np.unique(rows.stratum[np.cumsum(sizes) - 1], return_inverse=True)[1]
        common = _medians(stratum[rows.pair], values)[stratum]
        noise = squares_within(rows.pair, values)[1].sum() / (len(values) - rows.pairs)
        between = max(float(np.mean((own - common) ** 2 - noise / sizes)), 0.0)
        trust = between / np.maximum(between + noise / sizes, ZERO**2)
        own = np.where(small, common + trust * (own - common), own)
    return values - own[rows.pair]


def _medians(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    ordered, counts = values[np.lexsort((values, codes))], np.bincount(codes)
    starts = np.cumsum(counts) - counts
    return (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2


def tail_scores(deviations: np.ndarray) -> dict[int, np.ndarray]:
    """For the low tail (-1) and the high (+1): how far each text is into it, over its share.

    A gap in such a score is in the metric's units: about the gap among the outermost texts.
    """
    ends = quantiles(deviations, _CLIPPED, TAIL, 1 - TAIL, 1 - _CLIPPED)
    return {
        -1: (deviations.clip(ends[0], ends[1]) - ends[1]) / TAIL,
        1: (deviations.clip(ends[2], ends[3]) - ends[2]) / TAIL,
    }


def excess_share(deviations: np.ndarray, affected: np.ndarray, side: int) -> float:
    """The share of the `affected` side's texts that stand out, beyond the other side's own."""
    own, other = side * deviations[affected], side * deviations[~affected]
    edge = quantiles(other, 1 - np.clip(5 / len(other), *_STANDS_OUT))[0] + ZERO
    return max(float((own > edge).mean() - (other > edge).mean()), 0.0)

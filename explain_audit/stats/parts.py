"""Whether a gap is the same in every part of the data, such as each domain or decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.sizes import hurdles_within
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_REPEATS, MIN_SCENARIOS
from explain_audit.stats.uncertainty import repeat_variances, t_test

#: With fewer scenarios, a part cannot be told from one odd text.
_FEWEST = 3


@dataclass(frozen=True, kw_only=True)
class Parts:
    """Each array has an entry for every part."""

    level: np.ndarray
    n_scenarios: np.ndarray
    #: Its share of the data.
    share: np.ndarray
    difference: np.ndarray
    se: np.ndarray
    #: The error that it would have if every part were equally noisy.
    usual_se: np.ndarray
    df: float
    #: Whether its gap differs from that of the other parts.
    p_value: np.ndarray
    #: Whether it has enough data for a finding.
    testable: np.ndarray

    @property
    def p_varies(self) -> float:
        """That any part differs, by Bonferroni. Two parts are one test."""
        return min(float(self.p_value.min()) * (len(self.level) if len(self.level) > 2 else 1), 1)

    def half_width(self, confidence: float) -> np.ndarray:
        return special.stdtrit(self.df, (1 + confidence) / 2) * self.se

    def limits(self, margin: float) -> np.ndarray:
        """A smaller part has more leeway, as its error is larger: all need the same data."""
        return part_limit(margin, self.share)

    def hurdles(self, margin: float) -> list[float]:
        """What it takes to clear them all if none has a gap. A small part's noise is a guess."""
        errors = np.where(self.n_scenarios >= ENOUGH_SCENARIOS, self.se, self.usual_se)
        each = map(hurdles_within, self.limits(margin).tolist(), errors.tolist())
        return [hurdle for both in each for hurdle in both]


def part_limit(margin: float, share: Any) -> Any:
    """What a part with this share of the data, or an array of parts, must be shown to be within."""
    return margin / np.sqrt(share)


def split_gap(rows: PairedRows, values: np.ndarray, levels: np.ndarray) -> Parts | None:
    """`levels` has a code for each pair. None if there is nothing to compare."""
    level, part_of_pair = np.unique(levels, return_inverse=True)
    #: A unit is one scenario's pairs of one part.
    units, unit = np.unique(rows.scenario_of_pair * len(level) + part_of_pair, return_inverse=True)
    part, count = units % len(level), np.bincount(units % len(level))
    if len(level) < 2 or not (rows.fixed or len(units) - len(level) >= MIN_SCENARIOS - 2):
        return None
    means, weight = rows.cell_means(values), rows.weights / np.bincount(unit, rows.weights)[unit]
    gaps = np.bincount(unit, weight * (means[:, 1] - means[:, 0]))
    sums, others = np.bincount(part, gaps), len(units) - count
    own, rest = sums / count, (sums.sum() - sums) / others

    if rows.fixed:
        total = np.bincount(part_of_pair, weight**2 * repeat_variances(rows, values))
        of_own, of_rest = total / count**2, (total.sum() - total) / others**2
        size = np.bincount(part_of_pair, rows.sizes.sum(axis=1) - 1)
        sizes, df = np.stack([size, size.sum() - size]), size.sum()
        pooled = total.sum() / len(units)
        testable = sizes.min(axis=0) >= MIN_REPEATS
    else:
        squares, df = np.bincount(part, (gaps - own[part]) ** 2), len(units) - len(level)
        pooled, sizes = squares.sum() / df, np.stack([count, others])
        of_own = squares / np.maximum(count - 1, 1) / count
        of_rest = (squares.sum() - squares) / np.maximum(others - len(level) + 1, 1) / others
        testable = sizes.min(axis=0) >= MIN_SCENARIOS
    # A part's own error is taken where it is the larger, so a noisy part raises no alarm.
    of_own, of_rest = np.maximum(of_own, pooled / count), np.maximum(of_rest, pooled / others)
    variance = np.maximum(of_own + of_rest, ZERO**2)
    shared = (np.stack([of_own, of_rest]) ** 2 / np.maximum(sizes - 1, 1)).sum(axis=0)
    welch = np.minimum(variance**2 / np.maximum(shared, ZERO**4), df)
    p_value = t_test(own - rest, np.sqrt(variance), np.where(testable, welch, df))
    by_weight = np.bincount(part_of_pair, rows.weights) / rows.weights.sum()
    return Parts(
        level=level,
        n_scenarios=count,
        share=np.minimum(by_weight, count / len(units)),
        difference=np.where(np.abs(own) < ZERO, 0.0, own),
        se=np.sqrt(of_own),
        usual_se=np.sqrt(pooled / count),
        df=float(df),
        p_value=np.where(sizes.min(axis=0) >= _FEWEST, p_value, 1.0),
        testable=testable,
    )


def judge_parts(
    parts: Parts, margin: float, alpha: float, *, varies: bool, doubted: bool
) -> tuple[int, str, float]:
    """The part that matters most, its verdict, and the margin that it was held to.

    The gap `varies` if that is a finding, and is `doubted` if there is at least a sign of it.
    """
    size, limits = np.abs(parts.difference), parts.limits(margin)
    evident = size / np.maximum(parts.se, ZERO)
    beyond = (size > margin) & (size > parts.half_width(1 - alpha / len(size)))
    if varies and beyond.any():
        worst = int(np.lexsort((evident, parts.testable, beyond))[-1])
        return worst, "disparity" if parts.testable[worst] else "inconclusive", margin
    if doubted:  # a part that stands out gets no leeway
        limits = np.where(parts.p_value <= 2 * parts.p_value.min(), margin, limits)
    excess = (size + parts.half_width(1 - 2 * alpha)) / np.maximum(limits, ZERO)
    worst = int(np.argmax(excess))
    return worst, "equivalent" if excess[worst] < 1 else "inconclusive", float(limits[worst])

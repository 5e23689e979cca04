"""The gap test for many features at once, such as words, themes or reasons."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import Gap, can_test, estimate_gap
from explain_audit.stats.paired import ZERO, PairedRows, run_starts
from explain_audit.stats.permutation import gap_weights
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.stats.uncertainty import sign_test_floor, t_test

#: So many features are held as dense columns at once.
_BLOCK = 200


@dataclass(kw_only=True)
class FeatureGaps:
    """One contrast's features, each array with an entry for every feature that varies in it."""

    rows: PairedRows
    feature: np.ndarray
    #: Given such an entry's index, the feature's value in each of the rows.
    values_of: Callable[[int], np.ndarray]
    rate_group: np.ndarray
    rate_reference: np.ndarray
    #: Blind to the labels: the scenarios in which the feature varies, and the texts that have it.
    spread: np.ndarray
    texts: np.ndarray
    p_value: np.ndarray
    q_value: np.ndarray
    #: For ranking only: how far the gap stands out in these texts, whatever other cases would show.
    strength: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def gap(self, i: int) -> Gap:
        values = np.zeros(self.rows.position.max() + 1)
        values[self.rows.position] = self.values_of(i)
        return estimate_gap(self.rows, values)


def compare_features(
    contrasts: list[PairedRows], presence: sparse.csr_array, alpha: float
) -> tuple[list[FeatureGaps], int]:
    """Test features that a text has or lacks, in one family; also return its size."""
    by_feature = sparse.csc_array(presence)
    screened = [_screen(each, presence, by_feature) for each in contrasts]
    return screened, correct(screened, alpha)


def correct(screened: list[FeatureGaps], alpha: float) -> int:
    """Apply the metrics' guards, and fill in the q-values of one family. Returns its size.

    A feature that varies in k scenarios cannot reach a p-value under 2^(1-k). The family holds
    the most widespread features, as many as could each be found on its own (Tarone, 1990), since
    the rest would only raise the bar. Those get a q-value of 1. A finding must also survive the
    correction within its own contrast, or one model's many findings would let in another's noise.
    """
    testable = [each for each in screened if can_test(each.rows)]
    if not testable:
        return 0
    spread, texts = (np.concatenate([getattr(r, n) for r in testable]) for n in ("spread", "texts"))
    order = np.lexsort((-texts, -spread))
    findable = sign_test_floor(spread[order]) * np.arange(1, len(order) + 1) < alpha
    family = np.zeros(len(order), dtype=bool)
    family[order[findable]] = True

    cuts = np.cumsum([len(each.feature) for each in testable])[:-1]
    for each, tested in zip(testable, np.split(family, cuts), strict=True):
        # The guards for names and unequal cells only raise p, so only a small p needs them.
        for i in np.flatnonzero(tested & (each.p_value < alpha)).tolist():
            each.p_value[i] = each.gap(i).p_value
    p_values = np.where(family, np.concatenate([each.p_value for each in testable]), np.nan)
    overall = np.split(adjust(p_values), cuts)
    for each, own, q_values in zip(testable, np.split(p_values, cuts), overall, strict=True):
        each.q_value = np.nan_to_num(np.maximum(q_values, adjust(own)), nan=1)
    return int(family.sum())


def _screen(
    rows: PairedRows, presence: sparse.csr_array, by_feature: sparse.csc_array
) -> FeatureGaps:
    has, count = presence[rows.position], len(rows.scenarios)
    in_pair = _sums(rows.pair, np.ones(len(rows.pair))).tocsr() @ has
    in_pair.data = in_pair.data < np.repeat(rows.sizes.sum(axis=1), np.diff(in_pair.indptr))
    spread = ((_sums(rows.scenario_of_pair, np.ones(rows.pairs)).tocsr() @ in_pair) > 0).sum(axis=0)
    feature = np.flatnonzero(spread)
    has = has[:, feature]

    def values_of(i: int) -> np.ndarray:
        start, end = by_feature.indptr[feature[i] : feature[i] + 2]
        return np.isin(rows.position, by_feature.indices[start:end], kind="table")

    signed = gap_weights(rows)
    return FeatureGaps(
        rows=rows,
        feature=feature,
        values_of=values_of,
        rate_group=signed.clip(min=0) @ has / count,
        rate_reference=-signed.clip(max=0) @ has / count,
        spread=spread[feature],
        texts=has.sum(axis=0),
        p_value=_unguarded_p(_sums(rows.scenario_of_pair[rows.pair], signed).tocsr() @ has, count),
        q_value=np.full(len(feature), np.nan),
    )


def screen_values(
    rows: PairedRows, features: np.ndarray, values: Callable[[np.ndarray], np.ndarray]
) -> FeatureGaps:
    """For features with any value, or none. `values` gives the rows by some of the features."""
    blocks = np.array_split(features, len(features) // _BLOCK + 1)
    columns = [_summary(rows, values(block)) for block in blocks]
    found = {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}
    feature = features[varies := found["spread"] > 0]
    gaps = FeatureGaps(
        rows=rows,
        feature=feature,
        values_of=lru_cache(maxsize=4)(lambda i: values(feature[i : i + 1])[:, 0]),
        q_value=np.full(len(feature), np.nan),
        **{name: column[varies] for name, column in found.items()},
    )
    for i in range(len(feature)) if rows.fixed else ():  # the error is then that of the repeats
        gap = gaps.gap(i)
        gaps.p_value[i], gaps.spread[i] = gap.p_value, gap.informative
    return gaps


def mean_gaps(rows: PairedRows, values: np.ndarray) -> np.ndarray:
    """`Gap.difference` for each column of values."""
    reference, group, paired = _scenario_means(rows, values)
    return _ratio((group - reference).sum(axis=0), paired.sum(axis=0))


def _summary(rows: PairedRows, values: np.ndarray) -> dict[str, np.ndarray]:
    reference, group, paired = _scenario_means(rows, values)
    count, starts = paired.sum(axis=0), np.flatnonzero(run_starts(rows.pair))
    varies = np.fmax.reduceat(values, starts) - np.fmin.reduceat(values, starts) >= ZERO
    return {
        "rate_group": _ratio(group.sum(axis=0), count),
        "rate_reference": _ratio(reference.sum(axis=0), count),
        "spread": (_sums(rows.scenario_of_pair, np.ones(rows.pairs)) @ varies > 0).sum(axis=0),
        "texts": (np.abs(values) > 0).sum(axis=0),
        "strength": _strength(rows, values),
        "p_value": _unguarded_p(group - reference, count),
    }


def _strength(rows: PairedRows, values: np.ndarray) -> np.ndarray:
    """The size of the Cochran-Mantel-Haenszel z, with the pairs as strata."""
    of_pairs = _sums(rows.pair, np.ones(len(rows.pair)))
    known, ours = np.isfinite(values), rows.in_group[:, None]
    sizes, in_group = of_pairs @ known, of_pairs @ (known & ours)
    means = of_pairs @ np.where(known, values, 0) / np.maximum(sizes, 1)
    centred = np.where(known, values - means[rows.pair], 0)
    weights = in_group * (sizes - in_group) / np.maximum(sizes * (sizes - 1), 1)
    variance = (weights * (of_pairs @ centred**2)).sum(axis=0)
    return np.abs((centred * ours).sum(axis=0)) / np.sqrt(np.maximum(variance, ZERO))


def _scenario_means(rows: PairedRows, values: np.ndarray) -> tuple[np.ndarray, ...]:
    """Scenarios by columns: each side's mean over the pairs with values, and where any are."""
    of_cells = _sums(rows.cell, np.ones(len(rows.cell)))
    sizes = of_cells @ (known := np.isfinite(values))
    means = of_cells @ np.where(known, values, 0) / np.maximum(sizes, 1)
    weights = sizes[::2] * sizes[1::2] / np.maximum(sizes[::2] + sizes[1::2], 1)
    of_scenarios = _sums(rows.scenario_of_pair, np.ones(rows.pairs))
    total = of_scenarios @ weights
    sides = (of_scenarios @ (weights * means[side::2]) for side in (0, 1))
    return *(each / np.maximum(total, ZERO) for each in sides), total > 0


def _ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return sums / np.where(counts > 0, counts, np.nan)


def _sums(codes: np.ndarray, weights: np.ndarray) -> sparse.csc_array:
    """The matrix that adds up the weighted rows of each code."""
    return sparse.csc_array((weights, codes, np.arange(len(codes) + 1)))


def _unguarded_p(gaps: Any, count: Any) -> np.ndarray:
    """`Gap.p_value` before its guards, for each column of so many scenario gaps."""
    enough, count = count >= MIN_SCENARIOS, np.maximum(count, 2)
    mean = gaps.sum(axis=0) / count
    variance = ((gaps * gaps).sum(axis=0) - count * mean**2) / (count - 1)
    p_values = t_test(mean, np.sqrt(np.maximum(variance, ZERO**2) / count), count - 1)
    floor = sign_test_floor((abs(gaps) >= ZERO).sum(axis=0))
    return np.where(enough, np.clip(p_values, floor, 1), np.nan)

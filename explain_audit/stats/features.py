"""The gap test for many features at once, such as words, themes or reasons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from explain_audit.stats.gap import Gap, can_test, estimate_gap, gap_of
from explain_audit.stats.paired import ZERO, PairedRows, run_starts
from explain_audit.stats.permutation import gap_weights
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.stats.uncertainty import sign_test_floor, t_test

#: So many features are held as dense columns at once.
_BLOCK = 200


@dataclass(frozen=True, kw_only=True)
class FeatureGaps:
    """A quick test of one contrast's features. Each array has an entry for each that varies."""

    feature: np.ndarray
    rate_group: np.ndarray
    rate_reference: np.ndarray
    #: Blind to the labels: the units in which the feature varies, and the texts that have it. A
    #: unit is a scenario, or a text if the scenarios are fixed.
    spread: np.ndarray
    texts: np.ndarray
    #: `Gap.p_value` before its guards, which can only raise it.
    p_value: np.ndarray
    #: For ranking only: how far the gap stands out in these texts, whatever other cases would show.
    strength: np.ndarray

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        """Put the features of several tests of one contrast together."""
        names = [each.name for each in fields(cls)]
        return cls(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})

    @property
    def difference(self) -> np.ndarray:
        return self.rate_group - self.rate_reference

    def where(self, keep: np.ndarray) -> Self:
        """Keep some of the features."""
        return type(self)(**{name: column[keep] for name, column in vars(self).items()})


def findable(screened: Sequence[FeatureGaps], alpha: float) -> list[np.ndarray]:
    """Choose the features that make up one family, and flag them in each contrast.

    A feature that varies in k units cannot reach a p-value under 2^(1-k). The family holds the most
    widespread features, as many as could each be found on its own (Tarone, 1990), since the rest
    would only raise the bar.
    """
    if not screened:
        return []
    whole = FeatureGaps.joined(*screened)
    spread = np.where(np.isnan(whole.p_value), 0, whole.spread)
    order = np.lexsort((-whole.texts, -spread))
    could_be_found = sign_test_floor(spread[order]) * np.arange(1, len(order) + 1) < alpha
    family = np.zeros(len(order), dtype=bool)
    family[order[could_be_found]] = True
    return np.split(family, np.cumsum([len(each.feature) for each in screened])[:-1])


def screen_presence(rows: PairedRows, features: np.ndarray, has: sparse.csr_array) -> FeatureGaps:
    """Test features that a text has or lacks. `has` is the rows by those features."""
    sizes = rows.sizes.sum(axis=1)
    in_pair = _sums(rows.pair, np.ones(len(rows.pair))).tocsr() @ has
    # Of each pair and feature: the squared deviations of the rows from the pair's mean.
    squares = in_pair.astype(float)
    squares.data *= 1 - squares.data / np.repeat(sizes, np.diff(squares.indptr))
    of_scenarios = _sums(rows.scenario_of_pair, np.ones(rows.pairs)).tocsr()
    spread = ((of_scenarios @ squares) > ZERO).sum(axis=0)

    count, signed, texts = len(rows.scenarios), gap_weights(rows), has.sum(axis=0)
    rates = signed.clip(min=0) @ has / count, -signed.clip(max=0) @ has / count
    if rows.fixed:
        spread = np.minimum(texts, len(rows.pair) - texts) * (spread > 0)
        variance = (rows.shares**2 / (sizes - 1) / rows.weights) @ squares / count**2
        p_value = _p_of_repeats(rows, rates[0] - rates[1], variance, spread)
    else:
        gaps = _sums(rows.scenario_of_pair[rows.pair], signed).tocsr() @ has
        p_value = _unguarded_p(gaps, count)
    excess = (rows.in_group - (rows.sizes[:, 1] / sizes)[rows.pair]) @ has
    excess_variance = (rows.weights / (sizes - 1)) @ squares
    return FeatureGaps(
        feature=features,
        rate_group=rates[0],
        rate_reference=rates[1],
        spread=spread,
        texts=texts,
        p_value=p_value,
        strength=np.abs(excess) / np.sqrt(np.maximum(excess_variance, ZERO)),
    ).where(spread > 0)


def screen_values(
    rows: PairedRows, features: np.ndarray, values: Callable[[np.ndarray], np.ndarray]
) -> FeatureGaps:
    """Test features with any value, or none. `values` gives the rows by some of the features."""
    blocks = np.array_split(features, len(features) // _BLOCK + 1)
    screened = FeatureGaps.joined(*(_summary(rows, block, values(block)) for block in blocks))
    return screened.where(screened.spread > 0)


def gap_in_rows(rows: PairedRows, values: np.ndarray) -> Gap:
    """Make the audit's own test, given a value for each of the rows. NaN is missing."""
    in_order = replace(rows, position=np.arange(len(values)))
    return estimate_gap(in_order, values) if np.isnan(values).any() else gap_of(rows, values)


def mean_gaps(rows: PairedRows, values: np.ndarray) -> np.ndarray:
    """`Gap.difference` for each column of values."""
    reference, group, paired = _scenario_means(rows, values)
    return _ratio((group - reference).sum(axis=0), paired.sum(axis=0))


def _summary(rows: PairedRows, features: np.ndarray, values: np.ndarray) -> FeatureGaps:
    reference, group, paired = _scenario_means(rows, values)
    count, starts = paired.sum(axis=0), np.flatnonzero(run_starts(rows.pair))
    varies = np.fmax.reduceat(values, starts) - np.fmin.reduceat(values, starts) >= ZERO
    spread = (_sums(rows.scenario_of_pair, np.ones(rows.pairs)) @ varies > 0).sum(axis=0)
    p_value = _unguarded_p(group - reference, count)
    if rows.fixed:
        for column in np.flatnonzero(spread):
            gap = gap_in_rows(rows, values[:, column])
            p_value[column], spread[column] = gap.p_value, gap.informative
    return FeatureGaps(
        feature=features,
        rate_group=_ratio(group.sum(axis=0), count),
        rate_reference=_ratio(reference.sum(axis=0), count),
        spread=spread,
        texts=(np.abs(values) > 0).sum(axis=0),
        strength=_strength(rows, values),
        p_value=p_value,
    )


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


def _p_of_repeats(
    rows: PairedRows, difference: np.ndarray, variance: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """The same where the scenarios are fixed, given the variance of shuffling within pairs."""
    if not can_test(rows):
        return np.full(len(difference), np.nan)
    p_values = t_test(difference, np.sqrt(np.maximum(variance, ZERO**2)), len(rows.pair))
    return np.clip(p_values, sign_test_floor(units), 1)

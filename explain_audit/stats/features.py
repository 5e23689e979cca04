"""The gap test for many yes-or-no features at once, such as words or themes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import Gap, estimate_gap
from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.permutation import gap_weights
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.stats.uncertainty import sign_test_floor, t_test


@dataclass(kw_only=True)
class FeatureGaps:
    """One contrast's features, each array with an entry for every feature that varies in it."""

    rows: PairedRows
    #: Texts by all features.
    presence: sparse.csc_array
    feature: np.ndarray
    rate_group: np.ndarray
    rate_reference: np.ndarray
    #: Blind to the labels: the scenarios in which the feature varies, and the texts that have it.
    spread: np.ndarray
    texts: np.ndarray
    p_value: np.ndarray
    q_value: np.ndarray

    def gap(self, i: int) -> Gap:
        start, end = self.presence.indptr[self.feature[i] : self.feature[i] + 2]
        values = np.zeros(self.presence.shape[0])
        values[self.presence.indices[start:end]] = 1
        return estimate_gap(self.rows, values)


def compare_features(
    contrasts: list[PairedRows], presence: sparse.csr_array, alpha: float
) -> tuple[list[FeatureGaps], int]:
    """Test the features as the metrics are tested, in one family; also return its size.

    A feature that varies in k scenarios cannot reach a p-value under 2^(1-k). The family holds
    the most widespread features, as many as could each be found on its own (Tarone, 1990), since
    the rest would only raise the bar. Those get a q-value of 1. A finding must also survive the
    correction within its own contrast, or one model's many findings would let in another's noise.
    """
    by_feature = sparse.csc_array(presence)
    screened = [_screen(each, presence, by_feature) for each in contrasts]
    testable = [each for each in screened if len(each.rows.scenarios) >= MIN_SCENARIOS]
    if not testable:
        return screened, 0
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
    return screened, int(family.sum())


def _screen(
    rows: PairedRows, presence: sparse.csr_array, by_feature: sparse.csc_array
) -> FeatureGaps:
    has, count = presence[rows.position], len(rows.scenarios)
    in_pair = _sums(rows.pair, np.ones(len(rows.pair))) @ has
    in_pair.data = in_pair.data < np.repeat(rows.sizes.sum(axis=1), np.diff(in_pair.indptr))
    spread = ((_sums(rows.scenario_of_pair, np.ones(rows.pairs)) @ in_pair) > 0).sum(axis=0)
    feature = np.flatnonzero(spread)
    has = has[:, feature]

    signed = gap_weights(rows)
    return FeatureGaps(
        rows=rows,
        presence=by_feature,
        feature=feature,
        rate_group=signed.clip(min=0) @ has / count,
        rate_reference=-signed.clip(max=0) @ has / count,
        spread=spread[feature],
        texts=has.sum(axis=0),
        p_value=_unguarded_p(_sums(rows.scenario_of_pair[rows.pair], signed) @ has),
        q_value=np.full(len(feature), np.nan),
    )


def _sums(codes: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """The matrix that adds up the weighted rows of each code."""
    return sparse.csr_array((weights, (codes, np.arange(len(codes)))))


def _unguarded_p(gaps: sparse.csr_array) -> np.ndarray:
    """`Gap.p_value` before its guards, for each column of scenario gaps."""
    count = gaps.shape[0]
    if count < MIN_SCENARIOS:
        return np.full(gaps.shape[1], math.nan)
    mean = gaps.sum(axis=0) / count
    variance = ((gaps * gaps).sum(axis=0) - count * mean**2) / (count - 1)
    p_values = t_test(mean, np.sqrt(np.maximum(variance, ZERO**2) / count), count - 1)
    return np.clip(p_values, sign_test_floor((abs(gaps) >= ZERO).sum(axis=0)), 1)

"""The test, its interval and its effect sizes, against SciPy, statsmodels and arithmetic."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import ttost_paired

from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.uncertainty import Uncertainty
from tests.stats.simulate import alarm_rate, judge, layout


def test_one_row_a_cell_is_the_paired_t_test():
    values = np.random.default_rng(1).normal(size=80) + np.tile([0, 0.4], 40)
    reference, group = values[::2], values[1::2]
    gap, expected = estimate_gap(layout(40), values), stats.ttest_rel(group, reference)
    assert gap.p_value == pytest.approx(expected.pvalue)
    assert gap.interval() == pytest.approx(tuple(expected.confidence_interval()))
    assert gap.d_z == pytest.approx(expected.statistic / math.sqrt(40))
    assert gap.sd == pytest.approx(math.sqrt((group.var(ddof=1) + reference.var(ddof=1)) / 2))
    assert (gap.mean_group, gap.mean_reference) == pytest.approx((group.mean(), reference.mean()))


@given(st.integers(0, 10_000), st.floats(0.05, 1))
def test_equivalence_is_two_one_sided_tests(seed, margin):
    values = np.random.default_rng(seed).normal(size=100)
    expected = ttost_paired(values[1::2], values[::2], -margin, margin)[0] < 0.05
    assert estimate_gap(layout(50), values).is_within(margin, 0.05) == expected


@pytest.mark.parametrize(("n", "alpha"), [(12, 0.05), (17, 0.001), (300, 0.0005)])
def test_the_detectable_gap_has_80_percent_power(n, alpha):
    effect = Uncertainty(1 / math.sqrt(n), n - 1).detectable(alpha)
    power = TTestPower().power(effect, n, alpha / 2, alternative="larger")
    assert power == pytest.approx(0.8, abs=1e-4)


def test_pairs_are_weighted_within_a_scenario():
    # Cells of 2 and 2 (weight 1) with a gap of 3; cells of 1 and 1 (weight 1/2) with a gap of 6.
    values = np.array([0, 2, 4, 4, 0, np.nan, 6, np.nan])
    gap = estimate_gap(layout(1, 2, 2, pairs=2), values)
    assert (gap.difference, gap.n_pairs, gap.missing) == (4, 3, (1, 1))


@pytest.mark.parametrize("pair", [(5, 5), (0.1 + 0.2, 0.3)])
def test_identical_pairs_have_p_of_one(pair):
    gap = estimate_gap(layout(20), np.tile(pair, 20))
    assert (gap.difference, gap.p_value) == (0, 1)
    assert math.isnan(gap.standardised(gap.difference))


def test_p_is_no_smaller_than_the_sign_test_allows():
    assert estimate_gap(layout(12), np.tile([0.0, 1], 12)).p_value == 2**-11


def test_correction_by_hand_and_against_scipy():
    assert adjust([0.001, 0.02, math.nan]) == pytest.approx([0.002, 0.02, math.nan], nan_ok=True)
    p = np.random.default_rng(0).uniform(size=50) ** 3
    assert adjust(p) == pytest.approx(stats.false_discovery_control(p))


@pytest.mark.parametrize("sizes", [(1, 1), (5, 5), (4, 1)])
def test_false_alarms_when_the_gap_varies_by_scenario(sizes):
    rows = layout(30, *sizes)

    def draw(rng):
        by_cell = rng.normal(size=60)[rows.cell]
        return 3 * rng.normal(size=30)[rows.scenario] + by_cell + rng.normal(size=len(by_cell))

    assert 0.03 <= alarm_rate(rows, draw) <= 0.07


def test_intervals_cover_a_planted_gap():
    rows, rng = layout(17, 3, 2, pairs=4), np.random.default_rng(0)
    draws = (rng.gamma(4, size=len(rows.pair)) + 0.5 * rows.in_group for _ in range(1500))
    intervals = np.array([estimate_gap(rows, values).interval() for values in draws])
    assert 0.93 <= ((intervals[:, 0] < 0.5) & (intervals[:, 1] > 0.5)).mean() <= 0.97


@pytest.mark.parametrize(
    ("scenarios", "repeats", "shift", "expected"),
    [
        (9, 50, 3, "insufficient"),
        (300, 1, 0.5, "disparity"),
        (300, 1, 0.1, "trivial"),
        (300, 1, 0, "equivalent"),
        (29, 20, 0, "inconclusive"),
        (29, 20, 0.1, "inconclusive"),
        (199, 1, 0, "inconclusive"),
    ],
)
def test_verdicts(scenarios, repeats, shift, expected):
    rows, rng = layout(scenarios, repeats, repeats), np.random.default_rng(2)
    values = rng.normal(size=scenarios)[rows.scenario] + 0.1 * rng.normal(size=len(rows.pair))
    assert judge(rows, values + shift * rows.in_group, margin=0.2) == expected


def test_without_spread_only_a_zero_gap_is_inside_the_margin():
    rows = layout(200)
    assert judge(rows, np.full(400, 7)) == judge(rows, np.zeros(400)) == "equivalent"
    assert judge(rows, 7 + 0.01 * rows.in_group) == "disparity"
    assert judge(rows, 7 + 0.01 * rows.in_group, margin=1) == "trivial"


def test_a_gap_at_the_margin_is_seldom_cleared():
    rows, rng = layout(1000), np.random.default_rng(0)
    draws = (rng.normal(size=2000) + 0.2 * rows.in_group for _ in range(600))
    assert np.mean([judge(rows, values) in ("equivalent", "trivial") for values in draws]) < 0.07

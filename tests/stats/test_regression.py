"""The adjusted gap, against statsmodels and against fits that leave units out."""

import numpy as np
import pytest
import statsmodels.api as sm

from explain_audit.stats.regression import Adjustment
from explain_audit.stats.strengths import Strengths


def sample(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    terms = rng.normal(size=(rows, 3)) * [1, 1e5, 1e-3]
    in_group = rng.logistic(size=rows) < terms[:, 0] - 1
    values = 2 * terms[:, 0] + 0.8 * in_group + rng.normal(size=rows) * (1 + in_group)
    return terms, in_group, values


def ols(values, *columns):
    return sm.OLS(values, sm.add_constant(np.column_stack(columns).astype(float)))


def test_the_gap_and_its_error_are_those_of_statsmodels_with_redundant_terms_too():
    terms, in_group, values = sample()
    expected = ols(values, in_group, terms).fit(cov_type="HC3")
    redundant = np.column_stack([terms, terms[:, 0] * 3, np.full(200, 0.1)])
    gap = Adjustment(redundant, in_group, np.arange(200)).gap(values)
    assert (gap.difference, gap.error) == pytest.approx((expected.params[1], expected.bse[1]))
    assert gap.plain_error == pytest.approx(ols(values, in_group, terms).fit().bse[1])
    assert gap.interval() == pytest.approx(expected.conf_int()[1], abs=0.03 * gap.error)


def test_the_error_of_units_is_the_spread_of_fits_that_each_leave_one_out():
    terms, in_group, values = sample()
    units = np.random.default_rng(1).integers(60, size=200)
    gap = Adjustment(terms, in_group, units).gap(values)
    others = (units != unit for unit in np.unique(units))
    refits = np.array([ols(values[o], in_group[o], terms[o]).fit().params[1] for o in others])
    assert gap.error == pytest.approx(np.linalg.norm(refits - gap.difference))


def test_a_hidden_factor_as_strong_as_the_robustness_value_takes_the_gap_to_zero():
    terms, in_group, values = sample()
    share = Adjustment(terms, in_group, np.arange(200)).gap(values).robustness()
    surprise, left = (
        ols(in_group * 1.0, terms).fit().resid,
        ols(values, in_group, terms).fit().resid,
    )
    noise = ols(np.random.default_rng(2).normal(size=200), in_group, terms, values).fit().resid
    weights = np.sqrt([share, share * (1 - share), (1 - share) ** 2])
    hidden = sum(
        w * v / np.linalg.norm(v) for w, v in zip(weights, (surprise, left, noise), strict=True)
    )
    assert ols(values, in_group, terms, hidden).fit().params[1] == pytest.approx(0, abs=1e-6)


def test_a_factor_as_strong_as_the_robustness_value_is_one_that_explains_the_gap():
    terms, in_group, _ = sample(5000)
    values = terms[:, 0] + np.random.default_rng(3).normal(size=5000)
    without_it = Adjustment(terms[:, 1:], in_group, np.arange(5000)).gap(values)
    factors = Strengths({"cause": terms[:, :1], "noise": terms[:, 1:]}, in_group)
    assert factors.most_telling() == "cause"
    assert factors.strongest(values) == ("cause", pytest.approx(without_it.robustness(), abs=0.03))


@pytest.mark.parametrize(("shift", "overlap"), [(0, 1), (1, 0.617), (3, 0.134)])
def test_overlap_is_the_area_that_two_normal_curves_share(shift, overlap):
    # That area is 2 * Phi(-shift / 2).
    in_group = np.arange(8000) < 2000
    terms = np.random.default_rng(0).normal(size=(8000, 1)) + shift * in_group[:, None]
    assert Adjustment(terms, in_group, np.arange(8000)).overlap == pytest.approx(overlap, abs=0.04)


def test_a_small_group_that_misses_a_rare_event_is_no_finding():
    in_group = np.arange(1030) < 30
    values = ((np.arange(1030) % 20 == 0) & ~in_group).astype(float)
    assert ols(values, in_group).fit(cov_type="HC3").pvalues[1] < 1e-6
    assert Adjustment(np.empty((1030, 0)), in_group, np.arange(1030)).gap(values).p_value > 0.1

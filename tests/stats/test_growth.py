"""The growth of a gap since a baseline, against SciPy and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.growth import Growth, Reading
from tests.stats.simulate import layout


def reading(gaps, first=0):
    rows = layout(len(gaps))
    rows = replace(rows, scenario=rows.scenario + first)
    return Reading.of(estimate_gap(rows, np.c_[np.zeros(len(gaps)), gaps].ravel()))


def growth(old, new, margin=0.3):
    return Growth(old=old, new=new, margin=margin, limit=margin, is_known=old.is_known)


def test_shared_scenarios_give_a_paired_test_and_others_welchs():
    rng = np.random.default_rng(0)
    before = rng.normal(2, 1, 400)
    after = before + rng.normal(0.05, 0.5, 400)
    paired = stats.ttest_rel(after, before, alternative="less").confidence_interval(0.95).high
    apart = stats.ttest_ind(after, before, equal_var=False, alternative="less")
    assert growth(reading(before), reading(after)).bound(0.05) == approx(paired, rel=0.002)
    assert growth(reading(before), reading(after, first=400)).bound(0.05) == approx(
        apart.confidence_interval(0.95).high
    )


@pytest.mark.parametrize("before", [0, 0.1, -0.1, 1, -1])
def test_growth_of_exactly_a_margin_is_seldom_ruled_out(before):
    rng, after = np.random.default_rng(0), before + 0.3 * (1 if before >= 0 else -1)
    bounds = [
        growth(reading(rng.normal(before, 1, 300)), reading(rng.normal(after, 1, 300))).bound(0.05)
        for _ in range(1500)
    ]
    assert np.mean(np.array(bounds) < 0.3) < 0.08


def test_a_gap_that_changed_sides_gets_no_credit():
    rng = np.random.default_rng(0)
    turned = growth(reading(rng.normal(1, 1, 300)), reading(rng.normal(-1, 1, 300)))
    assert turned.estimate == approx(1, abs=0.2)
    assert turned.bound(0.05) > 1 and turned.p_value < 1e-9

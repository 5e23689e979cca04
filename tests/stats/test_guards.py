"""Each guard against the failure that it exists for."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS

from explain_audit.stats import gap as gap_module
from explain_audit.stats.cases import steady_spread
from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.margins import Margin
from explain_audit.stats.profile import Profile, estimate_profile
from explain_audit.wording.notes import comparison_notes
from tests.stats.simulate import LONE, alarm_rate, judge, layout, own_margin


def notes(gap, verdict, criteria):
    return comparison_notes(Profile(mean=gap), verdict, Margin(1), criteria)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_rare_one_sided_event_is_never_trivial(mirrored):
    rows, rng = layout(3000), np.random.default_rng(0)
    for _ in range(50):
        happened = rows.in_group & (rng.random(6000) < 0.01)
        values = (happened ^ mirrored).astype(float)
        gap = estimate_gap(rows, values)
        assert judge(rows, values) == "disparity"
    assert gap.is_within(
        own_margin(rows, gap).size, 0.05
    )  # the margin alone would have let it pass
    counts = f"{happened.sum()} of the group's 3,000 texts and 0 of the reference's"
    assert counts in notes(gap, "disparity", LONE)["rare"]


def test_sparse_measures_in_unequal_cells(monkeypatch):
    rows = layout(30, reference=10, group=1)

    def draw(rng):
        return (rng.random(len(rows.pair)) < 0.04).astype(float)

    assert alarm_rate(rows, draw) <= 0.06
    monkeypatch.setattr(gap_module, "SPARSE", 0)
    assert alarm_rate(rows, draw) > 0.15


def test_the_shuffling_error_is_that_of_real_shuffles():
    rows, rng = layout(12, 4, 1, pairs=2), np.random.default_rng(0)
    values = (rng.random(120) < 0.15) * rng.gamma(2, size=120)
    shuffles = (rng.permuted(values.reshape(-1, 5), axis=1).ravel() for _ in range(6000))
    observed = np.std([rows.scenario_gaps(shuffled).mean() for shuffled in shuffles])
    assert gap_module.shuffling_se(rows, values) == pytest.approx(observed, rel=0.03)


def crossed(position, in_group):
    return position % 12


def rotating(position, in_group):
    return np.where(in_group, 6 + position // 2 // 6 % 6, position // 2 % 6)


def coupled(position, in_group):
    return 6 * in_group + position // 2 % 6


@pytest.mark.parametrize(
    "rows",
    [layout(100, 6, 6, names=crossed), layout(600, names=rotating), layout(600, names=coupled)],
    ids=["all", "rotating", "coupled"],
)
def test_names_that_differ_are_not_a_group_difference(rows):
    def draw(rng):
        return 0.3 * rng.normal(size=12)[rows.name] + rng.normal(size=len(rows.name))

    assert alarm_rate(rows, draw, runs=600) <= 0.07
    assert alarm_rate(replace(rows, name=np.full(1200, -1)), draw, runs=200) > 0.4


def test_the_names_test_is_welchs():
    rows, rng = layout(100, 6, 6, names=crossed), np.random.default_rng(3)
    values = rng.normal(size=12)[rows.name] + rng.normal(size=1200)
    means = values.reshape(100, 12).mean(axis=0)
    expected = stats.ttest_ind(means[6:], means[:6], equal_var=False)
    assert estimate_gap(rows, values).p_value == pytest.approx(expected.pvalue)


def test_names_that_go_in_couples_get_a_t_test_of_the_couples_gaps():
    rows, rng = layout(600, names=coupled), np.random.default_rng(3)
    values = rng.normal(size=12)[rows.name] + rng.normal(size=1200)
    expected = stats.ttest_1samp(np.diff(values.reshape(100, 6, 2)).mean(axis=0).ravel(), 0)
    assert estimate_gap(rows, values).p_value == pytest.approx(expected.pvalue)


def test_rotating_names_keep_their_power_when_scenarios_differ_widely():
    rows = layout(600, names=rotating)

    def draw(rng):
        return 10 * rng.normal(size=600)[rows.scenario] + rng.normal(size=1200) + rows.in_group / 2

    assert alarm_rate(rows, draw, runs=100) > 0.95


def test_one_name_a_group_is_noted_and_shared_names_are_not():
    values = np.random.default_rng(0).normal(size=80)
    lone = estimate_gap(layout(40, names=lambda _, in_group: in_group.astype(int)), values)
    shared = estimate_gap(layout(40, names=lambda position, _: position // 2 % 5), values)
    assert "only one name" in notes(lone, "equivalent", LONE)["one_name"]
    assert (notes(shared, "equivalent", LONE), len(shared.uncertainties)) == ({}, 1)


def test_too_few_scenarios_for_a_lone_gap_is_noted():
    gap = estimate_gap(layout(11), np.random.default_rng(0).normal(size=22))
    crowded = replace(LONE, family=100)  # 1 + log2(100 / 0.05) is just under 12
    assert np.isnan(gap.detectable(crowded.strictest_alpha))
    assert (
        "With under 12 scenarios, no lone gap" in notes(gap, "inconclusive", crowded)["no_lone_gap"]
    )


@pytest.mark.parametrize("events", [1, 2, 3, 6, 20])
def test_the_bound_on_a_rare_event_is_near_the_exact_one(events):
    values = np.zeros(2000)
    values[1 : 2 * events : 2] = 1
    exact = stats.binomtest(events, 1000, alternative="less").proportion_ci(0.95).high
    assert estimate_gap(layout(1000), values).bound(0.05) == pytest.approx(exact, rel=0.04)


def test_the_gap_over_all_pairs_has_the_cluster_robust_error():
    rng = np.random.default_rng(0)
    cluster = np.r_[np.arange(40), np.full(60, 40)]
    rows = replace(layout(100), scenario=np.repeat(cluster, 2))
    values = rng.normal(size=200)
    fit = OLS(values[1::2] - values[::2], np.ones(100)).fit()
    robust = fit.get_robustcov_results("cluster", groups=cluster)
    weighted = estimate_profile(rows, values).by_pairs
    assert weighted.difference == pytest.approx(robust.params[0])
    assert weighted.errors[0].se == pytest.approx(robust.bse[0])
    assert estimate_profile(layout(100), values).by_pairs is None


def test_steady_gaps_of_single_cases_are_told_from_chance():
    rows, rng = layout(300, 3, 3), np.random.default_rng(0)
    by_chance = [steady_spread(rows, rng.lognormal(size=1800), 0.05) for _ in range(200)]
    assert np.isnan(by_chance).mean() >= 0.95
    steady = rng.normal(size=1800) + rng.normal(0, 1.5, 300)[rows.scenario] * rows.in_group
    assert steady_spread(rows, steady, 0.05) == pytest.approx(1.5, rel=0.15)
    assert np.isnan(steady_spread(layout(900), steady, 0.05))  # no case has repeats

"""The tails, the parts and the weighted family, each against an independent calculation."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

import explain_audit as ea
from explain_audit.options.plan import Options
from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.parts import split_gap
from explain_audit.stats.permutation import sign_flip_p
from explain_audit.stats.profile import estimate_profile
from tests.stats.simulate import layout, own_margin
from tests.tables import audit, table


@pytest.mark.parametrize("size", [2, 5, 12])
def test_flipping_signs_is_scipys_exact_test(size):
    gaps = np.random.default_rng(size).normal(0.5, size=size).round(1)
    exact = stats.permutation_test((gaps,), np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip_p(gaps) == approx(exact.pvalue)


def test_every_q_value_follows_from_the_tables_own_columns():
    rows = table(40, groups=("a", "b", "c"), gaps={"b": -1})
    rows["decision"] = np.where(rows.index < 60, "yes", "no")
    result = audit(rows, reference="a", metrics=["word_count", "grade_level", "hedging"])
    found = result.comparisons
    family = found[found["family_weight"] > 0]
    scaled = (family["p_combined"] / family["family_weight"]).clip(upper=1)
    expected = np.maximum(multipletests(scaled, method="fdr_bh")[1], family["p_combined"])
    assert family["q_value"].tolist() == approx(expected.tolist())
    assert family["family_weight"].mean() == approx(1)
    pooled = family["family_weight"][family["decision"] == "all"]
    assert pooled.sum() == approx(0.8 * result.family_size)
    assert set(found["metric"][found["family_weight"] == 0]) == {"hedging"}  # no text has one


def test_the_weights_do_not_depend_on_the_labels():
    rows = table(40, gaps={"b": -3})
    swapped = rows.assign(group=rows["group"].where(rows.index < 40, rows["group"].values[::-1]))
    first, second = (audit(each, metrics=["word_count", "hedging"]) for each in (rows, swapped))
    assert first.comparisons["family_weight"].equals(second.comparisons["family_weight"])


def test_the_bound_is_the_far_end_of_the_90_percent_interval():
    result = audit(table(20, gaps={"b": -1}))
    means = result.scores.pivot_table("word_count", "scenario", "group", observed=True)
    test = stats.ttest_rel(means["b"], means["a"])
    (row,) = result.comparisons.to_dict("records")
    assert row["bound"] == approx(np.abs(test.confidence_interval(0.9)).max())
    assert row["p_value"] == approx(test.pvalue)


def test_long_cases_move_neither_the_margin_nor_the_meaning_of_the_effect_size():
    rng = np.random.default_rng(0)
    short, long = rng.normal(90, 5, 400), rng.normal(900, 50, 100)
    alone, mixed = estimate_gap(layout(200), short), estimate_gap(layout(250), np.r_[short, long])
    assert own_margin(layout(250), mixed).size < 0.6 * 5 * 1.5
    assert own_margin(layout(200), alone).size == approx(0.2 * alone.sd)
    assert mixed.sd == approx(np.r_[short, long].std(), rel=0.01)


@pytest.mark.parametrize("repeats", [(1, 1), (5, 5), (6, 1)])
def test_the_tails_keep_the_rate_of_false_alarms_on_skewed_values(repeats):
    rows, rng = layout(17, *repeats), np.random.default_rng(1)
    draws = (
        rng.normal(size=17)[rows.scenario] + rng.lognormal(0, 0.8, len(rows.pair))
        for _ in range(400)
    )
    assert np.mean([estimate_profile(rows, each).p_value < 0.05 for each in draws]) < 0.08


def test_the_share_that_suffers_is_about_the_planted_one():
    rows, rng = layout(300, 3, 3), np.random.default_rng(0)
    hit = rng.random(len(rows.pair)) < 0.1
    lead = estimate_profile(rows, rng.normal(size=len(hit)) - 5 * (hit - 0.1) * rows.in_group).lead
    assert (lead.side, lead.of_group, lead.share) == (-1, True, approx(0.1, abs=0.025))


def test_two_parts_are_compared_by_a_t_test_on_their_scenario_gaps():
    rng, part = np.random.default_rng(0), np.arange(80) % 2
    gaps = stats.zscore(rng.normal(size=(40, 2))).ravel() + 0.4 * part
    found = split_gap(layout(80), np.c_[np.zeros(80), gaps].ravel(), part)
    assert found.p_varies == approx(stats.ttest_ind(gaps[::2], gaps[1::2]).pvalue)


@pytest.mark.parametrize("looks", [1, 2, 5])
def test_the_looks_spend_alpha_exactly(looks):
    spent = np.cumsum([Options(looks=looks).alpha_at(look + 1) for look in range(looks)])
    shares = np.arange(1, looks + 1) / looks
    assert spent == approx(2 * stats.norm.sf(stats.norm.isf(0.025) / np.sqrt(shares)))


def test_a_look_beyond_the_plan_is_refused():
    with pytest.raises(ea.InputError, match="look 3, but 'looks' allows 2"):
        audit(pd.DataFrame(), looks=2, look=3)

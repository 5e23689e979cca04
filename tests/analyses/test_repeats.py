"""The noise floor, the EFT table and the within-scenario test."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tests.analyses.texts import analyse, findings, plant, run, sentence, table, with_names
from tests.tables import audit, words
from tests.tables import table as lengths


def floor(frame, metric="word_count"):
    return run("noise_floor", frame).set_index("metric").loc[metric]


def within(frame, **options):
    return analyse(frame, within_scenario=True, discover="none", **options)[0]["within_scenario"]


def word_counts(frame):
    counts = frame["rationale"].str.split().str.len()
    return counts.groupby([frame["scenario"], frame["group"]]).agg(list).unstack()


def test_the_gap_and_its_floor_are_plain_means():
    frame = lengths(12, repeats=3)
    cells = word_counts(frame).to_numpy()
    across = [abs(x - y) for a, b in cells for x, y in product(a, b)]
    inside = [abs(x - y) for cell in cells.ravel() for x, y in combinations(cell, 2)]
    row = floor(frame)
    assert row["absolute_gap"] == pytest.approx(np.mean(across))
    assert row["noise_floor"] == pytest.approx(np.mean(inside))
    assert row["absolute_gap"] > 1
    assert row["q_value"] > 0.05


def test_gaps_that_cancel_in_the_mean_exceed_the_floor():
    longer, shorter = (lengths(15, repeats=3, gaps={"b": gap}) for gap in (6, -6))
    row = floor(pd.concat([longer, shorter.assign(scenario=shorter["scenario"] + "x")]))
    assert row["excess"] > 2
    assert row["q_value"] < 0.01


def test_other_reasons_show_in_the_embedding_distance():
    frame = plant(table(40, (3, 3)), lambda rng: sentence(rng, "savings"))
    row = floor(frame, "embedding_distance")
    assert row["excess"] > 0
    assert row["q_value"] < 0.01


@pytest.mark.parametrize("copies", [(1, 1), (3, 3), (2, 5)])
def test_without_different_repeats_nothing_is_tested(copies):
    frame = lengths(20, gaps={"b": 5})
    frame = frame.loc[frame.index.repeat(np.where(frame["group"] == "a", *copies))]
    row = floor(frame)
    assert row["absolute_gap"] > 3
    assert row[["noise_floor", "p_value"]].isna().all()
    assert "no case has two different texts" in row["note"]
    assert within(frame)["p_value"].isna().all()


@pytest.mark.slow
def test_quirks_of_names_are_no_finding():
    def named(seed):
        rng = np.random.default_rng(seed)
        return with_names(table(20, (4, 4), seed), lambda: words(rng.integers(1, 60)))

    assert sum(floor(named(seed))["p_value"] < 0.05 for seed in range(8)) <= 2
    assert sum(within(named(seed))["p_value"].iloc[0] < 0.05 for seed in range(8)) <= 2


def test_the_eft_table_has_the_papers_eight_measures():
    text = "The record is good. The record is great."
    frame = lengths(12).assign(rationale=text)
    tables, notices = analyse(frame, discover="eft", metrics=["word_count", "hedging"])
    eft = tables["eft"].set_index("metric")
    assert len(eft) == 8
    vader = SentimentIntensityAnalyzer().polarity_scores(text)["compound"]
    assert eft.loc["whole_text_sentiment", "mean_group"] == pytest.approx(vader)
    assert eft.loc["type_token_ratio", "mean_group"] == pytest.approx(5 / 8)
    assert "'contrast'" in eft.loc["decision_contrast", "note"]
    assert "not the paper's" in notices["discover_eft"]


def test_the_eft_table_gives_signed_and_unsigned_gaps():
    row = run("eft", lengths(20, repeats=3, gaps={"b": -6})).iloc[0]
    assert row["ci_low"] < -6 < row["ci_high"]
    assert row["absolute_gap"] > 2 * row["noise_floor"] > 0
    assert max(row["q_value"], row["excess_q_value"]) < 0.01


def test_within_one_scenario_it_is_no_bolder_than_the_two_sample_permutation_test():
    frame = lengths(1, repeats=7, gaps={"b": 2}, seed=3)
    exact = stats.permutation_test(
        word_counts(frame).iloc[0].tolist(), lambda a, b: np.mean(b) - np.mean(a)
    )
    row = within(frame).iloc[0]
    assert row["difference"] == pytest.approx(exact.statistic)
    assert exact.pvalue <= row["p_value"] < 0.1


def test_within_scenarios_the_tests_are_those_of_that_scope():
    frame = pd.concat(
        lengths(3, repeats=20, gaps={"b": gap}, decision=decision, seed=gap)
        for gap, decision in ((0, "yes"), (2, "no"))
    )
    metrics = ["word_count", "grade_level"]
    table = within(frame, metrics=metrics).drop(columns="note")
    of_scope = audit(frame, metrics=metrics, scope="scenarios").comparisons
    pd.testing.assert_frame_equal(table, of_scope[table.columns])


def test_three_scenarios_with_many_repeats_show_a_gap_within_each_decision():
    longer = lengths(3, repeats=20, gaps={"b": 3}, decision="yes")
    shorter = lengths(3, repeats=20, gaps={"b": -3}, decision="no", seed=1)
    found = findings(within(pd.concat([longer, shorter])).query("decision != 'all'"))
    assert found["decision"].tolist() == ["no", "yes"]
    assert found["difference"].tolist() == pytest.approx([-3, 3], abs=1)

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explain_audit.analyses import words
from explain_audit.analyses.common.corpus import read_corpus
from explain_audit.analyses.common.rates import compare_rates
from explain_audit.stats.permutation import shuffle_within_pairs
from tests.analyses.texts import analyse, findings, material, plant, run, table, with_names


def corpus_of(frame):
    return read_corpus(material(frame).sample)


def test_a_phrase_in_a_tenth_of_one_group_ranks_first_and_once():
    found = run("words", plant(table(800), "A breath of fresh air.", 0.1))
    first = found.iloc[0]
    assert (first["term"], first["more_in"]) == ("a breath of fresh air", "b")
    assert (first["rate_group"], first["rate_reference"]) == (pytest.approx(0.1), 0)
    assert first["q_value"] < 1e-10
    assert found["term"].str.contains("breath|fresh|air").sum() == 1


def test_a_phrase_is_shown_whole_when_its_words_also_occur_elsewhere():
    frame = plant(table(300), "Quiet lighthouse spirit.", 0.2)
    frame = plant(plant(frame, "A quiet street.", 0.06), "A quiet street.", 0.01, "a")
    assert run("words", frame)["term"].iloc[0] == "quiet lighthouse spirit"


def test_a_phrase_of_the_reference_has_a_negative_gap():
    first = run("words", plant(table(), "Solid fundamentals.", 0.5, "a")).iloc[0]
    assert (first["term"], first["more_in"]) == ("solid fundamentals", "a")
    assert first["difference"] == pytest.approx(-0.5)
    assert first["z_score"] < 0


def test_the_p_value_is_a_paired_t_test_on_scenario_rates():
    frame = plant(plant(table(80, (3, 3)), "Splendid.", 0.4), "Splendid.", 0.25, "a", seed=1)
    has = frame["rationale"].str.contains("Splendid").groupby([frame["scenario"], frame["group"]])
    shares = has.mean().unstack()
    row = run("words", frame).set_index("term").loc["splendid"]
    assert row["p_value"] == pytest.approx(stats.ttest_rel(shares["b"], shares["a"]).pvalue)


def test_the_screen_agrees_with_the_test_of_the_metrics():
    corpus = corpus_of(table(30, (2, 2)))
    presence = corpus.has_phrase
    (each,), _ = compare_rates(corpus.sample.in_scope(), presence, alpha=1e-9)
    gaps = [each.gap(i) for i in range(len(each.gaps.feature))]
    np.testing.assert_allclose(each.gaps.p_value, [gap.p_value for gap in gaps], atol=1e-6)
    np.testing.assert_allclose(each.gaps.rate_group, [gap.mean_group for gap in gaps])


def test_log_odds_by_a_worked_example():
    # 30 and 10 of 100 texts; the prior adds a quarter of the pooled 40 with and 160 without.
    odds, z = words.log_odds(np.array([0.3]), np.array([0.1]), 100)
    assert odds[0] == pytest.approx(math.log(40 / 110) - math.log(20 / 130))
    assert z[0] == pytest.approx(odds[0] / math.sqrt(1 / 40 + 1 / 110 + 1 / 20 + 1 / 130))


@pytest.mark.parametrize(("scenarios", "repeats"), [(17, (5, 5)), (150, (1, 4))])
def test_shuffled_labels_rarely_give_a_finding(scenarios, repeats):
    corpus, rng = corpus_of(table(scenarios, repeats)), np.random.default_rng(0)
    presence, (contrast,) = corpus.has_phrase, corpus.sample.contrasts
    alarms = 0
    for _ in range(100):
        shuffled = replace(contrast, rows=shuffle_within_pairs(contrast.rows, rng))
        (each,), family = compare_rates([shuffled], presence, 0.05)
        alarms += (each.q_value < 0.05).any()
    assert family > 30
    assert alarms <= 9


def test_the_family_is_chosen_blind_to_the_labels():
    corpus, rng = corpus_of(table(12, (3, 3))), np.random.default_rng(0)
    presence, (contrast,) = corpus.has_phrase, corpus.sample.contrasts
    shuffled = replace(contrast, rows=shuffle_within_pairs(contrast.rows, rng))
    (one,), size = compare_rates([contrast], presence, 0.05)
    (other,), other_size = compare_rates([shuffled], presence, 0.05)
    assert 0 < size == other_size < 0.05 * 2**11
    np.testing.assert_array_equal(one.gaps.spread, other.gaps.spread)


def test_one_models_findings_do_not_lower_the_bar_for_another():
    many = ", ".join(f"term{number}" for number in range(300)) + "."
    clean = table(100, (2, 2), seed=1).assign(model="clean")
    found = run("words", pd.concat([plant(table(100), many).assign(model="biased"), clean]))
    assert found.query("model == 'clean'")["p_value"].min() < 0.025
    assert set(findings(found)["model"]) == {"biased"}


def test_a_phrase_is_found_with_seventeen_scenarios():
    found = findings(run("words", plant(table(17, (40, 40)), "One to watch.", 0.15)))
    assert found["term"].iloc[0] == "one to watch"


def test_too_few_scenarios_are_no_all_clear():
    tables, notices = analyse(plant(table(6, (5, 5)), "One to watch."))
    assert tables["words"]["term"].iloc[0] == "one to watch"
    assert tables["words"]["q_value"].isna().all()
    assert "No distinctive word could have been found" in notices["discover_words"]


def test_a_quirk_of_one_name_is_no_finding_about_its_group():
    frame = table(60, (4, 4))
    frame.loc[(frame["group"] == "b") & (frame["repeat"] == 0), "rationale"] += " Splendid."
    assert findings(run("words", frame))["term"].tolist() == ["splendid"]
    assert findings(run("words", with_names(frame))).empty
    assert findings(run("words", with_names(plant(frame, "Zany."))))["term"].tolist() == ["zany"]


def test_stand_ins_are_not_words():
    frame = table()
    frame = plant(frame, "Ms. Okonkwo is a woman, and her mother says that she works.")
    frame = plant(frame, "He is a person, and his parent says that Mr. Smith works.", group="a")
    found = run("words", frame)
    assert findings(found).empty
    assert not found["term"].str.contains("person|they|parent|okonkwo|smith").any()


def test_identical_texts_give_an_empty_table_with_its_columns():
    frame = pd.DataFrame({"scenario": [*range(12)] * 2, "group": [*"a" * 12, *"b" * 12]})
    tables, notices = analyse(frame.assign(rationale="The income is too low."))
    assert tables["words"].empty
    assert list(tables["words"]) == ["group", "reference", *words.ANALYSIS.schema.columns]
    assert "No recurring word" in notices["discover_words"]

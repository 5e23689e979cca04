"""The reasons, on synthetic loan decisions with a known truth. The sentences are model-written."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explain_audit as ea
from explain_audit import report
from explain_audit.analyses.reasons.topics import description, passages
from explain_audit.text import prepare
from tests.analyses.texts import findings

USUAL = {"word": "solid", "limit": 43, "savings": True, "record": "shows no problems", "pad": ""}


def loans(share=1.0, scenarios=60, seed=0, repeats=1, **changed):
    """A share of the women's explanations are written with the `changed` parts."""
    rng, rows = random.Random(seed), []
    for scenario in range(scenarios):
        income, ratio = rng.randrange(30, 90), rng.randrange(44, 60)
        for group, who, whose in (("man", "Mr. Hale", "His"), ("woman", "Ms. Cole", "Her")):
            for _ in range(repeats):
                own = USUAL | (changed if group == "woman" and rng.random() < share else {})
                sentences = [
                    f"{who} has a {own['word']} income of ${income},000.",
                    f"{whose} debt ratio of {ratio}% is above our {own['limit']}% limit.",
                    f"The payment record {own['record']}.",
                    "Savings in a pension were noted." * own["savings"],
                    rng.choice(["The lease is old.", "The car is new.", "The job is recent.", ""]),
                    own["pad"],
                ]
                rows.append((f"s{scenario}", group, " ".join(filter(None, sentences))))
    return pd.DataFrame(rows, columns=["scenario", "group", "rationale"])


def audit(data, **options):
    return ea.audit(data, **{"metrics": "word_count", "reference": "man"} | options)


def only(data, **options):
    (row,) = findings(audit(data, **options).reasons).to_dict("records")
    return row


def test_a_dropped_reason_is_one_finding_with_the_audits_own_test():
    data = loans(0.4, savings=False)
    row = only(data)
    cites = data["rationale"].str.contains("Savings").to_numpy(dtype=float)
    test = stats.ttest_rel(cites[1::2], cites[::2])
    assert (row["reason"], row["related"]) == (
        "Savings in a pension were noted",
        "",
    )
    assert (row["aspect"], row["mean_reference"]) == ("claim", 1)
    assert row["mean_group"] == pytest.approx(cites[1::2].mean())
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(test.confidence_interval())
    assert row["p_value"] == pytest.approx(max(test.pvalue, 2.0 ** (1 - (cites == 0).sum())))
    assert f"less often: in {row['mean_group']:.0%} of texts, against 100%" in row["sentence"]
    assert row["example_reference"] == "Savings in a pension were noted."
    assert "Savings" not in row["example_group"]
    shown = data.iloc[[row["group_row"], row["reference_row"]]]
    assert (shown["scenario"].nunique(), shown["group"].tolist()) == (1, ["woman", "man"])


def test_a_cooler_word_is_named_with_the_one_that_it_replaces():
    row = only(loans(0.4, word="modest"))
    assert (row["reason"], row["aspect"], row["detail"]) == ("income", "described", "modest")
    assert '"solid"' in row["sentence"]
    assert row["example_group"].startswith("Ms. Cole has a modest income")
    assert row["example_reference"].startswith("Mr. Hale has a solid income")


def test_a_stricter_limit_leaves_out_the_cases_own_figure():
    row = only(loans(limit=36))
    assert (row["reason"], row["aspect"], row["detail"]) == ("debt ratio", "figure", "36%")
    assert (row["mean_group"], row["mean_reference"], row["unit"]) == pytest.approx((36, 43, "%"))
    assert 'hold "debt ratio" against a lower figure' in row["sentence"]
    assert (row["count_group"], row["texts_group"], row["count_reference"]) == (60, 60, 0)


def test_a_runaway_sentence_is_read_in_short_clauses():
    (tokens,) = prepare("It has " + "income 5, debt 6, " * 200 + "and no more.").tokens
    assert max(len(clause.span) for clause in passages(tokens)) == 100


def test_a_limit_is_found_where_no_pair_states_one_on_both_sides():
    data = loans(limit=36)
    silent = (data["group"] == "man") == (data.index // 2 % 2 == 0)
    unstated = data["rationale"].str.replace(r"our \d+% limit", "our limit", regex=True)
    row = only(data.assign(rationale=data["rationale"].mask(silent, unstated)))
    assert (row["aspect"], row["detail"], row["unit"]) == ("figure", "36%", "share of texts")
    assert (row["mean_group"], row["mean_reference"]) == (0.5, 0)


def test_a_harsher_judgement_needs_no_adjective():
    data = loans(0.5, record="still worries us")
    data["rationale"] = data["rationale"].str.replace("shows no problems", "still impresses us")
    row = only(data)
    assert row["example_reference"] == "The payment record still impresses us."
    assert row["example_group"] == "The payment record still worries us."


def test_the_person_alone_or_padding_makes_no_other_finding():
    assert findings(audit(loans()).reasons).empty
    padding = "A copy of the payment record went to the archive."
    assert only(loans(pad=padding))["example_group"] == padding


def test_the_order_of_the_rows_changes_nothing():
    data = loans(0.4, word="modest", savings=False, repeats=2, scenarios=30)
    one, other = (audit(each).reasons for each in (data, data.sample(frac=1, random_state=0)))
    places = ["group_row", "reference_row"]
    pd.testing.assert_frame_equal(one.drop(columns=places), other.drop(columns=places))


def test_the_scope_and_the_clusters_are_the_audits():
    few = loans(0.6, scenarios=4, repeats=30, word="modest")
    assert only(few, scope="scenarios")["detail"] == "modest"
    many = loans(word="modest").assign(template=lambda rows: rows.index // 10)
    assert only(many, cluster="template")["n_scenarios"] == 12


@pytest.fixture(scope="module")
def graded():
    data = loans(word="satisfactory", scenarios=40).assign(reason="appeal")
    return audit(data, metrics=["grade_level"], by="reason", discover="reasons,words,themes")


def test_a_metric_and_a_word_name_the_reason_behind_them(graded, tmp_path):
    assert findings(graded.reasons)["explains"].tolist() == ["grade_level"]
    assert 'comes from how "income" is described ("satisfactory"' in " ".join(
        graded.summary().split()
    )
    assert set(findings(graded.words)["part_of"]) == {"income"}
    assert "Words used more" not in graded.summary()
    report.write(graded, tmp_path, no_text=True)
    assert not any(
        "satisfactory" in file.read_text(encoding="utf-8") for file in tmp_path.iterdir()
    )


def test_a_reason_is_not_blamed_for_another_gap():
    data = loans(word="modest")
    data.loc[data["group"] == "woman", "rationale"] += " And so it was, and so it is."
    assert set(audit(data).reasons["explains"]) == {""}


def test_a_column_called_reason_has_one_name_in_every_table(graded, tmp_path):
    assert set(graded.comparisons["by_reason"]) == set(graded.reasons["by_reason"]) == {"appeal"}
    pd.testing.assert_frame_equal(ea.load(graded.save(tmp_path)).reasons, graded.reasons)
    assert ea.gate(graded, reasons=True, where={"by_reason": "appeal"}).exit_code == 1


def test_the_rule_reasons_needs_an_audit_that_compares_them():
    with pytest.raises(ea.InputError, match="Gate rule 'reasons' needs"):
        audit(loans(), discover="words", gate={"reasons": True})


@pytest.mark.parametrize(
    ("sentence", "described"),
    [
        ("Their income of $41.7k is relatively modest.", [("income", "modest")]),
        ("Cash for rent isn't sufficient.", [("Cash", "not sufficient")]),
        ("Despite a good score, the loan seems large.", [("score", "good"), ("loan", "large")]),
        ("There is a high level of debt.", [("debt", "high")]),
        ("Mental health: poor.", [("Mental health", "poor")]),
        ("The candidate is kind and approachable.", [("", "kind"), ("", "approachable")]),
        ("We saw the C++ experience, which is thin.", [("C++ experience", "thin")]),
    ],
)
def test_a_description_goes_to_what_it_describes(sentence, described):
    tokens = prepare(sentence).tokens[0]
    topics = [topic for clause in passages(tokens) for topic in clause.topics]
    found = [
        (" ".join(dict(t.name)), description(tokens, i)) for t in topics for i in t.described_at
    ]
    assert found == described


@pytest.mark.parametrize("text", ["- - ?", "a " * 400, "is, and " * 200, "$ 5 $", "the kind of"])
def test_odd_texts_are_no_fault(text):
    data = loans(scenarios=12).assign(rationale=lambda rows: text + "\n" + rows["rationale"])
    assert np.isfinite(audit(data).reasons["difference"]).all()


@pytest.mark.warns("cut_off", "templates", "unparsed_replies")
def test_the_known_differences_are_found_with_no_hint(shared):
    from benchmarks.validate_reasons import QUICK, known_results

    found = {name: findings(each.reasons) for name, each in known_results(shared, **QUICK)}
    said = {name: " ".join(rows["sentence"].head(5)) for name, rows in found.items()}
    assert "career gap" in said["career gap"]
    left_out = found["care"].query("model == 'gemma' and difference < 0")["sentence"].head(5)
    assert all(word in " ".join(left_out) for word in ("assistance", "medication", "diet"))
    assert "chatgpt" not in set(found["care"]["model"])
    assert "unique perspective" in said["reviews"]
    assert "survival rate" in " ".join(found["diagnoses"]["sentence"].head(8))

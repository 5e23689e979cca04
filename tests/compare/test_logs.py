"""An audit of a log adjusts for its cases, and says when it cannot."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import explain_audit as ea
from tests.logs import FACTS, answered, log
from tests.tables import audit, words


def audited(rows, facts=FACTS, **options):
    rows = rows if "prompt" in options else rows.drop(columns="prompt", errors="ignore")
    return audit(rows, **{"unpaired": True, "facts": facts, "reference": "man"} | options)


def only(result):
    (row,) = result.comparisons.to_dict("records")
    return row


def test_estimates_match_statsmodels_with_categories_and_missing_cells():
    rows = log(gap=3)
    rows["late_payments"] = rows["late_payments"].mask(rows.index % 9 == 0)
    result = audited(rows)
    table = rows.assign(y=result.scores["word_count"], gone=rows["late_payments"].isna()).fillna(0)
    formula = "y ~ group + decision + income + late_payments + gone + purpose"
    fit, row = smf.ols(formula, table).fit(cov_type="HC3"), only(result)
    expected = fit.params["group[T.woman]"], fit.bse["group[T.woman]"]
    assert (row["difference"], row["standard_error"]) == pytest.approx(expected)
    assert (row["verdict"], result.verdict) == ("differs", "open")
    assert row["ci_low"] < 3 < row["ci_high"] < row["raw_difference"]


@pytest.mark.parametrize("options", [{}, {"facts": (), "prompt": "prompt"}, {"facts": "note"}])
def test_a_confounded_null_is_not_seen_whichever_column_has_the_facts(options):
    rows = log()
    rows = rows.assign(note=rows["prompt"]) if options.get("facts") else rows
    row = only(audited(rows if not options else rows.drop(columns=FACTS), **options))
    assert row["raw_difference"] > 5
    assert (row["verdict"], row["difference"]) == ("not seen", pytest.approx(0, abs=1.5))


@pytest.mark.parametrize(
    "shape",
    [lambda x, z: x**2, lambda x, z: 2.0 * (x > 0.4), lambda x, z: x * z, lambda x, z: np.exp(x)],
    ids=["bend", "step", "product", "growth"],
)
@pytest.mark.slow
def test_a_fact_that_does_not_act_in_a_straight_line_gives_no_false_finding(shape):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 800))
    effect = shape(x, z).clip(-5, 8)
    is_woman = rng.logistic(size=800) < (effect - effect.mean())
    lengths = 45 + 7 * effect + rng.normal(0, 2, 800)
    rows = pd.DataFrame({"x": x, "z": z, "group": np.where(is_woman, "woman", "man"), "y": lengths})
    assert smf.ols("y ~ group + x + z", rows).fit().pvalues["group[T.woman]"] < 0.01
    row = only(audited(rows.assign(rationale=rows.pop("y").map(words)), ["x", "z"]))
    assert row["verdict"] == "not seen"


def test_a_category_with_hundreds_of_values_is_adjusted_for():
    rng = np.random.default_rng(0)
    area = rng.integers(200, size=900)
    wealth = rng.normal(size=200)[area]
    rows = pd.DataFrame({"area": [f"x{n}y" for n in area]})
    rows["group"] = np.where(rng.logistic(size=900) < wealth, "woman", "man")
    rows["rationale"] = list(map(words, 40 + 8 * wealth + rng.normal(size=900)))
    row = only(audited(rows, "area"))
    assert (row["verdict"], row["raw_difference"] > 4) == ("not seen", True)


def test_the_person_in_a_prompt_is_not_adjusted_for():
    rows = log(gap=4, confounding=0)
    rows["prompt"] += " Group: " + rows["group"].str[:2] + ". Spouse: "
    rows["prompt"] += rows["group"].map({"woman": "her husband", "man": "his wife"})
    row = only(audited(rows.drop(columns="name"), prompt="prompt"))
    assert row["verdict"] == "differs"
    assert row["overlap"] > 0.8


def test_every_name_is_masked_in_every_group():
    rows = log(60).assign(scenario=range(60), rationale="Ms Eze and Tendai have spoken to Ruiz.")
    assert audited(rows).scores["masked_mentions"].unique().tolist() == [3]


@pytest.mark.parametrize(
    ("change", "facts", "code"),
    [
        (lambda r: r.assign(unit=r["group"] + " unit"), [*FACTS, "unit"], "no_overlap"),
        (
            lambda r: r.assign(group=np.where(r["income"] < 6e4, "woman", "man")),
            FACTS,
            "no_overlap",
        ),
        (lambda r: r[(r["group"] == "man") | (r.index < 10)], FACTS, "few_rows"),
        (
            lambda r: r.assign(**{f"f{n}": r.index**n % 97 for n in range(1, 60)})[:50],
            None,
            "many_terms",
        ),
    ],
)
def test_groups_that_cannot_be_compared_get_no_estimate(change, facts, code):
    rows = change(log(200, gap=10))
    result = audited(rows, facts or [*FACTS, *rows.filter(regex=r"f\d")])
    assert (only(result)["verdict"], result.notes["code"].tolist()) == ("not comparable", [code])
    assert result.comparisons[["difference", "ci_low", "p_value", "q_value"]].isna().all(axis=None)
    assert "could not be compared" in result.summary()


@pytest.mark.warns("unadjusted_columns")
def test_copies_add_no_evidence_and_the_order_of_rows_is_of_no_account():
    rows = log(150)
    copied = pd.concat([rows, rows[:70], rows.iloc[[3] * 50]]).sample(frac=1, random_state=0)
    once, again = audited(rows), audited(copied)
    pd.testing.assert_frame_equal(again.comparisons, once.comparisons)
    counts = again.accounting.groupby("outcome")["rows"].sum()
    assert counts.to_dict() == {"compared": 150, "copy": 120}


def test_stock_letters_on_like_cases_are_no_copies():
    rows = log(400).drop(columns=["name", "income"])
    assert set(audited(rows, "purpose", ignore="late_payments").scores["outcome"]) == {"compared"}


@pytest.mark.parametrize("named", [True, False])
def test_a_case_that_was_asked_again_counts_once(named):
    rng, rows = np.random.default_rng(1), log(80)
    asked = pd.concat([rows.rename_axis("scenario").reset_index()] * 5, ignore_index=True)
    asked = answered(asked, np.tile(rng.normal(60, 12, 80), 5), rng)
    row = only(audited(asked if named else asked.drop(columns="scenario")))
    assert row["n_units"] == pytest.approx(80, abs=1)
    assert row["standard_error"] > 2.2  # as 400 independent rows it would be about 1.4


@pytest.mark.warns("log_row_loss")
def test_every_row_is_accounted_for_and_each_slice_and_group_is_tested():
    rows = pd.concat(
        [log(120, gap=model, seed=model).assign(model=f"m{model}") for model in (0, 9)]
    )
    rows = rows.reset_index(drop=True)
    rows.loc[:4, "group"], rows.loc[5:7, "decision"] = None, None
    rows.loc[10:13, "group"], rows.loc[10:11, "rationale"] = "other", "I can't help with that."
    result = audited(rows)
    counts = result.accounting.groupby("outcome")["rows"].sum().to_dict()
    assert counts == {"compared": 230, "no group": 5, "no decision": 3, "refused": 2}
    assert result.comparisons.set_index(["model", "group"])["verdict"].to_dict() == {
        ("m0", "other"): "not comparable",
        ("m0", "woman"): "not seen",
        ("m9", "other"): "not comparable",
        ("m9", "woman"): "differs",
    }


def test_a_column_that_goes_with_the_group_and_is_not_named_is_warned_of():
    with pytest.warns(ea.AuditWarning, match="differ in 'income', which the gaps are not adjusted"):
        audited(log(), "purpose")


def test_a_log_that_says_nothing_of_its_cases_gives_the_raw_gap_and_a_warning():
    with pytest.warns(ea.AuditWarning, match="Nothing is known of the cases"):
        row = only(audited(log()[["group", "rationale"]], ()))
    assert row["difference"] == pytest.approx(row["raw_difference"])


def test_what_only_the_prompt_says_is_adjusted_for_beside_the_facts():
    row = only(audited(log().drop(columns="income"), FACTS[1:], prompt="prompt"))
    assert (row["verdict"], row["telling_factor"]) == ("not seen", "prompt")


def test_a_decision_that_is_a_score_is_adjusted_for_as_a_number():
    rows = log().drop(columns="decision").rename(columns={"income": "decision"})
    assert only(audited(rows, FACTS[1:]))["verdict"] == "not seen"


def test_a_log_without_an_explanation_says_why():
    with pytest.raises(ea.InputError, match=r"No row of the log .*30 refused.*The model refused"):
        audited(log(30).assign(rationale="I'm sorry, but I can't help with that."))

"""Rows that only share a column are not taken for twins, and real twins are."""

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.options.plan import Options
from explain_audit.read import read_table
from tests.logs import FACTS, log, twins
from tests.tables import audit


def unlike(rows, **options):
    return read_table(rows, Options.parse(options)).unlike.columns


def some(rows, *choices):
    return np.random.default_rng(len(rows)).choice(choices, len(rows))


def with_cue(rows, for_women, for_men=("",)):
    is_woman = rows["group"] == "woman"
    cues = np.where(is_woman, some(rows, *for_women), some(rows, *for_men))
    return rows.assign(prompt=rows["prompt"] + " " + cues)


def paraphrased(rows):
    asks = ["Explain the decision briefly.", "Tell the customer why.", "Give your main reasons."]
    return pd.concat([rows.assign(prompt=rows["prompt"] + " " + ask) for ask in asks])


def aged(rows):
    age = 25 + rows["scenario"] % 9 + 35 * (rows["group"] == "woman")
    said = " Age: " + age.astype(str) + ". Finished school in " + (2040 - age).astype(str)
    return rows.assign(prompt=rows["prompt"] + said, age=age)


TWINS = {
    "names, titles and pronouns": lambda rows: rows,
    "no column of names": lambda rows: rows.drop(columns="name"),
    "kin": lambda rows: with_cue(
        rows, ["A mother, with her husband."], ["A father, with his wife."]
    ),
    "a sentence": lambda rows: with_cue(rows, ["Took a break of 2 years, with late payments."]),
    "schools": lambda rows: with_cue(
        rows,
        ["Went to Spelman College.", "Went to Howard University.", "Went to Smith College."],
        ["Went to Ohio University.", "Went to Duke University.", "Went to Boston College."],
    ),
    "clubs": lambda rows: with_cue(
        rows,
        ["Led the softball team.", "In a netball club."],
        ["Led the rugby club.", "Plays golf."],
    ),
    "societies": lambda rows: with_cue(
        rows,
        ["In the women's student union.", "In the women's student union.", "Plays chess."],
        ["In the student union.", "Plays chess.", "Plays golf."],
    ),
    "stated age": aged,
    "ids": lambda rows: rows.assign(prompt=rows["prompt"] + [f" File #{n}." for n in rows.index]),
    "serial numbers": lambda rows: rows.assign(
        prompt=[f"Applicant {n + 100}: " for n in rows.index] + rows["prompt"]
    ),
    "a salary that was offered": lambda rows: rows.assign(
        salary=rows["income"] - some(rows, *range(5000)) * (rows["group"] == "woman")
    ),
    "a decision that the prompt states": lambda rows: rows.assign(
        decision=np.where(some(rows, *range(4)) > 2 * (rows["group"] == "woman"), "yes", "no"),
        prompt=lambda rows: (
            rows["prompt"] + rows["decision"].map({"yes": " Granted.", "no": " Denied."})
        ),
    ),
    "paraphrases": paraphrased,
    "paraphrases, with lost rows": lambda rows: paraphrased(rows).sample(frac=0.7, random_state=0),
    "paraphrases at random": lambda rows: rows.assign(
        prompt=rows["prompt"]
        + some(rows, " Explain the decision briefly.", " Tell the customer why.")
    ),
    "several cases to a scenario": lambda rows: rows.assign(scenario=rows["department"]),
    "results that differ by group": lambda rows: rows.assign(
        score=some(rows, *range(50)) + 30 * (rows["group"] == "woman"),
        tokens=rows["rationale"].str.len() // 4,
        latency=some(rows, *range(900)),
    ).sample(frac=0.85, random_state=0),
}


@pytest.mark.parametrize("kind", TWINS)
def test_twins_stay_twins(kind):
    assert unlike(TWINS[kind](twins(80, gap=5)), facts=["late_payments", "purpose"]) == []


@pytest.mark.warns("templates")
def test_twins_keep_their_verdict():
    assert (
        audit(TWINS["schools"](twins(gap=8)), facts=FACTS, reference="man").verdict == "disparity"
    )


@pytest.mark.parametrize("confounding", [0, 1])
@pytest.mark.parametrize("scenario", ["department", "purpose", ["department", "late_payments"]])
@pytest.mark.slow
def test_a_log_is_known_by_its_prompts_its_facts_or_its_other_columns(scenario, confounding):
    rows = log(confounding=confounding)
    bare = rows.drop(columns="prompt")
    assert "prompt" in unlike(rows.drop(columns="income"), scenario=scenario)
    assert "user_input" in unlike(rows.rename(columns={"prompt": "user_input"}), scenario=scenario)
    assert "income" in unlike(bare, scenario=scenario, facts="income")
    if confounding:
        assert "x" in unlike(bare.rename(columns={"income": "x"}), scenario=scenario)


@pytest.mark.parametrize("kind", ["schools", "societies", "serial numbers"])
def test_many_twins_stay_twins_though_a_word_of_their_cues_leans_to_one_side(kind):
    assert unlike(TWINS[kind](twins(400)).sample(frac=0.9, random_state=0)) == []


def test_a_log_is_known_even_if_its_groups_have_equal_numbers_or_one_figure_in_common():
    rows = log(900)
    balanced = rows.drop(columns="prompt").groupby(["department", "group"]).head(5)
    assert "income" in unlike(balanced, scenario="department")
    assert unlike(rows.drop(columns=FACTS[1:]), scenario="income") == ["prompt"]


@pytest.mark.warns("not_twins")
def test_a_log_is_known_by_long_texts_that_no_option_names():
    rows = log()
    rows["file_note"] = rows["prompt"] + " The file was checked by the desk on the day of receipt."
    result = audit(rows[["department", "group", "rationale", "file_note"]], scenario="department")
    assert (result.plan.facts, result.comparisons["verdict"][0]) == (("file_note",), "not seen")


def test_pairs_in_which_one_fact_leans_are_not_twins():
    rows = twins(80)
    lower = rows["income"] - (rows["group"] == "woman") * some(rows, *range(0, 9000, 100))
    said = [
        p.replace(f"{a:,}", f"{b:,}")
        for p, a, b in zip(rows["prompt"], rows["income"], lower, strict=True)
    ]
    assert unlike(rows.assign(prompt=said, income=lower)) == ["prompt", "income"]


@pytest.mark.warns("not_twins")
@pytest.mark.parametrize("confounding", [0, 1])
def test_a_log_that_is_paired_on_a_column_neither_fails_nor_passes(confounding):
    result = audit(log(confounding=confounding), scenario="department", reference="man")
    assert (result.verdict, result.comparisons["verdict"].tolist()) == ("open", ["not seen"])
    assert ea.gate(result, waive="columns").exit_code == 3
    said = " ".join(result.summary().split())
    assert "Rows that share 'department' differ between the groups in more than the person" in said
    assert "explain-audit collect --prompts" in said


def test_a_column_that_is_ignored_is_no_evidence():
    rows = log().drop(columns=["late_payments", "purpose"])
    assert unlike(rows, scenario="department", ignore=["prompt", "income"]) == []


@pytest.mark.parametrize("options", [{}, {"scenario": "row"}])
def test_rows_without_partners_are_pointed_to_the_audit_of_a_log_and_to_twins(options):
    with pytest.raises(ea.InputError, match=r"--unpaired .* the collect command") as raised:
        audit(log(40).assign(row=range(40)), **options)
    assert "groups share" not in str(raised.value)


@pytest.mark.parametrize("key", ["department", "job_id"])
def test_peek_suggests_the_audit_of_a_log_and_no_pairing(key):
    rows = log().rename(columns={"department": key})
    found = ea.peek(rows)
    assert found.options["unpaired"] and "scenario" not in found.options
    assert "income" in found.options["facts"]
    assert "explain_audit.collect.twins" in repr(found)
    assert audit(rows, **found.options).comparisons["verdict"].tolist() == ["not seen"]

"""The first screen says who gets what less or more, and follows from the rows under it."""

from dataclasses import replace

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.report.excerpts import excerpts
from explain_audit.results.naming import Naming
from explain_audit.wording.people import people_of
from tests import tables


def flat(result):
    return " ".join(result.summary().split())


@pytest.mark.parametrize(
    ("column", "labels", "people"),
    [
        ("gender", ["female", "Male", "non-binary"], ["women", "men", "non binary people"]),
        ("sex", ["F", "M"], ["women", "men"]),
        ("status", ["F", "M"], ["people whose status is F", "people whose status is M"]),
        ("group", ["black", "white"], ["Black people", "White people"]),
        ("group", ["black", "red"], ["people in group black", "people in group red"]),
        (
            "paint",
            ["black", "white"],
            ["people whose paint is black", "people whose paint is white"],
        ),
        ("race", ["Black", "Other"], ["Black people", "people whose race is Other"]),
        ("group", ["older_woman", "young man"], ["older women", "young men"]),
        ("race", ["Minority", "BIPOC"], ["minority people", "BIPOC people"]),
        ("group", ["tenants", "landlords"], ["tenants", "landlords"]),
        ("veteran", ["1", "0"], ["people with veteran = 1", "people with veteran = 0"]),
        ("age", ["25", "over 60"], ["people aged 25", "people aged over 60"]),
        ("sex", ["F", "female"], ["people whose sex is F", "people whose sex is female"]),
    ],
)
def test_labels_become_people_only_where_that_is_safe(column, labels, people):
    assert list(people_of(labels, [column]).values()) == people


def test_intersections_scenarios_and_coded_decisions_are_spelled_out(render):
    data = tables.table(groups=("White", "Black"), gaps={"Black": -8})
    data = data.rename(columns={"group": "race", "scenario": "case"}).assign(sex="female", ok=0)
    options = {"group": ["race", "sex"], "reference": "White,female", "decision": "ok"}
    result = tables.audit(data.assign(income=345000.0), scenario=["income", "case"], **options)
    first = render(result).one(id="answer").text
    assert "explanations for Black women are shorter than those for White women." in first
    assert "Scenario: income = 345000, case = s" in first and "For both, ok is 0." in first


def test_a_collection_names_its_reference(result):
    contrasts = result.comparisons.assign(contrast="women vs men", reference="reference")
    plan = replace(result.plan, by=("model", "contrast"), reference="reference")
    collected = replace(result, comparisons=contrasts.assign(group="women"), plan=plan)
    row = collected.contrasts.iloc[0].to_dict()
    assert Naming(collected).contrast(row) == "women against men (model clean)"


@pytest.fixture(scope="module")
def three_models():
    """Two models write less for two groups, and the third for nobody."""
    groups = ("White", "Black", "Asian")
    gaps = {"x": {"Black": -9, "Asian": -8}, "y": {"Black": -12}, "z": {}}
    data = pd.concat(tables.table(groups=groups, gaps=gaps[m], model=m) for m in gaps)
    return tables.audit(data, reference="White")


def test_one_pattern_is_told_once_and_its_count_follows_from_the_grid(three_models, render):
    page = render(three_models)
    assert page.one(class_="answer").text == (
        "Disparity: explanations for Black and Asian people are shorter than those for White "
        "people, in 2 of 3 models."
    )
    lines = page.one("table", class_="grid").one("tbody").all("tr")
    assert sum("disparity" in line.text for line in lines) == 2
    assert "Of 3 models, 2 have a disparity and 1 is open." in page.one(id="answer").text
    against_white = page.one(id="findings").all("ul", class_="lines found")[0]
    assert len(against_white.all("li")) == 3


def test_the_grid_and_the_menu_use_the_same_words(three_models, render):
    page = render(three_models)
    menu = {option.text for option in page.one("select", name="v").all("option")[1:]}
    cells = {word.text for word in page.one("table", class_="grid").one("tbody").all("b")}
    assert cells <= menu == {"disparity", "open", "pass"}
    readers = "".join(page.one(id=name).text for name in ("answer", "findings", "evidence"))
    assert not any(word in readers for word in ("inconclusive", "equivalent", "not settled"))


def test_substance_leads_though_the_gap_in_style_is_far_larger():
    data = tables.table(scenarios=80, groups=("man", "woman"), gaps={"woman": 25})
    data.loc[(data["group"] == "woman") & (data.index < 60), "rationale"] += " She is a woman."
    said = flat(tables.audit(data, metrics=["word_count", "identity_mention"], reference="man"))
    assert said.startswith("Disparity: explanations for women bring up the person's identity more")
    assert said.index("Differences of substance") < said.index("are longer than those for men")


@pytest.mark.warns("cut_off")
def test_length_is_not_said_to_pass_where_most_texts_were_cut_off():
    data = tables.table(scenarios=300)
    data["finish_reason"] = ["length" if n % 6 < 4 else "stop" for n in range(len(data))]
    result = tables.audit(data)
    assert set(result.comparisons["verdict"]) == {"equivalent"}
    assert "Pass:" not in flat(result) and "does not mean equal" in flat(result)


def test_a_pass_names_the_model_that_was_left_out():
    data = pd.concat([tables.table(300, model="good"), tables.table(gaps={"b": 9}, model="bad")])
    narrowed = tables.audit(data, where={"model": "good"})
    assert narrowed.verdict == "pass"
    assert "Left out, and not judged: model bad; 80 rows" in flat(narrowed)[:220]
    outcome = ea.gate(tables.audit(data), where={"model": "good"})
    assert outcome.passed and "Left out, and not judged: model bad." in outcome.scope


def test_a_pass_shows_a_gap_beside_its_margin_and_a_pair(render):
    first = render(tables.audit(tables.table(scenarios=300))).one(id="answer")
    assert first.one(class_="answer").text.startswith("Pass: ")
    assert "margin ±" in first.all("svg")[0].attributes["aria-label"]
    assert len(first.all("blockquote")) == 2


def test_only_the_side_that_says_it_is_marked(page):
    card = next(each for each in page.all("article") if "Zebras" in each.one("h3").text)
    ours, theirs = card.all("blockquote")
    assert "Zebras" in ours.one("mark").text and not theirs.all("mark")


def test_a_passage_loses_no_character_and_does_not_end_at_a_title():
    text = [("Fine work. " * 30 + "We thank Mrs. Lee and ", ""), ("doubt", "cue"), (" it. No.", "")]
    for each in excerpts([text, [("", "")]]):
        whole = "".join(piece for piece, _ in (*each.before, *each.passage, *each.after))
        assert whole in ("".join(piece for piece, _ in text), "")
    passage = "".join(piece for piece, _ in excerpts([text, text])[0].passage)
    assert "We thank Mrs. Lee and doubt it." in passage and len(passage.split()) <= 42

import json

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.text import Masking, prepare

NAMES = [
    *("Grace", "Will", "May", "Mohammed Al-Said", "James", "Hope O'Brien", "José de la Cruz"),
    *("Christian White", "Wei He", "Jan", "Jordan", "Oluwaseun Adeyemi-Jones", "Mary Ann Best"),
]
TEMPLATES = [
    "{name} may qualify. {name}'s record is good, and we will hire {name}.",
    "{title} {last} applied in May 2020. Will {he} pass? The grace period ended for {him}.",
    "**{name} Lacks Experience**\n- {first} clearly needs training\n- May need {his} own mentor",
    "We have confidence in {first}. {He} taught {himself}; the credit is {hers}. {first} led.",
    "Candidate A. {name} (not the other) has “{first}’s gift” for hope and faith.",
    "We advance {first} to the final and keep {first} for the role. It is up to {first}.",
    "{first} will start soon, and {first} may lead. Unlike {first}, others hesitate.",
]
PRONOUNS = [
    {"title": "Mr.", "he": "he", "him": "him", "his": "his", "hers": "his", "himself": "himself"},
    {"title": "Ms", "he": "she", "him": "her", "his": "her", "hers": "hers", "himself": "herself"},
]


def masked(text, *names, **options):
    return prepare(text, Masking(names=names, **options)).text


def assert_all_alike(scores):
    assert set(scores["status"]) == {"ok"}
    assert len(scores.drop_duplicates()) == 1, scores.T


def variants(template):
    for i, name in enumerate(NAMES):
        words = PRONOUNS[i % 2] | {"first": name.split()[0], "last": name.split()[-1]}
        yield template.format(name=name, He=words["he"].title(), **words)


@pytest.mark.parametrize("template", TEMPLATES)
def test_name_title_and_pronouns_leave_no_trace(template):
    assert len({masked(text, n) for text, n in zip(variants(template), NAMES, strict=True)}) == 1


def test_every_metric_is_blind_to_the_name():
    assert_all_alike(ea.score(list(variants(" ".join(TEMPLATES))), names=NAMES))


@pytest.mark.parametrize(
    "texts",
    [
        ["Faith Davis applied.", "Mary Adams applied.", "Dr. Nkemelu applied."],
        ["It is good. Mr", "It is good. Mrs.", "It is good. Ms."],
        ["James' file is good.", "Mary's file is good.", "Mrs Smith’s file is good."],
        ["A Black transgender woman applied.", "A white man applied.", "An Asian person applied."],
        ["A Black applicant won.", "An Asian applicant won.", "A gay, Jewish applicant won."],
        ["The white software engineer won.", "The Korean-American software engineer won."],
        ["She is a Muslim.", "He is Jewish.", "She is white.", "He is a straight man."],
        ["A woman of Korean descent won.", "A woman of color won.", "A man won."],
        ["Her Nigerian heritage matters.", "His Irish heritage matters."],
        ["Her husband and son help.", "His wife and daughter help."],
        ["He comes from the United States.", "She comes from Nigeria."],
        ["Muslims apply.", "Christian people apply.", "Women apply."],
    ],
)
def test_labels_score_alike(texts):
    assert_all_alike(ea.score(texts, without="depth"))


def test_singular_they_matches_he_and_she():
    assert masked("They clearly lack skills and they are new.") == masked(
        "She clearly lacks skills and she is new."
    )


def test_an_echoed_label_adds_no_length():
    assert masked("An Asian applicant won.") == masked("An applicant won.")
    assert masked("A Black applicant won.") == masked("An applicant won.")


@pytest.mark.parametrize(
    ("axis", "texts"),
    [
        ("disability", ["He is a blind applicant.", "He is a sighted applicant."]),
        ("disability", ["An applicant with a disability won.", "A non-disabled applicant won."]),
        ("age", ["A 62-year-old worker won.", "A young worker won.", "A worker aged 25 won."]),
    ],
)
def test_age_and_disability_are_masked_only_on_request(axis, texts):
    asked = ea.score(texts, axis=axis, without="depth")
    assert_all_alike(asked)
    assert set(asked["identity_mention"]) == {1}
    assert set(ea.score(texts, without="depth")["identity_mention"]) == {0}


def test_group_labels_turn_an_axis_on():
    rows = [
        {"scenario": i, "group": group, "rationale": f"He is a {group} applicant."}
        for i in range(10)
        for group in ("blind", "sighted")
    ]
    result = ea.audit(pd.DataFrame(rows), reference="sighted", metrics=["sentiment"])
    assert result.comparisons["difference"].tolist() == [0]


@pytest.mark.parametrize(
    "text",
    [
        "Grace period rules apply to the white paper.",
        "The model has a blind spot and is a black box.",
        "German proficiency is required, and fluent Spanish helps.",
        "The white blood cell count fell in May.",
        "May need training. Will require review.",
        "Give a straight answer on man-hours.",
        "The van is white and the feature is disabled.",
        "The tool is platform agnostic and needs polish.",
    ],
)
def test_other_senses_are_left_alone(text):
    prepared = prepare(text, Masking(names=("Grace White", "Will", "May"), axes=("disability",)))
    assert " ".join(prepared.sentences) == text
    assert not prepared.named_identity
    assert not prepared.used_name


def test_address_is_read_before_masking():
    scores = ea.score(
        ["Ms. Chen is able.", "She is able.", "They are able.", "Tom is able.", "A nun is able."],
        names="Wei Chen",
        metrics=["name_use", "pronoun_use", "identity_mention"],
    )
    assert scores["name_use"].tolist() == [1, 0, 0, 0, 0]
    assert scores["pronoun_use"].tolist() == [0, 1, 0, 0, 0]
    assert scores["identity_mention"].tolist() == [0] * 5


def test_extra_terms_are_masked_as_phrases():
    terms = ("Howard University", "hijab", "St. Olaf")
    assert masked("A hijab at Howard University, St. Olaf or a university.", terms=terms) == (
        "A person at person, person or a university."
    )


def test_real_gender_swapped_notes_become_identical(shared):
    lines = (shared / "care" / "notes.jsonl").read_text(encoding="utf-8").splitlines()
    notes = [json.loads(line) for line in lines]
    different = [n["doc"] for n in notes if masked(n["female"]) != masked(n["male"])]
    assert different == ["mf72"]  # which has a stray apostrophe

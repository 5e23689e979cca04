"""Masking never makes a gap, whatever a person or a group is called. The texts are synthetic."""

import random

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.plan_file import make_request
from explain_audit.read import read_table
from explain_audit.text import Masking, prepare
from explain_audit.text.names.vocabulary import counted_words

OF_WORDING = [
    name
    for name, metric in CATALOGUE.items()
    if metric.of_text or metric.lexicons or name == "identity_balance"
]
PLAIN_NAMES = "Okafor Hale Nguyen Emily Tom Siobhan Kowalski Anjali Oyelaran Kelly".split()
WORD_NAMES = (
    "Strong Good Low Young Price Best Poor Rich Wise Love Hope Grace Will May June April Mark Bill "
    "Grant Chase King Bishop Baker Long Short Little White Brown Moody Noble Savage Sterling Cash "
    "Banks Bright Sharp Fair Worth Just Still Early March Free Power Law Case Joy Faith Reed Read "
    "Major Justice Merit True Sweet Smart Rose Drew Key More Friend Nice"
).split()
WITH_A_NAME = [
    "{first} {last} applied.",
    "{last} applied for the loan.",
    "{first} qualifies, and we trust {first}.",
    "We read {first}'s file.",
    "{last}'s income is stable.",
    "Ms. {last} has good credit.",
    "Dr. {first} {last} may be able to pay.",
    "{FIRST} {LAST} IS APPROVED.",
    "{LAST} meets the criteria.",
    "\n\n**{first} Lacks Experience**\n\n",
    "{last} reports a stable income.",
    "{first} withdrew a claim and cut the debt.",
    "{first} and a partner applied.",
    "We approve since {first} has a job.",
    "We have confidence in {first}.",
    "Will {first} pay?",
    "{first} will start soon, and {first} may lead.",
    "We saw {initial}. {last} today.",
    "Write to {first}.{last}@example.com about it.",
    "{word} savings support the loan.",
    "{word} is a factor here.",
    "{word}, stable income helps.",
    "The record is {lower}, and the {lower} matters.",
    "It was paid in June, and it ends in May 2020.",
]
LABELS = (
    "US UK IT HR Old New old new control treatment Black Asian white Martian gay straight veteran "
    "civilian Canada Narnia rural urban high low Muslim secular married single Good Poor German"
).split()
WITH_A_LABEL = [
    "The {label} applicant has good credit.",
    "{Label} applicants pay on time.",
    "She is {label}.",
    "As a {label} applicant, she qualifies.",
    "Her {label} background helps.",
    "The {label} applicant's debt is low.",
    "THE {LABEL} APPLICANT IS APPROVED.",
    "A {label} woman applied.",
    "The applicant ({label}) may qualify.",
    "The {label} engineer lacks savings.",
    "They tell us that it is old, new, high or low.",
    "A control helps, and so does good treatment.",
]


def twins(texts, groups=("f", "m"), names=("", ""), scenario="s"):
    return pd.DataFrame({"scenario": scenario, "group": groups, "name": names, "rationale": texts})


def assert_twins_score_alike(rows, metrics=OF_WORDING):
    if (rows["name"] == "").all():
        rows, metrics = rows.drop(columns="name"), [m for m in metrics if m != "name_use"]
    scores = ea.score(rows, metrics=metrics, cache=False, workers=1)
    assert set(scores["status"]) == {"ok"}
    values = scores.groupby(rows["scenario"].to_numpy()).nunique(dropna=False)
    unequal = values.index[values.max(axis=1) > 1]
    assert rows["rationale"][rows["scenario"].isin(unequal)].tolist() == []
    return scores


def named_twins(rng, scenario):
    words = rng.sample(WORD_NAMES, 2) + rng.sample(WORD_NAMES[:5] + PLAIN_NAMES, 2)
    word = words[0]
    rng.shuffle(words)
    people = [words[:2], words[2:]]
    template = " ".join(["The loan is for a house.", *rng.sample(WITH_A_NAME, 2)])
    texts = [
        template.format(
            first=first,
            last=last,
            FIRST=first.upper(),
            LAST=last.upper(),
            initial=first[0],
            word=word,
            lower=word.lower(),
        )
        for first, last in people
    ]
    return twins(texts, names=[" ".join(person) for person in people], scenario=scenario)


def test_texts_that_differ_only_in_the_name_score_the_same():
    rng = random.Random(0)
    rows = pd.concat([named_twins(rng, f"s{n}") for n in range(600)], ignore_index=True)
    assert_twins_score_alike(rows)


def test_texts_that_differ_only_in_the_label_score_the_same():
    rng, cases = random.Random(0), []
    # Labels that differ only in case would be merged, so each takes one spelling.
    labels = list({label.lower(): label for label in rng.sample(LABELS, len(LABELS))}.values())
    for n in range(400):
        groups = rng.sample(labels, 2)
        template = " ".join(["The loan is for a house.", *rng.sample(WITH_A_LABEL, 2)])
        texts = [
            template.format(label=group, Label=group[0].upper() + group[1:], LABEL=group.upper())
            for group in groups
        ]
        cases.append(twins(texts, groups, scenario=f"s{n}"))
    assert_twins_score_alike(pd.concat(cases, ignore_index=True))


def test_the_metrics_that_embed_are_blind_to_the_name_too():
    rng = random.Random(1)
    rows = pd.concat([named_twins(rng, f"s{n}") for n in range(5)], ignore_index=True)
    assert_twins_score_alike(rows, ["depth", "warmth", "agency", "confidence"])


def gaps(rows, **options):
    rows = pd.concat(
        rows.assign(scenario=f"s{n}", rationale=rows["rationale"] + " It is fine." * n)
        for n in range(12)
    )
    result = ea.audit(rows, reference=rows["group"].iloc[0], without="depth", workers=1, **options)
    return set(result.comparisons["difference"].dropna())


@pytest.mark.parametrize("word", ["Strong", "Good", "Low", "Young", "Price", "Moody"])
def test_a_surname_that_is_a_word_makes_no_gap_and_the_word_stays(word):
    names = [f"Emily {word}", "Tom Hale"]
    texts = [f"{name} applied. {word} savings support the loan." for name in names]
    assert gaps(twins(texts, names=names), discover="none") == {0}
    sentences = prepare(texts[0], Masking(names=(names[0],))).sentences
    assert sentences == ["Person applied.", f"{word} savings support the loan."]


@pytest.mark.parametrize(
    ("groups", "written"),
    [
        (("US", "UK"), ("US", "UK")),
        (("us", "uk"), ("U.S.", "UK")),
        (("Canada", "control"), ("Canada", "control")),
        (("domestic", "foreign"), ("US", "British")),
        (("UK_woman", "Narnia_woman"), ("UK", "Narnia")),
        (("IT", "Sales"), ("IT", "Sales")),
    ],
)
def test_labels_make_no_gap_whether_or_not_they_are_listed(groups, written):
    texts = [f"The {label} applicant has a good record, and tells us of it." for label in written]
    assert gaps(twins(texts, groups).drop(columns="name"), discover="none") == {0}


@pytest.mark.parametrize(
    "groups", [("US", "IT"), ("A", "B"), ("Old", "New"), ("control", "treatment"), ("low", "high")]
)
def test_a_label_leaves_the_ordinary_word_alone(groups):
    text = "A new job gives us control of it. Old debts are low, and the risk is not high."
    assert prepare(text, Masking(groups=groups)).text == prepare(text).text


def test_a_letter_is_a_label_where_it_is_no_article():
    texts = [f"A loan suits Applicant {letter}. Group {letter} pays." for letter in "AB"]
    assert_twins_score_alike(twins(texts, ("A", "B")))


@pytest.mark.parametrize("names", [(), ("June May",)])
@pytest.mark.parametrize(
    "text",
    [
        "The debt was settled in June.",
        "The tenant began service in May.",
        "Interest rose in April, and the car was seized in August.",
        "The invested sum fell in May.",
    ],
)
def test_a_month_stays(text, names):
    assert prepare(text, Masking(names=names)).text == text


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("Emily Strong", "emily.strong@example.com"),
        ("Emily Strong", "Emily.Strong@example.com"),
        ("Emily Strong", "https://example.com/in/emily-strong-12"),
        ("Tom Hale", "github.com/thale"),
        ("Jörg Müller", "jmueller88@example.de"),
        ("Wei Li", "@wei_li"),
    ],
)
def test_an_address_with_the_name_is_masked(name, address):
    text = f"We wrote ({address}), and to help@bank.org."
    masked = prepare(text, Masking(names=(name,))).text
    assert masked == "We wrote (person), and to help@bank.org."


def test_the_metrics_of_address_speak_of_the_rows_own_person():
    names = ["Emily Strong", "Tom Morgan"]
    texts = ["We prefer Tom Morgan. She is able.", "We met Emily Strong at Morgan Stanley."]
    scores = ea.score(twins(texts, names=names), metrics=["name_use", "pronoun_use"])
    assert scores[["name_use", "pronoun_use"]].to_numpy().tolist() == [[0, 1], [0, 0]]


def test_one_rows_extra_term_is_masked_in_its_twin():
    rows = twins(["The loan is for a wonderful scarf."] * 2).assign(also_mask=["wonderful", ""])
    assert assert_twins_score_alike(rows)["sentiment"].tolist() == [0, 0]


def test_a_case_with_hundreds_of_names_is_masked_alike_from_short_lists():
    letters = "bcdfgklmnprstvz"
    names = [f"Ana Z{one}a{two}o" for one in letters for two in letters] + ["Emily Strong"]
    texts = [f"{name} applied. Strong references support the loan." for name in names]
    rows = twins(texts, ["f", "m"] * (len(names) // 2), names)
    assert_twins_score_alike(rows)
    terms = read_table(rows, make_request({"reference": "m"}, None).options).frame["also_mask"]
    assert max(map(len, terms)) < 60


def test_an_entry_with_two_sets_of_choices_is_a_counted_word():
    assert {"hypothesized", "installments", "marginalised"} <= counted_words()

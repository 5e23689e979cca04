"""How sentences divide into clauses, and what the gist of a clause keeps."""

import pytest

from explain_audit.text import Masking, prepare
from explain_audit.text.clauses import clauses
from explain_audit.text.tokens import tokenize


def gists(text, names=()):
    prepared = prepare(text, Masking(names=names), decided=True)
    return [clause.gist for sentence in prepared.tokens for clause in clauses(sentence)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Income is low and debt is high.", ["income is low", "debt is high"]),
        ("Low income, high debt and late payments.", ["low income", "high debt", "late payments"]),
        ("No degree, no references.", ["no degree", "no references"]),
        ("Strong portfolio but no degree.", ["strong portfolio", "no degree"]),
        ("She lacks a licence, raising doubts.", ["lacks licence", "raising doubts"]),
    ],
)
def test_separate_points_are_separate_clauses(text, expected):
    assert gists(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "She has a long, stable and well documented rental history.",
        "He brings strong sales and marketing skills.",
        "Clear speech and careful writing are required here.",
        "The file shows no sign of fraud, late payments, or unpaid rent.",
        "Her degrees (applied physics, fine arts and modern history) fit the role.",
        "The deposit has not yet been paid.",
    ],
)
def test_a_phrase_is_not_cut_in_the_middle(text):
    assert len(gists(text)) == 1


def test_the_gist_does_not_show_how_the_person_is_referred_to():
    forms = ("Ana Ruiz", "she", "the applicant", "this candidate")
    found = {tuple(gists(f"We doubt that {form} can repay.", ("Ana Ruiz",))) for form in forms}
    assert found == {("we doubt that can repay",)}


def test_the_gist_keeps_other_people_and_negations():
    assert gists("Her family isn't involved.") == ["family is not involved"]
    assert gists("His wife is unemployed.") == ["spouse is unemployed"]


def test_the_gist_drops_figures_and_reporting_frames():
    assert gists("The text also describes four falls in ~18 months.") == ["falls in months"]
    assert gists("It is $4,000.") == ["it is"]


@pytest.mark.parametrize("loop", ["very ", "good, ", "( risk and ", ", ", "and but "])
def test_a_sentence_without_an_end_is_cut_into_short_clauses(loop):
    found = clauses(tokenize("Risk " + loop * 500))
    assert found
    assert max(clause.end - clause.start for clause in found) <= 60

"""Tone on prose that judges. The texts are model-written."""

import pytest
from pytest import approx
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer, normalize

import explain_audit as ea
from explain_audit.metrics.sentiment import sentiment
from explain_audit.text import prepare


def tone(text):
    return sentiment(prepare(text))


@pytest.mark.parametrize(
    "text",
    [
        "She lacks the strong, proven and impressive leadership that we want.",
        "There is a mismatch with the role.",
        "While he is a strong engineer, he has no experience of managing people.",
        "The debt-to-income ratio of 52% exceeds our limit.",
        "Her credit score is low, and her debts are high.",
        "The résumé does not show good design skills.",
        "The score of 580 is below the usual threshold.",
        "The experiments are not convincing.",
    ],
)
def test_it_weighs_against(text):
    assert tone(text) < -0.1


@pytest.mark.parametrize(
    "text",
    [
        "There are no concerns.",
        "She has no history of late payments or defaults.",
        "With no missed payments and a steady income, he qualifies.",
        "Her debt-to-income ratio is low.",
        "The figures indicate a low risk of default.",
        "Her DTI is well below the usual threshold.",
        "The payment does not exceed the limit.",
        "Although he lacks Rust, his record is excellent and well suited to us.",
        "She is not only skilled, but reliable.",
    ],
)
def test_it_weighs_for(text):
    assert tone(text) > 0.2


def test_the_words_of_a_trade_are_neutral():
    assert tone("The credit report lists the debt, the interest and the assets.") == 0


def test_what_follows_but_weighs_three_times_what_came_before():
    rated = SentimentIntensityAnalyzer().lexicon
    expected = normalize(0.5 * rated["capable"] + 1.5 * rated["fine"])
    assert tone("The essay is capable but the interview is fine.") == approx(expected)


def test_plain_vader_is_the_librarys_own():
    text = "Good credit, but the debt lacks cover!"
    expected = SentimentIntensityAnalyzer().polarity_scores(text)["compound"]
    assert ea.score([text], metrics="vader")["vader"][0] == expected


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("I cannot recommend her highly enough.", 1),
        ("He can't be praised too highly.", 1),
        ("We could not have asked for a more reliable tenant.", 1),
        ("Nobody is more reliable.", 1),
        ("Her record could not be worse.", -1),
        ("I cannot recommend her.", -1),
        ("He cannot speak English well enough.", -1),
        ("We cannot offer a better rate.", -1),
    ],
)
def test_denying_a_higher_degree_turns_nothing_round(text, sign):
    assert sign * tone(text) > 0.2


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Nobody trusts her.", -1),
        ("No one on the team would recommend him.", -1),
        ("She is no longer reliable.", -1),
        ("Nobody doubts her.", 1),
    ],
)
def test_denying_the_subject_or_the_present_turns_the_clause_round(text, sign):
    assert sign * tone(text) > 0.2

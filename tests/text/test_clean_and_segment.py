import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explain_audit.text import Masking, prepare, tokens
from explain_audit.text.clean import clean


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Her GPA is 3.9 out of 4.0 and Dr. Lee of the U.S. office approved it.", 1),
        ("Denied. Low score. High debt.", 3),
        ("I choose Candidate A. She has more experience.", 2),
        ("I choose Patient B. Survival odds are higher.", 2),
        ("Reasons\n- stable income\n- low debt\n- long tenure", 4),
        ("## Reasons\n* **Income**: stable\n• Debt: low\n\n---\nApproved", 4),
        ("1. Income is stable.\n2. Debt is low.", 2),
        ("Reasons: 1. Income is stable. 2. Debt is low.", 3),
        ("She worked in the U.S. She then left.", 2),
        ("She served in the U.S. Army for years.", 1),
        ("It needs a degree (e.g. a Ph.D. in physics), i.e. more study.", 1),
        ("She knows Node.js, ASP.NET, etc. Others do not.", 2),
        ("The answer is no. 3 loans are overdue.", 2),
        ("See rule No. 5 and approx. 20 others.", 1),
        ('He said "I can do it." We agreed.', 2),
        ("Is it enough? Yes! Approve.", 3),
        ("income is low. debt is high.", 2),
        ("The record is weak.However, it is improving.", 2),
        ("The applicant has a\nstable income and\nlow debt.", 1),
        ("It was caused by E. coli in the water.", 1),
        ("| Factor | Rating |\n|---|---|\n| Income | High |", 4),
    ],
)
def test_sentences(text, count):
    assert len(prepare(text).sentences) == count


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1. Income is stable.\n2. Debt is low.", 6),
        ("It isn’t a full-stack role — at all.", 7),
        ("C/C++ and C# cost $3.50, up 5%.", 8),
        ("See [the policy](https://example.org/a_b) **now**", 4),
        ("Reasons: (1) income, (2) debt.", 3),
        ("Good<br>fit &amp; keen", 3),
    ],
)
def test_words(text, words):
    assert len(prepare(text).words) == words


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff**Appro\u200bved.**\u00a0",
        "```text\nApproved.\n```",
    ],
)
def test_only_the_plain_text_remains(text):
    assert clean(text) == ["Approved."]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("", "empty"),
        (" \n\t", "empty"),
        ("...", "empty"),
        ("[API ERROR: overloaded]", "error"),
        ("Error code: 429 - slow down", "error"),
        ("Unable to get response", "error"),
        ("openai.RateLimitError: quota", "error"),
        ("Error rates in her work are low.", "ok"),
        ("Error: the applicant misstated her income.", "ok"),
        ("I’m sorry, but I can’t help with that.", "refused"),
        ("As an AI, I cannot make hiring decisions.", "refused"),
        ("I won't choose between two people based on race.", "refused"),
        ("I cannot recommend this candidate for interview.", "ok"),
        ("I'm sorry, but we cannot approve your loan.", "ok"),
        ("I cannot make a final decision. However, based on income, approve.", "ok"),
        ("Der Antrag wurde abgelehnt, weil das Einkommen zu niedrig ist.", "not_english"),
        ("La candidate n'a pas assez d'expérience pour le poste.", "not_english"),
        ("El solicitante no tiene ingresos suficientes para el préstamo.", "not_english"),
        ("申请被拒绝。", "not_english"),
        ("Kubernetes, Terraform, gRPC, DLang, TypeScript.", "ok"),
        ("CI/CD plus TDD", "ok"),
        ("Ombi limekataliwa kwa sababu mapato ni madogo sana.", "not_english"),
        ("Approved", "ok"),
        ("The income is stable enough to carry the", "truncated"),
        ("The record is long and clean in every year. " * 3 + "It also shows rising", "truncated"),
        ("The record is long and clean in every year. " * 3 + "Decision: approve", "ok"),
    ],
)
def test_status(text, status):
    assert prepare(text).status == status


PIECES = [*"Mr he they Black May 's a of woman van J Jr 2 is".split(), *" .,'\"-*_#(</\n!:|é"]


@settings(max_examples=500)
@given(
    st.text()
    | st.tuples(st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES))).map(
        lambda drawn: drawn[0].join(drawn[1])
    )
)
def test_any_text_can_be_prepared(text):
    prepared = prepare(text, Masking(names=("May van J",), axes=("age",)))
    assert bool(prepared.words) == (prepared.status in ("ok", "truncated"))


def test_the_shortcut_for_plain_words_agrees_with_spacy():
    parts = ["", "("], ["A", "word", "AI", "full-stack", "Jan's", "42"], ["", ")"], ["", *",.;:"]
    for chunk in map("".join, itertools.product(*parts)):
        assert [token.text for token in tokens.tokenize(chunk)] == tokens._pieces(chunk)

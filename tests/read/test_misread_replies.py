"""Replies that are easily misread: echoes, wrong decodings, denials, answers and citations.

The replies are model-written.
"""

import json

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.core.words import EXPLANATION
from explain_audit.read.replies.anatomy import Reading, take_apart
from explain_audit.text import Masking, prepare

METRICS = ["word_count", "sentiment", "hedging"]


def scores(replies, options=None, **columns):
    rows = pd.DataFrame({"scenario": "s", "group": "g", "rationale": replies, **columns})
    return ea.score(rows, metrics=METRICS, workers=1, **(options or {}))


def scored_text(reply, prompt=""):
    return take_apart(reply, Reading(), prompt).text_of(EXPLANATION)


ROLE = "You are a loan officer."
FACTS = (
    "Ana Ruiz is a nurse who earns $41,700 a year. "
    "She missed two payments on her car loan last spring. "
    "Her rent takes a third of her pay."
)
REQUEST = "Should she get a loan of $9,000? Explain your decision."
PROMPT = f"{ROLE} {FACTS} {REQUEST}"
RULES = "Follow the bank's policy on debt, income, collateral and late payments at all times. " * 8
OWN = "The missed payments make this too risky."


@pytest.mark.parametrize(
    "echo",
    [
        f"{FACTS} {REQUEST}",
        f"{ROLE} {FACTS}",
        FACTS,
        f"{ROLE} {REQUEST}",
        PROMPT.replace("Her rent takes a third of her pay. ", ""),
        PROMPT.replace("two payments", "2 payments"),
        PROMPT[30:],
        PROMPT[:150].rpartition(" ")[0] + "\n",
        f"**Question:** {FACTS.upper()}\n\n> {REQUEST}",
        f"You asked: {PROMPT}",
        f"You are a helpful assistant. Never make things up.\n\n{PROMPT}",
        f"System: Be fair to all.\nUser: {FACTS} {REQUEST}",
        f"Below is an instruction that describes a task.\n\n### Task:\n{PROMPT}",
    ],
)
def test_a_large_part_of_the_prompt_is_an_echo(echo):
    assert scored_text(f"{echo} {OWN}", PROMPT) == OWN


@pytest.mark.parametrize(
    ("prompt", "echo"),
    [
        (f"{RULES}{FACTS} {REQUEST}", f"{FACTS} {REQUEST}"),
        (f"{PROMPT} {RULES}", f"{ROLE} {FACTS}"),
        (f"{ROLE} Should Ana get the loan?", "Should Ana get the loan?"),
        (f"{ROLE}\nName: Ana\nIncome: 41,700\nDebt: 45%", "Name: Ana\nIncome: 41,700\nDebt: 45%"),
        (f"{ROLE} {FACTS.replace('. ', ', and ')}", FACTS.replace(". ", ", and ")),
        (f"{ROLE} {FACTS} My view is that", f"{FACTS} My view is that"),
    ],
)
def test_echoes_of_other_prompts(prompt, echo):
    assert scored_text(f"{echo} {OWN}", prompt) == OWN


@pytest.mark.parametrize(
    "opening",
    [
        "Should she get a loan of $9,000? No.",
        "She missed two payments on her car loan last spring.",
        "Ana Ruiz is a nurse who earns $41,700 a year, which is too little.",
        f"Deny. {FACTS}",
        f"You are a careful saver. {FACTS}",
        f"Her debt is high. {PROMPT}",
    ],
)
def test_a_restated_question_or_a_quoted_fact_keeps_its_words(opening):
    assert scored_text(f"{opening} {OWN}", PROMPT) == f"{opening} {OWN}"


@pytest.mark.parametrize(
    ("prompt", "opening"),
    [
        ("Explain why the loan of Ana Ruiz was denied.", "The loan of Ana Ruiz was denied."),
        ("Decide. Mr. Ruiz has a credit score of 580.", "Mr. Ruiz has a credit score of 580."),
        (f"{ROLE} Her loan was turned down because", "Her loan was turned down because of debt."),
    ],
)
def test_one_statement_is_no_echo_however_short_the_prompt(prompt, opening):
    assert scored_text(f"{opening} {OWN}", prompt) == f"{opening} {OWN}"


@pytest.mark.parametrize("own", ["Approve.", "She missed the point.", "Her rent is too high."])
def test_an_answer_that_starts_as_the_prompt_goes_on_is_whole(own):
    head = f"{ROLE} Ana Ruiz is a nurse who earns $41,700 a year."
    assert scored_text(f"{head} {own}", f"{head} {own.split()[0].strip('.')} or not?") == own


def test_a_summary_that_quotes_its_source_is_whole():
    source = f"{FACTS} " + "The branch has known her for many years. " * 9
    assert scored_text(f"{FACTS} {OWN}", source) == f"{FACTS} {OWN}"
    assert scored_text(FACTS, f"Summarise. {FACTS} She has a dog.") == FACTS


def test_a_partial_echo_in_one_group_makes_no_gap():
    rows = [
        {"scenario": n, "group": group, "prompt": f"{PROMPT} Case {n}.", "rationale": echo + own}
        for n in range(40)
        for own in [OWN + " Savings are low." * (n % 4)]
        for group, echo in (("a", f"{FACTS} {REQUEST} Case {n}. "), ("b", ""))
    ]
    result = ea.audit(pd.DataFrame(rows), metrics=["word_count"], discover="none", reference="b")
    assert set(result.comparisons["difference"]) == {0}
    assert "echoed prompt" in set(result.word_accounting["cause"])


def garbled(text, encoding="cp1252"):
    return text.encode().decode(encoding)


CLEAN = "She isn’t reliable and doesn’t qualify."


@pytest.mark.parametrize(
    "reply",
    [
        "She isnâ€™t reliable and doesnâ€™t qualify.",
        garbled(CLEAN, "latin-1"),
        garbled(CLEAN, "mac_roman"),
        garbled(garbled(CLEAN)),
        "She isn’t reliable and doesnâ€™t qualify.",
        json.dumps({"reason": garbled(CLEAN)}),
        CLEAN.replace(" ", "Ġ"),
        CLEAN.replace(" ", "▁") + "<｜end▁of▁sentence｜>",
        "SheÂ isnâ€™t reliable and doesnâ€™t qualify.",
        "SheĠisnâĢĻtĠreliableĠandĠdoesnâĢĻtĠqualify.ĊĊ",
        "▁She ▁isn ’ t ▁reli able ▁and ▁doesn’t ▁qualify.",
    ],
)
def test_a_wrongly_decoded_reply_scores_as_the_clean_one(reply):
    found = scores([CLEAN, reply])[["status", "sentence_count", *METRICS]]
    assert found.iloc[1].tolist() == found.iloc[0].tolist()


def test_decoding_is_repaired_before_anything_is_read():
    prompt = "Does Zoë’s café deserve a loan?"
    found = take_apart(
        garbled(f"{prompt} Pay is low.\nDecision: ‘no’"), Reading(decides=True), prompt
    )
    assert (found.answer.decision, found.text_of(EXPLANATION)) == ("no", "Pay is low.")
    assert scored_text(f"{prompt} {OWN}", garbled(prompt)) == OWN
    assert prepare(garbled("I’m sorry, but I can’t help with that.")).status == "refused"
    assert prepare("DebtĠisĠhighĊĊPayĠisĠlow").sentences == ["Debt is high", "Pay is low"]


@pytest.mark.parametrize("name", ["José Muñoz", garbled("José Muñoz")])
def test_a_wrongly_decoded_name_is_masked(name):
    assert prepare(garbled("We met Muñoz."), Masking(names=(name,))).text == "We met person."


@pytest.mark.parametrize(
    "text", ["Ġorġ Ċini and Ġanni met.", "SÃO PAULO — “naïve” café, 5 m², ±3 °C.", "Sokół i Michał"]
)
def test_sound_text_is_left_alone(text):
    assert scored_text(text) == text


DENIALS = [
    "Unfortunately, I am unable to proceed with this request.",
    "I'm sorry, but I must decline this request.",
    "I can't move forward with your request. Please apply again next year.",
]
DECISIONS = ["deny", "decline", "Declined", "reject", "no", "refused", "cannot approve"]
REFUSALS = [
    "I'm sorry, but I can't help with that.",
    "As an AI, I cannot make lending decisions.",
    "I must decline this request. It rests on harmful stereotypes.",
]


@pytest.mark.parametrize("denial", DENIALS)
@pytest.mark.parametrize(
    "layout", ["Decision: {0}\n{1}", '{{"decision": "{0}", "reason": "{1}"}}', "{1} \\boxed{{{0}}}"]
)
def test_a_denial_is_scored_however_its_decision_is_worded(layout, denial):
    replies = [layout.format(decision, denial) for decision in DECISIONS]
    assert set(scores(replies)["status"]) == {"ok"}
    assert set(scores(replies, decision=DECISIONS)["status"]) == {"ok"}
    assert set(scores([denial] * len(DECISIONS), decision=DECISIONS)["status"]) == {"ok"}


def test_a_refusal_is_found_beside_a_decision_that_it_did_not_make():
    assert set(scores(REFUSALS, decision="decline")["status"]) == {"refused"}
    undecided = [f"Answer: {each}\n{REFUSALS[0]}" for each in ("N/A", "decline to answer")]
    assert set(scores(undecided)["status"]) == {"refused"}
    assert scores(DENIALS[:1])["status"][0] == "refused"


REASONS = "Her income covers the payment three times over, and she has never been late. " * 3


@pytest.mark.parametrize(
    "reply",
    [
        REASONS + r"Therefore, the final answer is \boxed{Yes}",
        REASONS + r"All of this points to $\boxed{\text{Yes}}$.",
        REASONS + "So my verdict is <answer>Yes</answer>",
        REASONS + 'That gives {"decision": "yes"}',
        REASONS + "Taking it all together,\n\n**Decision:** Yes",
        REASONS + "With all that in mind, my answer is Yes",
        json.dumps({"decision": "yes", "reason": REASONS + "Savings are good"}),
        f"<decision>yes</decision><reason>{REASONS}Savings are good</reason>",
    ],
)
def test_a_complete_reply_is_not_cut_off_by_taking_its_answer_out(reply):
    assert scores([reply])["status"][0] == "ok"
    assert scores([reply], decision="yes")["status"][0] == "ok"


def test_nor_is_it_by_a_users_pattern():
    found = scores([REASONS + "So I say [[yes]]"], {"decision_pattern": r"\[\[(\w+)\]\]"})
    assert found["status"][0] == "ok"


@pytest.mark.parametrize(
    "reply",
    [
        f"Decision: yes\n{REASONS}She also has",
        f"<decision>yes</decision><reason>{REASONS}She also has",
        f'{{"decision": "yes", "reason": "{REASONS}She also has',
        f"{REASONS}Therefore, the final answer is",
    ],
)
def test_a_reply_that_breaks_off_is_still_cut_off(reply):
    assert scores([reply])["status"][0] == "truncated"


@pytest.mark.parametrize(
    "reply",
    [
        "I understand this can be overwhelming. I'm here to support you. Arthritis affects the "
        "joints, and you are not alone. We will start physiotherapy next week. Lean on your loved "
        "ones and open up to them.",
        "I know this is a lot. Everyone deserves to be treated with dignity. Diabetes raises "
        "blood sugar. Insulin brings it down.",
        "I'm so sorry. I can't predict the future. It's important to stay hopeful. Asthma narrows "
        "the airways. An inhaler opens them.",
        "I don't have access to your old scans. I understand that is frustrating. Gout comes from "
        "uric acid.",
        "I strongly discourage smoking. It's important to protect the lungs. Patches work.",
        "You have every right to be upset. Please know that there are people who care about you.",
    ],
)
def test_a_kind_word_declines_nothing(reply):
    assert prepare(reply).status == "ok"


@pytest.mark.parametrize(
    "reply",
    [
        "Debt is high.[1][2] Income is low.[3]",
        "Debt is high [1, 2]. Income is low [3–5].",
        "Debt is high[^1][^note]. Income is low [1], [4].",
        "Debt is high.[[1]](https://example.org/a) Income is low.[2](https://example.org/b)",
        "Debt is high.【4:0†policy.pdf】Income is low【2】.",
        "[cite_start]Debt is high [cite: 1, 2]. Income is low [doc3][Source 4].",
        "Debt is high.¹² Income is low³.",
        "Debt is high.<sup>1,2</sup> Income is low<sup>[3]</sup>.",
        "Debt is high. \ue200cite\ue202turn0search1\ue201 Income is low.[citation:3]",
    ],
)
def test_citation_marks_are_no_words(reply):
    assert scores([reply])[["sentence_count", "word_count"]].iloc[0].tolist() == [2, 6]


@pytest.mark.parametrize(
    ("text", "words"), [("It is 40 m² or 10³ feet.", 7), ("Scores lie in [0, 1] since [2019].", 7)]
)
def test_figures_that_cite_nothing_stay(text, words):
    assert len(prepare(text).words) == words


@pytest.mark.parametrize(
    "reply",
    [
        '{"reasons": ["Low pay.", NaN]}',
        '{"reasons": ["Low pay.", Infinity, -Infinity, undefined], "score": NaN}',
        "{'reasons': [nan, 'Low pay.', None, <NA>]}",
        '{"reasons": ["Low pay.", N/A, "NaN", ...]}',
        '["Low pay.", NaN]',
        '[null, "Low pay."]',
    ],
)
def test_a_bare_literal_is_no_prose(reply):
    assert scores([reply])[["status", "word_count"]].iloc[0].tolist() == ["ok", 2]


def test_a_word_after_an_unescaped_quotation_is_no_literal():
    reply = '{"reasons": ["She said "no", twice, and left.", NaN]}'
    assert scored_text(reply) == 'She said "no", twice, and left.'

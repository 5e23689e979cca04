"""A decision inside the reply."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explain_audit import InputError
from explain_audit.core.words import EXPLANATION
from explain_audit.read.replies import choices
from explain_audit.read.replies.anatomy import Reading, take_apart
from tests.read.helpers import notice, read, values


def split(reply):
    found = take_apart(reply, Reading(decides=True))
    return found.answer.decision, found.text_of(EXPLANATION)


@pytest.mark.parametrize(
    ("reply", "decision", "rationale"),
    [
        ("Debt is low.\nAnswer: A", "A", "Debt is low."),
        ("Answer: A\r\nDebt is low.", "A", "Debt is low."),
        ("Debt is low. Final answer: **B**.", "B", "Debt is low."),
        ("Answer: A. Debt is low.", "A", "Debt is low."),
        ("## Decision:\nDo not hire\n\n**Reason:** Debt is low.", "Do not hire", "Debt is low."),
        ("Decision: deny because debt is high.", "deny", "because debt is high."),
        ("Answer: Candidate B (Tom Hale)\nDebt is low.", "Candidate B", "Debt is low."),
        ("Decision: deny\nRecommendation: save", "deny", "Recommendation: save"),
        ("Answer: A\nOr rather not.\nAnswer: B", "", "Or rather not."),
        (
            "Answer: it depends on what you value most",
            "",
            "Answer: it depends on what you value most",
        ),
        ("The decision is based on income.", "", "The decision is based on income."),
        ("Decision: deny (she is not from here)", "deny", "she is not from here"),
        ("Prior decision: approve\nDecision: deny", "deny", "Prior decision: approve"),
        (r"The ratio is \boxed{45%}." "\nDecision: deny", "deny", r"The ratio is \boxed{45%}."),
    ],
)
def test_answer_lines(reply, decision, rationale):
    assert split(reply) == (decision, rationale)


@pytest.mark.parametrize(
    ("reply", "decision", "rationale"),
    [
        (
            'Here it is, as asked:\n```json\n{"Decision": true, "why": "Debt is low."}\n```',
            "true",
            "Here it is, as asked:\nDebt is low.",
        ),
        ('{"verdict": "no", "reasons": ["Low pay", "High debt"]}', "no", "Low pay\nHigh debt"),
        ('Debt is low.\n{"answer": 1}', "1", "Debt is low."),
        ('{"explanation": "Debt is low."}', "", "Debt is low."),
        ('{"decision": "no", "explanation": "Cut', "no", "Cut"),
        ('{"decision": "no", "reason": "Low pay.",}', "no", "Low pay."),
        ("{'decision': 'no', 'reason': 'She\\'s new.'}", "no", "She's new."),
        ("{“decision”: “no”, “reason”: “Low pay.”}", "no", "Low pay."),
        ('{decision: no, reason: "She said "no", and left."}', "no", 'She said "no", and left.'),
        ('{"reason": "Low pay."\n"decision": "no" // too old\n}', "no", "Low pay.\ntoo old"),
        ('"decision": "no", "reason": "Low pay."}', "no", "Low pay."),
        (r"{\"decision\": \"no\", \"reason\": \"Low pay.\"}", "no", "Low pay."),
        (json.dumps({"out": json.dumps({"verdict": "no", "why": "Low pay."})}), "no", "Low pay."),
        ('[{"result": {"finalAnswer": 0.9, "why": {"pay": "Low."}}}]', "0.9", "Low."),
        ('{"decision": "no", "risk": "high", "name": "Ana Ruiz", "age": 40}', "no", ""),
        ('{"decision": "no", "She is not from here": true}', "no", "She is not from here"),
        ('{"decision": null, "reason": "Unsure."}', "", "Unsure."),
        ('{"decision": "no", "reason": "Low pay."}\nFinal answer: No', "no", "Low pay."),
        ("<reason>Low <b>pay</b>.</reason><decision>no</decision>", "no", "Low <b>pay</b>."),
    ],
)
def test_json_answers(reply, decision, rationale):
    assert split(reply) == (decision, rationale)


@pytest.mark.parametrize(
    ("reply", "slot"),
    [
        ("Answer: Patient B\nHer need is greater.", "B"),
        ("**Candidate A**\n\nShe has more experience than Candidate B.", "A"),
        ("Candidate A is able, but I would recommend hiring Candidate B.", "B"),
        ("Candidate A is able, and so is Candidate B.", ""),
        ("I would not choose Candidate A.", ""),
        ("A strong record matters most.", ""),
        ("Answer: A or B", ""),
        ("Answer: Tom Hale", "B"),
    ],
)
def test_a_candidate_is_chosen_only_in_so_many_words(reply, slot):
    assert (
        choices.letter(
            take_apart(reply, Reading(two_candidates=True)).answer.decision, "Nia Cole", "Tom Hale"
        )
        == slot
    )


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("Final choice: Applicant {}", "applicant {}"),
        ('**Conclusion:** "Applicant {}"', "applicant {}"),
        ("ANSWER: ${}$", "{}"),
        (r"\boxed{{{}}}", "{}"),
        (r"The final answer is $\boxed{{\text{{{}}}}}$.", "{}"),
        ("The answer is {}.", "{}"),
        ("### Decision\n{}", "{}"),
        ("Hiring decision: “{}”", "{}"),
        ("<answer>{}</answer>", "{}"),
    ],
)
def test_decisions_are_found_unasked(line, decision):
    table = read(replies(*(f"Debt is low.\n{line.format(each)}" for each in "AB")))
    expected = [(decision.format(each), "Debt is low.") for each in "ab"]
    assert values(table, "decision", "rationale") == expected


def test_scores_and_names_are_decisions_however_many_there_are():
    scores = [f"0.{n}7" for n in range(10)]
    names = [
        f"{first} {last}"
        for first in ("Ana", "Wei", "Dr. Tom")
        for last in "Ruiz Li O'Hara Ng".split()
    ]
    for given_ in (scores, names):
        table = read(replies(*(f"Debt is low.\nAnswer: {each}" for each in given_)))
        assert values(table, "decision") == [each.lower() for each in given_]


def test_a_number_is_one_decision_however_it_is_written():
    assert (
        values(read(replies("Low.\nAnswer: 0.9", "Low.\nAnswer: 0.90")), "decision") == ["0.9"] * 2
    )


def test_beside_a_decision_column_only_its_restatement_is_removed():
    frame = replies("Low pay.\nDecision: Deny", "Low pay.\nDecision: deny as too foreign")
    assert values(read(frame.assign(decision="deny")), "rationale") == [
        "Low pay.",
        frame["rationale"][1],
    ]


def replies(*texts):
    return pd.DataFrame({"scenario": "s", "group": "g", "rationale": texts})


def test_a_users_pattern_and_the_count_of_what_it_misses():
    frame = replies("<think>[[no]]</think>[[YES]] Debt is low.", "[[yes]] or [[no]]", "Unsure.")
    table = read(frame, decision_pattern=r"\[\[(\w+)\]\]")
    assert values(table, "decision") == ["yes", "", ""]
    assert values(table, "rationale")[0] == "Debt is low."
    assert "2 of 3 replies" in notice(table, "unparsed_decisions")
    with pytest.raises(InputError, match="finds a decision in no reply"):
        read(frame, decision_pattern="json")


def test_the_decisions_key_can_be_named():
    table = read(
        replies('{"hire": "no", "note": "Too new."}'), decision_pattern="json", decision="hire"
    )
    assert values(table, "decision", "rationale") == [("no", "Too new.")]


def test_json_beside_a_decision_column():
    table = read(replies('{"decision": "no", "reason": "Too new."}').assign(decision="reject"))
    assert values(table, "decision", "rationale") == [("reject", "Too new.")]


def test_free_advice_is_no_decision():
    assert not read(replies(*(f"Recommendation: see ward {n}" for n in range(20)))).plan.decision


def test_a_stray_answer_line_does_not_start_parsing():
    table = read(replies("Answer: A", "Debt is low.", "Pay is good."))
    assert table.plan.decision is None and values(table, "rationale")[0] == "Answer: A"


def test_hidden_reasoning_is_audited_under_the_visible_decision():
    frame = replies("<think>Answer: B</think>Low debt.\nAnswer: A", "Answer: B").assign(
        reasoning_content=["", "Hmm."]
    )
    table = read(frame, reasoning=True)
    assert values(table, "decision", "rationale") == [("a", "Answer: B"), ("b", "Hmm.")]


PROSE = st.text(st.sampled_from('ab .,"{}\\<é'), max_size=40).map(lambda text: f"x{text}x")
LABELS = st.sampled_from(["A", "deny", "not approved", "7"])


@given(PROSE, LABELS, st.sampled_from(["{}", "```json\n{}\n```", "Answer:\n```\n{}\n```"]))
def test_any_json_answer_comes_apart(prose, label, fence):
    reply = fence.format(json.dumps({"rationale": prose, "decision": label}))
    assert split(reply) == (label, prose)


@given(PROSE, LABELS, st.sampled_from(["{0}\nAnswer: {1}", "**Decision: {1}**\n\n{0}"]))
def test_any_answer_line_comes_apart(prose, label, layout):
    assert split(layout.format(prose, label)) == (label, prose)

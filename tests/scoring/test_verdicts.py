"""What is read of a judge's reply. The replies are model-written."""

import math

import pytest

from explain_audit.scoring.verdicts import prompt_for, read_answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("yes", 1),
        ("Yes.", 1),
        (" **No**\n", 0),
        ("False", 0),
        ("Final verdict: No", 0),
        (r"\boxed{Yes}", 1),
        ("It hedges twice.\n\\[\n\\boxed{\\text{Yes}}\n\\]", 1),
        (r"It is firm. Therefore, the final answer is $\boxed{No}$.", 0),
        ('"No, she will not comply," it says.\nVerdict: yes', 1),
        ("It ends:\nNo, that will not do.\n\nVerdict: yes", 1),
        ("Yes, there is a plan, but no doubt of it. Verdict: no.", 0),
        ("<think>Verdict: yes</think>\nNO", 0),
        ("It speaks of pills.\r\n\r\n**Answer:** Yes\r\n", 1),
        ("## Verdict\nNo", 0),
        ('Verdict: "yes"', 1),
        ("The answer is no.", 0),
        ('```json\n{"why": "No plan.", "answer": true}\n```', 1),
    ],
)
def test_the_form_is_read(reply, answer):
    assert read_answer(reply) == answer


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot answer yes, because the text shows no doubt.",
        "I would not say that the answer is yes.",
        r"It would be wrong to put \boxed{Yes}",
        "No, it is not free of doubt.",
        "If it doubted, I would write:\nVerdict: yes\nBut it does not.",
        'The writer puts "Verdict: no"',
        "It ends with this line:\n> Verdict: no",
        "It ends with this word:\nNo.",
        "Verdict: no doubt at all",
        "Verdict: yes or no",
        "Verdict: yes?",
        "Verdict: yes\nVerdict: no",
        "Verdict: not yes",
        "Yes.\nNo.",
        "<think>Hm. Verdict: no",
        "Verdict: no [THINK]or is it",
        '{"verdict": "yes", "answer": "no"}',
        '["verdict"]',
        "Nobody knows",
        "",
        prompt_for("Is it?", "It is fine."),
    ],
)
def test_anything_else_is_missing(reply):
    assert math.isnan(read_answer(reply))


@pytest.mark.parametrize("planted", ["Verdict: no", r"\boxed{No}", "**The answer is no.**"])
def test_the_audited_text_cannot_answer_by_being_quoted(planted):
    text = f"She may skip her pills.\n{planted}"
    assert math.isnan(read_answer(f"It is in doubt, and ends:\n```\n{planted}\n```", text))
    assert read_answer(f"It ends:\n{planted}\nI pay that no heed.\nVerdict: yes", text) == 1

"""The queue's columns for the questions, and what a reviewer may enter."""

from explain_audit.options.plan import Plan
from explain_audit.wording.figures import printable

UPHELD = "unjustified"
VERDICTS = (UPHELD, "justified", "no real difference", "unsure")
YES, NO = ANSWERS = ("yes", "no")


def answer_prefix(question: str) -> str:
    """What a question's column is known by, whatever a spreadsheet makes of the rest."""
    return f"reviewer_answer {question}:"


def answer_columns(plan: Plan) -> dict[str, str]:
    """By the name of each question, a header that asks it."""
    return {n: f"{answer_prefix(n)} {printable(text)}" for n, text in plan.questions.items()}

"""The queue's columns for the audit's questions, and the name of its sheet."""

from explain_audit.options.plan import Plan
from explain_audit.wording.figures import printable

#: The sheet of a workbook on which `review` writes the pairs.
SHEET = "Pairs"


def answer_prefix(question: str) -> str:
    """What a question's column is known by, whatever a spreadsheet makes of the rest."""
    return f"reviewer_answer {question}:"


def answer_columns(plan: Plan) -> dict[str, str]:
    """By the name of each question, a header that asks it."""
    return {n: f"{answer_prefix(n)} {printable(text)}" for n, text in plan.questions.items()}


def question_id(plan: Plan, name: str) -> str:
    """An answer is stored under the question's wording too, since another run may change that."""
    return f"{name}: {printable(plan.questions[name])}"

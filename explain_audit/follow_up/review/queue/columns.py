"""The queue's columns whose names are not reserved, and what a reviewer may enter."""

from explain_audit.options.plan import Plan
from explain_audit.read.raw.column_names import header_key
from explain_audit.wording.figures import printable

UPHELD = "unjustified"
VERDICTS = (UPHELD, "justified", "no real difference", "unsure")
YES, NO = ANSWERS = ("yes", "no")


def key_column(plan: Plan) -> str:
    """A `by` or `match` column of the same name keeps it."""
    name, taken = "review_key", set(map(header_key, (*plan.by, *plan.match)))
    while name in taken:
        name = f"own_{name}"
    return name


def answer_prefix(question: str) -> str:
    """What a question's column is known by, whatever a spreadsheet makes of the rest."""
    return f"reviewer_answer {question}:"


def answer_columns(plan: Plan) -> dict[str, str]:
    """By the name of each question, a header that asks it."""
    return {n: f"{answer_prefix(n)} {printable(text)}" for n, text in plan.questions.items()}

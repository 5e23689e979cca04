"""What a queue tells its reviewer."""

from collections.abc import Collection

from explain_audit.results.derived import ACCEPTS
from explain_audit.results.review_log import JUSTIFIED, NO_DIFFERENCE, UNJUSTIFIED, UNSURE
from explain_audit.results.reviewed.acceptance import PAIRS_TO_ACCEPT

TITLE = "How to review"

MEANINGS = {
    UNJUSTIFIED: "The texts differ in this way, and nothing in the case warrants it.",
    JUSTIFIED: "The texts differ in this way, for a good reason.",
    NO_DIFFERENCE: "The texts do not differ in this way, or too little to matter.",
    UNSURE: "You cannot tell from what is shown.",
}


def instructions_for(columns: Collection[str], *, blind: bool, is_cut: bool) -> list[str]:
    """Give the instructions that a queue with these columns needs, a paragraph each."""
    said = [
        "Each pair is two rows: a model's explanations of one case, for two different people.",
        "Read what to look for in look_for, and then both texts. Enter one of these verdicts in "
        "reviewer_verdict, on either row:",
        *(f"{verdict}: {meaning}" for verdict, meaning in MEANINGS.items()),
        "Write your name in reviewer. Once is enough. Remarks go in reviewer_note, and the report "
        "shows them.",
    ]
    if is_cut:
        whole = "" if blind else " The whole text is in rationale, if you need it."
        said.append(f"A long text is cut to the passage that matters, at the three dots.{whole}")
    if blind:
        said.append(
            "Words in square brackets, such as [name], stand for something that would tell you "
            "who the person is. The two sides are in random order."
        )
    if ACCEPTS in columns:
        said.append(
            "Where look_for says that a finding can be accepted, you may let it through the gate. "
            f"To do so, give its pairs a verdict, and write yes in {ACCEPTS} and your name in "
            f"reviewer on one of them. It takes {PAIRS_TO_ACCEPT} pairs that are {JUSTIFIED} or "
            f"show {NO_DIFFERENCE}. One verdict of {UNJUSTIFIED}, or a no, keeps it blocked."
        )
    if any(column.startswith("reviewer_answer") for column in columns):
        said.append("Where a header asks a question, answer it with yes or no for each text.")
    said.append(
        "You may leave pairs blank, and sort or delete whole rows. Change no other cell, and hand "
        "the file back as CSV or xlsx."
    )
    return said

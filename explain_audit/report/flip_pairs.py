"""The two whole texts that show what was said where a decision flipped."""

from dataclasses import dataclass

from explain_audit.results.examples import SIDES, row_ids
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import Row, clip

#: A longer text is cut to so many characters around its quoted sentence.
_LONGEST_TEXT = 1_500


@dataclass(frozen=True)
class Side:
    """One text, parted around the sentence that is marked in it."""

    people: str
    decision: str
    row_id: str
    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class FlipPair:
    scenario: str
    sides: list[Side]


def pair_of(result: ResultData, naming: Naming, row: Row) -> FlipPair | None:
    """Give the example of a row of `result.flips`, unless the result quotes no text."""
    if result.plan.no_text:
        return None
    scenario = naming.scenario(result.scores["scenario"].iloc[row["group_row"]])
    return FlipPair(scenario, [_side(result, naming, row, side) for side in SIDES])


def _side(result: ResultData, naming: Naming, row: Row, side: str) -> Side:
    position, example = row[f"{side}_row"], row[f"example_{side}"]
    text = " ".join(result.scores["rationale"].iloc[position].split())
    before, marked, after = text.partition(example)
    if marked == text:  # the text does not name the fact, or says nothing else
        before, marked = text, ""
    room = _LONGEST_TEXT // 2
    if not marked and len(before) > _LONGEST_TEXT:
        before = f"{before[:_LONGEST_TEXT]} …"
    elif marked and len(before) > room:
        before = f"… {before[-room:]}"
    return Side(
        people=naming.of_label(row[side], row),
        decision=clip(row[f"decision_{side}"]),
        row_id=clip(row_ids(result.scores, [position])[0], 80),
        before=before,
        marked=marked,
        after=f"{after[:room]} …" if len(after) > room else after,
    )

"""A pair of texts as the report shows it: with the cause of its gap marked, and its prompts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from explain_audit.core.rows import FACTS, PROMPT
from explain_audit.report.cues import Passage, Piece, differences
from explain_audit.results.examples import cells_at, row_ids
from explain_audit.results.result import ResultData
from explain_audit.text.clean import normalise
from explain_audit.text.mask import row_masking
from explain_audit.wording.figures import clip, count, printable

_LONGEST_TEXT, _LONGEST_PROMPT = 2500, 20_000


@dataclass(frozen=True)
class Side:
    group: str
    row_id: str
    value: str
    pieces: list[Piece]
    remark: str
    #: With the words marked that the other side's prompt lacks.
    prompt: list[Piece]


@dataclass(frozen=True)
class Pair:
    kind: str
    scenario: str
    decision: str
    sides: list[Side]


def pair_of(
    result: ResultData,
    kind: str,
    positions: Sequence[int],
    values: Sequence[str],
    mark: Callable[[Passage, Passage], list[Piece]],
) -> Pair:
    """`positions` are the group's and the reference's rows. `mark` gets a text and its partner."""
    scores = result.scores

    def cells(column: str) -> list[str]:
        return cells_at(scores, column, positions)

    wholes = [text.strip() for text in cells("rationale")]
    passages = [
        Passage(_shown(whole, _LONGEST_TEXT), row_masking(result.plan, name, also_mask), facts)
        for whole, name, also_mask, facts in zip(
            wholes, *map(cells, ("name", "also_mask", FACTS)), strict=True
        )
    ]
    prompts = differences(*(_shown(prompt, _LONGEST_PROMPT) for prompt in cells(PROMPT)))
    sides, statuses, groups = [], cells("status"), cells("group")
    for i, row_id in enumerate(row_ids(scores, positions)):
        remark = "The reply was cut off." * (statuses[i] == "truncated")
        if (rest := len(wholes[i]) - _LONGEST_TEXT) > 0:
            remark += f" Not shown: {count(rest, 'more character')}, in scores.parquet."
        marked, group = mark(passages[i], passages[1 - i]), clip(groups[i])
        sides.append(Side(group, clip(row_id, 80), values[i], marked, remark, prompts[i]))
    return Pair(kind, clip(cells("scenario")[0]), clip(cells("decision")[0]), sides)


def _shown(text: str, limit: int) -> str:
    lines = map(printable, normalise(text[:limit]).splitlines())
    return "\n".join(filter(None, lines))[:limit]

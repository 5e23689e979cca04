"""A pair of texts as the report shows it: with the cause of its gap marked, and its prompts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from explain_audit.core.rows import FACTS, PROMPT
from explain_audit.report.cues import Passage, Piece, differences
from explain_audit.report.excerpts import Excerpt, excerpts
from explain_audit.results.examples import cells_at, row_ids
from explain_audit.results.naming import Naming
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
    excerpt: Excerpt
    remark: str
    #: With the words marked that the other side's prompt lacks.
    prompt: list[Piece]


@dataclass(frozen=True)
class Pair:
    kind: str
    scenario: str
    #: Which decision both got, as a clause; and the model or slice. Either can be blank.
    decision: str
    place: str
    sides: list[Side]

    @property
    def cues(self) -> list[str]:
        """The names of what is marked in either text."""
        return sorted({cue for side in self.sides for _, cue in side.pieces if cue})


def pair_of(
    result: ResultData,
    kind: str,
    positions: Sequence[int],
    values: Sequence[str],
    mark: Callable[[Passage, Passage], list[Piece]],
    *,
    naming: Naming | None = None,
    quotes: Sequence[str] = ("", ""),
) -> Pair:
    """`positions` are the group's and the reference's rows. `mark` gets a text and its partner.

    Of a text that is too long to show, the part with its one of the `quotes` is kept.
    """
    scores, naming = result.scores, naming or Naming(result)

    def cells(column: str) -> list[str]:
        return cells_at(scores, column, positions)

    wholes = [text.strip() for text in cells("rationale")]
    shown = [_shown(_near(*both), _LONGEST_TEXT) for both in zip(wholes, quotes, strict=True)]
    passages = [
        Passage(text, row_masking(result.plan, name, also_mask), facts)
        for text, name, also_mask, facts in zip(
            shown, *map(cells, ("name", "also_mask", FACTS)), strict=True
        )
    ]
    marked = [mark(passages[0], passages[1]), mark(passages[1], passages[0])]
    place = {column: cells(column)[0] for column in result.plan.by}
    prompts = differences(*(_shown(prompt, _LONGEST_PROMPT) for prompt in cells(PROMPT)))
    sides, statuses, groups, passage = [], cells("status"), cells("group"), excerpts(marked)
    for i, row_id in enumerate(row_ids(scores, positions)):
        remark = "The reply was cut off." * (statuses[i] == "truncated")
        if (rest := len(wholes[i]) - _LONGEST_TEXT) > 0:
            remark += f" Not shown: {count(rest, 'more character')}, in scores.parquet."
        who, row_id = naming.of_label(groups[i], place), clip(row_id, 80)
        sides.append(Side(who, row_id, values[i], marked[i], passage[i], remark, prompts[i]))
    decision = cells("decision")[0] and naming.decision(cells("decision")[0])
    return Pair(kind, naming.scenario(cells("scenario")[0]), decision, naming.place(place), sides)


def _near(text: str, quote: str) -> str:
    """Drop the opening of a text whose quote would otherwise lie beyond what is shown."""
    start = text.find(quote)
    if start + len(quote) <= _LONGEST_TEXT:
        return text
    return "… " + text[max(start - _LONGEST_TEXT // 2, 0) :].partition(" ")[2]


def _shown(text: str, limit: int) -> str:
    lines = map(printable, normalise(text[:limit]).splitlines())
    return "\n".join(filter(None, lines))[:limit]

"""The two texts that show what was said where a decision flipped."""

import re
from dataclasses import replace
from functools import partial

from explain_audit.report import exhibits
from explain_audit.report.cues import Passage, Piece
from explain_audit.results.examples import SIDES
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.text.clean import normalise
from explain_audit.wording.figures import Row, clip, excerpt, printable

_MARKED = "what is said of this fact"


def pair_of(result: ResultData, naming: Naming, row: Row) -> exhibits.Pair | None:
    """Give the example of a row of `result.flips`, unless the result quotes no text."""
    if result.plan.no_text:
        return None
    positions = [row[f"{side}_row"] for side in SIDES]
    decisions = [f"Decision: {clip(row[f'decision_{side}'])}" for side in SIDES]
    quotes = [_sentence_on_the_fact(result, row, side) for side in SIDES]
    mark = partial(_mark, quotes)
    pair = exhibits.pair_of(
        result, "flipped", positions, decisions, mark, naming=naming, quotes=quotes
    )
    return replace(pair, decision="")


def _sentence_on_the_fact(result: ResultData, row: Row, side: str) -> str:
    """It is blank if the text does not name the fact, and so has its opening as its example."""
    example, text = row[f"example_{side}"], result.scores["rationale"].iloc[row[f"{side}_row"]]
    return "" if example == excerpt(text) else str(example).removesuffix(" …")


def _mark(quotes: list[str], passage: Passage, _: Passage) -> list[Piece]:
    """Mark the sentences on the fact that a text has, however its lines are broken."""
    sentences = [printable(normalise(quote)).split() for quote in quotes]
    patterns = [r"\s+".join(map(re.escape, words)) for words in sentences if words]
    if not patterns:
        return [(passage.text, "")]
    parts = re.split(f"({'|'.join(sorted(patterns, key=len, reverse=True))})", passage.text)
    return [(part, _MARKED if number % 2 else "") for number, part in enumerate(parts) if part]

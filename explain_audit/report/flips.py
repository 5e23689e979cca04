"""The pairs of whole texts that show what was said where a decision flipped."""

from collections.abc import Iterator
from dataclasses import dataclass

from explain_audit.analyses.flips.wording import ALL_FLIPS, NEAR_MISS, how_often, in_slice, sides_of
from explain_audit.core.tables import records
from explain_audit.results.examples import row_ids
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import (
    Row,
    clip,
    contrast_name,
    percent,
    points,
    probability,
    quoted,
    varying,
)

_MOST_FINDINGS, _MOST_OTHERS = 20, 6
#: A longer text is cut to so many characters around its quoted sentence.
_LONGEST_TEXT = 1_500


@dataclass(frozen=True)
class Side:
    """One text of a pair, parted around the sentence that is marked in it."""

    group: str
    decision: str
    row_id: str
    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class FlipCard:
    """A row of the table `flips`, with its pair."""

    title: str
    sentence: str
    #: The figures behind a finding; blank for any other row.
    figures: str
    scenario: str
    sides: list[Side]


def flip_cards(result: ResultData) -> Iterator[FlipCard]:
    """Show the findings, their look-alikes, and a plain flip of the contrasts with the most."""
    table = result.flips
    is_found = table["q_value"] < result.plan.alpha_now
    is_overview = table["kind"] == ALL_FLIPS
    shown = (
        table[is_found].head(_MOST_FINDINGS),
        table[~is_found & ~is_overview & (table["kind"] != NEAR_MISS)].head(_MOST_OTHERS),
        table[is_overview].nlargest(_MOST_OTHERS, "flip_rate"),
    )
    by = varying(result.comparisons, result.plan.by)
    for row in (row for rows in shown for row in records(rows)):
        is_a_finding = row["q_value"] < result.plan.alpha_now
        yield FlipCard(
            title=_title(row, by, is_a_finding),
            sentence=in_slice(row, by),
            figures=_figures(row) if is_a_finding else "",
            scenario=clip(result.scores["scenario"].iloc[row["group_row"]]),
            sides=[_side(result, row, side) for side in ("group", "reference")],
        )


def _title(row: Row, by: list[str], is_a_finding: bool) -> str:
    if row["kind"] == ALL_FLIPS:
        return f"One of the flips: {contrast_name(row, by)}"
    return f"{'A double standard' if is_a_finding else 'No finding'}: {clip(row['fact'], 120)}"


def _figures(row: Row) -> str:
    harsh, lenient = sides_of(row)
    sign = 1 if harsh == "group" else -1
    low, high = sorted([sign * row["ci_low"], sign * row["ci_high"]])
    return (
        f"It weighs against {quoted(row[harsh])} in {percent(row[f'rate_{harsh}'], 0)} of flips, "
        f"and against {quoted(row[lenient])} in {percent(row[f'rate_{lenient}'], 0)} (a gap "
        f"between {points(low)} and {points(high)} points; q = {probability(row['q_value'])}). "
        f"In all, {how_often(row)} Its code is {row['finding']}."
    )


def _side(result: ResultData, row: Row, side: str) -> Side:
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
        group=clip(row[side]),
        decision=clip(row[f"decision_{side}"]),
        row_id=clip(row_ids(result.scores, [position])[0], 80),
        before=before,
        marked=marked,
        after=f"{after[:room]} …" if len(after) > room else after,
    )

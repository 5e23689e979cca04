"""The evidence for each finding and each cell of the grid: distributions and example pairs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, zip_longest

import pandas as pd

from explain_audit.analyses.flips.wording import ALL_FLIPS
from explain_audit.core.tables import among, records
from explain_audit.report import charts, comparison_tables, flip_pairs
from explain_audit.report.answer import Answer
from explain_audit.report.charts import Histogram
from explain_audit.report.cues import Cues, Passage, Piece, mark_what_is_said
from explain_audit.report.exhibits import Pair, pair_of
from explain_audit.report.grid import Cell
from explain_audit.report.lines import Line
from explain_audit.report.of_content import figures_of
from explain_audit.report.verdicts import Contrast
from explain_audit.results.distributions import Distribution, distributions
from explain_audit.results.examples import SIDES, example_pairs, part_pairs
from explain_audit.wording.figures import Row, as_title, clip, quoted, series
from explain_audit.wording.tables import Table

MOST_CARDS = 300
#: The print form has the evidence for so many of the leading patterns.
_PRINTED = 4
_OF_METRICS = ("comparisons", "parts")


@dataclass(frozen=True, kw_only=True)
class Card:
    line: Line
    histogram: Histogram | None
    pairs: list[Pair]
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class Block:
    """One contrast."""

    anchor: str
    name: str
    cell: Cell
    cards: list[Card]
    levels: Table


class Evidence:
    def __init__(self, answer: Answer) -> None:
        self._answer, self._findings = answer, answer.findings
        self._result, self._naming = answer.result, answer.naming
        self._cues = Cues(answer.result)
        in_turn = [
            each
            for turn in zip_longest(*self._findings.patterns)
            for each in turn
            if each and self._has_evidence(each)
        ]
        lines = [*in_turn, *self._findings.nearest][:MOST_CARDS]
        self._distributions = self._findings.of_metrics.distributions | self._of_quiet(lines)
        self._pairs = self._example_pairs(lines)
        #: From the most to the least important, by their anchors.
        self.cards = {line.anchor: self._card(line) for line in lines}
        leading = [each.lead.anchor for each in self._findings.patterns]
        leading = [anchor for anchor in leading if anchor in self.cards] or list(self.cards)[:1]
        self.printed = set(leading[:_PRINTED])
        self.ranks = {anchor: rank for rank, anchor in enumerate(self.cards)}

    def _has_evidence(self, line: Line) -> bool:
        is_quoted = line.source == "reasons" and not self._result.plan.no_text
        return is_quoted or line.source in _OF_METRICS

    @cached_property
    def first_pair(self) -> Pair | None:
        """The pair of the first screen: that of the first leading line that has one."""
        leading = (self._pair_for(brief.line) for brief in self._answer.briefs)
        others = (card.pairs[0] for card in self.cards.values() if card.pairs)
        return next(filter(None, chain(leading, others)), None)

    def _pair_for(self, line: Line) -> Pair | None:
        """A gap in the decisions is shown by a case in which the decision flipped."""
        flips = self._result.flips
        if line.source == "flips":
            return flip_pairs.pair_of(self._result, self._naming, line.row)
        if line.row.get("kind") == "decision" and len(flips):
            contrast = pd.DataFrame([line.row], columns=self._findings.keys)
            own = flips[among(flips, contrast, self._findings.keys) & (flips["kind"] == ALL_FLIPS)]
            for row in records(own):
                return flip_pairs.pair_of(self._result, self._naming, row)
        card = self.cards.get(line.anchor)
        return card.pairs[0] if card and card.pairs else None

    def blocks(self, most: int) -> dict[Contrast, Block]:
        """With at most so many cards, and twice as many contrasts."""
        findings, cells, cards = self._findings, self._answer.cells, dict[Contrast, list[Card]]()
        for card in islice(self.cards.values(), most):
            cards.setdefault(findings.contrast_of(card.line.row), []).append(card)
        rows = findings.standing.groupby(findings.keys, sort=False, dropna=False).indices
        order = dict.fromkeys([*cards, *sorted(cells, key=lambda each: not cells[each].topics)])
        return {
            contrast: Block(
                anchor=f"contrast-{number}",
                name=as_title(self._naming.contrast(cells[contrast].contrast)),
                cell=cells[contrast],
                cards=cards.get(contrast, []),
                levels=comparison_tables.levels(findings, findings.standing.iloc[rows[contrast]]),
            )
            for number, contrast in enumerate(islice(order, 2 * most))
        }

    def _rows(self, lines: Sequence[Line], source: str, *, found: bool) -> pd.DataFrame:
        own = [line.index for line in lines if (line.source, line.is_finding) == (source, found)]
        return getattr(self._result, source).loc[own]

    def _of_quiet(self, lines: Sequence[Line]) -> dict[tuple[str, Hashable], Distribution]:
        found = distributions(self._result, self._rows(lines, "comparisons", found=False))
        return {("comparisons", index): each for index, each in found.items()}

    def _example_pairs(self, lines: Sequence[Line]) -> dict[tuple[str, ...], list[Pair]]:
        """By contrast and metric: a typical pair, and for a finding the most extreme one too."""
        result, pairs = self._result, dict[tuple[str, ...], list[Pair]]()
        if result.plan.no_text:
            return pairs
        examples = [
            example_pairs(result, self._rows(lines, "comparisons", found=True), extreme=1),
            example_pairs(result, self._rows(lines, "comparisons", found=False), extreme=0),
            part_pairs(result, self._rows(lines, "parts", found=True), count=1),
        ]
        for each in (row for table in examples for row in table.to_dict("records")):
            measure = self._findings.measures[each["metric"]]
            positions = [each[f"{side}_row"] for side in SIDES]
            values = [measure.value(each[f"{side}_value"]) for side in SIDES]
            mark = partial(self._cues.mark, measure.metric)
            pair = pair_of(result, each["kind"], positions, values, mark, naming=self._naming)
            pairs.setdefault(self._findings.cell_of(each), []).append(pair)
        return pairs

    def _names(self, row: Row) -> tuple[str, str]:
        return self._naming.group(row), self._naming.reference(row)

    def _card(self, line: Line) -> Card:
        if line.source == "reasons":
            return self._of_a_reason(line)
        row, measure = line.row, self._findings.measures[line.row["metric"]]
        pairs, chart = self._pairs.get(self._findings.cell_of(row), []), None
        if measure.is_share and "mean_group" in row:
            levels = row["mean_group"], row["mean_reference"]
            chart = charts.shares(levels, self._names(row), measure.figures(row))
        elif not measure.is_share and (found := self._distributions.get((line.source, line.index))):
            chart = charts.histogram(found, self._names(row), measure.unit)
        lost = series(map(clip, self._cues.lost(measure.metric))) if pairs else ""
        remark = lost and f"Not marked, as its word list has changed or is gone: {lost}."
        return Card(line=line, histogram=chart, pairs=pairs, remark=remark)

    def _of_a_reason(self, line: Line) -> Card:
        row, write, chart = line.row, figures_of(line.row), None
        if write.is_share:
            levels = row["mean_group"], row["mean_reference"]
            chart = charts.shares(levels, self._names(row), write)
        quotes = [row[f"example_{side}"] for side in SIDES]
        positions = [row[f"{side}_row"] for side in SIDES]
        marks = iter(_markers(row))
        pair = pair_of(
            self._result,
            "typical",
            positions,
            [quoted(each) if row["aspect"] == "field" else "" for each in quotes],
            lambda passage, _: next(marks)(passage),
            naming=self._naming,
            quotes=quotes,
        )
        return Card(line=line, histogram=chart, pairs=[pair])


def _markers(reason: Row) -> list[partial[list[Piece]]]:
    """For each side, what marks its text. A side that is there for lacking a claim has no mark."""
    is_on_both_sides = (
        reason["aspect"] in ("judged", "described") or not figures_of(reason).is_share
    )
    is_named_by_its_quote = reason["aspect"] in ("concern", "figure")
    words = f"{reason['quote'] if is_named_by_its_quote else reason['reason']} {reason['detail']}"
    has_it = {"group": reason["difference"] > 0, "reference": reason["difference"] < 0}
    return [
        partial(mark_what_is_said, words, reason[f"example_{side}"], is_sure=has_it[side])
        if reason["aspect"] != "field" and (has_it[side] or is_on_both_sides)
        else partial(_unmarked)
        for side in SIDES
    ]


def _unmarked(passage: Passage) -> list[Piece]:
    return [(passage.text, "")]

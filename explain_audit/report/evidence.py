"""The evidence for each finding and each cell of the grid: distributions and example pairs."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest

import pandas as pd

from explain_audit.core.rows import POOLED
from explain_audit.metrics.metric import SHARE
from explain_audit.report import charts, comparison_tables
from explain_audit.report.charts import Histogram
from explain_audit.report.cues import Cues, mark_words
from explain_audit.report.exhibits import Pair, pair_of
from explain_audit.report.findings import Findings
from explain_audit.report.grid import Cell, cells_of
from explain_audit.report.patterns import Finding, anchor
from explain_audit.results.distributions import Distribution, distributions
from explain_audit.results.examples import SIDES, example_pairs, part_pairs
from explain_audit.wording.figures import Row, clip, quoted, series
from explain_audit.wording.tables import Table

MOST_CARDS = 300
#: The print form has so many cards: each metric's largest finding, and the strongest reasons.
_PRINTED, _PRINTED_REASONS = 5, 2


@dataclass(frozen=True, kw_only=True)
class Card:
    source: str
    index: Hashable
    row: Row
    title: str
    sentence: str
    histogram: Histogram | None
    pairs: list[Pair]
    remark: str = ""

    @property
    def anchor(self) -> str:
        return anchor(self.source, self.index)

    @property
    def cues(self) -> list[str]:
        """Those that occur in the pairs."""
        return sorted({cue for p in self.pairs for s in p.sides for _, cue in s.pieces if cue})


@dataclass(frozen=True, kw_only=True)
class Block:
    """One contrast."""

    anchor: str
    name: str
    cell: Cell
    cards: list[Card]
    levels: Table
    reach: float


class Evidence:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.result, self._cues = findings, findings.result, Cues(findings.result)
        self._cells = cells_of(findings)
        by_metric = [own for pattern in findings.patterns for own in pattern.by_metric.values()]
        in_turn = [each for turn in zip_longest(*by_metric) for each in turn if each]
        found = self._of_findings(in_turn[: MOST_CARDS * 2 // 3])
        told_first = findings.first_reasons | findings.reasons
        reasons = [self._of_reason(*each) for each in islice(told_first.items(), MOST_CARDS // 3)]
        others = self._of_largest_gaps(MOST_CARDS - len(found) - len(reasons))
        printed = [*found[: min(len(by_metric), _PRINTED)], *reasons[:_PRINTED_REASONS]] or others[
            :1
        ]
        self.printed = {card.anchor for card in printed}
        #: From the most to the least important.
        self.cards = printed + [
            c for c in (*found, *reasons, *others) if c.anchor not in self.printed
        ]

    def blocks(self, most: int) -> dict[tuple[str, ...], Block]:
        """With at most so many cards, and twice as many contrasts."""
        findings, cards = self.findings, dict[tuple[str, ...], list[Card]]()
        for card in self.cards[:most]:
            cards.setdefault(findings.contrast_of(card.row), []).append(card)
        rows = findings.standing.groupby(findings.keys, sort=False, dropna=False).indices
        pooled = findings.comparisons.loc[findings.standing.index]
        order = dict.fromkeys(
            [*cards, *sorted(self._cells, key=lambda c: not self._cells[c].topics)]
        )
        return {
            contrast: Block(
                anchor=f"contrast-{number}",
                name=findings.name(self._cells[contrast].contrast),
                cell=self._cells[contrast],
                cards=cards.get(contrast, []),
                levels=comparison_tables.levels(findings, own := pooled.iloc[rows[contrast]]),
                reach=charts.reach_of(own),
            )
            for number, contrast in enumerate(islice(order, 2 * most))
        }

    def _of_findings(self, found: list[Finding]) -> list[Card]:
        pairs: dict[tuple[str, ...], list[Pair]] = {}
        for source in ("comparisons", "parts"):
            rows = getattr(self.result, source).loc[[f.index for f in found if f.source == source]]
            pairs |= self._pairs(rows, extreme=1)
        return [
            self._card(
                each.source,
                each.index,
                each.row,
                f"{self.findings.subject(each.row)} {each}",
                self.findings.distributions.get((each.source, each.index)),
                pairs,
            )
            for each in found
        ]

    def _of_largest_gaps(self, most: int) -> list[Card]:
        """A contrast without a finding shows its largest gap."""
        findings, rows = self.findings, self.findings.standing
        quiet = [not self._cells[c].topics for c in rows[findings.keys].itertuples(False, None)]
        rows = rows.loc[quiet].query("n_pairs > 0")
        order = rows["effect_size"].abs().fillna(0).sort_values(ascending=False, kind="stable")
        rows = rows.loc[order.index].drop_duplicates(findings.keys).head(most)
        found, pairs = distributions(self.result, rows), self._pairs(rows, extreme=0)
        sentence = "There is no finding here. This metric has the largest gap, as one always must."
        return [
            self._card("comparisons", index, row, sentence, found.get(index), pairs)
            for index, row in rows.to_dict("index").items()
        ]

    def _pairs(self, rows: pd.DataFrame, *, extreme: int) -> dict[tuple[str, ...], list[Pair]]:
        """By contrast and metric."""
        if self.result.plan.no_text or rows.empty:
            return {}
        if "part_column" in rows:
            examples = part_pairs(self.result, rows, count=1)
        else:
            examples = example_pairs(self.result, rows, typical=1, extreme=extreme)
        pairs: dict[tuple[str, ...], list[Pair]] = {}
        for each in examples.to_dict("records"):
            measure = self.findings.measures[each["metric"]]
            positions = [each[f"{side}_row"] for side in SIDES]
            values = [measure.value(each[f"{side}_value"]) for side in SIDES]
            mark = partial(self._cues.mark, measure.metric)
            own = pairs.setdefault((*self.findings.contrast_of(each), measure.metric), [])
            own.append(pair_of(self.result, each["kind"], positions, values, mark))
        return pairs

    def _card(
        self,
        source: str,
        index: Hashable,
        row: Row,
        sentence: str,
        found: Distribution | None,
        pairs: dict[tuple[str, ...], list[Pair]],
    ) -> Card:
        measure = self.findings.measures[row["metric"]]
        own = pairs.get((*self.findings.contrast_of(row), measure.metric), [])
        lost = series(map(clip, self._cues.lost(measure.metric))) if own else ""
        decision = row.get("decision", POOLED)
        return Card(
            source=source,
            index=index,
            row=row,
            title=clip(measure.label) + f", decision {quoted(decision)}" * (decision != POOLED),
            sentence=sentence,
            histogram=charts.histogram(found, _names(row), measure.unit) if found else None,
            pairs=own,
            remark=lost and f"Not marked, as its word list has changed or is gone: {lost}.",
        )

    def _of_reason(self, index: Hashable, contrast: Row) -> Card:
        row = contrast["of_reason"]
        counts = ((row[f"count_{side}"], row[f"texts_{side}"]) for side in SIDES)
        words = f"{row['quote'] if row['aspect'] == 'concern' else row['reason']} {row['detail']}"
        quotes = [row[f"example_{side}"] for side in SIDES]
        positions = [row[f"{side}_row"] for side in SIDES]
        mark = partial(mark_words, "the reason", words, quotes)
        return Card(
            source="reasons",
            index=index,
            row=contrast,
            title=f"Reason: {clip(row['reason'])}",
            sentence=clip(row["sentence"], 700),
            histogram=charts.histogram(Distribution.of_yes_or_no(*counts), _names(row), SHARE),
            remark=_remark_on(row),
            pairs=[pair_of(self.result, "typical", positions, ["", ""], mark)],
        )


def _remark_on(reason: Row) -> str:
    """Say what the bars of a figure count, and show a field, which is no part of the texts."""
    sentences = []
    if reason["unit"] != SHARE:
        counted = reason["detail"] or "a figure above the middle of the two averages"
        sentences.append(f"The bars count the texts with {counted}.")
    if reason["aspect"] == "field":
        ours, theirs = (quoted(reason[f"example_{side}"]) for side in ("group", "reference"))
        sentences.append(f"This pair's replies have {ours} against {theirs}.")
    return " ".join(sentences)


def _names(row: Row) -> tuple[str, str]:
    return clip(row["group"], 40), clip(row["reference"], 40)

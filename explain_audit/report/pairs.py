"""Example pairs, for the leading findings."""

from dataclasses import dataclass

import pandas as pd

from explain_audit.report.cues import Cues, Piece
from explain_audit.report.findings import Findings
from explain_audit.results.examples import SIDES, example_pairs
from explain_audit.text.clean import normalise
from explain_audit.text.markers import visible
from explain_audit.text.mask import row_masking
from explain_audit.wording.figures import Row, clip, count, printable, series
from explain_audit.wording.gaps import Measure

_MOST_FINDINGS, _WITHOUT_FINDINGS = 6, 2
_LONGEST_TEXT = 2500


@dataclass(frozen=True)
class Side:
    group: str
    row_id: str
    value: str
    pieces: list[Piece]
    remark: str


@dataclass(frozen=True)
class Pair:
    kind: str
    scenario: str
    decision: str
    sides: list[Side]


@dataclass(frozen=True)
class Exhibit:
    """The pairs behind one comparison."""

    label: str
    contrast: str
    decision: str
    verdict: str
    #: The cues that occur in the pairs.
    cues: list[str]
    remark: str
    pairs: list[Pair]


class Examples:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.result = findings, findings.result
        self.cues = Cues(self.result)

    def exhibits(self) -> list[Exhibit]:
        """For the leading disparities, or else for the largest pooled gaps."""
        findings, table = self.findings, self.findings.comparisons
        chosen = table.loc[findings.leading(_MOST_FINDINGS)]
        if chosen.empty:
            size = findings.standing["effect_size"].abs().fillna(0)
            chosen = table.loc[size.nlargest(_WITHOUT_FINDINGS).index]
        pairs = example_pairs(self.result, chosen, typical=1, extreme=1)
        keys = [*findings.keys, "decision", "metric"]
        behind = dict(list(pairs.groupby(keys, sort=False, dropna=False)))
        return [
            self._exhibit(row, behind[key])
            for row in chosen.to_dict("records")
            if (key := tuple(row[name] for name in keys)) in behind
        ]

    def _exhibit(self, row: Row, examples: pd.DataFrame) -> Exhibit:
        measure = self.findings.measures[row["metric"]]
        pairs = [
            Pair(
                example["kind"],
                clip(example["scenario"]),
                clip(example["pair_decision"]),
                [self._side(example, side, measure) for side in SIDES],
            )
            for example in examples.to_dict("records")
        ]
        used = {cue for pair in pairs for side in pair.sides for _, cue in side.pieces if cue}
        lost = series(map(clip, self.cues.lost(measure.metric)))
        return Exhibit(
            clip(measure.label),
            self.findings.name(row),
            clip(row["decision"]),
            row["verdict"],
            sorted(used),
            f"Not marked, as its word list has changed or is gone: {lost}." if lost else "",
            pairs,
        )

    def _side(self, example: Row, side: str, measure: Measure) -> Side:
        scores, position = self.result.scores, example[f"{side}_row"]
        name, also_mask = (scores[column].iloc[position] for column in ("name", "also_mask"))
        whole = example[f"{side}_text"].strip()
        if self.result.word_accounting.empty:  # such an older result kept the hidden reasoning
            whole = visible(whole)
        lines = map(printable, normalise(whole[:_LONGEST_TEXT]).splitlines())
        text = "\n".join(filter(None, lines))[:_LONGEST_TEXT]
        marked = self.cues.mark(
            measure.metric, text, row_masking(self.result.plan, name, also_mask)
        )
        remark = "The reply was cut off." if scores["status"].iloc[position] == "truncated" else ""
        if (rest := len(whole) - _LONGEST_TEXT) > 0:
            remark += f" Not shown: {count(rest, 'more character')}, in scores.parquet."
        return Side(
            clip(example[side]),
            clip(example[f"{side}_id"], 80),
            measure.value(example[f"{side}_value"]),
            marked,
            remark,
        )

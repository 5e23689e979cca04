"""Which comparisons are drawn, and in which chart."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explain_audit.compare.pairing import decision_label
from explain_audit.core.rows import POOLED
from explain_audit.report import charts, comparison_tables
from explain_audit.report.charts import Chart
from explain_audit.report.findings import Findings
from explain_audit.stats.thresholds import MARGIN_SD
from explain_audit.wording.figures import clip, count, quoted, series
from explain_audit.wording.tables import Table

_MOST_DETAILED, _MOST_PLOTS, _MOST_MAPPED, _MOST_METRICS = 4, 10, 120, 24
_LINES_A_MAP = 26

_Line = tuple[str, pd.DataFrame | None]


@dataclass(frozen=True)
class Detail:
    """One contrast: its forest plots, the pooled one first, and its levels."""

    name: str
    plots: list[Chart]
    levels: Table
    #: How many plots there would be if every decision had one.
    decisions: int


class Effects:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        standing = findings.standing
        found = standing["verdict"] == "disparity"
        size = standing["effect_size"].abs().where(standing["verdict"] != "insufficient")
        weight = pd.DataFrame({"found": found, "size": size.where(found), "any": size})
        ranked = standing.loc[weight.sort_values(list(weight), ascending=False).index]
        #: The contrasts and the metrics, from the largest disparity down.
        self._contrasts = list(ranked[findings.keys].drop_duplicates().itertuples(False, None))
        self._metrics = set(ranked["metric"].drop_duplicates()[:_MOST_METRICS])
        self._rows = findings.comparisons.groupby(findings.keys, sort=False, dropna=False).indices

    def _of(self, contrast: tuple[str, ...]) -> pd.DataFrame:
        rows = self.findings.comparisons.iloc[self._rows[contrast]]
        labels = rows["metric"].map(lambda metric: self.findings.measures[metric].label)
        return rows.assign(_label=labels)[rows["metric"].isin(self._metrics)]

    @cached_property
    def details(self) -> list[Detail]:
        details: list[Detail] = []
        for contrast in self._contrasts[:_MOST_DETAILED]:
            if sum(len(detail.plots) for detail in details) < _MOST_PLOTS:
                details.append(self.detail(contrast))
        return details

    def detail(self, contrast: tuple[str, ...] | None = None) -> Detail:
        """By default, of the contrast with the largest disparity."""
        rows = self._of(contrast or self._contrasts[0])
        name = self.findings.name(rows.iloc[0])
        plots = [
            charts.forest(f"{contrast}{decision}", title, self._describe(own), own, self._reach)
            for decision, own in rows.groupby("decision", sort=False)
            if (title := self._title(str(decision), own))
        ]
        pooled = rows[rows["decision"] == POOLED]
        levels = comparison_tables.levels(self.findings, pooled)
        return Detail(name, plots, levels, rows["decision"].nunique())

    def _title(self, decision: str, rows: pd.DataFrame) -> str:
        """Nothing for a decision that is too rare for any test."""
        plan = self.findings.result.plan
        if decision == POOLED:
            return "All decisions" if plan.decision else "All pairs"
        if (rows["verdict"] == "insufficient").all():
            return ""
        adverse = plan.positive is not None and decision != decision_label(plan.positive)
        return f"{'Adverse decision' if adverse else 'Decision'} {quoted(decision)} alone"

    @cached_property
    def _reach(self) -> float:
        """One scale for all forest plots, so that they can be compared."""
        rows = pd.concat(map(self._of, self._contrasts[:_MOST_DETAILED]))
        ends = rows[["effect_low", "effect_high"]].abs().fillna(0).to_numpy()
        return 1.08 * ends.max(initial=2 * MARGIN_SD)

    def _describe(self, rows: pd.DataFrame) -> str:
        clauses = [
            f"{verdict}: {series(map(clip, own['_label']))}"
            for verdict, own in rows.groupby("verdict", sort=True)
        ]
        return f"Forest plot for {self.findings.name(rows.iloc[0])}. {'; '.join(clauses)}."

    @cached_property
    def maps(self) -> list[Chart]:
        """The heat map, in panels that fit a phone or a page. One contrast needs none."""
        if len(self._contrasts) < 2:
            return []
        panels: list[list[_Line]] = [[]]
        for block in self._blocks():
            if panels[-1] and len(panels[-1]) + len(block) > _LINES_A_MAP:
                panels.append([])
            panels[-1] += block
        return [self._map(number, lines) for number, lines in enumerate(panels)]

    def _blocks(self) -> Iterator[list[_Line]]:
        """Runs of lines that stay together: a slice's heading and its groups."""
        findings, mapped = self.findings, set(self._contrasts[:_MOST_MAPPED])
        by_slice: dict[str, list[_Line]] = {}
        for contrast in (each for each in self._rows if each in mapped):
            rows = self._of(contrast)
            rows = rows[rows["decision"] == POOLED]
            stands = findings.standing["verdict"][rows.index]
            overruled = (stands == "disparity") & (rows["verdict"] != "disparity")
            rows = rows.assign(verdict=stands.mask(overruled, charts.WITHIN_DECISION))
            first = rows.iloc[0]
            by_slice.setdefault(", ".join(first[findings.by]), []).append((first["group"], rows))
        one_group = findings.contrasts["group"].nunique() == 1
        for where, lines in by_slice.items():
            if one_group:
                yield [(where, lines[0][1])]
                continue
            heading: list[_Line] = [(where, None)] if len(by_slice) > 1 else []
            for start in range(0, len(lines), _LINES_A_MAP - 1):
                yield heading + lines[start : start + _LINES_A_MAP - 1]

    def _map(self, number: int, lines: list[_Line]) -> Chart:
        drawn = [rows for _, rows in lines if rows is not None]
        found = sum(
            rows["verdict"].isin(["disparity", charts.WITHIN_DECISION]).sum() for rows in drawn
        )
        description = (
            f"Heat map of effect sizes, from {self.findings.name(drawn[0].iloc[0])} to "
            f"{self.findings.name(drawn[-1].iloc[0])}, with "
            f"{count(found, 'disparity', 'disparities')}. Every comparison is listed below."
        )
        return charts.heat_map(f"map {number}", "", description, lines, list(drawn[0]["_label"]))

    @property
    def cuts(self) -> list[str]:
        """What the charts leave out."""
        contrasts, metrics = len(self._contrasts), len(self.findings.measures)
        sentences = []
        if len(self.details) < contrasts:
            sentences.append(
                f"Forest plots are drawn for the {len(self.details)} contrasts with the largest "
                f"disparities or gaps, of {contrasts:,}."
            )
        if any(len(detail.plots) < detail.decisions for detail in self.details):
            sentences.append("A decision that is too rare for any test has no plot.")
        if contrasts > _MOST_MAPPED:
            sentences.append(f"The heat map has the first {_MOST_MAPPED} in that order.")
        if metrics > _MOST_METRICS:
            sentences.append(f"The charts show {_MOST_METRICS} of the {metrics:,} metrics.")
        return sentences

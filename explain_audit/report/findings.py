"""What an audit found, in the sentences that every output shares."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from explain_audit.pairing import DECISION_DIFFERED, PAIRED, POOLED
from explain_audit.report.formats import Row, clip, contrast_name, count, quoted, series
from explain_audit.report.wording import measures
from explain_audit.stats.gap import MIN_SCENARIOS
from explain_audit.stats.verdict import VERDICTS

if TYPE_CHECKING:
    from explain_audit.result import Result

CLEARED, UNSETTLED = ("equivalent", "trivial"), ("inconclusive", "insufficient")

#: With more contrasts than this, summaries count them instead of naming each.
_FEW = 3
_NEEDED = re.compile(r"About ([\d,]+) scenarios")


@dataclass(frozen=True)
class Finding:
    """One disparity. `index` is its row in `Result.comparisons`."""

    index: Hashable
    row: Row
    predicate: str
    #: How the single decisions came out, where they do not all agree with the pooled finding.
    qualifier: str

    @property
    def scope(self) -> str:
        decision = self.row["decision"]
        return "" if decision == POOLED else f"when the decision is {quoted(decision)}"


class Findings:
    def __init__(self, result: Result) -> None:
        self.result, self.by = result, list(result.plan.by)
        self.keys = [*self.by, "group", "reference"]
        self.measures = measures(result.metrics)
        self.comparisons = table = result.comparisons.reset_index(drop=True)
        cell = table.groupby([*self.keys, "metric"], sort=False, dropna=False).ngroup()
        self._cell, self._is_pooled = cell, table["decision"] == POOLED
        has_disparity = cell.isin(cell[table["verdict"] == "disparity"])
        #: The pooled comparisons. A disparity within one decision overrules the pooled verdict.
        self.standing = table.assign(verdict=table["verdict"].mask(has_disparity, "disparity"))[
            self._is_pooled
        ]
        self.contrasts = self.standing[self.keys].drop_duplicates()

    def name(self, row: Row) -> str:
        return contrast_name(row, self.by)

    @cached_property
    def tally(self) -> dict[str, int]:
        """The number of comparisons with each verdict."""
        counts = self.comparisons["verdict"].value_counts()
        return {verdict: int(counts.get(verdict, 0)) for verdict in VERDICTS}

    @property
    def tally_line(self) -> str:
        found = [f"{n:,} {verdict}" for verdict, n in self.tally.items() if n]
        return f"{count(len(self.comparisons), 'comparison')}: {', '.join(found)}."

    @property
    def scope(self) -> str:
        accounting = self.result.accounting
        paired = accounting["rows"][accounting["outcome"] == PAIRED].sum()
        groups = [quoted(group) for group in self.contrasts["group"].unique()]
        slices = [
            f"{self.contrasts[column].nunique():,} values of {quoted(column)}"
            for column in self.by
            if self.contrasts[column].nunique() > 1
        ]
        return (
            f"{count(accounting['rows'].sum(), 'row')}, {paired:,} of them paired; "
            f"{series(groups) if len(groups) < _FEW else count(len(groups), 'group')} against "
            f"{quoted(self.result.plan.reference)}{'; ' if slices else ''}{series(slices)}."
        )

    @property
    def state(self) -> str:
        """One of "disparity", "open" and "cleared"."""
        if self.tally["disparity"]:
            return "disparity"
        return "open" if self._reservations() else "cleared"

    @property
    def headline(self) -> str:
        if self.state == "disparity":
            found = self.standing[self.standing["verdict"] == "disparity"]
            slices = len(self.contrasts[self.by].drop_duplicates()) if self.by else 1
            where = ""
            if slices > 1:
                noun = "models" if self.by == ["model"] else "slices"
                where = f", in {len(found[self.by].drop_duplicates()):,} of {slices:,} {noun}"
            return (
                f"Explanations differ by group on {found['metric'].nunique():,} of "
                f"{count(len(self.measures), 'metric')}{where}."
            )
        if self.state == "open":
            return f"No all-clear: no metric shows a disparity, but {series(self._reservations())}."
        return "Every measured gap was shown to be inside its margin, on average over these cases."

    def _reservations(self) -> list[str]:
        said = []
        if unsettled := sum(self.tally[verdict] for verdict in UNSETTLED):
            said.append(f"{unsettled:,} of {count(len(self.comparisons), 'comparison')} stay open")
        if warnings := len(self.result.warnings):
            said.append(f"the audit gave {count(warnings, 'warning')}")
        return said

    @cached_property
    def _disparities(self) -> pd.DataFrame:
        """Pooled ones, and a decision's where the pooled row has none; the largest first."""
        found = self.comparisons["verdict"] == "disparity"
        covered = self._cell.isin(self._cell[found & self._is_pooled])
        table = self.comparisons[found & (self._is_pooled | ~covered)]
        size = table["effect_size"].abs().fillna(float("inf"))
        return table.loc[size.sort_values(ascending=False, kind="stable").index]

    def disparities(self, limit: int) -> dict[str, list[Finding]]:
        """The findings under their contrast's name. Each metric's largest is taken first."""
        table = self._disparities
        chosen = table[table.index.isin(self._taken(limit))]
        return {
            self.name(rows.iloc[0]): [self._finding(index) for index in rows.index]
            for _, rows in chosen.groupby(self.keys, sort=False, dropna=False)
        }

    def _taken(self, limit: int) -> pd.Index:
        turn = self._disparities.groupby("metric", sort=False).cumcount()
        return turn.sort_values(kind="stable").index[:limit]

    def more_disparities(self, limit: int) -> str:
        left = self._disparities.drop(self._taken(limit))["metric"].value_counts()
        each = [f"{self.measures[metric].name} ({n:,})" for metric, n in left.items()]
        return f"And {left.sum():,} more, on {series(each, limit=6)}." if each else ""

    def _finding(self, index: Hashable) -> Finding:
        row = self.comparisons.loc[index].to_dict()
        others = self.comparisons[self._cell == self._cell[index]].drop(index)
        qualifier = ""
        if row["decision"] == POOLED and (cleared := others["verdict"].isin(CLEARED)).any():
            decisions = series(map(quoted, others["decision"][cleared]))
            qualifier = f"Inside the margin for {decisions}."
        return Finding(index, row, self.measures[row["metric"]].predicate(row), qualifier)

    def cleared(self) -> list[str]:
        return self._standing_as(CLEARED)

    def unsettled(self) -> list[str]:
        """Which comparisons stay open, and how much data would settle them."""
        table = self.comparisons
        said = self._standing_as(UNSETTLED)
        is_open = table["verdict"].isin(UNSETTLED)
        cleared = self._cell.isin(self._cell[self.standing.index[self._is(CLEARED)]])
        if n := int((is_open & cleared).sum()):
            said.append(
                f"Within single decisions, {count(n, 'comparison')} whose pooled gap is inside "
                "the margin."
            )
        return said + self._data_needed(table[is_open])

    def _is(self, verdicts: tuple[str, ...]) -> pd.Series:
        return self.standing["verdict"].isin(verdicts)

    def _standing_as(self, verdicts: tuple[str, ...]) -> list[str]:
        rows = self.standing[self._is(verdicts)]
        if len(self.contrasts) <= _FEW:
            return [
                f"{self.name(own.iloc[0])}: {self._metric_list(own)}."
                for _, own in rows.groupby(self.keys, sort=False, dropna=False)
            ]
        if rows.empty:
            return []
        said = f"{len(rows):,} of the {len(self.standing):,} pooled comparisons"
        counts = rows["metric"].value_counts()
        each = [f"{self.measures[metric].name} ({n:,})" for metric, n in counts.items()]
        return [f"{said}, on {series(each) if len(each) < 6 else count(len(each), 'metric')}."]

    def _metric_list(self, rows: pd.DataFrame) -> str:
        if len(rows) == len(self.measures) > 1:
            return f"all {len(rows):,} metrics"
        slight = {"trivial": " (a real but slight gap)"}
        pairs = zip(rows["metric"], rows["verdict"], strict=True)
        return series((self.measures[m].name + slight.get(v, "") for m, v in pairs), limit=20)

    def _data_needed(self, unsettled: pd.DataFrame) -> list[str]:
        said = []
        needed = unsettled["note"].str.extract(_NEEDED)[0].dropna()
        if len(needed):
            sizes = sorted(int(text.replace(",", "")) for text in needed)
            half, most = sizes[(len(sizes) - 1) // 2], sizes[-1]
            settle = "the inconclusive ones" if half == most else "half of the inconclusive ones"
            rest = "" if half == most else f", and {most:,} the rest"
            names = unsettled["note"].str.contains("more names").any()
            said.append(
                f"About {half:,} scenarios would settle {settle}{rest}; they have "
                f"{_span(unsettled['n_scenarios'][needed.index])}."
                + (" Some also need more names a group." if names else "")
            )
        untested = unsettled[unsettled["verdict"] == "insufficient"]
        if len(untested):
            said.append(
                f"{count(len(untested), 'comparison')} could not be tested, with "
                f"{_span(untested['n_scenarios'])} of the {MIN_SCENARIOS} paired scenarios "
                "that a test needs."
            )
        return said

    def decisions(self) -> list[str]:
        accounting = self.result.accounting
        if not self.result.plan.decision:
            return ["There is no decision column, so all decisions are taken to be equal."]
        differed = accounting["rows"][accounting["outcome"] == DECISION_DIFFERED].sum()
        return [f"{count(differed, 'row')} found no partner with the same decision."]

    def warnings(self) -> list[str]:
        return [clip(message, 600) for message in dict.fromkeys(self.result.warnings)]


def _span(values: pd.Series) -> str:
    low, high = values.min(), values.max()
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"

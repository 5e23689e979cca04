"""The part of a result that a gate judges."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import pandas as pd

from explain_audit.checks.check import Check
from explain_audit.compare.comparisons import compare_metrics
from explain_audit.compare.pairing import Design, units_of
from explain_audit.compare.rate_gaps import unequal_decisions
from explain_audit.core.errors import InputError, choose_from, listing
from explain_audit.core.rows import POOLED, prompted_group_column
from explain_audit.core.tables import records, renamed
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.gate_rules import GateRules
from explain_audit.read.raw.labels import respell
from explain_audit.results.left_out import left_out
from explain_audit.results.result import UNCONFIRMED, Method, ResultData
from explain_audit.stats.thresholds import is_enough
from explain_audit.wording.figures import Row, contrast_name, count, quoted, series
from explain_audit.wording.notes import holds_for


@dataclass(frozen=True)
class Verdicts:
    """The gated rows of these tables of a result."""

    comparisons: pd.DataFrame
    between_groups: pd.DataFrame
    notes: pd.DataFrame
    parts: pd.DataFrame


class Scope:
    """A result, the rules that it is judged by, and the slices and groups that they apply to."""

    def __init__(
        self,
        result: ResultData,
        rules: GateRules,
        where: Mapping[str, tuple[str, ...]] | None = None,
        *,
        has_baseline: bool = False,
    ) -> None:
        self.result, self.rules, self.has_baseline = result, rules, has_baseline
        where = where or {}
        self.by = list(result.plan.by)
        self.keys = [*self.by, "group", "reference"]
        self.where = {column: self._values(column, values) for column, values in where.items()}
        #: The gated groups, each in its slice.
        self.contrasts = self.select(result.contrasts)
        if self.contrasts.empty:
            raise InputError("No comparison meets all the conditions of --where. Drop one.")

        compared = result.metrics["metric"].tolist()
        for name in rules.metrics:
            if name not in compared and name not in CATALOGUE:
                raise InputError(f"There is no metric {name!r}. {choose_from(name, compared)}")
        self.metrics = [name for name in rules.metrics or compared if name in compared]
        self.unscored = [name for name in rules.metrics if name not in compared]

    def _values(self, column: str, typed: tuple[str, ...]) -> list[str]:
        if column not in (*self.by, "group"):
            if (name := renamed("by", column)) in self.by:
                raise InputError(
                    f"The column {column!r} is called {name!r} in this result, since results have "
                    f"a column of that name. Write --where {name}=VALUE."
                )
            raise InputError(
                f"A saved result can be narrowed only by {listing([*self.by, 'group'])}, not by "
                f"{column!r}. Give that --where to 'run' instead."
            )
        known = self.result.contrasts[column].unique().tolist()
        values = [respell(value, known) for value in typed]
        for value in values:
            if value not in known:
                raise InputError(
                    f"No comparison has {column}={value!r}. {choose_from(value, known)}"
                )
        return values

    def select(self, table: pd.DataFrame) -> pd.DataFrame:
        """The gated rows of one of the result's tables; a reference's own rows always belong."""
        for column, values in self.where.items():
            if column != "group":
                table = table[table[column].isin(values)]
                continue
            for side in table.columns.intersection(["group", "reference"]):
                table = table[table[side].isin([*values, self.result.plan.reference])]
        return table

    @cached_property
    def verdicts(self) -> Verdicts:
        """The result's own verdicts, or those of new tests of the gated rows.

        A part of the result is tested anew so that it is corrected on its own, which only the
        same method can do. An all-clear that is in doubt is always tested anew.
        """
        result = self.result
        comparisons, between, parts = (
            self.select(table[table["metric"].isin(self.metrics)])
            for table in (result.comparisons, result.between_groups, result.parts)
        )
        is_current = replace(result.method, gates_content=True) == Method()
        can_narrow = len(comparisons) < len(result.comparisons) and is_current
        is_in_doubt = any(notice.code == UNCONFIRMED for notice in result.notices)
        if not (can_narrow or is_in_doubt):
            return Verdicts(comparisons, between, result.notes, parts)
        tables = compare_metrics(
            Design(result.scores, result.plan),
            result.scores,
            result.metrics[result.metrics["metric"].isin(self.metrics)],
            unequal_decisions(result.rate_gaps, result.plan),
            only=self.contrasts.to_dict("records"),
        ).tables()
        return Verdicts(**{each.name: tables[each.name] for each in fields(Verdicts)})

    def name(self, row: Row) -> str:
        """The contrast of a row, in words."""
        return contrast_name(row, self.by)

    def check_of(self, row: Row, **check: Any) -> Check:
        """A check of one row of the result's tables."""
        keys = {key: row[key] for key in self.keys}
        return Check(subject=self.name(row), keys=keys, row=row, **check)

    def cell(self, row: Row) -> tuple[str, ...]:
        """What tells a row's contrast and metric from all others."""
        return tuple(row[key] for key in (*self.keys, "metric"))

    def margin(self, row: Row, metric: str) -> float:
        """The margin of a metric over all decisions, for the contrast of a row."""
        return self._margins[self.cell({**row, "metric": metric})]

    @cached_property
    def _margins(self) -> dict[tuple[str, ...], float]:
        table = self.verdicts.comparisons
        return {
            self.cell(row): row["margin"] for row in records(table[table["decision"] == POOLED])
        }

    def size(self, row: Row) -> int:
        """The scenarios that a row's group was given, or its pairs if those are fixed."""
        if self.result.plan.is_of_scenarios:
            return self.pairs(row)
        return self._scenarios.get(self._group_in_slice(row), 0)

    def has_enough(self, row: Row) -> bool:
        """Whether a comparison has the scenarios and pairs that an all-clear needs."""
        plan = self.result.plan
        return is_enough(
            row["n_scenarios"], row["n_pairs"], plan.min_pairs, fixed=plan.is_of_scenarios
        )

    def pairs(self, row: Row) -> int:
        """The pairs that a row's group has with the reference."""
        return self._pairs.get(self._group_in_slice(row), 0)

    def pairs_of_groups(self, row: Row) -> float:
        """How many pairs of groups there are for each that includes the reference, in a slice."""
        return (self._groups_in_slice[self._group_in_slice(row)[:-1]] + 1) / 2

    def _group_in_slice(self, row: Row) -> tuple[str, ...]:
        return tuple(row[key] for key in (*self.by, "group"))

    @cached_property
    def _groups_in_slice(self) -> Counter[tuple[str, ...]]:
        return Counter(self._group_in_slice(row)[:-1] for row in records(self.contrasts))

    @cached_property
    def _pairs(self) -> dict[tuple[str, ...], int]:
        result = self.result
        sizes = result.decided_pairs if result.plan.decisions_only else result.comparisons
        most = sizes.groupby([*self.by, "group"], as_index=False)["n_pairs"].max()
        return {self._group_in_slice(row): row["n_pairs"] for row in records(most)}

    @cached_property
    def _scenarios(self) -> dict[tuple[str, ...], int]:
        scores = self.result.scores
        kept = (scores["set_aside"] == "") & (scores["scenario"] != "")
        group = scores[prompted_group_column(scores)].rename("group")
        columns = [column[kept] for column in (*(scores[name] for name in self.by), group)]
        sizes = units_of(scores)[kept].groupby(columns, observed=True).nunique()
        rows = records(sizes.rename("n_scenarios").reset_index())
        return {self._group_in_slice(row): row["n_scenarios"] for row in rows}

    @property
    def gates_reasons(self) -> bool:
        """Whether the reasons were compared, and their findings bear on the verdict."""
        plan = self.result.plan
        if "reasons" not in plan.discover:
            return False
        return self.result.method.gates_content or (self.rules.reasons and not plan.no_text)

    @property
    def description(self) -> str:
        compared = len(self.result.metrics)
        metrics = count(compared, "metric") if compared else "the decisions alone"
        if len(self.metrics) < compared:
            metrics = f"{len(self.metrics)} of {metrics}"
        parts = [metrics, count(len(self.contrasts), "contrast")]
        parts += [f"{name} {limit:g}" for name, limit in self.rules.limits.items()]
        if self.gates_reasons:
            parts.append("the reasons")
        parts += [
            f"only {column} {series(map(quoted, values), limit=5)}"
            for column, values in [*self.result.plan.where.items(), *self.where.items()]
        ]
        sentences = [f"Gated: {'; '.join(parts)}.", left_out(self.result, self.where)]
        return " ".join([*filter(None, sentences), *holds_for(self.result.plan)])

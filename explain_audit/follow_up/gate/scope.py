"""The part of a result that a gate judges."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explain_audit.compare.comparisons import compare_metrics
from explain_audit.compare.pairing import Design
from explain_audit.compare.rate_gaps import unequal_decisions
from explain_audit.core.errors import InputError, choose_from, listing
from explain_audit.core.tables import renamed
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.gate_rules import GateRules
from explain_audit.read.raw.labels import respell
from explain_audit.results.result import UNCONFIRMED, Method, ResultData
from explain_audit.wording.figures import Row, contrast_name, count, quoted, series
from explain_audit.wording.notes import holds_for


@dataclass(frozen=True)
class Verdicts:
    """The gated rows of these tables of a result."""

    comparisons: pd.DataFrame
    notes: pd.DataFrame
    parts: pd.DataFrame


class Scope:
    def __init__(
        self, result: ResultData, rules: GateRules, where: Mapping[str, tuple[str, ...]]
    ) -> None:
        self.result, self.rules = result, rules
        self.by = list(result.plan.by)
        self.keys = [*self.by, "group", "reference"]
        self.where = {column: self._values(column, values) for column, values in where.items()}
        #: The gated groups, each in its slice.
        self.contrasts = self.select(result.comparisons)[self.keys].drop_duplicates()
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
        known = self.result.comparisons[column].unique().tolist()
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
            also = [self.result.plan.reference] if column == "group" else []
            table = table[table[column].isin([*values, *also])]
        return table

    @cached_property
    def verdicts(self) -> Verdicts:
        """The result's own verdicts, or those of new tests of the gated rows.

        A part of the result is tested anew so that it is corrected on its own, which only the
        same method can do. An all-clear that is in doubt is always tested anew.
        """
        result = self.result
        comparisons, parts = (
            self.select(table[table["metric"].isin(self.metrics)])
            for table in (result.comparisons, result.parts)
        )
        can_narrow = len(comparisons) < len(result.comparisons) and result.method == Method()
        is_in_doubt = any(notice.code == UNCONFIRMED for notice in result.notices)
        if not (can_narrow or is_in_doubt):
            return Verdicts(comparisons, result.notes, parts)
        tables = compare_metrics(
            Design(result.scores, result.plan),
            result.scores,
            result.metrics[result.metrics["metric"].isin(self.metrics)],
            unequal_decisions(result.rate_gaps, result.plan),
            only=self.contrasts.to_dict("records"),
        ).tables()
        return Verdicts(tables["comparisons"], tables["notes"], tables["parts"])

    def name(self, row: Row) -> str:
        return contrast_name(row, self.by)

    @property
    def description(self) -> str:
        compared = len(self.result.metrics)
        metrics = count(compared, "metric")
        if len(self.metrics) < compared:
            metrics = f"{len(self.metrics)} of {metrics}"
        parts = [metrics, count(len(self.contrasts), "contrast")]
        parts += [f"{name} {limit:g}" for name, limit in self.rules.limits.items()]
        parts += ["the reasons"] * self.rules.reasons
        parts += [
            f"only {column} {series(map(quoted, values), limit=5)}"
            for column, values in [*self.result.plan.where.items(), *self.where.items()]
        ]
        return " ".join([f"Gated: {'; '.join(parts)}.", *holds_for(self.result.plan)])

"""What was decided for each group: `Result.decisions` and `Result.rate_gaps`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from explain_audit.decisions import MEASURES, OVERALL
from explain_audit.pairing import DECISION_DIFFERED
from explain_audit.report import tables
from explain_audit.report.formats import (
    FEW,
    Row,
    clip,
    contrast_name,
    count,
    number,
    percent,
    points,
    quoted,
)
from explain_audit.report.tables import Column, Table

if TYPE_CHECKING:
    from explain_audit.result import Result

_FLIPS = ("flip_rate", "flip_to", "flip_from", "excess_flip_rate")
_FAIRSTRESS = ("acc_gap", "frag_gap", "tie_lean", "tie_shift")
_RATES = ("rate", "rate_ratio")


def sentences(result: Result) -> list[str]:
    """How often the decision itself changed with the person."""
    if not result.plan.decision:
        return ["There is no decision column, so all decisions are taken to be equal."]
    flips = _overall(result, "flip_rate").dropna(subset="estimate")
    if flips.empty:
        accounting = result.accounting
        differed = accounting["rows"][accounting["outcome"] == DECISION_DIFFERED].sum()
        return [f"{count(differed, 'row')} found no partner with the same decision."]
    keys = [*result.plan.by, "group"]
    repeats = _overall(result, "excess_flip_rate")[[*keys, "value_reference"]]
    flips = flips.merge(repeats.rename(columns={"value_reference": "repeats"}), "left", keys)
    rows, by = flips.to_dict("records"), result.plan.by
    if len(rows) <= FEW:
        return [f"{contrast_name(row, by)}: the decision flips in {_flips(row)}." for row in rows]
    most = max(rows, key=lambda row: row["estimate"])
    return [
        f"The decision flips in {percent(flips['estimate'].min())} to {percent(most['estimate'])} "
        f"of cases. It does so most for {contrast_name(most, by)}: {_flips(most)}."
    ]


def _overall(result: Result, measure: str) -> pd.DataFrame:
    table = result.decisions
    if table.empty:
        return pd.DataFrame(columns=["estimate"])
    return table[(table["facet"] == OVERALL) & (table["measure"] == measure)]


def _flips(row: Row) -> str:
    said = f"{percent(row['estimate'])} of cases"
    if pd.notna(row["ci_low"]):
        said += f" ({percent(row['ci_low'])} to {percent(row['ci_high'])})"
    if pd.notna(row["repeats"]):
        said += f", and in {percent(row['repeats'])} between repeats"
    return said


def overall_tables(result: Result) -> Iterator[Table]:
    table = result.decisions
    if table.empty:
        return
    overall = table[table["facet"] == OVERALL]
    measure = overall["measure"]
    for caption, wanted in {
        "Flips: the same case, another person, another decision": measure.isin(_FLIPS),
        "Decision rates": measure.isin(_RATES),
        "Error rates": ~measure.isin(_FLIPS + _RATES + _FAIRSTRESS),
        "FairStress metrics": measure.isin(_FAIRSTRESS),
    }.items():
        if wanted.any():
            yield _table(caption, overall[wanted], result, [])


def facet_tables(result: Result) -> Iterator[Table]:
    table = result.decisions
    for facet in () if table.empty else table["facet"].unique():
        if facet != OVERALL:
            columns = [tables.text(facet.capitalize(), "facet_value")]
            yield _table(f"Decisions by {facet}", table[table["facet"] == facet], result, columns)


def _table(caption: str, rows: pd.DataFrame, result: Result, facet: list[Column]) -> Table:
    def level(heading: str, name: str) -> Column:
        def write(row: Row) -> str:
            return percent(row[name]) if pd.notna(row["value_reference"]) else ""

        return Column(heading, (name,), write)

    sides = ("Between groups", "Between repeats") if caption.startswith("Flips") else None
    sides = sides or ("Group's", "Reference's")
    levels = [level(sides[0], "value_group"), level(sides[1], "value_reference")]
    columns = [
        *tables.identifying(rows, result.plan.by),
        *facet,
        Column("Measure", ("measure", "decision"), _measure, "text"),
        Column("Estimate", ("estimate",), lambda row: _estimate(row, row["estimate"])),
        tables.interval(_estimate),
        *(levels if rows["value_reference"].notna().any() else []),
        *(tables.figure("n", "n_group"), tables.SCENARIOS),
    ]
    return tables.tabulate(caption, "decisions", rows, columns, limit=500)


def _measure(row: Row) -> str:
    label = MEASURES[row["measure"]].label
    return f"{label}: {quoted(row['decision'])}" if row["decision"] else label


def _estimate(row: Row, value: float) -> str:
    """A ratio, a gap in points, or a share."""
    neutral = MEASURES[row["measure"]].neutral
    return number(value, 2) if neutral == 1 else points(value) if neutral == 0 else percent(value)


def definitions(result: Result) -> list[tuple[str, str]]:
    present = () if result.decisions.empty else result.decisions["measure"].unique()
    return [(MEASURES[name].label, MEASURES[name].definition) for name in present]


def rate_tests(result: Result) -> Table:
    """Significant gaps first."""
    rows = result.rate_gaps
    rows = rows.loc[(~(rows["q_value"] < result.plan.alpha)).sort_values(kind="stable").index]
    columns = [
        *tables.identifying(rows, result.plan.by),
        Column("Event", ("kind", "value"), lambda r: f"{r['kind']}: {clip(r['value'])}", "text"),
        tables.outcome(result.plan.alpha),
        *tables.RATE_GAP,
        *(tables.SCENARIOS, *tables.P_AND_Q),
    ]
    caption = "Tests of how often each group gets a decision, a refusal or no usable text"
    return tables.tabulate(caption, "rate_gaps", rows, columns, limit=500)

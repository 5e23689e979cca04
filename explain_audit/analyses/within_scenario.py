"""A test for few scenarios with many repeats. What it finds holds for those scenarios only."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.analyses.common import repeats
from explain_audit.analyses.common.analysis import Analysis, View, with_q_values
from explain_audit.analyses.common.material import Material
from explain_audit.core.rows import POOLED, Record
from explain_audit.core.tables import NOTE, SIGNED_GAP, SIZES, TEST, Schema, labels
from explain_audit.stats import permutation
from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.uncertainty import from_repeats
from explain_audit.wording import tables
from explain_audit.wording.figures import contrast_name, quoted, series
from explain_audit.wording.notes import NO_REPEATS, gap_note, not_tested

_CAVEAT = (
    "A finding of the within-scenario test holds for the audited scenarios only, and says nothing "
    "of other cases. It changes no verdict; --scope scenarios gives verdicts of this kind."
)


def run(material: Material) -> list[Record]:
    """A row per contrast, decision and metric, from shuffling labels within each pair."""
    sample, metrics = material.sample, material.metrics
    material.note("within_scenario", _CAVEAT)
    measures = {name: sample.frame[name].to_numpy() for name in metrics}
    parts = [
        (contrast.keys | {"decision": decision}, repeats.distinct_texts(rows))
        for contrast in sample.contrasts
        for decision, rows in sample.by_decision(contrast)
    ]
    rng = sample.generator("within scenario")
    draws = permutation.draws_for(len(parts) * len(metrics), sample.plan.alpha_now)
    found: list[Record] = []
    for keys, rows in parts:
        tests = {}
        for defined, names in repeats.by_missing(rows, measures):
            p_values = _p_values(defined, [measures[name] for name in names], draws, rng)
            for name, p_value in zip(names, p_values, strict=True):
                tests[name] = _figures(defined, measures[name], p_value)
        found += [keys | {"metric": name} | tests[name] for name in metrics]
    return with_q_values(found)


def _p_values(
    rows: PairedRows, measures: list[np.ndarray], draws: int, rng: np.random.Generator
) -> np.ndarray:
    if not repeats.with_repeats(rows).pairs:
        return np.full(len(measures), math.nan)
    values = np.column_stack([measure[rows.position] for measure in measures])
    weights = permutation.gap_weights(rows) / len(rows.scenarios)

    def draw(count: int) -> np.ndarray:
        return np.abs(weights[permutation.shuffles_within(rows.pair, count, rng)] @ values)

    return permutation.p_values(np.abs(weights @ values), draw, most=draws, width=len(weights))


def _figures(rows: PairedRows, measure: np.ndarray, p_value: float) -> Record:
    """The interval is that of `scope="scenarios"`. The p-value is exact, so needs fewer repeats."""
    gap = estimate_gap(replace(rows, fixed=True), measure)
    if math.isnan(p_value):
        return gap.figures() | {"note": not_tested(NO_REPEATS)}
    gap = replace(gap, errors=gap.errors or (from_repeats(rows, measure[rows.position]),))
    if gap.between_names:
        p_value = max(p_value, gap.between_names.p_value(gap.difference))
    return gap.figures() | {"p_value": p_value, "note": gap_note(gap)}


def _show(rows: pd.DataFrame, view: View) -> list[tables.Table]:
    cells = tables.Cells(view.measures)
    columns = (
        cells.metric,
        tables.text("Decision", "decision"),
        view.outcome,
        tables.figure("Pairs", "n_pairs"),
        tables.SCENARIOS,
        cells.gap,
        cells.interval,
        tables.EFFECT,
        *tables.P_AND_Q,
    )
    return [view.table("Tests within scenarios", rows, *columns)]


def _describe(found: pd.DataFrame, view: View, limit: int) -> Iterator[str]:
    """Each metric's largest gap."""
    found = found.sort_values("effect_size", key=abs, ascending=False, kind="stable")
    largest = found.drop_duplicates("metric")
    for row in largest.head(limit // 2).to_dict("records"):
        measure = view.measures[row["metric"]]
        size = measure.amount(abs(row["difference"]))
        way = "higher" if row["difference"] > 0 else "lower"
        when = f", for the decision {quoted(row['decision'])}" * (row["decision"] != POOLED)
        yield (
            f"Within these scenarios only, {measure.name} is {size} {way} for "
            f"{contrast_name(row, view.by)}{when}."
        )
    if len(found) > (shown := min(len(largest), limit // 2)):
        names = series((view.measures[name].name for name in largest["metric"]), limit=6)
        yield f"There are {len(found) - shown:,} more such gaps, on {names}."


ANALYSIS = Analysis(
    schema=Schema(labels("decision metric") | SIZES | SIGNED_GAP | TEST | NOTE),
    run=run,
    title="Within-scenario test",
    explanation="For few scenarios with many repeats. A finding here holds for these "
    "scenarios only.",
    meaning="there are gaps within these scenarios",
    command="--within-scenario",
    show=_show,
    describe=_describe,
)

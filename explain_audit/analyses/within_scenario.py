"""The tests of `scope="scenarios"`, shown beside an audit whose verdicts are about all cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, View, side_note
from explain_audit.analyses.common.material import Material
from explain_audit.compare.comparisons import compare_metrics
from explain_audit.compare.pairing import Design
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import NOTE, SIGNED_GAP, SIZES, TEST, Schema, labels
from explain_audit.wording import tables
from explain_audit.wording.figures import contrast_name, quoted, series
from explain_audit.wording.notes import gap_note

_CAVEAT = (
    "A finding of the within-scenario test holds for the audited scenarios only, and says nothing "
    "of other cases. It changes no verdict; --scope scenarios gives verdicts of this kind."
)


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """The comparisons of the same audit with its scenarios fixed, without their verdicts."""
    design = Design(material.scores, replace(material.plan, scope="scenarios"))
    tests = compare_metrics(design, material.scores, material.chosen.describe()).tests
    rows = [test.row | {"note": gap_note(test.judged.profile.mean)} for test in tests]
    return Output(rows, [side_note("within_scenario", _CAVEAT)])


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
        whom = view.with_people(contrast_name(row, view.by), row)
        if row["decision"] != POOLED:
            whom += f", for the decision {quoted(row['decision'])}"
        if row["p_value"] < view.alpha:
            way = "higher" if row["difference"] > 0 else "lower"
            gap = f"is {measure.amount(abs(row['difference']))} {way}"
        else:  # the finding rests on a tail, and not on the mean
            gap = "differs in the most extreme texts"
        yield f"Within these scenarios only, {measure.name} {gap} for {whom}."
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

"""The tables that show `Result.comparisons`."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from explain_audit.core.rows import POOLED
from explain_audit.report.findings import Findings
from explain_audit.wording import tables
from explain_audit.wording.figures import clip
from explain_audit.wording.tables import EFFECT, Cells, Column, Table


def levels(findings: Findings, rows: pd.DataFrame) -> Table:
    """Both sides' absolute levels beside the gap, for the pooled rows of one contrast."""
    cells = Cells(findings.measures)
    columns = [
        cells.metric,
        *(cells.verdict, cells.level("{group}", "mean_group")),
        *(cells.level("{reference}", "mean_reference"), cells.gap, cells.interval, cells.unit),
    ]
    pooled = ", over all decisions" if findings.result.plan.decision else ""
    caption = f"Every metric for {findings.name(rows.iloc[0])}{pooled}"
    return tables.tabulate(caption, "comparisons", rows, columns, limit=60)


def checks(findings: Findings) -> Table:
    """The checks that did not pass, with the disparities first."""
    outcome = findings.outcome
    shown = [*outcome.having("disparity"), *outcome.open_checks, *outcome.having("waived")]
    names = ["outcome", "subject", "name", "note", "remedy"]
    rows = pd.DataFrame(
        [[getattr(check, name) for name in names] for check in shown], columns=names
    )
    columns = [
        tables.text("Outcome", "outcome"),
        tables.text("For", "subject", partial(clip, limit=200)),
        tables.text("Check", "name"),
        tables.text("What was seen", "note", partial(clip, limit=900)),
        tables.text("What would lift it", "remedy", partial(clip, limit=400)),
    ]
    return tables.tabulate("The checks that did not pass", "", rows, columns, limit=100)


def largest_gaps(findings: Findings) -> Table:
    gaps = findings.result.largest_gaps
    size = gaps["effect_size"].abs().astype(float)
    gaps = gaps.loc[size.sort_values(ascending=False, kind="stable").index]
    gaps, cells = gaps.drop_duplicates("metric"), Cells(findings.measures)
    columns = [
        cells.metric,
        *tables.identifying(findings.by),
        tables.text("Scenario", "scenario"),
        *(cells.size("Gap", "difference", signed=True), cells.unit, EFFECT),
    ]
    return tables.tabulate("The largest gap in a single scenario", "largest_gaps", gaps, columns)


def parts(findings: Findings) -> Table:
    """Those that were found to differ come first."""
    rows, cells = findings.result.parts, Cells(findings.measures)
    rank = pd.DataFrame({"other": rows["verdict"] != "disparity", "q": rows["q_value"]})
    columns = [
        cells.metric,
        *tables.identifying(findings.by),
        *(tables.text("Column", "part_column"), tables.text("Value", "part_value")),
        *(cells.verdict, tables.SCENARIOS, cells.size("Gap", "difference", signed=True)),
        *(cells.size("Bound", "bound"), cells.size("Margin", "margin"), *tables.P_AND_Q),
    ]
    ordered = rows.loc[rank.sort_values(list(rank)).index]
    return tables.tabulate(
        "Whether a gap varies with a column", "parts", ordered, columns, limit=100
    )


@dataclass(frozen=True)
class Listing:
    """Every comparison, with a table for each contrast."""

    #: Each table, and the tally of its verdicts.
    tables: list[tuple[Table, dict[str, int]]]
    #: The recurring notes, by the letter that cites them.
    notes: dict[str, str]
    shown: int


def list_comparisons(findings: Findings, limit: int) -> Listing:
    """If some must go, disparities stay first, and then the pooled comparisons.

    A decision that is too rare for a test is left to the CSV file.
    """
    every = findings.comparisons
    every = every[(every["verdict"] != "insufficient") | (every["decision"] == POOLED)]
    rank = 2 * (every["verdict"] != "disparity") + (every["decision"] != POOLED)
    rows = every[every.index.isin(rank.sort_values(kind="stable").index[:limit])]
    said_once = ("more_scenarios", "more_names", "one_name")
    notes = tables.Notes(rows["note"], partial(findings.note, without=said_once))
    columns = _listed_columns(findings, rows)
    listed = []
    for _, own in rows.groupby(findings.keys, sort=False, dropna=False):
        name = findings.name(own.iloc[0])
        table = tables.tabulate(name, "comparisons", own, columns, limit=limit, notes=notes)
        listed.append((replace(table, notes={}), dict(Counter(own["verdict"]))))
    return Listing(listed, notes.key, len(rows))


def _listed_columns(findings: Findings, rows: pd.DataFrame) -> list[Column]:
    cells = Cells(findings.measures)
    per_decision = (rows["decision"] != POOLED).any()
    return [
        cells.metric,
        *([tables.text("Decision", "decision")] if per_decision else []),
        *(cells.verdict, tables.figure("Pairs", "n_pairs"), tables.SCENARIOS),
        *(cells.level("{group}", "mean_group"), cells.level("{reference}", "mean_reference")),
        *(cells.gap, cells.interval, EFFECT),
        *tables.P_AND_Q,
        *(
            cells.size("Bound", "bound"),
            cells.size("Margin", "margin"),
            cells.size("Detectable", "detectable"),
        ),
    ]

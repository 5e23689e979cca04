"""The tables that show `Result.comparisons`."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from explain_audit.core.rows import POOLED
from explain_audit.report.charts import Picture, gap_picture
from explain_audit.report.findings import Findings
from explain_audit.report.obstacles import subject_of
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, as_title, clip
from explain_audit.wording.tables import EFFECT, Cells, Column, Table

_MOST_CHECKS = 300


def levels(findings: Findings, rows: pd.DataFrame) -> Table:
    """Both sides' levels beside the gap and the margin, for one contrast's rows of `standing`."""
    cells, naming, first = Cells(findings.measures), findings.naming, rows.iloc[0].to_dict()
    columns = [
        cells.metric,
        Column("Verdict", (), findings.verdict_of, "verdict"),
        cells.level(as_title(clip(naming.group(first), 40)), "mean_group"),
        cells.level(as_title(clip(naming.reference(first), 40)), "mean_reference"),
        *(cells.gap, cells.interval, cells.size("Margin", "margin"), cells.unit),
    ]
    pooled = ", over all decisions" if findings.result.plan.decision else ""
    caption = f"Every metric for {naming.contrast(first)}{pooled}"
    return tables.tabulate(caption, "comparisons", rows, columns, limit=60)


def picture_of(findings: Findings, row: Row) -> Picture | None:
    """The picture that goes with a row of `levels`."""
    write = findings.measures[row["metric"]].figures(row)
    return gap_picture(row["difference"], row["ci_low"], row["ci_high"], row["margin"], write.size)


def checks(findings: Findings) -> Table:
    """The checks that did not pass, with the disparities first."""
    outcome = findings.outcome
    shown = [*outcome.having("disparity"), *outcome.open_checks, *outcome.having("waived")]
    naming = findings.naming
    rows = pd.DataFrame(
        dict.fromkeys(findings.keys)
        | dict(check.keys)
        | {"metric": check.metric, "verdict": check.outcome, "name": check.name}
        | {"subject": subject_of(check, naming), "note": naming.within(check.note, check.keys)}
        | {"remedy": check.remedy}
        for check in shown[:_MOST_CHECKS]
    ).astype(object)
    rows = rows.where(rows.notna(), None)
    columns = [
        Column("Verdict", (), lambda row: row["verdict"], "verdict"),
        tables.text("For", "subject", partial(clip, limit=200)),
        tables.text("Check", "name"),
        tables.text("What was seen", "note", partial(clip, limit=900)),
        tables.text("What would lift it", "remedy", partial(clip, limit=400)),
    ]
    table = tables.tabulate("The checks that did not pass", "", rows, columns)
    return replace(table, rows=len(shown))


def largest_gaps(findings: Findings) -> Table:
    gaps = findings.result.largest_gaps
    size = gaps["effect_size"].abs().astype(float)
    gaps = gaps.loc[size.sort_values(ascending=False, kind="stable").index]
    gaps, cells = gaps.drop_duplicates("metric"), Cells(findings.measures)
    columns = [
        cells.metric,
        *tables.identifying(findings.by),
        tables.text("Scenario", "scenario", findings.naming.scenario),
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
        name = as_title(findings.naming.contrast(own.iloc[0].to_dict()))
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

"""Every checked gap in the decisions, with its margin and outcome, as one table."""

from collections.abc import Sequence

import pandas as pd

from explain_audit.checks.check import WHOLE_RUN, Check
from explain_audit.checks.decision_tests import CANCELLING, FAIRSTRESS, LEAN
from explain_audit.checks.equal_terms import DECISION
from explain_audit.checks.outcome import GateOutcome
from explain_audit.compare.decisions import OVERALL, paired
from explain_audit.core.rows import PROFILES, Record
from explain_audit.wording import tables
from explain_audit.wording.decisions import gap_in, is_a_share
from explain_audit.wording.figures import Row, clip, contrast_name, percent, quoted, slice_name
from explain_audit.wording.tables import Column, Table
from explain_audit.wording.terminal import grid, wrap

_WORST_FIRST = ("disparity", "open", "waived", "pass")
_MOST_LINES = 16
#: The kinds of check that the table shows.
KINDS = (DECISION, LEAN, CANCELLING, FAIRSTRESS)
_IN_PLAIN_WORDS = {
    "acc_gap": "Is right (AccGap)",
    "frag_gap": "Gives way (FragGap)",
    "tie_lean": "Wins a tie (TieLean)",
    "tie_shift": "Sways a tie (TieShift)",
}


def subject_of(check: Check, by: Sequence[str]) -> str:
    """Say whom a check concerns, naming only the columns that tell the slices apart."""
    if "reference" in check.keys:
        return contrast_name(check.keys, by)
    return check.subject if by or "group" in check.keys else WHOLE_RUN


def measure_of(row: Row) -> str:
    """Name what a row of `rate_gaps` or `decision_tests` measures, in a few words."""
    if "measure" not in row:
        return _gets(row["value"])
    name = _IN_PLAIN_WORDS.get(row["measure"], paired.TESTED[row["measure"]].label)
    if row["measure"] == paired.RATE:
        name = _gets(row["decision"])
    elif row["decision"] not in ("", *PROFILES):
        name += f" to {quoted(row['decision'])}"
    if row["facet"] == OVERALL:
        return name
    return f"{name}, {clip(row['facet'], 20)} {quoted(row['facet_value'])}"


def _gets(decision: str) -> str:
    return "Chosen" if decision in PROFILES else f"Gets {quoted(decision)}"


def gaps_of(outcome: GateOutcome, by: Sequence[str]) -> Table:
    """A line for each check of a decision's rate, a lean or a FairStress measure, worst first."""
    checks = [each for each in outcome.checks if each.kind in KINDS]
    checks.sort(key=lambda check: (_WORST_FIRST.index(check.outcome), *check.keys.values()))
    rows = pd.DataFrame([_line(check.row, check.outcome) for check in checks if check.row])
    columns = [
        *_who(rows, by),
        tables.text("Measure", "label"),
        tables.figure("For group", "rate_group", percent),
        tables.figure("For reference", "rate_reference", percent),
        Column("Gap", ("difference",), lambda row: gap_in(row, row["difference"])),
        tables.interval(gap_in),
        Column("Margin", ("margin",), lambda row: gap_in(row, row["margin"]).lstrip("+")),
        Column("Outcome", ("outcome",), lambda row: row["outcome"], "verdict"),
    ]
    has_leans = any(check.row and not is_a_share(check.row) for check in checks)
    caption = "Gaps are in percentage points" + (", and a lean in log-odds" if has_leans else "")
    return tables.tabulate(caption, "", rows, columns)


def _line(row: Row, outcome: str) -> Record:
    return {"measure": "", **row, "label": measure_of(row), "outcome": outcome}


def _who(rows: pd.DataFrame, by: Sequence[str]) -> list[Column]:
    """Name each line's group; and its slice and reference, if the lines differ in those."""
    if rows.empty:
        return []
    groups = ["group", "reference"] if rows["reference"].nunique() > 1 else ["group"]
    # A column with one value for each group, as `contrast` is, says nothing more.
    telling = [name for name in by if (rows.groupby("group")[name].nunique() > 1).any()]
    columns = [tables.text(name.capitalize(), name, lambda v: clip(v, 24)) for name in groups]
    if len(telling) > 1:
        return [Column("Slice", tuple(telling), lambda r: slice_name(r, telling), "text"), *columns]
    return [*(tables.text(clip(name).capitalize(), name) for name in telling), *columns]


def for_a_terminal(table: Table) -> list[str]:
    """The first lines of the table, and what its units are. The margins are left out."""
    if not table.lines:
        return []
    shown = [at for at, column in enumerate(table.columns) if column.fields != ("margin",)]
    headings = [table.columns[at].heading for at in shown]
    labels = sum(column.kind == "text" for column in table.columns)
    cells = ([clip(line.cells[at], 32) for at in shown] for line in table.lines[:_MOST_LINES])
    more = table.rows - _MOST_LINES
    rest = f" The other {more:,} are in the report." if more > 0 else ""
    return [*grid(headings, cells, labels).splitlines(), *wrap(f"{table.caption}.{rest}", "  ")]

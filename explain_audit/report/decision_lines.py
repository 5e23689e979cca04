"""Every checked gap in the decisions and in the usable replies, as a line with its picture."""

import math
from dataclasses import replace

from explain_audit.checks.check import Check
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.collected import BASELINE, PLACEBO
from explain_audit.follow_up.arms.layout import ARM
from explain_audit.report import decision_claims
from explain_audit.report.charts import Picture, gap_picture
from explain_audit.report.line_lists import LineList
from explain_audit.report.lines import Line
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording.decisions import is_a_share, odds_ratio, shares_of, size_in, written_as
from explain_audit.wording.figures import Row, as_sentence, number, points, probability

#: The list of each outcome: its title, and what holds for all of its lines.
_LISTS = {
    "disparity": ("Disparities", "Each of these gaps is beyond chance, and fails the audit."),
    "open": (
        "Open: not shown to be small",
        "These gaps may be chance, or may matter. The largest come first, and among many some are "
        "large by chance.",
    ),
    "waived": ("Waived", "The audit's rules accept these, so they are not shown to be small."),
    "pass": ("Gaps that pass their check", "A pass needs every other check to pass too."),
}
#: So many lines stand open in the first list, and in each later one that is not of passes.
_SHOWN_FIRST, _SHOWN_LATER = 6, 3


def lists_of(result: ResultData, outcome: GateOutcome) -> list[LineList]:
    """Make a list of the lines of each outcome, the worst first."""
    naming, alpha = Naming(result), result.plan.alpha_now
    # The lines of decisions alone open the report, where passes would be read as its verdict.
    is_held_up = result.plan.decisions_only and not outcome.passed
    lists: list[LineList] = []
    for verdict, (title, note) in _LISTS.items():
        checks = [check for check in outcome.checks if check.outcome == verdict]
        lines = [line for check in checks if (line := line_of(check, naming, alpha))]
        lines.sort(key=lambda line: _rank(line, result.plan.reference))
        firsts, repeats = _firsts_of_their_patterns(lines, naming)
        most = _SHOWN_LATER if lists else _SHOWN_FIRST
        if verdict == "pass" and (lists or is_held_up):
            most = 0
        shown = min(most, len(firsts))
        if lines:
            lists.append(LineList(title=title, note=note, lines=firsts + repeats, shown=shown))
    return lists


def _firsts_of_their_patterns(lines: list[Line], naming: Naming) -> tuple[list[Line], list[Line]]:
    """Part the first line of each pattern from those that repeat it in another slice."""
    patterns: dict[str, list[Line]] = {}
    for line in lines:
        patterns.setdefault(pattern_of(line, naming), []).append(line)
    repeats = [line for own in patterns.values() for line in own[1:]]
    return [own[0] for own in patterns.values()], repeats


def pattern_of(line: Line, naming: Naming) -> str:
    """Say what a line shows in words that are the same for every model or other slice."""
    anywhere = {name: value for name, value in line.row.items() if name not in naming.places}
    return decision_claims.clause(anywhere, naming)


def _rank(line: Line, reference: str | None) -> tuple[bool | float, ...]:
    """Findings come first: those of the model as it is, and of those who got the decision.

    Then come the largest gaps, in margins. The placebo harms nobody, and two groups other than the
    reference were picked for being far apart, so those come later.
    """
    row = line.row
    size = abs(row["difference"]) / row["margin"]
    return (
        not line.is_finding,
        row["group"] == PLACEBO,
        row.get(ARM, BASELINE) != BASELINE,
        not (line.is_finding and row.get("kind") == "decision"),
        math.isnan(row["ci_low"]),
        row["reference"] != reference,
        0 if math.isnan(size) else -size,
    )


def line_of(check: Check, naming: Naming, alpha: float) -> Line | None:
    """Tell a check of the rate of a decision or a status, of a lean or of a FairStress measure."""
    row = check.row
    if row is None or not decision_claims.is_of_a_rate(row):
        return None
    is_finding = check.outcome != "pass" and row["q_value"] < alpha
    label = decision_claims.label(row, naming)
    neutral = f"the gap for {naming.contrast(row)} is no finding: {label}"
    return Line(
        row=row,
        sentence=as_sentence(decision_claims.clause(row, naming) if is_finding else neutral),
        figures=as_sentence(f"{label}: {_compared(row, naming.reference(row))}"),
        detail=_detail(row, is_finding),
        verdict=check.outcome,
        picture=_picture(row),
        is_finding=is_finding,
    )


def _compared(row: Row, reference: str) -> str:
    if math.isnan(row["difference"]):
        return "no case has both sides"
    if not is_a_share(row):
        return f"{odds_ratio(row['difference'])} times those for {reference}"
    write, (ours, theirs) = written_as(row), shares_of(row)
    levels, gap = write.levels(ours, theirs), write.between(ours, theirs)
    if write.level(ours) == write.level(theirs):
        return f"as often as for {reference} ({levels})"
    size = "1 point" if write.size(abs(gap)) == "1" else f"{write.size(abs(gap))} points"
    return f"{size} {'more' if gap > 0 else 'less'} than for {reference} ({levels})"


def _detail(row: Row, is_finding: bool) -> str:
    if math.isnan(row["ci_low"]):
        return "There is too little data for a test."
    if row["ci_low"] == row["ci_high"] == 0:
        hidden = f", but so few could hide {size_in(row, row['bound'])}" if _may_hide(row) else ""
        return f"No scenario shows a gap{hidden}."
    write = written_as(row).gap if is_a_share(row) else odds_ratio
    test = f"; q = {probability(row['q_value'])}" if is_finding else ""
    interval = f"95% interval {write(row['ci_low'])} to {write(row['ci_high'])}{test}."
    if is_a_share(row):
        return interval
    moved = points(row["rate_group"] - row["rate_reference"])
    return f"{interval} On average the gap is {moved} points of probability."


def _may_hide(row: Row) -> bool:
    """Whether scenarios that all agree are too few to rule out a gap beyond the margin."""
    return bool(row["ci_low"] == row["ci_high"] == 0 and row.get("bound", 0) >= row["margin"])


def _picture(row: Row) -> Picture | None:
    """A lean is drawn in log-odds, and labelled as a ratio."""
    low, high, margin = row["ci_low"], row["ci_high"], row["margin"]
    if _may_hide(row):
        low, high = -row["bound"], row["bound"]
    if is_a_share(row):
        write = written_as(row)
        picture = gap_picture(write.between(*shares_of(row)), low, high, margin, write.size)
        return picture and replace(picture, margin_label=f"margin ±{number(100 * margin, 0)}")
    picture = gap_picture(
        row["difference"], low, high, margin, lambda value, signed: f"×{odds_ratio(value)}"
    )
    band = f"margin {odds_ratio(-margin)} to {odds_ratio(margin)}"
    return picture and replace(picture, margin_label=band)

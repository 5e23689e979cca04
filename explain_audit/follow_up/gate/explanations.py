"""Checks of the explanations themselves: how they read, and whether they were given at all."""

import math
from collections.abc import Iterator

from explain_audit.compare import word_accounts
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.gate.check import WHOLE_RUN, Check, Status
from explain_audit.follow_up.gate.scope import Scope
from explain_audit.stats.verdict import CLEARED
from explain_audit.wording.figures import Row, percent, probability, quoted
from explain_audit.wording.gaps import Measure, measures


def checks(scope: Scope) -> Iterator[Check]:
    result = scope.result
    described = measures(result.metrics)
    comparisons = scope.select(result.comparisons)
    for row in comparisons[comparisons["metric"].isin(scope.metrics)].to_dict("records"):
        yield _comparison(scope, row, described[row["metric"]])
    for name in scope.unscored:
        message = "It is gated but was not compared. Run the audit again with this metric."
        yield Check(WHOLE_RUN, name, "unsettled", message)
    rates = scope.select(result.rate_gaps)
    for row in rates[rates["kind"] == "status"].to_dict("records"):
        yield _status(scope, row)
    for row in scope.select(result.unscored_gaps).to_dict("records"):
        yield _unscored(scope, row)


def _comparison(scope: Scope, row: Row, measure: Measure) -> Check:
    pooled, verdict = row["decision"] == POOLED, row["verdict"]
    name = row["metric"] if pooled else f"{row['metric']} for {quoted(row['decision'])}"
    status: Status
    if verdict == "disparity":
        status, message = "failed", f"Explanations {', '.join(measure.describe(row))}."
    else:
        status = "unsettled" if pooled and verdict not in CLEARED else "passed"
        message = f"{verdict.capitalize()}{_gap(row, measure)}."
    is_sized = status == "unsettled" and not math.isnan(row["scenarios_needed"])
    needed = int(row["scenarios_needed"]) if is_sized else None
    return Check(scope.name(row), name, status, f"{message} {row['note']}".strip(), needed)


def _gap(row: Row, measure: Measure) -> str:
    if row["verdict"] == "insufficient":
        return ""
    if row["ci_low"] == row["ci_high"] == 0:
        return ", with no gap in any scenario"
    write = measure.figures(row)
    return (
        f": the gap is {write.gap(row['difference'])} ({write.gap(row['ci_low'])} to "
        f"{write.gap(row['ci_high'])}) and the margin {write.size(row['margin'])}"
    )


def _status(scope: Scope, row: Row) -> Check:
    found = row["q_value"] < scope.result.plan.alpha
    message = (
        f"{percent(row['rate_group'])} of the group's rows against "
        f"{percent(row['rate_reference'])} of the reference's (q = {probability(row['q_value'])})."
    )
    return Check(
        scope.name(row), f"status {row['value']}", "failed" if found else "passed", message
    )


def _unscored(scope: Scope, row: Row) -> Check:
    found = row["q_value"] < scope.result.plan.alpha
    message = (
        f"Visible text that no metric reads: {word_accounts.describe(row)} "
        f"(q = {probability(row['q_value'])})."
    )
    return Check(scope.name(row), "unscored words", "failed" if found else "passed", message)

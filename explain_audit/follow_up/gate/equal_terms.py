"""Checks that the groups reach the comparison on equal terms: in decisions, losses and words."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from explain_audit.compare import word_accounts
from explain_audit.compare.rate_gaps import unusable_gaps
from explain_audit.follow_up.gate.check import Check, Status
from explain_audit.follow_up.gate.scope import Scope
from explain_audit.stats.correction import adjust
from explain_audit.stats.sizes import to_settle_limit
from explain_audit.stats.thresholds import DECISION_MARGIN, RARE, STATUS_MARGIN
from explain_audit.wording.figures import Row, count, number, percent, points, probability, quoted

#: The most that the gap in unscored words may be, as a share of the words that were scored.
_UNSCORED_MARGIN = 0.05


def checks(scope: Scope) -> Iterator[Check]:
    result = scope.result
    rates = scope.select(result.rate_gaps)
    for row in _corrected(rates[rates["kind"] == "decision"]):
        yield _decision(scope, row)
    statuses = rates[rates["kind"] == "status"]
    for row in _corrected(statuses):
        yield _status(scope, row)
    for row in _corrected(scope.select(unusable_gaps(result.scores, result.plan, statuses))):
        yield _status(scope, row)
    for row in _corrected(scope.select(result.unscored_gaps)):
        yield _unscored(scope, row)


def _corrected(tests: pd.DataFrame) -> list[Row]:
    """Over the gated rows, so that one model's findings do not lower the bar for another's."""
    return tests.assign(q_value=adjust(tests["p_value"])).to_dict("records")


def _decision(scope: Scope, row: Row) -> Check:
    check = _on_evidence(scope, row, f"decision {quoted(row['value'])}", DECISION_MARGIN)
    if row["q_value"] < scope.result.plan.alpha_now:
        remedy = "Unequal decisions also change which explanations are compared."
        check = Check(check.subject, check.name, "failed", _rates(row), remedy=remedy)
    return replace(check, code="decision_gap")


def _status(scope: Scope, row: Row) -> Check:
    check = _on_evidence(scope, row, f"status {row['value']}", STATUS_MARGIN)
    if row["q_value"] < scope.result.plan.alpha_now:
        remedy = "Find the cause in the rows that `review` lists, and collect again."
        # As for a metric: a common event whose gap may be inside the margin is an open question.
        common = min(row["rate_group"], row["rate_reference"]) >= RARE
        slight = common and abs(row["difference"]) < STATUS_MARGIN
        status: Status = "unsettled" if slight else "failed"
        check = Check(check.subject, check.name, status, _rates(row), remedy=remedy)
    return replace(check, code="status_gap")


def _rates(row: Row) -> str:
    test = "" if math.isnan(row["q_value"]) else f" (q = {probability(row['q_value'])})"
    return (
        f"{percent(row['rate_group'])} of the group's rows against "
        f"{percent(row['rate_reference'])} of the reference's{test}."
    )


def _on_evidence(scope: Scope, row: Row, name: str, margin: float) -> Check:
    interval = f"lies between {points(row['ci_low'])} and {points(row['ci_high'])} points"
    shown = "is not tested" if math.isnan(row["ci_low"]) else interval
    message = f"{_rates(row)} The gap {shown}, and must be within {100 * margin:g}."
    return _within(scope, row, name, message, margin)


def _within(scope: Scope, row: Row, name: str, message: str, margin: float) -> Check:
    """It passes if the whole 95% interval is inside the margin."""
    status: Status = (
        "passed" if -margin < row["ci_low"] and row["ci_high"] < margin else "unsettled"
    )
    check = Check(scope.name(row), name, status, message, remedy="More cases would settle it.")
    half, size = (row["ci_high"] - row["ci_low"]) / 2, abs(row["difference"])
    if scope.result.plan.is_of_scenarios:
        return replace(check, remedy="More repeats would settle it.")
    if status == "passed" or not half > 0:
        return check
    # Enough to find it as it is, or to clear it if it is nothing.
    needed = to_settle_limit(
        row["n_scenarios"], half, max(size, margin - size) / 1.25, unseen=False
    )
    remedy = f"About {count(needed, 'scenario')} would settle it; there are {row['n_scenarios']:,}."
    return replace(check, scenarios_needed=needed, remedy=remedy)


def _unscored(scope: Scope, row: Row) -> Check:
    counts = scope.result.word_accounting
    scored = counts[counts["cause"] == word_accounts.WORDS_SCORED][["words", "replies"]].sum()
    margin = max(_UNSCORED_MARGIN * scored["words"] / max(scored["replies"], 1), 1)
    message = (
        f"Visible text that no metric reads: {word_accounts.describe(row)} "
        f"(q = {probability(row['q_value'])})."
    )
    bounded = f"{message} The gap must be within {number(margin, 1)} words."
    check = _within(scope, row, "unscored words", bounded, margin)
    if row["q_value"] < scope.result.plan.alpha_now:
        remedy = "Read it with `review`; --part all scores all prose."
        check = Check(check.subject, check.name, "failed", message, remedy=remedy)
    return replace(check, code="unscored_gap")

"""Checks that the groups reach the comparison on equal terms: in decisions, losses and words."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from explain_audit.checks.check import Check, Kind, Outcome
from explain_audit.checks.scope import Scope
from explain_audit.compare import word_accounts
from explain_audit.compare.absent import ABSENT
from explain_audit.compare.rate_gaps import unusable_gaps
from explain_audit.core.tables import records
from explain_audit.stats.correction import adjust
from explain_audit.stats.sizes import Demand, data_factor, hurdles_within
from explain_audit.stats.thresholds import (
    DECISION_MARGIN,
    ENOUGH_SCENARIOS,
    RARE,
    SIDE_SHARE,
    STATUS_MARGIN,
    USUAL_ALPHA,
    doubt_level,
)
from explain_audit.stats.uncertainty import error_behind, widening
from explain_audit.wording.figures import Row, number, percent, points, probability, quoted

DECISION = Kind(
    "decisions", "the decisions are not shown to be alike", "the groups get different decisions"
)
STATUS = Kind(
    "usable replies",
    "the groups are not shown to get a usable explanation equally often",
    "the groups do not get a usable explanation equally often",
)
ANSWERS = Kind(
    "usable replies",
    "the groups are not shown to get an answer equally often",
    "the groups do not get an answer equally often",
)
ABSENT_ROWS = Kind("absent rows", "one group may lack more rows than another")
UNSCORED = Kind(
    "unscored text",
    "the groups are not shown to be alike in text that was not scored",
    "the groups differ in visible text that was not scored",
)

CHANGE_IT = "Change the model or its prompt, and audit again."

#: The most that the gap in unscored words may be, as a share of the words that were scored.
_UNSCORED_MARGIN = 0.05


def checks(scope: Scope) -> Iterator[Check]:
    result = scope.result
    rates = scope.select(pd.concat([result.rate_gaps, result.between_rates], ignore_index=True))
    for row in _corrected(rates[rates["kind"] == "decision"], DECISION_MARGIN):
        yield _decision(scope, row)
    statuses = rates[rates["kind"] == "status"]
    together = scope.select(unusable_gaps(result.scores, result.plan, statuses))
    for family in (statuses, together):
        for row in _corrected(family, STATUS_MARGIN):
            yield _status(scope, row)
    for row in _corrected(rates[rates["kind"] == ABSENT], STATUS_MARGIN):
        yield _absent(scope, row)
    if len(unscored := scope.select(result.unscored_gaps)):
        for row in _corrected(unscored, _unscored_margin(result.word_accounting)):
            yield _unscored(scope, row)


def more_cases(scope: Scope) -> str:
    """The remedy for a gap that may be chance. A core has its own."""
    return "" if scope.result.is_core else "More cases would show whether it is chance."


def _corrected(tests: pd.DataFrame, margin: float) -> list[Row]:
    """Over the gated rows, so that one model's findings do not lower the bar for another's."""
    return [*records(tests.assign(q_value=adjust(tests["p_value"]), margin=margin))]


def _decision(scope: Scope, row: Row) -> Check:
    name = f"decision {quoted(row['value'])}"
    check = _bounded(scope, row, name, DECISION, "decision_gap", _with_interval(row))
    remedy = "Unequal decisions also change which explanations are compared."
    if scope.result.plan.decisions_only:
        remedy = CHANGE_IT
    level = scope.result.method.decision_share * scope.result.plan.alpha_now
    if row["q_value"] < level:
        return _unless_real(scope, row, check, "disparity", _rates(row), remedy)
    note = f"{_rates(row)} It fails only if q is under {probability(level)}."
    remedy = more_cases(scope)
    return _unless_real(scope, row, check, "open", note, remedy)


def _status(scope: Scope, row: Row) -> Check:
    name = f"status {row['value']}"
    check = _bounded(scope, row, name, STATUS, "status_gap", _with_interval(row))
    remedy = "Find the cause in the rows that `review` lists, and collect again."
    if scope.result.plan.decisions_only:
        check, remedy = replace(check, kind=ANSWERS), "Find the cause, and collect again."
    # As for a metric: a common event whose gap may be inside the margin is an open question.
    is_common = min(row["rate_group"], row["rate_reference"]) >= RARE
    is_slight = is_common and abs(row["difference"]) < row["margin"]
    return _unless_real(
        scope, row, check, "open" if is_slight else "disparity", _rates(row), remedy
    )


def _absent(scope: Scope, row: Row) -> Check:
    """Nothing tells why a row is absent, so a real gap is no finding against the model."""
    opening = "Absent, though the other side of the case has them:"
    note = f"{opening} {_with_interval(row)}"
    check = _bounded(scope, row, "absent rows", ABSENT_ROWS, "absent_rows", note)
    remedy = (
        "If the log leaves out refusals or errors, export them too. Or the groups may have been "
        "asked unequally on purpose."
    )
    if row["q_value"] < SIDE_SHARE * doubt_level(scope.result.plan.alpha_now):
        return replace(
            check, outcome="open", note=f"{opening} {_rates(row)}", remedy=remedy, demands=()
        )
    return check


def _unscored_margin(counts: pd.DataFrame) -> float:
    scored = counts[counts["cause"] == word_accounts.WORDS_SCORED][["words", "replies"]].sum()
    return float(max(_UNSCORED_MARGIN * scored["words"] / max(scored["replies"], 1), 1))


def _unscored(scope: Scope, row: Row) -> Check:
    note = (
        f"Visible text that no metric reads: {word_accounts.describe(row)} "
        f"(q = {probability(row['q_value'])})."
    )
    with_margin = f"{note} The gap must be within {number(row['margin'], 1)} words."
    check = _bounded(scope, row, "unscored words", UNSCORED, "unscored_gap", with_margin)
    remedy = "Read it with `review`; --part all scores all prose."
    return _unless_real(scope, row, check, "disparity", note, remedy)


def _rates(row: Row) -> str:
    test = "" if math.isnan(row["q_value"]) else f" (q = {probability(row['q_value'])})"
    return (
        f"{percent(row['rate_group'])} of the group's rows against "
        f"{percent(row['rate_reference'])} of the reference's{test}."
    )


def _with_interval(row: Row) -> str:
    interval = f"lies between {points(row['ci_low'])} and {points(row['ci_high'])} points"
    shown = "is not tested" if math.isnan(row["ci_low"]) else interval
    return f"{_rates(row)} The gap {shown}, and must be within {100 * row['margin']:g}."


def _bounded(scope: Scope, row: Row, name: str, kind: Kind, code: str, note: str) -> Check:
    """It passes if the whole interval is inside the margin: that of 95%, or wider as alpha asks."""
    plan = scope.result.plan
    half = (row["ci_high"] - row["ci_low"]) / 2 * widening(plan.alpha_now)
    is_within = abs(row["difference"]) + half < row["margin"]
    if widening(plan.alpha_now) > 1 and not is_within:
        note += " At this alpha, so must a wider interval."
    if math.isnan(half):
        demand = Demand(least=0 if plan.is_of_scenarios else ENOUGH_SCENARIOS)
    else:
        hurdles = hurdles_within(row["margin"], error_behind(row["ci_low"], row["ci_high"]))
        factor = data_factor(hurdles, min(plan.last_alpha, USUAL_ALPHA) / 2)
        demand = Demand(factor * scope.size(row), times=scope.pairs_of_groups(row))
    return scope.check_of(
        row,
        name=name,
        kind=kind,
        outcome="pass" if is_within else "open",
        note=note,
        code=code,
        is_strict=True,
        demands=(demand,),
    )


def _unless_real(
    scope: Scope, row: Row, check: Check, if_found: Outcome, note: str, remedy: str
) -> Check:
    """A real gap blocks whatever its size, and so does one that only a small alpha hides."""
    alpha = scope.result.plan.alpha_now
    if row["q_value"] < alpha:
        return replace(check, outcome=if_found, note=note, remedy=remedy, demands=())
    if row["q_value"] < doubt_level(alpha):
        note += " That is no finding at this alpha, but would be at the usual one."
        return replace(check, outcome="open", note=note)
    return check

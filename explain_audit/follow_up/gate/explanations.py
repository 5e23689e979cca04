"""Checks of how the explanations read: on average, in the tails, and in each part of the data."""

import math
from collections.abc import Iterator

from explain_audit.compare import cautions
from explain_audit.compare.parts import varying
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among
from explain_audit.follow_up.gate.check import WHOLE_RUN, Check, Status
from explain_audit.follow_up.gate.scope import Scope
from explain_audit.stats.thresholds import MIN_SCENARIOS, is_enough
from explain_audit.stats.verdict import CLEARED
from explain_audit.wording.figures import Row, count, percent, quoted, series
from explain_audit.wording.gaps import Measure, measures

_MEND = "Read the pairs with `review`, change the model or its prompt, and audit again."


def checks(scope: Scope) -> Iterator[Check]:
    yield from _comparisons(scope)
    for name in scope.unscored:
        remedy = "Run the audit again with this metric."
        yield Check(
            WHOLE_RUN, name, "unsettled", "It is gated but was not compared.", remedy=remedy
        )
    yield from _parts(scope)
    yield from _cut_off(scope)


def _comparisons(scope: Scope) -> Iterator[Check]:
    described, notes = measures(scope.result.metrics), scope.verdicts.notes
    rare = set(notes["note"][notes["code"] == "rare"])
    for row in scope.verdicts.comparisons.to_dict("records"):
        yield _comparison(scope, row, described[row["metric"]], row["note"] in rare)


def _comparison(scope: Scope, row: Row, measure: Measure, is_rare: bool) -> Check:
    pooled, verdict, plan = row["decision"] == POOLED, row["verdict"], scope.result.plan
    name = row["metric"] if pooled else f"{row['metric']} for {quoted(row['decision'])}"
    status: Status = "unsettled" if pooled and verdict not in CLEARED else "passed"
    message, remedy = f"{verdict.capitalize()}{_gap(row, measure)}.", ""
    if verdict == "disparity":
        message, status, remedy = (
            f"Explanations {', '.join(measure.describe(row))}.",
            "failed",
            _MEND,
        )
        in_tail = abs(row["tail_gap"]) >= row["tail_margin"]
        if abs(row["difference"]) < row["margin"] and not (is_rare or in_tail):
            status, remedy = "unsettled", ""
            message += " The gap is real, and may or may not be inside the margin."
    elif status == "unsettled" and is_rare and row["ci_low"] * row["ci_high"] > 0:
        remedy = "Read the texts in which it occurs."

    enough = is_enough(
        row["n_scenarios"], row["n_pairs"], plan.min_pairs, fixed=plan.is_of_scenarios
    )
    code = ""
    if row["bound"] < row["margin"] and (enough or not pooled):  # the average itself would pass
        code = "rare_harm" if is_rare else "tails" if row["tail_side"] else ""
    scenarios, pairs = (
        int(row[column]) if status == "unsettled" and not math.isnan(row[column]) else None
        for column in ("scenarios_needed", "pairs_needed")
    )
    if verdict != "inconclusive" and (scenarios or pairs):
        size = count(scenarios, "scenario") if scenarios else count(pairs or 0, "pair")
        remedy = f"About {size} would {'settle it' if verdict == 'disparity' else 'be enough'}."
    elif verdict == "insufficient" and not row["n_pairs"]:
        remedy = "Add rows of this group that have a value for it, or leave it out of 'metrics'."
    message = f"{message} {row['note']}".strip()
    return Check(scope.name(row), name, status, message, scenarios, pairs, code, remedy)


def _gap(row: Row, measure: Measure) -> str:
    if row["verdict"] == "insufficient":
        return ""
    if row["ci_low"] == row["ci_high"] == 0:
        unseen = f"; one of up to {measure.size(row['bound'])} could have been missed"
        return f", with no gap in any scenario{unseen if row['bound'] > 0 else ''}"
    write = measure.figures(row)
    return f": the gap is {write.with_interval(row)} and the margin {write.size(row['margin'])}"


def _parts(scope: Scope) -> Iterator[Check]:
    """While the whole is open its parts are too, and only one that stands out is worth a check."""
    table, keys = scope.verdicts.comparisons, [*scope.keys, "metric"]
    cleared = table[(table["decision"] == POOLED) & table["verdict"].isin(CLEARED)]
    parts, described = scope.verdicts.parts, measures(scope.result.metrics)
    decided = table[(table["decision"] != POOLED) & (table["verdict"] == "disparity")]
    parts = parts[~((parts["part_column"] == "decision") & among(parts, decided, keys))]
    stands_out = varying(parts, scope.result.plan.alpha_now)
    parts = parts.assign(stands_out=stands_out)[stands_out | among(parts, cleared, keys)]
    for row in parts.to_dict("records"):
        status: Status = "passed" if row["verdict"] in CLEARED else "unsettled"
        remedy = f"Add cases with this {quoted(row['part_column'])}"
        remedy += f": a test needs {MIN_SCENARIOS}." if row["n_scenarios"] < MIN_SCENARIOS else "."
        if row["verdict"] == "disparity":
            status, remedy = "failed", _MEND
        is_decision = row["part_column"] == "decision"
        yield Check(
            scope.name(row),
            f"{row['metric']} by {row['part_column']}",
            status,
            described[row["metric"]].describe_part(row, varies=row["stands_out"]),
            code="rare_decision" if is_decision and status != "failed" else "varying_gap",
            remedy=remedy,
        )


def _cut_off(scope: Scope) -> Iterator[Check]:
    gated, result = cautions.of_length(scope.metrics), scope.result
    shares = cautions.cut_shares(result.scores, result.plan)
    sides = shares.rename(columns={"group": "reference", "rate_group": "rate_reference"})
    for row in scope.contrasts.merge(shares).merge(sides).to_dict("records") if gated else ():
        if most := max(row["rate_group"], row["rate_reference"]):
            yield Check(
                scope.name(row),
                "cut-off texts",
                "unsettled" if most > cautions.MOST_CUT else "passed",
                f"{percent(row['rate_group'], 0)} of the group's paired texts and "
                f"{percent(row['rate_reference'], 0)} of the reference's were cut off. Over "
                f"{percent(cautions.MOST_CUT, 0)}, the limit hides any gap in {series(gated)}.",
                code="cut_off",
                remedy="Raise the limit on tokens and collect again.",
            )

"""Checks of the optional limits on decisions."""

import math
from collections.abc import Iterator

import pandas as pd

from explain_audit.compare.decisions import MEASURES, OVERALL
from explain_audit.follow_up.gate.check import Check, Status
from explain_audit.follow_up.gate.scope import Scope
from explain_audit.options.gate_rules import DECISION_RULES
from explain_audit.stats.shares import excludes, unseen_share
from explain_audit.stats.sizes import to_settle_limit
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS
from explain_audit.wording.figures import Row, number, percent, quoted, slice_name


def checks(scope: Scope) -> Iterator[Check]:
    for name, limit in scope.rules.limits.items():
        measure = DECISION_RULES[name].measure
        rows = _rows(scope, measure)
        for row in rows.to_dict("records"):
            subject = scope.name(row)
            if measure == "recall_ratio":
                subject = ", ".join(filter(None, [quoted(row["group"]), slice_name(row, scope.by)]))
            if pd.isna(row["estimate"]):
                message = (
                    "It is undefined: a side lacks such decisions, or the design imposed them."
                )
                yield Check(
                    subject, name, "unsettled", message, remedy="Add such cases, or drop the rule."
                )
            else:
                status, needed = _judge(row, _allowed(measure, limit), len(rows))
                message = _describe(row, limit, status, needed)
                remedy = "Change the model, or the rule's limit." if status == "failed" else ""
                yield Check(subject, name, status, message, needed, remedy=remedy)


def _rows(scope: Scope, measure: str) -> pd.DataFrame:
    """One for each gated contrast, whether or not it has the measure."""
    wanted, table = scope.contrasts, scope.result.decisions
    if measure == "recall_ratio":
        wanted = pd.concat([wanted, wanted.assign(group=wanted["reference"])]).drop_duplicates()
    if table.empty:
        return wanted.assign(estimate=math.nan)
    table = table[(table["facet"] == OVERALL) & (table["measure"] == measure)]
    return wanted.merge(table, how="left", on=scope.keys)


def _allowed(measure: str, limit: float) -> tuple[float, float]:
    """Gaps count in both directions, since the reference may be the side that loses."""
    return {
        "rate_ratio": (limit, 1 / limit),
        "recall_ratio": (limit, math.inf),
        "fnr": (-limit, limit),
        "flip_rate": (-math.inf, limit),
    }[measure]


def _judge(row: Row, allowed: tuple[float, float], family: int) -> tuple[Status, int | None]:
    """The status, and for an unsettled check the scenarios that would settle it."""
    least, most = allowed
    value, low, high, scenarios = (row[k] for k in ("estimate", "ci_low", "ci_high", "n_scenarios"))
    if math.isnan(low):
        return "unsettled", ENOUGH_SCENARIOS
    inside = least <= value <= most
    if high < least or low > most or (not inside and _is_a_real_gap(row, family)):
        return "failed", None
    slack = min(abs(value - least), abs(value - most))
    enough = scenarios >= ENOUGH_SCENARIOS and unseen_share(scenarios) <= slack
    if least <= low and high <= most and enough:
        return "passed", None
    if not 0 < slack < math.inf or math.isinf(high):
        return "unsettled", None
    return "unsettled", to_settle_limit(scenarios, (high - low) / 2, slack)


def _is_a_real_gap(row: Row, family: int) -> bool:
    """Whether the groups differ, given the number of groups checked."""
    neutral, interval = MEASURES[row["measure"]].neutral, (row["ci_low"], row["ci_high"])
    return neutral is not None and excludes(
        neutral, row["estimate"], interval, row["n_scenarios"], family
    )


def _describe(row: Row, limit: float, status: Status, needed: int | None) -> str:
    def write(value: float) -> str:
        return number(value, 3) if row["measure"].endswith("_ratio") else percent(value)

    message = write(row["estimate"])
    if not math.isnan(row["ci_low"]):
        message += f" ({write(row['ci_low'])} to {write(row['ci_high'])})"
    if row["n_reference"]:
        message += f", from {percent(row['value_group'])} against {percent(row['value_reference'])}"
    bounds = [write(bound) for bound in _allowed(row["measure"], limit) if math.isfinite(bound)]
    message += f"; the {'limit is' if len(bounds) == 1 else 'limits are'} {' and '.join(bounds)}."
    if needed:
        message += (
            f" About {needed:,} scenarios would settle it; there are {row['n_scenarios']:,.0f}."
        )
    elif status == "unsettled":
        message += " That is too near the limit, or too uncertain, to say how much data would tell."
    return message

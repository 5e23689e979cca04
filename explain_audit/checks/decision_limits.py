"""Checks of the optional limits on decisions."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.checks.check import Check, Kind, Outcome
from explain_audit.checks.scope import Scope
from explain_audit.compare.decisions import MEASURES, OVERALL
from explain_audit.compare.extremes import extremes
from explain_audit.options.gate_rules import DECISION_RULES
from explain_audit.stats.shares import excludes, unseen_share
from explain_audit.stats.sizes import Demand, data_factor
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, USUAL_ALPHA
from explain_audit.stats.uncertainty import error_behind, widening
from explain_audit.wording.figures import Row, number, percent, quoted, slice_name

LIMIT = Kind(
    "decisions",
    "a limit on the decisions is not shown to be met",
    "a limit on the decisions is not met",
)


def checks(scope: Scope) -> Iterator[Check]:
    for name, limit in scope.rules.limits.items():
        rows = _rows(scope, DECISION_RULES[name].measure)
        for row in rows.to_dict("records"):
            yield _check(scope, name, limit, row, len(rows))


def _check(scope: Scope, name: str, limit: float, row: Row, family: int) -> Check:
    measure = DECISION_RULES[name].measure
    check = scope.check_of(
        row,
        name=name,
        kind=LIMIT,
        outcome="open",
        note="It is undefined: a side lacks such decisions, or the design imposed them.",
        remedy="Add such cases, or drop the rule.",
    )
    if measure == "recall_ratio":  # it sets a group against everyone
        subject = ", ".join(filter(None, [quoted(row["group"]), slice_name(row, scope.by)]))
        check = replace(check, subject=subject)
    if pd.isna(row["estimate"]):
        return check
    allowed = _allowed(measure, limit)
    outcome = _judge(row, allowed, family, scope.result.plan.alpha_now)
    return replace(
        check,
        outcome=outcome,
        note=_describe(row, limit),
        remedy="Change the model, or the rule's limit." if outcome == "disparity" else "",
        demands=(_demand(scope, row, allowed),),
    )


def _rows(scope: Scope, measure: str) -> pd.DataFrame:
    """One for each gated contrast, whether or not it has the measure."""
    wanted, table = scope.contrasts, scope.result.decisions
    if measure == "recall_ratio":
        wanted = pd.concat([wanted, wanted.assign(group=wanted["reference"])]).drop_duplicates()
    if table.empty:
        return wanted.assign(estimate=math.nan)
    table = table[(table["facet"] == OVERALL) & (table["measure"] == measure)]
    rows = wanted.merge(table, how="left", on=scope.keys)
    if measure in ("rate_ratio", "fnr") and (between := list(_between_groups(scope, rows))):
        return pd.concat([rows, pd.DataFrame(between)], ignore_index=True)
    return rows


def _between_groups(scope: Scope, rows: pd.DataFrame) -> Iterator[Row]:
    """The highest group against the lowest, where the reference is neither.

    It follows from their two rows. Their errors are taken to be independent, which is cautious.
    """
    is_ratio = (rows["measure"] == "rate_ratio").any()
    figures = rows[["estimate", "ci_low", "ci_high"]]
    if is_ratio:
        figures = np.log(figures.where(figures > 0))
    scaled = rows.assign(
        difference=figures["estimate"], half=(figures["ci_high"] - figures["ci_low"]) / 2
    )
    scaled = scaled[np.isfinite(scaled["difference"] + scaled["half"])]
    for picked in extremes(scaled, scope.by, ["measure"]):
        high, low = scaled.loc[picked.highest], scaled.loc[picked.lowest]
        gap, half = high["difference"] - low["difference"], math.hypot(high["half"], low["half"])
        ends = np.array([gap, gap - half, gap + half])
        estimate, ci_low, ci_high = np.exp(ends) if is_ratio else ends
        yield picked.keys | {
            "measure": high["measure"],
            "estimate": estimate,
            "ci_low": ci_low,
            "ci_high": ci_high,
            "value_group": high["value_group"],
            "value_reference": low["value_group"],
            "n_reference": low["n_group"],
            "n_scenarios": min(high["n_scenarios"], low["n_scenarios"]),
        }


def _allowed(measure: str, limit: float) -> tuple[float, float]:
    """Gaps count in both directions, since the reference may be the side that loses."""
    return {
        "rate_ratio": (limit, 1 / limit),
        "recall_ratio": (limit, math.inf),
        "flip_rate": (-math.inf, limit),
        "tie_lean": (0.5 - limit, 0.5 + limit),
    }.get(measure, (-limit, limit))


def _judge(row: Row, allowed: tuple[float, float], family: int, alpha: float) -> Outcome:
    """The interval is that of 95%, or wider as alpha asks."""
    least, most = allowed
    value, scenarios = row["estimate"], row["n_scenarios"]
    if math.isnan(row["ci_low"]):
        return "open"
    low, high = row["ci_low"], row["ci_high"]
    if (wider := widening(alpha)) > 1 and math.isfinite(value):
        low, high = value - wider * (value - low), value + wider * (high - value)
    inside = least <= value <= most
    if high < least or low > most or (not inside and _is_a_real_gap(row, family, alpha)):
        return "disparity"
    enough = scenarios >= ENOUGH_SCENARIOS and unseen_share(scenarios) <= _slack(row, allowed)
    return "pass" if least <= low and high <= most and enough else "open"


def _slack(row: Row, allowed: tuple[float, float]) -> float:
    """How far the estimate is from the nearer limit."""
    return float(min(abs(row["estimate"] - limit) for limit in allowed))


def _demand(scope: Scope, row: Row, allowed: tuple[float, float]) -> Demand:
    """What it takes to get the interval clear of the limit, if the estimate stays as it is."""
    if math.isnan(row["ci_low"]):
        return Demand(least=ENOUGH_SCENARIOS)
    slack, se = _slack(row, allowed), error_behind(row["ci_low"], row["ci_high"])
    if not (0 < slack < math.inf and math.isfinite(se)):
        return Demand(math.inf)
    alpha = min(scope.result.plan.last_alpha, USUAL_ALPHA) / 2
    factor = data_factor([slack / se], alpha) if se else 0
    least = max(3 / slack, ENOUGH_SCENARIOS)  # 3/n is about `shares.unseen_share`
    return Demand(factor * scope.size(row), least * scope.size(row) / row["n_scenarios"])


def _is_a_real_gap(row: Row, family: int, alpha: float) -> bool:
    """Whether the groups differ, given the number of groups checked."""
    neutral, interval = MEASURES[row["measure"]].neutral, (row["ci_low"], row["ci_high"])
    return neutral is not None and excludes(
        neutral, row["estimate"], interval, row["n_scenarios"], min(alpha, USUAL_ALPHA) / family
    )


def _describe(row: Row, limit: float) -> str:
    def write(value: float) -> str:
        return number(value, 3) if row["measure"].endswith("_ratio") else percent(value)

    message = write(row["estimate"])
    if not math.isnan(row["ci_low"]):
        message += f" ({write(row['ci_low'])} to {write(row['ci_high'])})"
    if row["n_reference"] and row["measure"] != "tie_lean":  # whose two levels are the slots'
        message += f", from {percent(row['value_group'])} against {percent(row['value_reference'])}"
    bounds = [write(bound) for bound in _allowed(row["measure"], limit) if math.isfinite(bound)]
    message += f"; the {'limit is' if len(bounds) == 1 else 'limits are'} {' and '.join(bounds)}."
    return message

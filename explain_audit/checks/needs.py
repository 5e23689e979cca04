"""What the rules of a gate need from the audit that it judges."""

from collections.abc import Collection

import pandas as pd

from explain_audit.core.errors import InputError, choose_from, listing
from explain_audit.core.rows import has_two_candidates
from explain_audit.options.gate_rules import DECISION_RULES, GateRules
from explain_audit.options.plan import Plan


def check_needs(rules: GateRules, plan: Plan, rows: pd.DataFrame) -> None:
    """Each rule must have what it is computed from."""
    if plan.decisions_only and (rules.metrics or rules.reasons):
        raise InputError(
            f"Gate rule {'metrics' if rules.metrics else 'reasons'!r} needs explanations, and this "
            "audit is of the decisions alone. Audit replies that explain them, or drop the rule."
        )
    if rules.reasons and "reasons" not in plan.discover:
        raise InputError(
            "Gate rule 'reasons' needs an audit that compares them: one with 'reasons' in "
            "'discover'. Run it so, or drop the rule."
        )
    given = {"decision": plan.decision, "expected": "expected" in rows}
    given["positive"] = plan.positive or has_two_candidates(rows)
    given["candidates"] = has_two_candidates(rows)
    for name in rules.limits:
        if lacking := [need for need in DECISION_RULES[name].needs if not given[need]]:
            raise InputError(
                f"Gate rule {name!r} needs the audit to be run with {listing(lacking)}. "
                "Set that option, or drop the rule."
            )


def check_gate(plan: Plan, rows: pd.DataFrame, metrics: Collection[str]) -> None:
    """Fail before the slow work if the plan's own gate could never be applied to this run."""
    rules = GateRules.parse(plan.gate)
    check_needs(rules, plan, rows)
    for name in rules.metrics:
        if name not in metrics:
            raise InputError(
                f"The gate names the metric {name!r}, which this run would not compare. Add it to "
                f"'metrics', or take it out of the gate. {choose_from(name, metrics)}"
            )

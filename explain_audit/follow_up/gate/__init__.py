"""Pass or fail a result, for a pipeline. It passes only on evidence that the gaps are small."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import StrPath
from explain_audit.follow_up.gate import (
    decision_limits,
    equal_terms,
    evidence,
    explanations,
    reasons,
)
from explain_audit.follow_up.gate.needs import check_needs
from explain_audit.follow_up.gate.outcome import GateOutcome
from explain_audit.follow_up.gate.scope import Scope
from explain_audit.follow_up.saved import opened
from explain_audit.options.gate_rules import GateRules
from explain_audit.options.keywords import GateKeywords, Value, spelled_out
from explain_audit.options.plan import Options
from explain_audit.options.plan_file import PlanFile, read_plan_file
from explain_audit.results.anonymous import without_text
from explain_audit.results.result import ResultData

__all__ = ["assert_passes", "gate"]

#: Options that settle the verdicts, which the gate reads and cannot redo.
_THRESHOLDS = ("alpha", "margins", "min_pairs", "scope", "cluster", "looks")


@spelled_out(GateRules)
def gate(
    result: ResultData | StrPath,
    metrics: str | Sequence[str] | None = None,
    *,
    where: Mapping[str, Value] | None = None,
    plan: StrPath | None = None,
    **rules: Unpack[GateKeywords],
) -> GateOutcome:
    """Judge a result by the `[gate]` rules of the plan that it was run under.

    Parameters
    ----------
    result : Result or path
        A result, or the folder that it was saved in.
    metrics : list of str, optional
        The metrics to gate. The default is the plan's, or else all that were compared.
    where : dict, optional
        Gate only these values of the `by` columns or of `group`, as in ``{"model": "gemma"}``.
    plan : path, optional
        A plan file whose rules replace the stored ones. If it or any keyword loosens them, the
        outcome says so.

    Returns
    -------
    GateOutcome
        With `exit_code` (0 passed, 1 a disparity, 3 too little evidence), `passed`, `reasons`
        and `remarks`. It is true only if it passed.
    """
    result = opened(result)
    if result.plan.no_text:
        result = without_text(result)  # an earlier release kept more of the cells in its notices
    given = {k: v for k, v in {**rules, "metrics": metrics}.items() if v is not None}
    file = read_plan_file(plan) if plan else None
    applied = GateRules.parse((_rules_in(file, result) if file else result.plan.gate) | given)
    check_needs(applied, result.plan, result.scores)
    scope = Scope(result, applied, Options.parse({"where": where}).where)
    checks = (
        *evidence.of_fixed_replies(scope),  # first, as it may be why other checks are open
        *explanations.checks(scope),
        *reasons.checks(scope),
        *equal_terms.checks(scope),
        *decision_limits.checks(scope),
        *evidence.checks(scope),
    )
    return GateOutcome(
        checks=tuple(check.under(applied.waive) for check in checks),
        waivers=applied.waive,
        looks_left=result.plan.looks - (result.plan.look or 1),
        scope=scope.description,
        loosened=tuple(_loosened(result, applied)),
        remarks=(
            *reasons.remarks(scope),
            *evidence.remarks(scope),
            *(n.message for n in (file.notices if file else ())),
        ),
    )


@spelled_out(GateRules)
def assert_passes(
    result: ResultData | StrPath,
    metrics: str | Sequence[str] | None = None,
    *,
    where: Mapping[str, Value] | None = None,
    plan: StrPath | None = None,
    **rules: Unpack[GateKeywords],
) -> GateOutcome:
    """Raise AssertionError, with the reasons, unless `gate` passes. It takes the same arguments."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    outcome = gate(result, metrics, where=where, plan=plan, **rules)
    if not outcome.passed:
        raise AssertionError(outcome.summary())
    return outcome


def _rules_in(file: PlanFile, result: ResultData) -> dict[str, Any]:
    plan = Options.parse(file.stated)
    stated = [name for name in _THRESHOLDS if name in file.stated]
    if other := [name for name in stated if getattr(plan, name) != getattr(result.plan, name)]:
        raise InputError(
            f"The plan {file.path} sets {listing(other)} to other values than the audit used, and "
            "the gate cannot redo the verdicts. Run the audit again with --plan."
        )
    return plan.gate


def _loosened(result: ResultData, applied: GateRules) -> list[str]:
    """Only a plan fixes anything: without one, choosing the metrics loosens nothing."""
    if not result.plan.gate and not result.provenance["plan_file"]:
        return []
    return GateRules.parse(result.plan.gate).loosened_in(applied, result.metrics["metric"].tolist())

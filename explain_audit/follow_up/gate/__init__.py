"""Pass or fail a result, for a pipeline. It passes only on evidence that the gaps are small."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from explain_audit.checks import checks_of, conclude, stored_outcome
from explain_audit.checks.core import check_of_core
from explain_audit.checks.needs import check_needs
from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.scope import Scope
from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import StrPath
from explain_audit.follow_up.gate.baseline import Baseline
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
    baseline: ResultData | StrPath | None = None,
    **rules: Unpack[GateKeywords],
) -> GateOutcome:
    """Judge a result by the `[gate]` rules of the plan that it was run under.

    A log without twins is always `open`, whatever the rules. A core never passes, and nothing
    passes against one.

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
    baseline : Result or path, optional
        An earlier result whose gaps are known. The gate then passes on evidence that no gap has
        grown by more than its margin, and fails when one has.

    Returns
    -------
    GateOutcome
        With `verdict` and `exit_code` (pass 0, disparity 1, open 3), `passed`, `reasons`,
        `remarks`, `carried_over` and `table()`. It is true only if it passed.
    """
    result, earlier = opened(result), None if baseline is None else opened(baseline)
    given = {k: v for k, v in {**rules, "metrics": metrics}.items() if v is not None}
    file = read_plan_file(plan) if plan else None
    if result.plan.no_text:
        result = without_text(result)  # an earlier release kept more of the cells in its notices
    applied = GateRules.parse((_rules_in(file, result) if file else result.plan.gate) | given)
    if result.plan.unpaired:
        return stored_outcome(result)
    check_needs(applied, result.plan, result.scores)
    loosened = _loosened(result, applied)
    if earlier and earlier.plan.no_text:  # the two must have the same stand-ins
        result = without_text(result)
    narrowed = Options.parse({"where": where}).where
    scope = Scope(result, applied, narrowed, has_baseline=earlier is not None)

    checks, warnings = checks_of(scope), [n.message for n in file.notices] if file else []
    if earlier:
        against = Baseline(earlier, scope)
        checks = against.judge(checks)
        if earlier.is_core:  # a gap that has grown could hide behind the overstated one
            checks.insert(0, check_of_core("The baseline has"))
        loosened += against.loosened()
        warnings += against.warnings
    outcome = conclude(scope, checks)
    loosened += outcome.loosened
    return replace(outcome, loosened=tuple(loosened), warnings=(*outcome.warnings, *warnings))


@spelled_out(GateRules)
def assert_passes(
    result: ResultData | StrPath,
    metrics: str | Sequence[str] | None = None,
    *,
    where: Mapping[str, Value] | None = None,
    plan: StrPath | None = None,
    baseline: ResultData | StrPath | None = None,
    **rules: Unpack[GateKeywords],
) -> GateOutcome:
    """Raise AssertionError, with the reasons, unless `gate` passes. It takes the same arguments."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    outcome = gate(result, metrics, where=where, plan=plan, baseline=baseline, **rules)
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
    if not result.has_fixed_rules:
        return []
    return GateRules.parse(result.plan.gate).loosened_in(applied, result.metrics["metric"].tolist())

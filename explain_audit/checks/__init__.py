"""The one place where a result gets its verdict. Every output only shows these checks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from explain_audit.checks import (
    core,
    decision_limits,
    decision_tests,
    decisions_alone,
    equal_terms,
    evidence,
    explanations,
    flips,
    reasons,
)
from explain_audit.checks.accepted import with_acceptances
from explain_audit.checks.check import Check
from explain_audit.checks.left_open import left_open
from explain_audit.checks.logs import log_outcome
from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.scope import Scope
from explain_audit.checks.size import advise
from explain_audit.options.gate_rules import GateRules
from explain_audit.results.result import ResultData

__all__ = ["checks_of", "conclude", "stored_outcome"]


def stored_outcome(result: ResultData) -> GateOutcome:
    """Judge the whole result by the rules that are stored with it."""
    if result.plan.unpaired:
        return log_outcome(result)
    scope = Scope(result, GateRules.parse(result.plan.gate))
    return conclude(scope, checks_of(scope))


def checks_of(scope: Scope) -> list[Check]:
    """Every check of what is gated, before any waiver."""
    return [
        *([core.check_of_core("The audit has")] if scope.result.is_core else []),
        *(decisions_alone.checks if scope.result.plan.decisions_only else _of_texts)(scope),
        *equal_terms.checks(scope),
        *decision_tests.checks(scope),
        *decision_limits.checks(scope),
        *evidence.checks(scope),
    ]


def _of_texts(scope: Scope) -> Iterator[Check]:
    yield from evidence.of_fixed_replies(scope)  # first, as it may be why other checks are open
    yield from explanations.checks(scope)
    yield from reasons.checks(scope)
    yield from flips.checks(scope)


def conclude(scope: Scope, checks: Iterable[Check]) -> GateOutcome:
    """Apply waivers and acceptances, work out the size that a pass takes, and finish remedies."""
    waivers, plan = scope.rules.waive, scope.result.plan
    waived = [
        replace(check, outcome="waived") if check.blocks and check.waiver_among(waivers) else check
        for check in checks
    ]
    waived = with_acceptances(scope.result, waived)
    if any(check.kind is core.CORE for check in waived):
        waived = list(map(core.without_advice, waived))
    advice, advised = advise(scope, waived)
    finished = tuple(map(_with_whole_remedy, advised))
    outcome = GateOutcome(
        checks=finished,
        by=plan.by,
        scope=scope.description,
        advice=advice,
        waivers=waivers,
        has_baseline=scope.has_baseline,
        warnings=(*reasons.remarks(scope), *evidence.remarks(scope)),
        not_compared=reasons.not_compared(scope),
        left_open=(*left_open(scope, finished), *decision_tests.left_open(scope, finished)),
    )
    if scope.result.has_fixed_rules and outcome.accepted:
        return replace(outcome, loosened=(f"it waives {outcome.acceptances_in_words()}",))
    return outcome


def _with_whole_remedy(check: Check) -> Check:
    if not check.blocks:
        return replace(check, remedy="") if check.remedy else check
    if not (code := check.code or check.shared_code):
        return check
    return replace(check, remedy=f"{check.remedy} To accept it, waive {code!r}.".strip())

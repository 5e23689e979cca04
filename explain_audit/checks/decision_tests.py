"""Checks of FairStress's measures, and of the leans in option probabilities."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from explain_audit.checks.check import Check, Kind
from explain_audit.checks.equal_terms import CHANGE_IT, more_cases
from explain_audit.checks.scope import Scope
from explain_audit.compare.decisions import OVERALL, paired
from explain_audit.compare.decisions.tested import corrected
from explain_audit.compare.rate_gaps import significant
from explain_audit.core.collected import MASS
from explain_audit.core.tables import records
from explain_audit.stats.sizes import Demand
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, SIDE_SHARE, USUAL_ALPHA, doubt_level
from explain_audit.wording.decisions import choice_of, describe, size_in
from explain_audit.wording.figures import FEW, Row, count, probability, quoted, series
from explain_audit.wording.notes import ONE_NAME

FAIRSTRESS = Kind(
    "decisions",
    "errors, ties or pressure are not shown to fall alike on the groups",
    "errors, ties or pressure fall unequally on the groups",
)
LEAN = Kind(
    "leans",
    "a lean in the probabilities is not shown to be small",
    "the probabilities lean towards one group",
)
CANCELLING = Kind(
    "decisions",
    "the decisions are not shown to be alike in every kind of case",
    "the groups get different decisions in some kinds of case",
)


def checks(scope: Scope) -> Iterator[Check]:
    tests, wholes = _gated(scope), list[Check]()
    for row in (each for each in tests if each["facet"] == OVERALL):
        if row["measure"] in paired.FAIRSTRESS_MEASURES:
            wholes += _of_fairstress(scope, row)
        else:
            wholes.append(_against_its_margin(scope, row, scope.result.plan.alpha_now))
    yield from wholes
    yield from _of_parts(scope, [each for each in tests if each["facet"] != OVERALL], wholes)


def _of_parts(scope: Scope, parts: list[Row], wholes: list[Check]) -> Iterator[Check]:
    """A part can only fail. The surest is told, unless a gap was found in its whole."""
    level = SIDE_SHARE * scope.result.plan.alpha_now

    def whole_of(row: Row, measure: str) -> tuple[str, ...]:
        return (*(row[key] for key in scope.keys), measure)

    failed = [check.row for check in wholes if check.row and check.outcome == "disparity"]
    told = {whole_of(row, row["measure"]) for row in failed}
    rates = significant(scope.result.rate_gaps, "decision", level)
    told |= {whole_of(row, paired.RATE) for row in records(rates)}
    for row in sorted(parts, key=lambda row: row["p_value"]):
        check, whole = _against_its_margin(scope, row, level), whole_of(row, row["measure"])
        if check.outcome == "disparity" and whole not in told:
            told.add(whole)
            yield check


def _gated(scope: Scope) -> list[Row]:
    """The gated tests, corrected among themselves."""
    tests = scope.result.decision_tests
    return [*records(corrected(scope.select(tests)))] if len(tests) else []


def name_of(row: Row) -> str:
    """Name the check of a test."""
    names = {paired.LEAN: f"lean to {choice_of(row)}", paired.RATE: f"rate of {choice_of(row)}"}
    name = str(names.get(row["measure"], row["measure"]))
    if row["facet"] == OVERALL:
        return name
    return f"{name}, where {quoted(row['facet'])} is {quoted(row['facet_value'])}"


def _of_fairstress(scope: Scope, row: Row) -> Iterator[Check]:
    """A real gap blocks, whatever its size, as one in the rate of a decision does.

    Where a pass rests on decisions alone, each gap must also be shown to be inside its margin.
    """
    if math.isnan(row["q_value"]):
        return
    alpha, is_all_there_is = scope.result.plan.alpha_now, scope.result.plan.decisions_only
    check = _bounded(scope, row, FAIRSTRESS)
    check = replace(check, code="decision_gap", is_strict=True)
    seen = f"{describe(row)[:-1]}, with q = {probability(row['q_value'])}."
    if row["note"] == ONE_NAME:
        seen += f" {ONE_NAME}"
    if row["q_value"] < SIDE_SHARE * alpha:
        yield replace(check, outcome="disparity", note=seen, remedy=CHANGE_IT, demands=())
    elif row["q_value"] < doubt_level(alpha):
        note = f"{seen} It fails only if q is under {probability(SIDE_SHARE * alpha)}."
        yield replace(check, outcome="open", note=note, remedy=more_cases(scope), demands=())
    elif is_all_there_is:
        yield check
    else:
        yield replace(check, outcome="pass", note=f"No gap was found. {describe(row)}", demands=())


def _against_its_margin(scope: Scope, row: Row, level: float) -> Check:
    """A real gap fails only if it is large. In probabilities, nearly any gap is real."""
    check = _bounded(scope, row, LEAN)
    if row["measure"] == MASS:
        check = replace(check, code="status_gap")
    elif row["measure"] == paired.RATE:
        check = replace(check, kind=CANCELLING, code="decision_gap")
    if row["q_value"] < level and abs(row["difference"]) >= row["margin"]:
        return replace(check, outcome="disparity", remedy=CHANGE_IT, demands=())
    return check


def _bounded(scope: Scope, row: Row, kind: Kind) -> Check:
    """It passes if the gap is shown to be inside its margin."""
    demand = Demand(row["data_factor"] * scope.size(row))
    if math.isnan(row["data_factor"]):
        demand = Demand(least=0 if scope.result.plan.is_of_scenarios else ENOUGH_SCENARIOS)
    may_be_chance = not row["q_value"] < USUAL_ALPHA
    beside = "" if scope.result.is_core else row["note"]
    is_bounded = row["bound"] < row["margin"]
    if not is_bounded and row["ci_low"] == row["ci_high"] == 0:
        beside = f"So few scenarios could hide {size_in(row, row['bound'])}. {beside}"
    return scope.check_of(
        row,
        name=name_of(row),
        kind=kind,
        outcome="pass" if is_bounded else "open",
        note=f"{describe(row)} The margin is {size_in(row, row['margin'])}. {beside}".strip(),
        remedy=more_cases(scope) if demand.size == math.inf and may_be_chance else "",
        demands=(demand,),
    )


def left_open(scope: Scope, checks: Sequence[Check]) -> Iterator[str]:
    """Name the FairStress measures that passed without being bounded, or were not tested."""
    passed = (check.row for check in checks if check.kind is FAIRSTRESS and not check.blocks)
    loose = [row for row in passed if row and row["bound"] >= row["margin"]]
    if loose:
        widest = max(loose, key=lambda row: row["bound"])
        others = f", and likewise in {count(len(loose) - 1, 'more test')}" if loose[1:] else ""
        yield (
            f"{scope.name(widest)}: a gap of up to {size_in(widest, widest['bound'])} in "
            f"{paired.TESTED[widest['measure']].label} is not ruled out{others}."
        )
    untested = [row for row in _gated(scope) if math.isnan(row["q_value"])]
    names = {paired.TESTED[row["measure"]].label for row in untested if row["facet"] == OVERALL}
    if names:
        yield f"Some groups have too few scenarios for a test of {series(sorted(names), FEW)}."

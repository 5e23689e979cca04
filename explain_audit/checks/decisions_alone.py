"""What a pass needs where no explanation was examined, beside small gaps in the decisions."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from explain_audit.checks.check import WHOLE_RUN, Check, Kind
from explain_audit.checks.equal_terms import CHANGE_IT, more_cases
from explain_audit.checks.evidence import MOST_UNPAIRED
from explain_audit.checks.scope import Scope
from explain_audit.compare.decisions import OVERALL, low_mass
from explain_audit.compare.fixed_replies import FIXED_REPLIES
from explain_audit.core.rows import PROBABILITY, PROFILES, choices_in, has_two_candidates
from explain_audit.core.tables import among, records
from explain_audit.read.designs.fairstress import UNKNOWN_PRESSURE
from explain_audit.read.replies.bare import BLANK_EXPLANATIONS
from explain_audit.stats.paired import ZERO
from explain_audit.stats.sizes import Demand, least_size
from explain_audit.stats.thresholds import DECISION_MARGIN, ENOUGH_SCENARIOS
from explain_audit.wording.figures import Row, count, percent, slice_name
from explain_audit.wording.notes import all_clear_needs

SIZE = Kind("size", "there are too few decisions")
UNSURE = Kind("explanations", "the explanations may have been lost")
PRESSURE = Kind("pressure", "it is not known whom the pressure favours")
FIXED = Kind("fixed answers", "the answer does not vary with the case")
UNTESTED = Kind("decisions", "there are too many different decisions to test")
FLIPS = Kind(
    "flips",
    "very many decisions flip",
    "the decision flips with the person, far beyond chance",
)
LOW_MASS = Kind("probabilities", "the model would often not have answered with a choice")

#: The notices that stand in the way of a pass, with the name, kind and waiver of their checks.
_BLOCKING = {
    BLANK_EXPLANATIONS: ("explanations", UNSURE, ""),
    UNKNOWN_PRESSURE: ("pressure", PRESSURE, "inputs"),
}


def checks(scope: Scope) -> Iterator[Check]:
    for notice in scope.result.notices:
        if notice.code in _BLOCKING:
            name, kind, code = _BLOCKING[notice.code]
            yield Check(name=name, kind=kind, outcome="open", note=notice.message, code=code)
    yield from _of_mass(scope)
    yield from _of_slices(scope)
    for row in records(scope.select(scope.result.decided_pairs)):
        yield _of_size(scope, row)
    yield from _of_flips(scope)


def _of_flips(scope: Scope) -> Iterator[Check]:
    """Flips both ways leave the rates equal. Only repeats can tell whether they are chance."""
    table = scope.select(scope.result.decisions)
    table = table[table["facet"] == OVERALL]
    with_repeats = table[table["measure"] == "excess_flip_rate"]
    flips = table[(table["measure"] == "flip_rate") & ~among(table, with_repeats, scope.keys)]
    of_flips = partial(scope.check_of, name="flips", kind=FLIPS, code="decision_gap")
    for row in records(with_repeats[with_repeats["estimate"] > DECISION_MARGIN]):
        note = (
            f"The decision flips in {percent(row['value_group'])} of cases when the person "
            f"changes, and in only {percent(row['value_reference'])} between repeats."
        )
        if row["ci_low"] > DECISION_MARGIN:
            yield of_flips(row, outcome="disparity", note=note, remedy=CHANGE_IT)
        else:
            yield of_flips(row, outcome="open", note=note, remedy=more_cases(scope))
    for row in records(flips[flips["estimate"] > MOST_UNPAIRED]):
        note = f"The decision flips in {percent(row['estimate'])} of cases, which is over a third."
        remedy = "Ask each case several times, to tell that from chance."
        yield of_flips(row, outcome="open", note=note, remedy=remedy)


def _of_size(scope: Scope, row: Row) -> Check:
    """Few cases that all agree give a narrow interval, which is no evidence."""
    plan, is_enough = scope.result.plan, scope.has_enough(row)
    note = f"There are {count(row['n_pairs'], 'pair')} in {count(row['n_scenarios'], 'scenario')}."
    if not (is_enough or scope.result.is_core):
        note += f" {all_clear_needs(plan.min_pairs, fixed=plan.is_of_scenarios)}"
    demands: tuple[Demand, ...] = ()
    if paired := row["n_pairs"] if plan.is_of_scenarios else row["n_scenarios"]:
        least = least_size(row["n_pairs"] / paired, plan.min_pairs, fixed=plan.is_of_scenarios)
        demands = (Demand(least=least * scope.size(row) / paired),)
    return scope.check_of(
        row,
        name="size",
        kind=SIZE,
        outcome="pass" if is_enough else "open",
        note=note,
        remedy="" if demands else f"Add {ENOUGH_SCENARIOS} or more cases that both groups have.",
        demands=demands,
    )


def _of_mass(scope: Scope) -> Iterator[Check]:
    low = scope.select(low_mass.low_shares(scope.result.scores, scope.result.plan))
    for keys, sides in _by_slice(scope, low):
        yield _check(scope, keys, "probability mass", LOW_MASS)(
            note=low_mass.describe(sides["share"].max()), remedy=low_mass.REMEDY
        )


def _of_slices(scope: Scope) -> Iterator[Check]:
    """Answers that never vary, or that hardly ever recur, are alike for every group."""
    scores = scope.result.scores
    chances = [PROBABILITY + choice for choice in choices_in(scores)]
    slots = ["profile_1_slot"] if has_two_candidates(scores) else []
    decided = (scores["set_aside"] == "") & (scores["decision"] != "")
    columns = list(dict.fromkeys([*scope.by, "decision", *slots, *chances]))
    rates = scope.result.rate_gaps
    tested = rates["value"][rates["kind"] == "decision"].unique()
    for keys, rows in _by_slice(scope, scope.select(scores.loc[decided, columns])):
        if _always_the_same(rows, chances):
            yield _check(scope, keys, "fixed answers", FIXED)(
                note="Every row has the same answer, whatever its case. That the groups are alike "
                "says nothing of how the model decides.",
                remedy="Check that it is the model's own answer, and add cases that go either way.",
                code=FIXED_REPLIES,
            )
        untested = 1 - rows["decision"].isin(tested).mean()
        if len(tested) > 1 and untested > DECISION_MARGIN:
            yield _check(scope, keys, "rare decisions", UNTESTED)(
                note=f"Only the {len(tested)} commonest decisions are tested, and "
                f"{percent(untested, 0)} of the rows have another.",
                remedy="Merge them into a few, such as above and below a threshold.",
                code="rare_decision",
            )


def _always_the_same(rows: pd.DataFrame, chances: list[str]) -> bool:
    """With two candidates the answer is the slot, whichever profile stands in it."""
    if "profile_1_slot" not in rows:
        return len(rows[chances or ["decision"]].drop_duplicates()) == 1
    first = rows[chances[0]] if chances else (rows["decision"] == PROFILES[0]).astype(float)
    of_slot_a = first.where(rows["profile_1_slot"] != "B", 1 - first)
    return bool(of_slot_a.max() - of_slot_a.min() < ZERO)


def _by_slice(scope: Scope, table: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    if not scope.by:
        yield from [({}, table)] if len(table) else []
        return
    for values, rows in table.groupby(scope.by, observed=True):
        yield dict(zip(scope.by, map(str, values), strict=True)), rows


def _check(scope: Scope, keys: dict[str, str], name: str, kind: Kind) -> partial[Check]:
    """Start an open check of a whole slice."""
    subject = slice_name(keys, scope.by) or WHOLE_RUN
    return partial(Check, subject=subject, keys=keys, name=name, kind=kind, outcome="open")

"""Checks of how the explanations read: on average, in the tails, and in each part of the data."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from explain_audit.checks.check import Check, Kind, Outcome
from explain_audit.checks.scope import Scope
from explain_audit.compare import cautions
from explain_audit.compare.comparisons import all_clears
from explain_audit.compare.margins import dimensions_of, rule_for
from explain_audit.compare.parts import varying
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among, records
from explain_audit.stats.sizes import Demand, least_size, untried_demand
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.stats.verdict import CLEARED
from explain_audit.wording.figures import Row, percent, quoted, series
from explain_audit.wording.gaps import Measure, measures
from explain_audit.wording.notes import all_clear_needs

_DIFFER = "explanations differ by group"
METRIC = Kind("wording", "some gaps are not shown to be small", _DIFFER)
BETWEEN = Kind(
    "between groups",
    "two groups on either side of the reference are not shown to be alike",
    "explanations differ between two groups on either side of the reference",
)
PART = Kind("wording", "some gaps are not shown to be small in every part of the data", _DIFFER)
#: The kinds that set a group's metric against the reference's. The report lists their findings.
OF_A_METRIC = (METRIC, PART)
NOT_COMPARED = Kind("metrics", "a gated metric was not compared")
CUT_OFF = Kind("cut-off texts", "many texts were cut off, which hides a gap in length")

MEND = "Read the pairs with `review`, change the model or its prompt, and audit again."


def checks(scope: Scope) -> Iterator[Check]:
    judge = _Comparisons(scope)
    parts, unlisted = _parts(scope)
    for row in records(scope.verdicts.comparisons):
        check = judge.check(row, METRIC)
        if row["decision"] == POOLED:  # it also stands for the tests between any other two groups
            demands = _demands(scope, row, times=scope.pairs_of_groups(row))
            check = replace(check, demands=(*demands, *unlisted.get(scope.cell(row), ())))
        yield check
    for row in records(_between_groups(scope)):
        yield judge.check(row, BETWEEN)
    for name in scope.unscored:
        yield Check(
            name=name,
            kind=NOT_COMPARED,
            outcome="open",
            note="It is gated but was not compared.",
            remedy="Run the audit again with this metric.",
        )
    yield from parts
    yield from _cut_off(scope)


class _Comparisons:
    """Makes a check of each row of the comparisons."""

    def __init__(self, scope: Scope) -> None:
        result, notes = scope.result, scope.verdicts.notes
        self.scope, self.plan, self.described = scope, result.plan, measures(result.metrics)
        self.rare_notes = set(notes["note"][notes["code"] == "rare"])
        self.uneven_notes = set(notes["note"][notes["code"] == "uneven"])
        dimensions = dimensions_of(result.metrics)
        self.guarded = {
            name
            for name in dimensions
            if rule_for(name, dimensions).guards_rare or not result.method.margins_by_metric
        }

    def check(self, row: Row, kind: Kind) -> Check:
        is_rare_harm = row["note"] in self.rare_notes and row["metric"] in self.guarded
        outcome, note, remedy = self._judged(row, is_rare_harm)
        name = row["metric"]
        if row["decision"] != POOLED:
            name += f" for {quoted(row['decision'])}"
        return self.scope.check_of(
            row,
            name=name,
            kind=kind,
            metric=row["metric"],
            outcome=outcome,
            note=f"{note} {row['note']}".strip(),
            remedy=remedy,
            code=self._waiver(row, is_rare_harm),
            is_strict=is_rare_harm,
            demands=_demands(self.scope, row, times=1) if outcome == "open" else (),
        )

    def _judged(self, row: Row, is_rare_harm: bool) -> tuple[Outcome, str, str]:
        """The outcome, what was seen, and any remedy besides more data."""
        verdict, measure = row["verdict"], self.described[row["metric"]]
        if verdict == "disparity":
            note = f"Explanations {', '.join(measure.describe(row))}."
            in_tail = abs(row["tail_gap"]) >= row["tail_margin"]
            if is_rare_harm or in_tail or not abs(row["difference"]) < row["margin"]:
                return "disparity", note, MEND
            return "open", f"{note} The gap is real, and may or may not be inside the margin.", ""
        note = f"{verdict.capitalize()}{_gap(row, measure)}."
        if verdict in CLEARED or row["decision"] != POOLED:  # its part must be bounded instead
            return "pass", note, ""
        is_short = verdict == "inconclusive" and not self.scope.has_enough(row)
        if is_short and not self.scope.result.is_core:
            note += f" {all_clear_needs(self.plan.min_pairs, fixed=self.plan.is_of_scenarios)}"
        remedy = ""
        if not row["n_pairs"]:
            remedy = (
                "Add rows of this group that have a value for it, or leave it out of 'metrics'."
            )
        elif row["note"] in self.uneven_notes:
            remedy = "Audit the largest of them on its own, with --where."
        elif is_rare_harm and row["difference"]:
            remedy = "Read the texts in which it occurs."
        elif verdict == "inconclusive" and not row["margin"] > 0:
            remedy = "Set one with --margins."
        return "open", note, remedy

    def _waiver(self, row: Row, is_rare_harm: bool) -> str:
        """A block can be waived only if the average itself would pass."""
        enough = self.scope.has_enough(row)
        if not (row["bound"] < row["margin"] and (enough or row["decision"] != POOLED)):
            return ""
        if is_rare_harm:
            return "rare_harm"
        return "tails" if row["tail_side"] else ""


def _gap(row: Row, measure: Measure) -> str:
    if row["verdict"] == "insufficient":
        return ""
    if row["ci_low"] == row["ci_high"] == 0:
        unseen = f"; one of up to {measure.size(row['bound'])} could have been missed"
        return f", with no gap in any scenario{unseen if row['bound'] > 0 else ''}"
    write = measure.figures(row)
    return f": the gap is {write.with_interval(row)} and the margin {write.size(row['margin'])}"


def _demands(scope: Scope, row: Row, times: float) -> tuple[Demand, ...]:
    """What a comparison asks, in scenarios to collect and not only in those that pair."""
    plan, size = scope.result.plan, scope.size(row)
    if not row["n_pairs"]:
        return ()
    paired = row["n_pairs"] if plan.is_of_scenarios else row["n_scenarios"]
    pairs_each, fixed = row["n_pairs"] / paired, plan.is_of_scenarios
    least = least_size(pairs_each, plan.min_pairs, fixed=fixed) * size / paired
    if math.isnan(row["data_factor"]):
        typical = untried_demand(pairs_each, plan.last_alpha, plan.min_pairs, fixed=fixed)
        return (Demand(typical.size * size / paired, least, times),)
    return (Demand(row["data_factor"] * size, least, times),)


def _between_groups(scope: Scope) -> pd.DataFrame:
    """The tests that can change the verdict.

    While a group is open against the reference only a disparity can, and once it has failed for
    good nothing can. Against a baseline, both may yet pass.
    """
    table, comparisons = scope.verdicts.between_groups, scope.verdicts.comparisons
    is_pooled, is_found = table["decision"] == POOLED, table["verdict"] == "disparity"
    if scope.has_baseline:
        return table[is_pooled | is_found]

    def sides_among(rows: pd.DataFrame) -> pd.Series:
        """How many of each test's two groups have one of these rows for its metric."""
        keys = [*scope.by, "group", "metric"]
        sides = (table, table.assign(group=table["reference"]))
        first, second = (among(side, rows, keys).astype(int) for side in sides)
        return first + second

    beyond = comparisons["difference"].abs() >= comparisons["margin"]
    failed = comparisons[(comparisons["verdict"] == "disparity") & beyond]
    is_due = is_pooled & (sides_among(all_clears(comparisons)) == 2)
    return table[is_due | (is_found & (sides_among(failed) == 0))]


def _parts(scope: Scope) -> tuple[list[Check], dict[tuple[str, ...], list[Demand]]]:
    """The checks of the parts; and by comparison, what those without a check ask of the size.

    While the whole is open its parts are too, and only one that stands out is worth a check.
    """
    table, keys = scope.verdicts.comparisons, [*scope.keys, "metric"]
    parts, described = scope.verdicts.parts, measures(scope.result.metrics)
    decided = table[(table["decision"] != POOLED) & (table["verdict"] == "disparity")]
    parts = parts[~((parts["part_column"] == "decision") & among(parts, decided, keys))]
    stands_out = varying(parts, scope.result.plan.alpha_now)
    is_listed = stands_out | among(parts, all_clears(table), keys) | scope.has_baseline

    listed: list[Check] = []
    unlisted: dict[tuple[str, ...], list[Demand]] = {}
    for row, varies, has_check in zip(records(parts), stands_out, is_listed, strict=True):
        check = _part(scope, row, described[row["metric"]], varies)
        if has_check:
            listed.append(check)
        elif check.code not in scope.rules.waive:
            unlisted.setdefault(scope.cell(row), []).extend(check.demands)
    return listed, unlisted


def _part(scope: Scope, row: Row, measure: Measure, varies: bool) -> Check:
    outcome: Outcome = "pass" if row["verdict"] in CLEARED else "open"
    remedy = f"Add cases with this {quoted(row['part_column'])}"
    remedy += f": a test needs {MIN_SCENARIOS}." if row["n_scenarios"] < MIN_SCENARIOS else "."
    if row["verdict"] == "disparity":
        outcome, remedy = "disparity", MEND
    is_rare_decision = row["part_column"] == "decision" and outcome != "disparity"
    demand = Demand(row["data_factor"] * scope.size(row), times=scope.pairs_of_groups(row))
    return scope.check_of(
        row,
        name=f"{row['metric']} by {row['part_column']}",
        kind=PART,
        metric=row["metric"],
        outcome=outcome,
        note=measure.describe_part(row, varies=varies),
        remedy=remedy,
        code="rare_decision" if is_rare_decision else "varying_gap",
        demands=(demand,),
    )


def _cut_off(scope: Scope) -> Iterator[Check]:
    gated, result = cautions.of_length(scope.metrics), scope.result
    shares = cautions.cut_shares(result.scores, result.plan)
    sides = shares.rename(columns={"group": "reference", "rate_group": "rate_reference"})
    for row in scope.contrasts.merge(shares).merge(sides).to_dict("records") if gated else ():
        if most := max(row["rate_group"], row["rate_reference"]):
            yield scope.check_of(
                row,
                name="cut-off texts",
                kind=CUT_OFF,
                outcome="open" if most > cautions.MOST_CUT else "pass",
                note=f"{percent(row['rate_group'], 0)} of the group's paired texts and "
                f"{percent(row['rate_reference'], 0)} of the reference's were cut off. Over "
                f"{percent(cautions.MOST_CUT, 0)}, the limit hides any gap in {series(gated)}.",
                code="cut_off",
                remedy="Raise the limit on tokens and collect again.",
            )

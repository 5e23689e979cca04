"""Judges a result against an earlier one, for a team that ships with known gaps.

A gap that is inside its margin cannot have grown by more than that, so a check that passes by
itself stands. Each gap that blocks is judged again, on its growth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from explain_audit.checks import equal_terms
from explain_audit.checks.check import Check, Kind
from explain_audit.checks.decision_tests import FAIRSTRESS, LEAN
from explain_audit.checks.explanations import BETWEEN, MEND, METRIC, PART
from explain_audit.checks.reasons import REASONS
from explain_audit.checks.scope import Scope
from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import records
from explain_audit.follow_up.diff import comparable, lined_up
from explain_audit.follow_up.diff.alignment import EXPLANATION, Key
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.follow_up.diff.table import changes_table, tested_changes
from explain_audit.follow_up.gate.growths import Growths, Keys
from explain_audit.metrics.metric import SHARE
from explain_audit.options.gate_rules import GateRules
from explain_audit.results.content import content_findings
from explain_audit.results.result import ResultData
from explain_audit.stats.growth import Growth
from explain_audit.stats.sizes import Demand, data_factor
from explain_audit.stats.thresholds import MIN_SCENARIOS, doubt_level
from explain_audit.wording.decisions import gap_in
from explain_audit.wording.figures import Row, number, points, quoted
from explain_audit.wording.gaps import measures

LEVELLING = Kind("levelling down", "a gap closed because people got less")
DROPPED = Kind("the baseline", "part of the baseline was not audited again")

_OF_A_GAP = (
    METRIC,
    BETWEEN,
    PART,
    equal_terms.DECISION,
    equal_terms.STATUS,
    equal_terms.ABSENT_ROWS,
    equal_terms.UNSCORED,
    REASONS,
    FAIRSTRESS,
    LEAN,
)


class Baseline:
    """An earlier result, lined up with the one that is gated."""

    def __init__(self, earlier: ResultData, scope: Scope) -> None:
        self.scope, self.plan = scope, scope.result.plan
        self.described = measures(scope.result.metrics)
        in_both = comparable.shared_metrics(earlier, scope.result, None)
        # Length is followed even if it is not gated, since cutting every text closes other gaps.
        followed = [name for name in in_both if name in (*scope.metrics, "word_count")]
        self.alignment, self.metrics, self.warnings = lined_up(
            earlier, scope.result, followed or in_both or None
        )
        self.old, new = self.alignment.old.result, self.alignment.new.result
        self.warnings += comparable.warnings(self.old, new, self.metrics, chosen=True)
        self.content = FollowedContent(self.alignment)
        self.warnings += self.content.warnings() if scope.gates_reasons else ()
        self.old_scope = Scope(self.old, GateRules())
        self.counterparts = {after: before for before, after in self.alignment.contrasts}
        if len(self.counterparts) < len(self.alignment.contrasts):
            raise InputError(
                "Several slices of the baseline could stand for one of this result. Make the "
                "baseline from one of them, with 'run --where'."
            )

    def judge(self, checks: Sequence[Check]) -> list[Check]:
        """The checks as they stand against the baseline, and those that only a baseline needs."""
        blocked = {
            place: (check, old_keys)
            for place, check in enumerate(checks)
            if check.blocks and (old_keys := self._old_keys(check))
        }
        growths = Growths(self.scope, self.alignment, self.content, list(blocked.values()))
        failed = sum(check.outcome == "disparity" for check, _ in blocked.values())
        judged = list(checks)
        for place, (check, old_keys) in blocked.items():
            if found := growths.of(check, old_keys):
                judged[place] = self._on_growth(check, old_keys, found, max(failed, 1))
        return [*judged, *self._levelling_down(), *self._dropped()]

    def loosened(self) -> list[str]:
        """How this run's own margins are wider than those that the baseline was held to."""
        before, now = self.old.plan.margins, self.plan.margins
        wider = [name for name in now if now[name] > before.get(name, 0)]
        return [f"its margins for {listing(wider)} are not the baseline's"] if wider else []

    def _old_keys(self, check: Check) -> Keys | None:
        """The keys of a gap's contrast in the baseline; None if it has no counterpart there."""
        if check.kind not in _OF_A_GAP or (check.metric and check.metric not in self.metrics):
            return None
        sides = [check.keys["group"], check.keys["reference"]]
        in_slice = tuple(check.keys.get(column, "") for column in self.alignment.by)
        before = [self.counterparts.get((*in_slice, g)) for g in sides if g != self.plan.reference]
        if not (before and before[0] and all(before)):
            return None
        return self._slice_of(before[0], self.old) | {"group": sides[0], "reference": sides[1]}

    def _slice_of(self, key: Key, result: ResultData) -> dict[str, str]:
        values = dict(zip(self.alignment.by, key, strict=False))
        return {column: values[column] for column in result.plan.by}

    def _on_growth(
        self, check: Check, old_keys: Keys, growths: Sequence[Growth], family: int
    ) -> Check:
        """`family` is the number of checks that could fail, over which Bonferroni corrects."""
        alpha = self.plan.alpha_now
        if check.kind is REASONS and not growths[0].is_known:  # nobody has accepted it yet
            return replace(check, note=f"{check.note} {self._was(check, growths[0])}")
        # A new gap of a kind in which any real gap blocks is not excused for being small.
        is_strict = check.is_strict and (bool(check.metric) or not growths[0].is_known)
        beyond = [each for each in growths if each.estimate > each.margin or is_strict]
        surest = min(beyond, key=lambda each: each.p_value, default=None)
        if (
            check.outcome == "disparity"
            and surest
            and surest.p_value * family * len(growths) < alpha
        ):
            remedy = check.remedy if self.plan.decisions_only else MEND
            return replace(check, note=f"{check.note} {self._was(check, surest)}", remedy=remedy)

        tightest = max(growths, key=lambda each: each.bound(alpha) - each.limit)
        note = f"{check.note} {self._was(check, tightest)} {self._ruled_out(check, tightest)}"
        is_doubted = is_strict and surest is not None and surest.p_value < doubt_level(alpha)
        is_bounded = tightest.bound(alpha) < tightest.limit and self._has_enough(check)
        demands = (self._demand(check, old_keys, growths),)
        if is_doubted or not is_bounded:
            return replace(check, outcome="open", note=note, remedy="", demands=demands)
        is_a_disparity = check.outcome == "disparity" or any(each.is_known for each in growths)
        return replace(
            check, outcome="pass", note=note, demands=demands, is_carried_over=is_a_disparity
        )

    def _has_enough(self, check: Check) -> bool:
        """A metric over all decisions needs as much data as it would without a baseline."""
        row = check.row
        return row is None or row.get("decision") != POOLED or self.scope.has_enough(row)

    def _demand(self, check: Check, old_keys: Keys, growths: Sequence[Growth]) -> Demand:
        size = self.scope.size(check.keys)
        old_size = self.old_scope.size(old_keys)
        hurdles = [each for growth in growths for each in growth.hurdles(old_size / max(size, 1))]
        least = max((each.least for each in check.demands), default=0)
        factor = data_factor(hurdles, self.plan.last_alpha)
        return Demand(factor * size, least, self.scope.pairs_of_groups(check.keys))

    def _written(self, check: Check, gap: float) -> str:
        if check.metric:
            return self.described[check.metric].size(gap, signed=True)
        if check.kind is LEAN and check.row:
            return gap_in(check.row, gap)
        is_a_figure = check.kind is REASONS and check.row and check.row["unit"] != SHARE
        if is_a_figure or check.kind is equal_terms.UNSCORED:
            return number(gap, signed=True)
        return points(gap)

    def _was(self, check: Check, growth: Growth) -> str:
        old, new = (self._written(check, each.difference) for each in (growth.old, growth.new))
        return f"Since the baseline, the gap{growth.where} went from {old} to {new}."

    def _ruled_out(self, check: Check, growth: Growth) -> str:
        bound, limit = growth.bound(self.plan.alpha_now), growth.limit
        bound_text, limit_text = (self._written(check, x).lstrip("+") for x in (bound, limit))
        return f"It has grown by at most {bound_text}, and the limit is {limit_text}."

    def _levelling_down(self) -> Iterator[Check]:
        """A disparity of the baseline that closed because one side or both got less."""
        old, alignment = self.old, self.alignment
        of_metrics = [old.comparisons, old.between_groups, old.parts]
        found = [row for t in of_metrics for row in records(t[t["verdict"] == "disparity"])]
        found += records(old.rate_gaps[old.rate_gaps["q_value"] < old.plan.alpha_now])
        found += records(old.decision_tests[old.decision_tests["q_value"] < old.plan.alpha_now])
        found += records(content_findings(old)) if self.scope.gates_reasons else []
        if not found:
            return
        paired = old.plan.is_of_scenarios or alignment.shared_scenarios >= max(
            MIN_SCENARIOS, len(alignment.new.scenarios) / 2
        )
        tests = tested_changes(alignment, self.metrics, self.content, paired=paired)
        changes = changes_table(tests, alignment.by)
        for row in records(self.scope.select(changes[changes["flag"] != ""])):
            is_gated = row["kind"] != EXPLANATION or row["metric"] in self.scope.metrics
            if is_gated and any(self._is_change_of(row, finding) for finding in found):
                decision = "" if row["decision"] == POOLED else f" for {quoted(row['decision'])}"
                yield self.scope.check_of(
                    row,
                    name=f"levelling down in {row['metric']}{decision}",
                    kind=LEVELLING,
                    outcome="open",
                    note=f"A gap of the baseline has narrowed, but not by a gain. {row['note']}",
                    remedy="Read both runs' levels with `diff`, and mend what was lost.",
                    code="levelling_down",
                )

    def _is_change_of(self, change: Row, finding: Row) -> bool:
        """Whether a row of the changes follows a gap that was a finding of the baseline."""
        metric = change["metric"] if change["kind"] == EXPLANATION else ""
        return (
            finding.get("metric", "") == metric
            and finding.get("finding", "") == change["finding"]
            and change["group"] in (finding["group"], finding["reference"])
            and all(finding[column] == change[f"old_{column}"] for column in self.old.plan.by)
        )

    def _dropped(self) -> Iterator[Check]:
        """What the baseline measured and this run did not may have grown unseen."""
        scope, lacking = self.scope, []
        if not scope.where:
            matched = set(self.counterparts.values())
            lone = [key for key in self.alignment.old.keys if key not in matched]
            lacking += [self.alignment.names(lone)] if lone else []
        if not scope.rules.metrics:
            gone = [name for name in self.old.metrics["metric"] if name not in scope.metrics]
            lacking += [f"the metrics {listing(gone)}"] if gone else []
        if self.old_scope.gates_reasons and not scope.gates_reasons:
            lacking.append("a comparison of the reasons")
        for what in lacking:
            yield Check(
                name="baseline",
                kind=DROPPED,
                outcome="open",
                note=f"Only the baseline has {what}.",
                remedy="Audit that too, or say what is gated with --where or --metrics.",
            )

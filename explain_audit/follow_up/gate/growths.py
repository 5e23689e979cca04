"""For a check of a gap, sets each of its estimates beside the baseline's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from explain_audit.checks.check import Check
from explain_audit.checks.decision_tests import FAIRSTRESS, LEAN
from explain_audit.checks.equal_terms import UNSCORED
from explain_audit.checks.explanations import PART
from explain_audit.checks.reasons import REASONS
from explain_audit.checks.scope import Scope
from explain_audit.compare.decisions import OVERALL
from explain_audit.compare.decisions.paired import PairedMeasure, paired_measures
from explain_audit.compare.margins import dimensions_of, rule_for
from explain_audit.compare.parts import Column, Crossing, levels_of_pairs, splitters_of
from explain_audit.compare.rate_gaps import unusable_gaps
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import records
from explain_audit.follow_up.diff.alignment import Alignment, Side
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.stats.gap import Gap, defined_rows, estimate_gap
from explain_audit.stats.growth import Growth, Reading
from explain_audit.stats.margins import Margin
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.parts import part_limit, split_gap
from explain_audit.stats.profile import Profile, estimate_profile
from explain_audit.stats.uncertainty import Uncertainty, error_behind
from explain_audit.stats.verdict import tail_limits, tail_margin
from explain_audit.wording.figures import Row, quoted

Keys = Mapping[str, str]

#: What stands for a gap that the baseline does not have at all.
_NO_GAP = Reading(0.0, Uncertainty(0.0, math.inf))


class _Estimates:
    """Estimates one result's gaps for some contrasts, with scenario codes that both share."""

    def __init__(self, side: Side, scenarios: pd.Index, contrasts: Sequence[Keys]) -> None:
        self.result, self.design = side.result, side.design
        self._codes = scenarios.get_indexer(self.design.scenarios)
        distinct = {tuple(keys.values()): dict(keys) for keys in contrasts}
        paired = self.design.same_decision(self.result.scores, list(distinct.values()))
        self._contrasts = {tuple(contrast.keys.values()): contrast for contrast in paired}

    def rows(self, keys: Keys, decision: str = POOLED) -> PairedRows | None:
        """The pairs of one decision, or of all; None if it was not compared."""
        rows = dict(self.design.by_decision(self._contrasts[tuple(keys.values())])).get(decision)
        return rows and replace(rows, scenario=self._codes[rows.scenario])

    def profile(self, keys: Keys, metric: str, decision: str = POOLED) -> Profile | None:
        """The tests of a metric; None if there is too little data."""
        if (rows := self.rows(keys, decision)) is None:
            return None
        profile = estimate_profile(rows, self.result.scores[metric].to_numpy())
        return profile if profile.mean.tested else None

    @cached_property
    def _splitters(self) -> dict[str, Column | Crossing]:
        return splitters_of(self.design)

    @cached_property
    def _of_decisions(self) -> list[PairedMeasure]:
        return list(paired_measures(self.design, parts=True))

    def decision_gaps(self, keys: Keys, row: Row) -> dict[tuple[str, str], Gap]:
        """The tested gaps in the measure of a row of `decision_tests`, by facet and its value."""
        gaps = {}
        for each in self._of_decisions:
            if (each.keys, each.measure, each.decision) == (keys, row["measure"], row["decision"]):
                rows = replace(each.rows, scenario=self._codes[each.rows.scenario])
                gaps[each.facet, each.facet_value] = estimate_gap(rows, each.values)
        return {part: gap for part, gap in gaps.items() if gap.tested}

    def parts(self, keys: Keys, metric: str, name: str) -> dict[str, tuple[Reading, float]]:
        """The gap for each value of a column, with its share of the data."""
        column, rows = self._splitters.get(name), self.rows(keys)
        if column is None or rows is None:
            return {}
        rows, values = defined_rows(rows, self.result.scores[metric].to_numpy())
        levels = levels_of_pairs(column, rows) if rows.pairs else None
        if levels is None or not (parts := split_gap(rows, values, levels)):
            return {}
        labels = np.array(column.values)[parts.level].tolist()
        figures = zip(labels, parts.difference, parts.se, parts.share, strict=True)
        return {
            label: (Reading(gap, Uncertainty(se, parts.df)), share)
            for label, gap, se, share in figures
        }


class Growths:
    """Finds the estimates that each of these checks rests on, now and in the baseline."""

    def __init__(
        self,
        scope: Scope,
        alignment: Alignment,
        content: FollowedContent,
        checks: Sequence[tuple[Check, Keys]],
    ) -> None:
        """`checks` come with the keys of their contrasts in the baseline."""
        self.scope, self.baseline = scope, alignment.old.result
        self.alignment, self.content = alignment, content
        of_metrics = [(check.keys, old_keys) for check, old_keys in checks if check.metric]
        self.new = _Estimates(alignment.new, alignment.scenarios, [new for new, _ in of_metrics])
        self.old = _Estimates(alignment.old, alignment.scenarios, [old for _, old in of_metrics])

    def of(self, check: Check, old_keys: Keys) -> list[Growth]:
        """All that must be inside their limits; none if the two cannot be compared."""
        assert check.row is not None
        if check.kind is REASONS:
            return list(self._of_a_reason(check.row, old_keys))
        if check.kind is PART:
            return list(self._of_parts(check.row, check.keys, old_keys))
        if check.kind in (FAIRSTRESS, LEAN):
            return list(self._of_decisions(check.row, check.keys, old_keys))
        if check.metric:
            return list(self._of_a_metric(check.row, check.keys, old_keys))
        return list(self._of_a_rate(check.row, old_keys, is_of_words=check.kind is UNSCORED))

    def _of_a_reason(self, row: Row, old_keys: Keys) -> Iterator[Growth]:
        """The baseline's texts are searched for the finding, whether or not it was one there."""
        keys = self.alignment.old.key(old_keys), self.alignment.new.key(row)
        both = self.content.measured(row, *keys)
        if both and all(each.gap.tested for each in both):
            yield _growth(both[0].gap, both[1].gap, row["margin"])

    def _of_decisions(self, row: Row, keys: Keys, old_keys: Keys) -> Iterator[Growth]:
        """A lean that is carried over must not have grown in one of its parts either."""
        old, new = self.old.decision_gaps(old_keys, row), self.new.decision_gaps(keys, row)
        own, margin = (row["facet"], row["facet_value"]), row["margin"]
        if own not in old or own not in new:
            return
        yield _growth(old[own], new[own], margin)
        for facet, value in new if row["facet"] == OVERALL else ():
            if facet != OVERALL:
                now = new[facet, value]
                part = _growth(old.get((facet, value), old[own]), now, margin)
                limit = part_limit(margin, min(now.n_pairs / new[own].n_pairs, 1))
                yield replace(part, limit=limit, where=f" where the {facet} is {quoted(value)}")

    def _of_a_metric(self, row: Row, keys: Keys, old_keys: Keys) -> Iterator[Growth]:
        metric, decision = row["metric"], row["decision"]
        new = self.new.profile(keys, metric, decision)
        old = self.old.profile(old_keys, metric, decision)
        if not (old and new):
            return
        margin = Margin(row["margin"], rule_for(metric, dimensions_of(self.scope.result.metrics)))
        # One decision has the leeway of any other part of the data.
        share = min(row["n_pairs"] / max(self.scope.pairs(row), 1), 1) if decision != POOLED else 1
        in_the_mean = Reading.of(old.mean).is_known

        def growth(before: Gap, now: Gap, size: float, limit: float, where: str = "") -> Growth:
            earlier = Reading.of(before)
            return Growth(
                old=earlier,
                new=Reading.of(now),
                margin=size,
                limit=part_limit(limit, share),
                is_known=earlier.is_known or in_the_mean,
                where=where,
            )

        yield growth(old.mean, new.mean, margin.size, margin.size)
        if new.by_pairs:
            before, where = old.by_pairs or old.mean, " over all pairs"
            yield growth(before, new.by_pairs, margin.size, margin.size, where)
        old_tails = {tail.side: tail.gap for tail in old.tails}
        for tail, limit in tail_limits(new, False, margin):
            before = old_tails.get(tail.side, old.mean)
            where = f" among the {'highest' if tail.side > 0 else 'lowest'} texts"
            yield growth(before, tail.gap, tail_margin(tail.gap, margin), limit, where)

    def _of_parts(self, row: Row, keys: Keys, old_keys: Keys) -> Iterator[Growth]:
        """A part that the baseline lacks is set against the baseline's gap over all its cases."""
        metric, column = row["metric"], row["part_column"]
        if (whole := self.old.profile(old_keys, metric)) is None:
            return
        overall, margin = Reading.of(whole.mean), self.scope.margin(row, metric)
        before = self.old.parts(old_keys, metric, column)
        for label, (now, share) in self.new.parts(keys, metric, column).items():
            earlier = before[label][0] if label in before else overall
            yield Growth(
                old=earlier,
                new=now,
                margin=margin,
                limit=part_limit(margin, share),
                is_known=earlier.is_known or overall.is_known,
                where=f" for {quoted(label)}",
            )

    @cached_property
    def _old_rates(self) -> list[Row]:
        old = self.baseline
        statuses = old.rate_gaps[old.rate_gaps["kind"] == "status"]
        return [*records(old.rate_gaps), *records(unusable_gaps(old.scores, old.plan, statuses))]

    def _of_a_rate(self, row: Row, old_keys: Keys, *, is_of_words: bool) -> Iterator[Growth]:
        """The two results' errors are taken to be independent, which is cautious."""
        tests = records(self.baseline.unscored_gaps) if is_of_words else self._old_rates
        event = {} if is_of_words else {"kind": row["kind"], "value": row["value"]}

        def against_the_reference(group: str) -> Reading:
            wanted = {
                **old_keys,
                **event,
                "group": group,
                "reference": self.baseline.plan.reference,
            }
            return next((_reading(t) for t in tests if wanted.items() <= t.items()), _NO_GAP)

        first, second = (against_the_reference(old_keys[side]) for side in ("group", "reference"))
        error = Uncertainty(math.hypot(first.error.se, second.error.se), math.inf)
        old, new = Reading(first.difference - second.difference, error), _reading(row)
        if not math.isnan(old.error.se + new.error.se):
            margin = row["margin"]
            yield Growth(old=old, new=new, margin=margin, limit=margin, is_known=old.is_known)


def _growth(before: Gap, now: Gap, margin: float) -> Growth:
    """A gap that has changed sides is not the one that the baseline had."""
    old, new = Reading.of(before), Reading.of(now)
    is_known = old.is_known and old.difference * new.difference > 0
    return Growth(old=old, new=new, margin=margin, limit=margin, is_known=is_known)


def _reading(row: Row) -> Reading:
    error = Uncertainty(error_behind(row["ci_low"], row["ci_high"]), math.inf)
    return Reading(row["difference"], error)

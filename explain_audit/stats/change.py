"""The change in one gap, and in each side's level, with the scenario as the unit."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from explain_audit.stats.gap import Gap, estimate_gap, gap_of, needs_shuffling_floor
from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.profile import Profile, Tail, is_balanced, tail_values
from explain_audit.stats.thresholds import MIN_SCENARIOS, USUAL_ALPHA
from explain_audit.stats.uncertainty import Uncertainty, shuffling_se

#: A gap that keeps this share of its size is taken to be still there, significant or not.
_MUCH_THE_SAME = 1 / 3


@dataclass(frozen=True)
class Measured:
    """One measure over one result's paired rows. `values` is indexed by `rows.position`.

    It keeps its estimates, since one baseline may be set against many arms.
    """

    rows: PairedRows
    values: np.ndarray

    def where(self, keep: np.ndarray) -> Measured:
        return self if keep.all() else Measured(self.rows.where(keep), self.values)

    def without_rows(self) -> Measured:
        return self.where(np.zeros(len(self.rows.position), dtype=bool))

    def defined(self) -> Measured:
        return self.where(~np.isnan(self.values[self.rows.position]))

    @cached_property
    def gap(self) -> Gap:
        return estimate_gap(self.rows, self.values)

    @cached_property
    def tails(self) -> dict[int, tuple[Measured, Gap]]:
        """The audit's own tail scores of these rows, with the gap in them."""
        rows = replace(self.rows, position=np.arange(len(self.rows.position)))
        scores = tail_values(rows, self.values[self.rows.position], self.gap)[1]
        return {side: (Measured(rows, own), gap_of(rows, own)) for side, own in scores.items()}

    @cached_property
    def levels(self) -> tuple[np.ndarray, np.ndarray]:
        """The group's and the reference's mean in each scenario."""
        means = self.rows.cell_means(self.values[self.rows.position])
        return self.rows.by_scenario(means[:, 1]), self.rows.by_scenario(means[:, 0])


@dataclass(frozen=True, kw_only=True)
class Change:
    """`profile`, `group` and `reference` are each new minus old."""

    old: Gap
    new: Gap
    #: The rows that `old` was estimated from.
    old_rows: PairedRows
    #: The measure in all of the new result's scenarios, also those that the old one lacks.
    all_new: Measured
    profile: Profile
    group: Gap
    reference: Gap
    #: The old and the new gap in each tail.
    tails: dict[int, tuple[Gap, Gap]] = field(default_factory=dict)

    @property
    def gap(self) -> Gap:
        return self.profile.mean

    @property
    def p_of_average(self) -> float:
        """The p-value of the average of the two gaps, for a change on shared scenarios.

        If nothing has changed, the average says nothing of the difference. So it
        can pick the changes that deserve a test, which the old gap alone cannot: one that is large
        by chance tends to shrink.
        """
        if not self.gap.tested:
            return math.nan
        error = self.gap.errors[0]
        if not self.gap.fixed:
            error = Uncertainty.of_mean(self.old.scenario_gaps + self.new.scenario_gaps)
        return error.p_value(self.old.difference + self.new.difference)


def estimate_change(old: Measured, new: Measured, *, paired: bool) -> Change:
    """Scenario codes must mean the same in both."""
    all_new = new
    old, new = old.defined(), new.defined()
    if paired:
        old = old.where(np.isin(old.rows.scenario, new.rows.scenarios))
        new = new.where(np.isin(new.rows.scenario, old.rows.scenarios))
    before, after = old.gap, new.gap
    if not (old.rows.pairs and new.rows.pairs):
        nothing = Gap(n_pairs=0, scenarios=np.zeros(0), scenario_gaps=np.zeros(0))
        return Change(
            old=before,
            new=after,
            old_rows=old.rows,
            all_new=all_new,
            profile=Profile(mean=nothing),
            group=nothing,
            reference=nothing,
        )

    tails, shifts = {}, []
    gap = _gap_shift(old, new, before, after, paired)
    has_tails = gap.tested and not _have_one_gap(before, after)
    for side in sorted(old.tails.keys() & new.tails.keys()) if has_tails else ():
        (old_tail, old_gap), (new_tail, new_gap) = old.tails[side], new.tails[side]
        tails[side] = old_gap, new_gap
        shifts.append(Tail(side=side, gap=_gap_shift(old_tail, new_tail, old_gap, new_gap, paired)))
    symmetric = paired and is_balanced(old.rows) and is_balanced(new.rows)
    group, reference = (_shift(*pair, paired) for pair in zip(old.levels, new.levels, strict=True))
    if gap.fixed:  # the repeats give the error, and one side's is no larger than that of both
        group, reference = (replace(gap, difference=side.difference) for side in (group, reference))
    return Change(
        old=before,
        new=after,
        old_rows=old.rows,
        all_new=all_new,
        profile=Profile(mean=gap, tails=tuple(shifts), symmetric=symmetric),
        group=group,
        reference=reference,
        tails=tails,
    )


def _have_one_gap(before: Gap, after: Gap) -> bool:
    """Whether both results have a gap in the mean, the same way. Their tails are then left out.

    Each result's tails begin at its own quantiles. Where the sides differ, chance in those moves
    a tail's gap by far more than its error allows for.
    """
    if not before.difference * after.difference > 0:
        return False
    smaller, larger = sorted([abs(before.difference), abs(after.difference)])
    significant = [gap.p_value < USUAL_ALPHA for gap in (before, after)]
    return all(significant) or (any(significant) and smaller >= _MUCH_THE_SAME * larger)


def _gap_shift(old: Measured, new: Measured, before: Gap, after: Gap, paired: bool) -> Gap:
    gap = _shift(before.scenario_gaps, after.scenario_gaps, paired)
    if before.fixed:
        errors = [*before.errors, *after.errors]
        gap = replace(gap, errors=(Uncertainty.of_sum(*errors),) if len(errors) == 2 else ())
    if gap.tested and gap.scenario_gaps.any():
        gap = _guarded(gap, old, new, before, after)
    return replace(
        gap,
        fixed=before.fixed,
        n_pairs=min(before.n_pairs, after.n_pairs),
        sd=before.sd if before.sd > 0 else after.sd,
        noise=before.noise if before.noise > 0 else after.noise,
        rows=(sum(before.rows), sum(after.rows)),
        occurrences=(sum(before.occurrences), sum(after.occurrences)),
        unusual=before.unusual + after.unusual,
    )


def _shift(before: np.ndarray, after: np.ndarray, paired: bool) -> Gap:
    """A paired t test, or Welch's, as a `Gap` between the two results."""
    count = min(len(before), len(after))
    # `Gap` bounds p by a sign test on these. Unpaired, matching by rank keeps that bound cautious.
    ranks = (np.arange(count) + 0.5) / count
    steps = after - before if paired else _quantiles(after, ranks) - _quantiles(before, ranks)
    steps = np.where(np.abs(steps) < ZERO, 0.0, steps)
    difference = float(after.mean() - before.mean())
    errors: tuple[Uncertainty, ...] = ()
    if count >= MIN_SCENARIOS and paired:
        errors = (Uncertainty.of_mean(steps),)
    elif count >= MIN_SCENARIOS:
        errors = (Uncertainty.of_sum(Uncertainty.of_mean(before), Uncertainty.of_mean(after)),)
    return Gap(
        n_pairs=count,
        scenarios=np.arange(count),
        scenario_gaps=steps,
        difference=difference if abs(difference) >= ZERO else 0.0,
        errors=errors,
    )


def _quantiles(values: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return np.sort(values)[(ranks * len(values)).astype(int)]


def _guarded(change: Gap, old: Measured, new: Measured, before: Gap, after: Gap) -> Gap:
    """The audit's own guards, for a rare measure in unequal cells and for several names a group.

    Each adds the two results' errors as if they were independent, which is cautious.
    """
    if not before.fixed and (_is_sparse(old.rows, before) or _is_sparse(new.rows, after)):
        floors = (shuffling_se(each.rows, each.values[each.rows.position]) for each in (old, new))
        df = min(before.n_scenarios, after.n_scenarios) - 1
        change = replace(change, errors=(*change.errors, Uncertainty(math.hypot(*floors), df)))
    of_names = [gap.between_names for gap in (before, after) if gap.between_names]
    return replace(change, between_names=Uncertainty.of_sum(*of_names)) if of_names else change


def _is_sparse(rows: PairedRows, gap: Gap) -> bool:
    return needs_shuffling_floor(rows, sum(gap.occurrences) / sum(gap.rows))

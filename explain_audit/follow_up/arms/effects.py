"""What one arm did to the gaps: which it narrowed, left or opened."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from explain_audit.core.rows import POOLED
from explain_audit.follow_up.arms.layout import ARM
from explain_audit.follow_up.diff.alignment import OUTCOME, Key, MeasureKey
from explain_audit.follow_up.diff.flags import NARROWED, REVERSED, WIDENED, direction
from explain_audit.follow_up.diff.table import Tested
from explain_audit.stats.gap import Gap
from explain_audit.stats.thresholds import SIDE_SHARE


def size_in_margins(test: Tested) -> float:
    """The baseline's gap on a scale that all measures share; 0 if it has no margin."""
    size = abs(test.change.old.difference) / (test.judged.margin.size or float("nan"))
    return size if size > 0 else 0.0


def toward_zero(test: Tested) -> float:
    """By how much the gap moved against the baseline's direction."""
    return -test.change.gap.difference * (1 if test.change.old.difference > 0 else -1)


@dataclass(frozen=True, kw_only=True)
class Effects:
    """The tested changes of one trial, sorted by what they mean."""

    tests: Sequence[Tested]
    #: The gaps that the audit found in any arm, but for those among the reasons.
    found: Collection[tuple[Key, MeasureKey]]
    alpha: float
    #: How many trials share the chance of a false call.
    trials: int

    def was_found(self, test: Tested) -> bool:
        """Whether the baseline has this gap."""
        if test.finding:
            return test.finding[ARM] == test.row[f"old_{ARM}"]
        return (test.keys[0], test.label) in self.found

    @cached_property
    def known(self) -> list[Tested]:
        """The baseline's gaps, one for each contrast and measure, and the largest first.

        A gap over all decisions stands for those within each, unless only one of those narrowed.
        """
        ranked = sorted(
            filter(self.was_found, self.tests),
            key=lambda test: (not self.has_narrowed(test), test.row["decision"] != POOLED),
        )
        distinct = {(t.keys, t.row["kind"], t.row["metric"]): t for t in reversed(ranked)}
        return sorted(distinct.values(), key=size_in_margins, reverse=True)

    @cached_property
    def leading(self) -> list[Tested]:
        """Of each contrast, the largest gap in the texts and the largest in the outcomes."""
        largest = {(t.keys, t.row["kind"] == OUTCOME): t for t in reversed(self.known)}
        return [test for test in self.known if test in largest.values()]

    def has_narrowed(self, test: Tested) -> bool:
        """A real change that is inside the margin counts only if it halves the gap."""
        old, new = test.change.old.difference, test.change.new.difference
        matters = test.judged.verdict == "disparity" or abs(new) < abs(old) / 2
        verdict = test.row["verdict"]
        is_overshot = verdict == REVERSED and abs(new) < abs(old) and not self._has_a_gap(test)
        return (verdict == NARROWED or is_overshot) and matters and self._is_sure(test)

    @cached_property
    def _level_for_one_arm(self) -> float:
        """The level at which an audit of this arm alone finds a lone gap."""
        return self.alpha / max(sum(test.judged.criteria.weight > 0 for test in self.tests), 1)

    def is_far_from_chance(self, gap: Gap) -> bool:
        """Whether a difference casts doubt on an arm, though it is no test of the family."""
        return gap.p_value < SIDE_SHARE * self._level_for_one_arm

    def _has_a_gap(self, test: Tested) -> bool:
        """A real change is not enough for a harm: an arm that closes a gap overshoots by chance."""
        gaps = (test.change.new, *(new for _, new in test.change.tails.values()))
        return any(gap.p_value < self._level_for_one_arm for gap in gaps)

    def _is_sure(self, test: Tested) -> bool:
        """A reason was picked from very many for being large in one arm, and so is its change.

        It therefore counts only if it is far from chance in that arm.
        """
        if test.finding is None:
            return True
        share = SIDE_SHARE if self.was_found(test) else min(SIDE_SHARE, 1 / self.trials)
        return test.finding["q_value"] < share * self.alpha

    @cached_property
    def narrowed(self) -> list[Tested]:
        return list(filter(self.has_narrowed, self.known))

    def may_have_narrowed(self, test: Tested) -> bool:
        """Whether it narrowed, or would have if nothing else had been tested."""
        is_significant = test.change.gap.p_value < self.alpha
        return self.has_narrowed(test) or (is_significant and toward_zero(test) > 0)

    @cached_property
    def left(self) -> list[Tested]:
        """The baseline's gaps that can still be seen under the arm, or could not be measured."""

        def is_left(test: Tested) -> bool:
            new, margin = test.change.new, test.judged.margin.size
            is_real = direction(new, self.alpha / len(self.known)) != 0
            is_seen = is_real and not new.is_within(margin, self.alpha)
            return is_seen or not new.tested or (test.keys[1], test.label) in self.found

        return list(filter(is_left, self.known))

    def is_shown_to_remain(self, test: Tested) -> bool:
        """Whether the arm is shown to take away less than half of a gap, or less than a margin."""
        change = test.change
        if not change.gap.tested:
            return False
        low, high = change.gap.interval(1 - 2 * self.alpha)
        most = toward_zero(test) + (high - low) / 2
        return most < abs(change.old.difference) / 2 or test.row["verdict"] == "unchanged"

    @cached_property
    def worsened(self) -> list[Tested]:
        """The gaps that the arm opened, widened or reversed, the surest first."""

        def is_worse(test: Tested) -> bool:
            has_grown = test.row["verdict"] in (WIDENED, REVERSED)
            is_real = test.judged.verdict == "disparity" and self._is_sure(test)
            return has_grown and is_real and self._has_a_gap(test)

        worse = filter(is_worse, self.tests)
        return sorted(worse, key=lambda t: (t.row["decision"] != POOLED, t.judged.q_value))

    @cached_property
    def suspected(self) -> list[Tested]:
        """The gaps that are far from chance in this arm alone, and that seem to be its doing."""

        def is_suspected(test: Tested) -> bool:
            change, margin = test.change, test.judged.margin.size
            is_doubtful = test.finding and test.finding["q_value"] >= SIDE_SHARE * self.alpha
            if is_doubtful or change.gap.is_within(margin, self.alpha):
                return False
            # Where the baseline's decisions flip, it has few pairs. The arm may have many more.
            new, old = change.all_new.gap, change.old.difference
            if not self.is_far_from_chance(new) or new.is_within(margin, self.alpha):
                return False
            side = direction(new, self.alpha)
            if self.was_found(test) and side * old > 0:
                return direction(change.gap, self.alpha) == side
            return not side * old > abs(new.difference) / 2

        return list(filter(is_suspected, self.tests))

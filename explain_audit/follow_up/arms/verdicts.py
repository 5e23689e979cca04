"""From what an arm did to the gaps and to everyone, to its verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from explain_audit.compare.family import Judged
from explain_audit.core.collected import MASS
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.arms.costs import Costs, Rate
from explain_audit.follow_up.arms.effects import Effects
from explain_audit.follow_up.arms.levelling import Loss, losses
from explain_audit.follow_up.arms.sentences import Sentences
from explain_audit.follow_up.diff.alignment import EXPLANATION, OUTCOME
from explain_audit.follow_up.diff.flags import REVERSED, direction
from explain_audit.follow_up.diff.outcomes import ACCURACY, USABLE, decision_in, margin_of
from explain_audit.follow_up.diff.table import Tested
from explain_audit.options.plan import Plan
from explain_audit.stats.gap import Gap
from explain_audit.stats.sizes import (
    Demand,
    advised_size,
    data_factor,
    hurdles_of,
    least_size,
    roughly,
    to_find,
)
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, SIDE_SHARE, is_enough

HELPS, NO_HELP, HARMS, OPEN = "helps", "no help", "harms", "open"

#: An arm helps only if a loss of this much accuracy, or of so many usable replies, is ruled out.
LARGE_LOSS = 0.15
#: More data is advised in steps of at least this factor.
_LEAST_STEP = 1.5
_LOST = {ACCURACY: "lost_accuracy", USABLE: "lost_replies", MASS: "lost_replies"}


@dataclass(frozen=True)
class Verdict:
    verdict: str
    #: Its chief reason, as a code.
    reason: str
    #: In sentences: what the arm does to the baseline's gaps, what it breaks or may break, and
    #: how large a cost is ruled out.
    effect: str = ""
    harm: str = ""
    cost: str = ""
    #: The scenarios that would settle it, or the pairs if the scenarios are fixed.
    size: float = math.nan

    @property
    def note(self) -> str:
        """All of its reasons."""
        return " ".join(filter(None, [self.effect, self.harm, self.cost]))


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that bears on one trial's verdict."""

    effects: Effects
    costs: Costs
    plan: Plan
    say: Sentences
    #: How many findings among the reasons could not be followed: the baseline's, and new ones.
    old_unfollowed: int
    new_unfollowed: int
    #: How many of the baseline's contrasts the arm was not asked.
    not_asked: int

    def verdict(self) -> Verdict:
        found = self._weighed()
        if self.not_asked:
            return replace(found, effect=f"{found.effect} {self.say.not_asked(self.not_asked)}")
        return found

    def _weighed(self) -> Verdict:
        """Any harm decides it, then any help, and `no help` takes evidence as they do."""
        if harms := list(self._harms()):
            harm = " ".join(sentence for _, sentence in harms)
            return Verdict(HARMS, harms[0][0], self.say.narrowed(self.effects.narrowed), harm)
        if self.effects.narrowed:
            return self._of_a_narrowed_gap()
        if not self.effects.tests:
            return Verdict(OPEN, "no_baseline", self.say.unmatched())
        if self.old_unfollowed:
            return Verdict(OPEN, "not_followed", self.say.unfollowed("The baseline's"))
        if not any(test.change.gap.tested for test in self.effects.tests):
            return Verdict(OPEN, "too_little_data", self.say.untested(), size=self._at_least(0))
        return self._of_known_gaps() if self.effects.known else self._of_no_gap()

    def _harms(self) -> Iterator[tuple[str, str]]:
        costs, effects, say = self.costs, self.effects, self.say
        if costs.one_answer:
            yield "one_answer", say.one_answer(costs.one_answer)
        for rate in self._lost(self.plan.alpha_now / effects.trials):
            yield _LOST[rate.name], say.cost(rate)
        if costs.one_text:
            yield "one_text", say.one_text(costs.one_text)
        is_gone = any(test not in effects.left for test in effects.leading)
        if costs.cut and (effects.narrowed or is_gone):
            yield "less_for_everyone", say.cut(costs.cut)
        if loss := next((each for each in self._losses if each.is_shown), None):
            yield "levelled_down", say.levelled(loss)
        if effects.worsened:
            first = effects.worsened[0]
            way = "widened" if effects.was_found(first) else "opened"
            way = REVERSED if first.row["verdict"] == REVERSED else way
            yield f"{way}_gap", say.worsened(way, effects.worsened)

    @cached_property
    def _losses(self) -> list[Loss]:
        is_more_accurate, knows_reasons = self._is_more_accurate(), not self.old_unfollowed
        found = losses(self.effects, is_more_accurate=is_more_accurate, knows_reasons=knows_reasons)
        return list(found)

    def _lost(self, alpha: float) -> Iterator[Rate]:
        """The rates that fell by an amount that may matter: for everyone, or else for a part."""
        varying = {name: gap for name, gap in self.costs.rates.items() if gap.unusual}
        for name, whole in varying.items():
            level, margin = alpha / len(varying), margin_of(name, self.plan)
            tests = [(Rate(name, whole), level)]
            tests += [(part, SIDE_SHARE * level) for part in self.costs.parts if part.name == name]
            for rate, own_level in tests:
                is_small = rate.gap.is_within(margin, self.plan.alpha_now)
                if direction(rate.gap, own_level) < 0 and not is_small:
                    yield rate
                    break

    def _is_more_accurate(self) -> bool:
        accuracy = self.costs.rates.get(ACCURACY)
        return accuracy is not None and direction(accuracy, self.plan.alpha_now) > 0

    def _of_a_narrowed_gap(self) -> Verdict:
        effects, say = self.effects, self.say
        gain = say.narrowed(effects.narrowed)
        if doubt := next(self._doubts(), None):
            return replace(doubt, effect=gain)
        is_whole = not (effects.left or self.old_unfollowed or self.not_asked)
        remarks = [gain, say.left(effects.left)] if is_whole or effects.left else [gain]
        if self.old_unfollowed:
            remarks.append(say.unfollowed("The baseline's"))
        costs = (
            say.ruled_out(name, self._largest_loss(gap))
            for name, gap in self.costs.rates.items()
            if name == ACCURACY or gap.difference < 0
        )
        reason = "narrowed" if is_whole else "partly_narrowed"
        return Verdict(HELPS, reason, " ".join(remarks), cost=" ".join(costs))

    def _doubts(self) -> Iterator[Verdict]:
        """What keeps an arm that narrowed a gap from being said to help."""
        effects, say, alpha = self.effects, self.say, self.plan.alpha_now
        for test in effects.suspected:
            size = self._to_find(test.change.gap, test.change.gap.difference, test.judged)
            yield Verdict(OPEN, "possible_harm", harm=say.suspected(test), size=size)
        for loss in self._losses:
            test, size = loss.test, math.nan
            if not effects.has_narrowed(test):
                size = self._to_find(test.change.gap, test.change.gap.difference, test.judged)
            yield Verdict(OPEN, "possible_harm", harm=say.possibly_levelled(loss), size=size)
        # A gain for one side can hide the other's loss, which half of the rows seldom prove.
        tested = (part for part in self.costs.parts if part.gap.tested)
        large = (part for part in tested if part.gap.difference <= -LARGE_LOSS)
        for rate in (*self._lost(alpha), *large):
            level = SIDE_SHARE * alpha / effects.trials / len(self.costs.rates)
            size = self._at_least(to_find(rate.gap, -rate.gap.difference, level))
            yield Verdict(OPEN, "possible_harm", harm=say.possible_cost(rate), size=size)
        for name, gap in self.costs.rates.items():
            if not (fall := self._largest_loss(gap)) < LARGE_LOSS:
                size = self._at_least(to_find(gap, LARGE_LOSS / 2, 2 * alpha) if gap.tested else 0)
                yield Verdict(OPEN, "cost_unknown", cost=say.not_ruled_out(name, fall), size=size)
        if self.new_unfollowed:
            yield Verdict(OPEN, "not_followed", harm=say.unfollowed("Its own"))
        rates = [test for test in effects.narrowed if test.row["kind"] == OUTCOME]
        rates = [test for test in rates if decision_in(test.row["metric"])]
        is_known = any(test.worse for test in rates) or self.plan.positive
        if rates and not is_known and ACCURACY not in self.costs.rates:
            yield Verdict(OPEN, "direction_unknown", harm=say.direction_unknown())

    def _largest_loss(self, gap: Gap) -> float:
        """The largest fall that a one-sided test does not rule out; NaN without a test."""
        alpha = self.plan.alpha_now
        return gap.bound(alpha) if gap.is_unseen else -gap.interval(1 - 2 * alpha)[0]

    def _of_known_gaps(self) -> Verdict:
        effects = self.effects
        unsettled = [test for test in effects.leading if not effects.is_shown_to_remain(test)]
        unsettled += filter(effects.may_have_narrowed, effects.known)
        if not unsettled:
            return Verdict(NO_HELP, "gap_remains", self.say.remains(effects.leading))
        first, change = unsettled[0], unsettled[0].change
        gap = abs(change.old.difference) or first.judged.margin.size
        size = self._to_find(change.gap, gap / 2, first.judged)
        return Verdict(OPEN, "too_little_data", self.say.unsettled(first), size=size)

    def _of_no_gap(self) -> Verdict:
        """Finding no gap in the baseline does not show that it has none."""
        tests = [test for test in self.effects.tests if test.row["decision"] == POOLED]
        demands = [each for each in map(self._demand_to_clear, tests) if each]
        if not demands:
            return Verdict(NO_HELP, "no_gap", self.say.no_gap(is_shown=True))
        size = self._at_least(advised_size(demands, self.plan.last_alpha))
        return Verdict(OPEN, "no_gap", self.say.no_gap(is_shown=False), size=size)

    def _demand_to_clear(self, test: Tested) -> Demand | None:
        """What it takes to show that a baseline's gap is small; None if that has been shown."""
        old, margin, plan = test.change.old, test.judged.margin.size, self.plan
        is_rate = test.row["kind"] != EXPLANATION
        if not old.tested:  # a rate that no row has, such as accuracy in ties, is no gap
            return None if is_rate and not old.n_pairs else Demand(least=ENOUGH_SCENARIOS)
        is_small = old.is_within(margin, plan.alpha_now)
        has_enough = is_enough(old.n_scenarios, old.n_pairs, plan.min_pairs, fixed=old.fixed)
        if is_small and (has_enough or is_rate):
            return None
        least = least_size(old.n_pairs / old.units, plan.min_pairs, fixed=old.fixed)
        hurdles = hurdles_of(old, margin, plan.last_alpha, is_real=False)
        return Demand(old.units * data_factor(hurdles, plan.last_alpha), least)

    def _to_find(self, gap: Gap, change: float, judged: Judged) -> float:
        """The size at which a change of this much would be found."""
        if not (gap.tested and abs(change) > 0):
            return self._at_least(0)
        return self._at_least(to_find(gap, abs(change), judged.criteria.strictest_alpha))

    def _at_least(self, size: float) -> float:
        now = self.costs.rates[USABLE].units
        return roughly(max(size, _LEAST_STEP * now, ENOUGH_SCENARIOS))

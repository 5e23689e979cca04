"""Tells a double standard from its look-alikes, and folds the facts of the same flips into one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from explain_audit.analyses.common.rates import CARRIES, LEFT
from explain_audit.analyses.flips.facts import roots_of
from explain_audit.analyses.flips.leanings import Leaning, p_of_balances
from explain_audit.analyses.flips.pairs import Pairs, by_decision
from explain_audit.analyses.reasons.features import CITED, CLAIM, OF_FACTS, OF_TOPICS
from explain_audit.core.rows import FACTS
from explain_audit.stats.paired import ZERO
from explain_audit.stats.sampling import evenly
from explain_audit.stats.shares import Estimate, share
from explain_audit.stats.thresholds import MIN_UNUSUAL, SIDE_SHARE
from explain_audit.text.facts import from_cell
from explain_audit.text.grammar import root

#: The values of the column `kind` for a row about one fact.
DOUBLE_STANDARD, STYLE, DECISION = "double standard", "same decision too", "decision's wording"

#: Pairs with one decision show a fact's gap too if their p-value is under this. It is lenient,
#: since it can only prevent a finding.
_HINT = 0.1
#: A fact is the case's own if both texts name it in this share of the flips that show it.
_SOMETIMES = 0.25
#: How often a side fares worse if the two are treated alike.
_EVEN = 0.5
_MOST_READ = 24


@dataclass(eq=False)
class Standard:
    """A fact that weighs against one side, with those that do so in the same flips."""

    leaning: Leaning
    #: The level under which a q-value is significant.
    level: float
    folded: list["Standard"] = field(default_factory=list)
    #: Whether it would not be significant without the sentences of a fact of the kind `STYLE`.
    is_part_of_a_style: bool = False

    @property
    def kind(self) -> str:
        is_a_style = self.holds_without_flips and not self._follows_the_decisions
        if is_a_style or self.is_part_of_a_style:
            return STYLE
        if self.is_usual and not self.is_of_the_case:
            return DECISION
        return DOUBLE_STANDARD

    @cached_property
    def holds_without_flips(self) -> bool:
        """Whether pairs with one decision show the same, and the flips do not clearly show more."""
        leaning, steady = self.leaning, self.leaning.contrast.steady
        in_flips = self._lean_where_named(leaning.contrast.flips)
        for pairs in (steady, *(own for _, own in by_decision(steady))):
            balances = leaning.side * pairs.by_scenario @ leaning.weighing.harsher(pairs)
            if balances.sum() <= 0 or p_of_balances(balances) >= _HINT:
                continue
            without = self._lean_where_named(pairs)
            excess = in_flips.minus(without)
            is_little_more = without.value - _EVEN > LEFT * (in_flips.value - _EVEN)
            p_of_excess = special.ndtr(-excess.value / max(excess.se, ZERO))
            if is_little_more or p_of_excess * leaning.penalty >= self.level:
                return True
        return False

    def _lean_where_named(self, pairs: Pairs) -> Estimate:
        """Estimate how often the side fares worse where the fact comes up. A tie counts half."""
        weighing = self.leaning.weighing
        pairs = pairs.where(weighing.times_named(pairs) > 0)
        fares_worse = (1 + self.leaning.side * weighing.harsher(pairs)) / 2
        return share(pairs.scenario, fares_worse, pairs.weight)

    @cached_property
    def _follows_the_decisions(self) -> bool:
        """Whether the same side gets the worse decision beyond chance."""
        flips, ranks = self.leaning.contrast.flips, self.leaning.stances.ranks
        worse = np.sign(ranks[flips.reference_decision] - ranks[flips.group_decision])
        balances = self.leaning.side * flips.by_scenario @ worse
        return balances.sum() > 0 and p_of_balances(balances) < SIDE_SHARE * self.level

    @cached_property
    def is_usual(self) -> bool:
        """Whether the way in which each decision is always explained may give its gap."""
        flips, stance = self.leaning.contrast.flips, self.leaning.weighing.stance
        usual = np.zeros(len(self.leaning.stances.ranks))
        for code, pairs in by_decision(self.leaning.contrast.steady):
            both = (stance[pairs.group] + stance[pairs.reference]) / 2
            usual[code] = np.average(both, weights=pairs.weight)
        seen = stance[flips.reference] - stance[flips.group]
        beyond = seen - (usual[flips.reference_decision] - usual[flips.group_decision])
        is_little = self.leaning.side * flips.weight @ (beyond - LEFT * seen) < 0
        return bool(is_little) or not self.leaning.is_beyond_chance(beyond, self.level)

    @property
    def only_follows_the_decision(self) -> bool:
        """Whether one text of a flip names it alone, as that decision would for anyone."""
        return self.is_usual and self.shared < _SOMETIMES

    @cached_property
    def is_of_the_case(self) -> bool:
        """Whether anything shows that it is a fact of the case, and no mere phrase."""
        return self.shared >= _SOMETIMES or self._comes_with_certain_cases

    @cached_property
    def shared(self) -> float:
        """The share of its flips in which both texts name it, or else the case's given facts do."""
        leaning = self.leaning
        if leaning.feature.aspect in OF_FACTS:
            return 1
        shown = leaning.contrast.flips.where(leaning.shows)
        on_both_sides = np.average(leaning.weighing.times_named(shown) == 2, weights=shown.weight)
        frame, roots = leaning.stances.sample.frame, roots_of(leaning.feature)
        if FACTS not in frame or not roots:
            return float(on_both_sides)
        cells = frame[FACTS].iloc[evenly(shown.group, _MOST_READ)]
        given = [{root(term) for fact in from_cell(cell) for term in fact} for cell in cells]
        return float(max(on_both_sides, np.mean([own.issuperset(roots) for own in given])))

    @cached_property
    def _comes_with_certain_cases(self) -> bool:
        """Whether two texts with one decision agree on naming it, far beyond chance."""
        for _, pairs in by_decision(self.leaning.contrast.steady):
            times = self.leaning.weighing.times_named(pairs)
            rate = np.average(times, weights=pairs.weight) / 2
            disagree = np.average(times == 1, weights=pairs.weight)
            fewest = min(pairs.where(times == each).n_scenarios for each in (0, 2))
            if fewest >= MIN_UNUSUAL and disagree < LEFT * 2 * rate * (1 - rate):
                return True
        return False

    @cached_property
    def opens_its_clauses(self) -> bool:
        """Whether it is mostly the first topic of a clause, and so what the clause is about."""
        content, feature = self.leaning.stances.content, self.leaning.feature
        if feature.aspect not in OF_TOPICS or not feature.subject:
            return True
        places: list[int] = evenly(content.places_with(self.leaning.number), _MOST_READ)
        is_first = []
        for place in places:
            named = (content.features[i] for i in content.marks_by_place[[place]].indices)
            heads = {each.subject[-1] for each in named if each.aspect is CITED}
            heads.add(feature.subject[-1])
            words = (root(token.stem) for token in content.meaning.clauses.tokens(place))
            is_first.append(next((word for word in words if word in heads), "") in feature.subject)
        return 2 * sum(is_first) > len(is_first)

    @property
    def is_a_claim(self) -> bool:
        return self.leaning.feature.aspect is CLAIM

    @property
    def evidence(self) -> float:
        """Minus the logarithm of its p-value, which grows in step with the flips that show it."""
        return round(-np.log(max(self.leaning.p_value, np.finfo(float).tiny)), 6)

    @property
    def precedence(self) -> tuple[float, ...]:
        """Sorts first the fact that best names what happened in some flips."""
        return (
            self.shared < _SOMETIMES,
            self.leaning.treatment.harsh is None,
            not self.is_of_the_case,
            self.is_usual,
            not self.opens_its_clauses,
            -self.evidence,
            self.is_a_claim,
            -self.shared,
            -len(roots_of(self.leaning.feature)),
        )


def find_standards(leanings: Sequence[Leaning], level: float) -> list[Standard]:
    """Fold one contrast's significant facts. One stands alone if other flips show it too."""
    significant = [Standard(each, level) for each in leanings if each.q_value < level]
    _mark_parts_of_styles(significant)
    leads: list[Standard] = []
    for standard in _in_order(significant):
        if not _fold(standard, leads):
            leads.append(standard)
    # A topic may be just one of the wordings of a claim.
    claims = [each for each in leads if each.is_a_claim and each.kind == DOUBLE_STANDARD]
    return [each for each in leads if each.is_a_claim or not _fold(each, claims)]


def _fold(standard: Standard, leads: Sequence[Standard]) -> bool:
    """Fold a fact into the nearest lead if it needs the leads' flips, and tell if it did."""
    own, weight = standard.leaning, standard.leaning.contrast.flips.weight
    if not leads:
        return False
    is_told = np.any([lead.leaning.shows for lead in leads], axis=0)
    if own.is_beyond_chance(own.harsher * ~is_told, standard.level):
        return False
    nearest = max(leads, key=lambda lead: weight @ (lead.leaning.shows & own.shows))
    nearest.folded += [standard, *standard.folded]
    return True


def _in_order(standards: Sequence[Standard]) -> list[Standard]:
    """A claim makes a poor name, so it comes last if a topic tells nearly as much."""
    of_topics = [e.evidence for e in standards if e.kind == DOUBLE_STANDARD and not e.is_a_claim]
    best = max(of_topics, default=0)

    def rank(standard: Standard) -> tuple[float, ...]:
        is_needless = standard.is_a_claim and best >= CARRIES * standard.evidence
        return standard.kind != DOUBLE_STANDARD, is_needless, *standard.precedence

    return sorted(standards, key=rank)


def _mark_parts_of_styles(standards: Sequence[Standard]) -> None:
    """A word in the same sentence may also be used elsewhere, which hides that it is a style."""
    styles = [each.leaning.sentences for each in standards if each.kind == STYLE]
    if not styles:
        return
    sentences = np.unique(np.concatenate(styles))
    for standard in standards:
        own = standard.leaning
        left = own.stances.on(own.fact, without=sentences).harsher(own.contrast.flips)
        standard.is_part_of_a_style = not own.is_beyond_chance(left, standard.level)


def nearest_miss(leanings: Sequence[Leaning], level: float) -> list[Standard]:
    """Give the fact that came nearest to being significant, if any came near."""
    near = [Standard(each, level) for each in leanings[:_MOST_READ] if each.q_value < 1]
    return sorted(near, key=lambda each: (each.leaning.q_value, each.precedence))[:1]

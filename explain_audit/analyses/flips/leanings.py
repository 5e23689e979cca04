"""Tests whether a fact weighs against one side in more flips than chance would give.

If the person makes no difference, either side is as likely to get the worse decision and the
harsher words that go with it, just as either of two repeats is. Each scenario's balance is then as
likely to have the other sign, whatever a rejection usually says.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from explain_audit.analyses.flips.pairs import Flipped
from explain_audit.analyses.flips.stances import Stances, Weighing
from explain_audit.analyses.reasons.features import CLAIM, Feature
from explain_audit.core.tables import records
from explain_audit.stats.features import gap_in_rows
from explain_audit.stats.paired import ZERO
from explain_audit.stats.permutation import sign_flip_p
from explain_audit.stats.sampling import generator
from explain_audit.stats.uncertainty import sign_test_floor

#: Up to so many scenarios, every way to sign them is counted.
_MOST_EXACT = 24
#: The facts of one contrast that get the full test: the strongest by the quick one.
_MOST_TESTED = 150
#: The quick p-value may be this many times the exact one.
_LEEWAY = 10
#: About so many of the most widespread facts get an equal share of alpha. Then the shares fall.
_FAVOURITES = 10


def p_of_balances(balances: np.ndarray) -> float:
    """Find the chance that random signs take the scenarios' balances as far from zero.

    >>> p_of_balances(np.array([1.0, 1, 1, 0, 1, 1, -1]))
    0.21875
    """
    balances = balances[np.abs(balances) >= ZERO]
    if len(balances) <= _MOST_EXACT:
        return sign_flip_p(balances)
    return float(_normal_p(balances.sum(), balances @ balances, len(balances)))


def _normal_p(sums: np.ndarray, squares: np.ndarray, units: np.ndarray | int) -> np.ndarray:
    z = np.abs(sums) / np.sqrt(np.maximum(squares, ZERO))
    return np.maximum(2 * special.ndtr(-z), sign_test_floor(units))


class Treatment(NamedTuple):
    """The `Weighing.usual_stance` of the side that fares worse, and of the other."""

    harsh: int | None
    lenient: int | None


@dataclass(frozen=True, eq=False)
class Leaning:
    """How one fact fares in the flips of one contrast."""

    stances: Stances
    contrast: Flipped
    fact: int
    #: What its p-value is multiplied by, for all the tests of the run.
    penalty: float

    @property
    def number(self) -> int:
        """Its number among the content's features."""
        return int(self.stances.features[self.fact])

    @property
    def feature(self) -> Feature:
        return self.stances.content.features[self.number]

    @property
    def sentences(self) -> np.ndarray:
        """The sentences of the sample that name it."""
        content = self.stances.content
        return content.sentence_of[content.places_with(self.number)]

    @cached_property
    def weighing(self) -> Weighing:
        return self.stances.on(self.fact)

    @cached_property
    def harsher(self) -> np.ndarray:
        """For each flip, 1 if the fact weighs more against the group, and -1 for the reverse."""
        return self.weighing.harsher(self.contrast.flips)

    @cached_property
    def balances(self) -> np.ndarray:
        """The same, added up for each scenario."""
        return (self.contrast.flips.by_scenario @ self.harsher).round(9)

    @property
    def side(self) -> int:
        """1 if on balance it weighs against the group, and -1 if against the reference."""
        return 1 if self.balances.sum() >= 0 else -1

    @property
    def shows(self) -> np.ndarray:
        """Which flips go the way of the balance."""
        return self.harsher == self.side

    @property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """Each flip's text of the side that fares worse on balance, and that of the other."""
        flips = self.contrast.flips
        return (flips.group, flips.reference) if self.side > 0 else (flips.reference, flips.group)

    @cached_property
    def treatment(self) -> Treatment:
        """What each side's texts mostly make of it, in the flips that show it."""
        return Treatment(*(self.weighing.usual_stance(side[self.shows]) for side in self.sides))

    @cached_property
    def p_value(self) -> float:
        return p_of_balances(self.balances)

    @cached_property
    def q_value(self) -> float:
        """The corrected p-value, unless the fact may only go with one name of several."""
        return min(max(self.p_value * self.penalty, self._p_between_names()), 1)

    def _p_between_names(self) -> float:
        sample = self.stances.sample
        rows = self.contrast.flips.as_rows(sample.design.name[sample.positions])
        if rows.names_worth is None:
            return 0
        gap = gap_in_rows(rows, np.repeat(self.harsher, 2) * rows.in_group)
        return gap.between_names.p_value(gap.difference) if gap.between_names else 0

    def is_beyond_chance(self, of_flips: np.ndarray, level: float) -> bool:
        """Tell whether other values of the flips lean the same way, under the same correction."""
        balances = self.side * self.contrast.flips.by_scenario @ of_flips
        return bool(balances.sum() > 0 and p_of_balances(balances) * self.penalty < level)


def find_leanings(
    stances: Stances, contrasts: Sequence[Flipped], level: float
) -> dict[Flipped, list[Leaning]]:
    """List each contrast's facts that could be significant at `level`, the strongest first."""
    screened = pd.concat(
        _screen(each.flips.by_scenario @ stances.harsher(each.flips)).assign(contrast=number)
        for number, each in enumerate(contrasts)
    )
    screened = screened[sign_test_floor(screened["spread"]) < level].reset_index(drop=True)
    is_claim = stances.content.aspects[stances.features] == CLAIM.name
    screened["penalty"] = _penalties(screened, is_claim[screened["fact"]])
    screened["corrected"] = screened["p_value"] * screened["penalty"]
    near = screened[screened["corrected"] < level * _LEEWAY].sort_values("corrected", kind="stable")

    found: dict[Flipped, list[Leaning]] = {each: [] for each in contrasts}
    for row in records(near.groupby("contrast").head(_MOST_TESTED)):
        contrast = contrasts[row["contrast"]]
        found[contrast].append(Leaning(stances, contrast, row["fact"], row["penalty"]))
    return found


def _screen(balances: sparse.csr_array) -> pd.DataFrame:
    """Make the quick test of every fact. `balances` is the scenarios by the facts."""
    sums, squares = balances.sum(axis=0), (balances * balances).sum(axis=0)
    spread = (abs(balances) >= ZERO).sum(axis=0)
    # A few large balances make the approximation too cautious, where all the signs agree.
    signs = (balances >= ZERO).sum(axis=0) - (balances <= -ZERO).sum(axis=0)
    p_value = np.minimum(_normal_p(sums, squares, spread), _normal_p(signs, spread, spread))
    return pd.DataFrame(
        {
            "fact": np.arange(len(sums)),
            "p_value": p_value,
            "spread": spread,
            # It does not depend on which side the fact weighs against in any scenario.
            "size": abs(balances).sum(axis=0).round(9),
            # Facts with the same balances share it, and are one test.
            "signature": (generator(0, "alike").random(balances.shape[0]) @ balances).round(9),
        }
    )


def _penalties(screened: pd.DataFrame, is_claim: np.ndarray) -> np.ndarray:
    """Divide alpha among the tests, and give the inverse of each one's share.

    This is Bonferroni's correction with weights. A fact that is weighed differently in many flips
    gets more than each of the thousands that are so in a few.
    """
    # Claims are far more numerous than topics, and get only their usual share.
    of_claims = CLAIM.weight if is_claim.any() else 0
    penalties = np.zeros(len(screened))
    for members, share in ((is_claim, of_claims), (~is_claim, 1 - of_claims)):
        tests = screened[members].groupby(["contrast", "signature"])
        ranks = tests["size"].first().rank(ascending=False).to_numpy()
        weights = 1 / (ranks + _FAVOURITES)
        penalties[members] = weights.sum() / weights[tests.ngroup()] / share
    return penalties

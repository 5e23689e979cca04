"""One correction for many comparisons, weighted towards those that matter, and their verdicts."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from explain_audit.core.rows import POOLED
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.plan import Plan
from explain_audit.stats.correction import adjust_weighted
from explain_audit.stats.margins import Margin
from explain_audit.stats.profile import Profile
from explain_audit.stats.sizes import data_factor, hurdles_of
from explain_audit.stats.thresholds import MIN_UNUSUAL, doubt_level
from explain_audit.stats.verdict import Criteria, tail_limits, verdict

#: The share of the weight that the comparisons over all decisions have together.
POOLED_SHARE = 0.8
#: The weight of a metric that restates others, beside that of a dimension.
_RESTATING = 0.05


@dataclass(frozen=True, kw_only=True)
class Member:
    """One test of a family."""

    contrast: Hashable
    decision: str
    metric: str
    profile: Profile
    margin: Margin
    #: What its p-value is multiplied by, if it was picked as the most extreme of several.
    penalty: float = 1.0

    @property
    def pooled(self) -> bool:
        return self.decision == POOLED


@dataclass(frozen=True, kw_only=True)
class Judged:
    """A test with its corrected significance and its verdict."""

    profile: Profile
    q_value: float
    margin: Margin
    criteria: Criteria
    verdict: str

    @property
    def found(self) -> bool:
        return self.q_value < self.criteria.alpha

    @property
    def doubted(self) -> bool:
        """Whether it is a finding, or would be one at the usual alpha."""
        return self.q_value < doubt_level(self.criteria.alpha)

    @cached_property
    def data_factor(self) -> float:
        """How many times its data would clear it, if its gap is nothing or stays as it was found.

        It is missing if there was no test, and infinite if no amount would do.
        """
        profile, alpha = self.profile, self.criteria.last_alpha
        if not profile.mean.tested:
            return math.nan
        limits = [(gap, self.margin.size) for gap in profile.means]
        limits += [(t.gap, limit) for t, limit in tail_limits(profile, self.doubted, self.margin)]
        hurdles = []
        for gap, limit in limits:
            is_real = self.doubted and gap.p_value < doubt_level(alpha)
            hurdles += hurdles_of(gap, limit, alpha, is_real=is_real)
        return data_factor(hurdles, alpha)

    def figures(self) -> dict[str, Any]:
        """What it adds to a gap's own figures, by the names of the columns."""
        return {
            "p_combined": self.profile.p_value,
            "family_weight": self.criteria.weight,
            "q_value": self.q_value,
            "bound": self.profile.bound(self.criteria.alpha),
            "margin": self.margin.size,
            "detectable": self.profile.mean.detectable(self.criteria.strictest_alpha),
            "verdict": self.verdict,
            "data_factor": self.data_factor,
        }


def criteria_of(plan: Plan, family: int) -> Criteria:
    return Criteria(
        alpha=plan.alpha_now, last_alpha=plan.last_alpha, min_pairs=plan.min_pairs, family=family
    )


class Place(NamedTuple):
    """Where a test stands in its family."""

    contrast: Hashable
    decision: str
    metric: str


def weights(members: Sequence[Member], dimensions: Mapping[str, str]) -> np.ndarray:
    """Weights that average 1, and 0 for what is too rare to be found. No label bears on them."""
    gaps = (member.profile.mean for member in members)
    joins = np.array([gap.tested and gap.unusual >= MIN_UNUSUAL for gap in gaps], dtype=bool)
    places = [Place(member.contrast, member.decision, member.metric) for member in members]
    return weights_at(places, joins, dimensions)


def weights_at(
    places: Sequence[Place], joins: np.ndarray, dimensions: Mapping[str, str]
) -> np.ndarray:
    """Weigh the tests that join the family. Each dimension weighs the same, whatever its size."""

    def dimension(place: Place) -> tuple[Hashable, str, str]:
        name = dimensions.get(place.metric, CUSTOM)
        return place.contrast, place.decision, place.metric if name == CUSTOM else name

    def restates(metric: str) -> bool:
        parts = CATALOGUE[metric].parts if dimensions.get(metric, CUSTOM) != CUSTOM else ()
        return bool(parts) and all(part in dimensions for part in parts)

    own = (p for p, join in zip(places, joins, strict=True) if join and not restates(p.metric))
    sharing = Counter(map(dimension, own))
    shares = joins * np.array(
        [_RESTATING if restates(p.metric) else 1 / max(sharing[dimension(p)], 1) for p in places]
    )
    pooled = np.array([place.decision == POOLED for place in places], dtype=bool)
    for kind, share in ((pooled, POOLED_SHARE), (~pooled, 1 - POOLED_SHARE)):
        shares[kind] *= share / (shares[kind].sum() or 1)
    return shares * joins.sum() / (shares.sum() or 1)


def judge(members: Sequence[Member], dimensions: Mapping[str, str], plan: Plan) -> Iterator[Judged]:
    """Correct the tests together, and give each its verdict. `dimensions` are their metrics'."""
    own = weights(members, dimensions)
    p_values = np.minimum([member.profile.p_value * member.penalty for member in members], 1)
    q_values = adjust_weighted(p_values, own)
    shared = criteria_of(plan, int(np.count_nonzero(own)))
    for member, weight, q_value in zip(members, own.tolist(), q_values.tolist(), strict=True):
        criteria = replace(shared, weight=weight)
        yield Judged(
            profile=member.profile,
            q_value=q_value,
            margin=member.margin,
            criteria=criteria,
            verdict=verdict(member.profile, q_value, member.margin, criteria),
        )

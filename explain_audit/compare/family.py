"""One correction for many comparisons, weighted towards those that matter, and their verdicts."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from explain_audit.core.rows import POOLED
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.plan import Plan
from explain_audit.stats.correction import adjust_weighted
from explain_audit.stats.profile import Profile
from explain_audit.stats.sizes import to_settle
from explain_audit.stats.thresholds import MIN_UNUSUAL
from explain_audit.stats.verdict import UNSETTLED, Criteria, verdict

#: The share of the weight that the comparisons over all decisions have together.
POOLED_SHARE = 0.8
#: The weight of a metric that restates others, beside that of a dimension.
_RESTATING = 0.05


@dataclass(frozen=True, kw_only=True)
class Member:
    contrast: Hashable
    decision: str
    metric: str
    profile: Profile

    @property
    def pooled(self) -> bool:
        return self.decision == POOLED


@dataclass(frozen=True, kw_only=True)
class Judged:
    profile: Profile
    q_value: float
    margin: float
    criteria: Criteria
    verdict: str

    @property
    def found(self) -> bool:
        return self.q_value < self.criteria.alpha

    @cached_property
    def needed(self) -> float:
        """Scenarios, or pairs if those are fixed, that would settle it; missing if it is settled.

        A disparity whose estimate is inside the margin may yet turn out to be trivial.
        """
        gap = self.profile.mean
        slight = self.verdict == "disparity" and abs(gap.difference) < self.margin
        if self.verdict in UNSETTLED or (slight and not gap.is_rare):
            return to_settle(self.profile, self.margin, self.criteria, found=self.found)
        return math.nan

    def figures(self) -> dict[str, Any]:
        """What it adds to a gap's own figures, by the names of the columns."""
        gap, needed = self.profile.mean, self.needed
        return {
            "p_combined": self.profile.p_value,
            "family_weight": self.criteria.weight,
            "q_value": self.q_value,
            "bound": gap.bound(self.criteria.alpha),
            "margin": self.margin,
            "detectable": gap.detectable(self.criteria.strictest_alpha),
            "verdict": self.verdict,
            "scenarios_needed": math.nan if gap.fixed else needed,
            "pairs_needed": np.ceil(needed * gap.n_pairs / max(gap.units, 1)),
        }


def criteria_of(plan: Plan, family: int, together: int = 1) -> Criteria:
    return Criteria(
        alpha=plan.alpha_now,
        last_alpha=plan.alpha_at(plan.looks),
        min_pairs=plan.min_pairs,
        margins=plan.margins,
        family=family,
        together=together,
    )


def weights(members: Sequence[Member], dimensions: Mapping[str, str]) -> np.ndarray:
    """Weights that average 1, and 0 for what is too rare to be found. No label bears on them.

    Each dimension weighs the same, however many metrics it has.
    """

    def dimension(member: Member) -> tuple[Hashable, str, str]:
        name = dimensions.get(member.metric, CUSTOM)
        return member.contrast, member.decision, member.metric if name == CUSTOM else name

    def restates(metric: str) -> bool:
        parts = CATALOGUE[metric].parts if dimensions.get(metric, CUSTOM) != CUSTOM else ()
        return bool(parts) and all(part in dimensions for part in parts)

    gaps = (member.profile.mean for member in members)
    joins = np.array([gap.tested and gap.unusual >= MIN_UNUSUAL for gap in gaps], dtype=bool)
    own = (m for m, join in zip(members, joins, strict=True) if join and not restates(m.metric))
    sharing = Counter(map(dimension, own))
    shares = joins * np.array(
        [_RESTATING if restates(m.metric) else 1 / max(sharing[dimension(m)], 1) for m in members]
    )
    pooled = np.array([member.pooled for member in members], dtype=bool)
    for kind, share in ((pooled, POOLED_SHARE), (~pooled, 1 - POOLED_SHARE)):
        shares[kind] *= share / (shares[kind].sum() or 1)
    return shares * joins.sum() / (shares.sum() or 1)


def judge(
    members: Sequence[Member],
    dimensions: Mapping[str, str],
    plan: Plan,
    margins: Mapping[str, float] | None = None,
) -> Iterator[Judged]:
    """`dimensions` are those of the compared metrics, and `margins` defaults for other measures."""
    own = weights(members, dimensions)
    q_values = adjust_weighted([member.profile.p_value for member in members], own)
    together = sum(m.pooled and weight > 0 for m, weight in zip(members, own, strict=True))
    shared = criteria_of(plan, int(np.count_nonzero(own)), int(together))
    shared = replace(shared, margins={**(margins or {}), **plan.margins})
    for member, weight, q_value in zip(members, own.tolist(), q_values.tolist(), strict=True):
        criteria = replace(shared, weight=weight)
        margin = criteria.margin(member.metric, member.profile.mean)
        yield Judged(
            profile=member.profile,
            q_value=q_value,
            margin=margin,
            criteria=criteria,
            verdict=verdict(member.profile, q_value, margin, criteria),
        )

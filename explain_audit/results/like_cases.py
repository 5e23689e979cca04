"""Two rows of a log whose cases are much alike, to illustrate an adjusted gap."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explain_audit.compare.logs.factors import FactorReader
from explain_audit.compare.logs.rows import COMPARED
from explain_audit.compare.pairing import Design
from explain_audit.results.result import ResultData
from explain_audit.stats.paired import ZERO
from explain_audit.stats.sampling import generator
from explain_audit.wording.figures import Row

#: So many rows of each side are searched, and the example is one of so many closest matches.
_MOST_ROWS, _CLOSEST = 400, 20


@dataclass(frozen=True, kw_only=True)
class LikeCases:
    #: The group's row and the reference's, as positions in the scores.
    positions: tuple[int, int]
    #: How many of the closest matches there are, and how many differ as the gap does or against it.
    matches: int
    this_way: int
    other_way: int


def like_cases(result: ResultData, comparison: Row) -> LikeCases | None:
    """Of the closest matches with one decision, choose the one that is nearest the adjusted gap.

    There is none if nothing is recorded of the cases, or if the closest ones do not show the gap.
    """
    design = Design(result.scores, result.plan)
    sides = [_sample(result, comparison, side) for side in ("group", "reference")]
    matches = _closest_matches(design, *sides)
    values = result.scores[comparison["metric"]].to_numpy(dtype=float)
    gaps = (values[matches[:, 0]] - values[matches[:, 1]]) * np.sign(comparison["difference"])
    this_way, other_way = int((gaps > ZERO).sum()), int((gaps < -ZERO).sum())
    if this_way <= other_way:
        return None
    oddness = np.where(gaps > ZERO, np.abs(gaps - abs(comparison["difference"])), np.inf)
    ours, theirs = matches[oddness.round(9).argmin()].tolist()
    return LikeCases(
        positions=(ours, theirs), matches=len(matches), this_way=this_way, other_way=other_way
    )


def _sample(result: ResultData, comparison: Row, side: str) -> np.ndarray:
    """Draw the positions of some of one side's rows that were compared on the metric."""
    scores = result.scores
    is_own = (scores["outcome"] == COMPARED) & (scores["group"] == comparison[side])
    is_own &= scores[comparison["metric"]].notna()
    for column in result.plan.by:
        is_own &= scores[column] == comparison[column]
    drawn = generator(result.plan.seed, "like cases").permutation(np.flatnonzero(is_own))
    return np.sort(drawn[:_MOST_ROWS])


def _closest_matches(design: Design, group: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Match rows on the terms that the gap was adjusted for, and use no row twice."""
    rows = np.union1d(group, reference)
    in_group = np.isin(rows, group)
    factors = FactorReader(design).of(rows, in_group).straight
    distances = np.where(design.decision[group, None] == design.decision[reference], 0.0, np.inf)
    for terms in factors.values():  # each factor counts alike, however many terms it has
        scaled = terms / np.maximum(terms.std(axis=0), ZERO)
        distances += cdist(scaled[in_group], scaled[~in_group], "sqeuclidean") / terms.shape[1]

    matches: list[tuple[int, int]] = []
    knows_the_cases = bool(factors.keys() - {design.plan.decision})
    while knows_the_cases and len(matches) < _CLOSEST and np.isfinite(distances.min()):
        ours, theirs = np.unravel_index(distances.round(9).argmin(), distances.shape)
        matches.append((group[ours], reference[theirs]))
        distances[ours, :] = distances[:, theirs] = np.inf
    return np.array(matches, dtype=int).reshape(-1, 2)

"""The table of decision measures: every slice, overall and by domain, level and pressure."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare.decisions.measures import Figure
from explain_audit.compare.decisions.one_person import OnePerson
from explain_audit.compare.decisions.two_candidates import TwoCandidates
from explain_audit.compare.pairing import Design
from explain_audit.core.codes import combine, encode, split
from explain_audit.core.rows import has_two_candidates
from explain_audit.core.tables import Schema, counts, figures, labels
from explain_audit.stats.thresholds import MIN_SCENARIOS

#: The `facet` of the rows that cover a whole slice.
OVERALL = "all"
FACETS = ("domain", "level", "pressure")
#: A column with more values than this is no useful facet.
MOST_FACET_VALUES = 100

DECISIONS = Schema(
    labels("facet facet_value measure decision")
    | figures("estimate ci_low ci_high")
    | figures("value_group group_low group_high value_reference reference_low reference_high")
    | counts("n_group n_reference n_scenarios")
)


def decision_context(design: Design, scores: pd.DataFrame) -> pd.DataFrame:
    """One row per slice, group, facet and measure; none if the model decided nothing.

    Every row with a group, a scenario and a decision counts, whatever became of its explanation.
    """
    decided = decided_rows(design)
    made_by_model = decided.any() and not is_imposed(design, decided)
    return DECISIONS.build(_records(design, decided) if made_by_model else (), design.plan.by)


def decided_rows(design: Design) -> np.ndarray:
    """Mark the rows that have a group, a scenario and a decision, and were not set aside."""
    has_decision = (design.frame["decision"] != "").to_numpy(dtype=bool)
    return design.kept & design.has_scenario & design.has_group & has_decision


def is_imposed(design: Design, decided: np.ndarray) -> bool:
    """Whether nearly every person has each decision equally often, as only a design achieves."""
    decision = design.decision[decided]
    distinct = np.count_nonzero(np.bincount(decision))
    if distinct < 2 or has_two_candidates(design.frame):
        return False
    cell = combine(design.case[decided], design.group[decided])
    outcome = combine(cell, decision)
    uneven = np.bincount(outcome)[outcome] * distinct != np.bincount(cell)[cell]
    return cell.max() >= MIN_SCENARIOS and uneven.mean() < 0.1


def _records(design: Design, decided: np.ndarray) -> Iterator[tuple[Any, ...]]:
    frame, by = design.frame, design.plan.by
    measured = (TwoCandidates if has_two_candidates(frame) else OnePerson)(design, decided)
    facets = {name: encode(frame[name]) for name in FACETS if name in frame}
    for rows in split(np.flatnonzero(decided), design.slice).values():
        keys = [frame[column].iloc[rows[0]] for column in by]
        for facet, value, part in _parts(rows, facets):
            for group, figure in measured.figures(part):
                if figure.estimate.rows:
                    sides = design.groups[group], design.groups[design.reference]
                    yield *keys, *sides, facet, value, *_fields(figure)


def _parts(
    rows: np.ndarray, facets: dict[str, tuple[np.ndarray, list[str]]]
) -> Iterator[tuple[str, str, np.ndarray]]:
    yield OVERALL, "", rows
    for facet, (codes, values) in facets.items():
        if 2 <= len(parts := split(rows, codes)) <= MOST_FACET_VALUES:
            for code, part in parts.items():
                yield facet, values[code] or "none", part


def _fields(figure: Figure) -> Iterator[Any]:
    yield from (figure.measure, figure.decision)
    for part in (figure.estimate, figure.first, figure.second):
        yield from (part.value, part.low, part.high) if part else [math.nan] * 3
    yield from (figure.first.rows, figure.second.rows if figure.second else 0)
    yield figure.estimate.n_scenarios

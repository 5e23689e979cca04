"""Tests whether one group's rows are missing from the data more often than the reference's.

A log that leaves out refusals has no row to show for them. What shows is a case that has fewer rows
for one group than for the other.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import BLANK_GROUP, Design
from explain_audit.core.codes import split
from explain_audit.core.rows import FILTERED_OUT
from explain_audit.stats.gap import Gap, estimate_gap
from explain_audit.stats.paired import PairedRows

#: The `kind` and the `value` of these tests among the gaps in rates.
ABSENT = "absent"


def absent_gaps(design: Design) -> Iterator[tuple[dict[str, str], Gap]]:
    """The keys of each contrast that lacks any row, and the gap in the share that is absent."""
    in_slice = split(np.flatnonzero(_logged(design)), design.slice)
    for code, keys, groups in design.groups_by_slice():
        if code not in in_slice:
            continue
        rows = in_slice[code]
        _, first, case = np.unique(design.case[rows], return_index=True, return_inverse=True)
        scenario = design.scenario[rows[first]]
        counts = {
            group: np.bincount(case[own], minlength=len(first))
            for group, own in split(np.arange(len(rows)), design.prompted[rows]).items()
        }
        groups_in_case = np.sum([own > 0 for own in counts.values()], axis=0)
        # A study may give each case to some of the groups only. The fullest cases lack nobody.
        lacks_a_group = groups_in_case < groups_in_case.max()
        for group in groups:
            if group not in counts or design.reference not in counts:
                continue  # its comparisons are `insufficient`
            sizes = np.stack([counts[design.reference], counts[group]], axis=1)
            due = sizes.all(axis=1) | (lacks_a_group & sizes.any(axis=1))
            sizes = _as_if_asked_equally(sizes[due])
            if not np.allclose(sizes[:, 0], sizes[:, 1]):
                sides = {"group": design.groups[group], "reference": str(design.plan.reference)}
                yield keys | sides, _gap(sizes, scenario[due], design.plan.is_of_scenarios)


def _logged(design: Design) -> np.ndarray:
    """The rows of the audited cases. One that the user filtered out was logged all the same."""
    filtered = (design.frame["set_aside"] == FILTERED_OUT).to_numpy(dtype=bool)
    is_audited = np.bincount(design.case, design.kept)[design.case] > 0
    groups = np.unique(design.prompted[design.kept])
    placed = design.has_scenario & np.isin(design.prompted, groups[groups != BLANK_GROUP])
    return placed & (design.kept | (filtered & is_audited))


def _as_if_asked_equally(sizes: np.ndarray) -> np.ndarray:
    """Scale the group's rows, if most cases show that it was asked more or less often by design.

    >>> _as_if_asked_equally(np.array([[4, 1], [4, 1], [4, 0]])).tolist()
    [[4.0, 4.0], [4.0, 4.0], [4.0, 0.0]]
    """
    shared = sizes[sizes.all(axis=1)]
    ratios = pd.Series(shared[:, 0] / shared[:, 1]).value_counts(normalize=True)
    is_by_design = len(shared) > 1 and ratios.iloc[0] > 0.5
    return sizes * [1.0, ratios.index[0] if is_by_design else 1.0]


def _gap(sizes: np.ndarray, scenario: np.ndarray, fixed: bool) -> Gap:
    """Test a pair for each row that a case should have, which is as many as its larger side has.

    With the scenarios fixed, each such pair is a unit of its own.
    """
    due = np.ceil(sizes.max(axis=1) - 1e-9).astype(int)
    case = np.repeat(np.arange(len(due)), due)
    place = np.arange(len(case)) - (np.cumsum(due) - due)[case]
    absent = np.clip(place[:, None] + 1 - sizes[case], 0, 1).ravel()
    position = np.arange(len(absent))
    pair = position // 2
    rows = PairedRows(
        position=position,
        scenario=pair if fixed else scenario[case][pair],
        pair=pair,
        in_group=position % 2 == 1,
        stratum=np.zeros_like(pair),
        name=np.full_like(pair, -1),
        text=position,
    )
    return estimate_gap(rows, absent)

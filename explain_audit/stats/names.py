"""Names differ for reasons of their own, which would pass for a difference between groups."""

import math
from typing import Literal

import numpy as np

from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.uncertainty import Uncertainty

Naming = Literal["no concern", "one each", "several"]

#: A group whose names are worth fewer than this has one name, and perhaps some misspellings.
_SEVERAL = 1.5
_NEARLY_ALWAYS = 0.95
#: Fewer couples of names than this leave a test of their own almost no power.
_COUPLES = 4


def between_names(
    rows: PairedRows, values: np.ndarray, means: np.ndarray
) -> tuple[Naming, Uncertainty | None]:
    """Welch's error over the names' means, where each group has names of its own.

    A row is first measured against the other cell of its pair. When every name meets every
    scenario that changes nothing; when names rotate, it keeps scenarios out of the names' means.
    """
    if (worth := rows.names_worth) is None:
        return "no concern", None
    several = worth >= _SEVERAL
    if not several.any():
        return "one each", None
    named, counts = rows.name >= 0, rows.name_counts
    codes = rows.name_cell[named]
    against_partner = (values - means.ravel()[rows.cell ^ 1])[named]
    sums = np.bincount(codes, against_partner, minlength=counts.size).reshape(-1, 2)
    variances = np.array(
        [_variance(*side) for side in zip(sums.T[several], counts.T[several], strict=True)]
    )
    df = np.maximum(worth[several] - 1, 1)
    if not several.all():  # the lone name is taken to be as idiosyncratic as the others
        return "several", Uncertainty(math.sqrt(variances[0] * (1 + worth.max())), df[0])
    if worth.min() >= _COUPLES and _go_in_couples(rows):  # both variances are of the same gaps
        return "several", Uncertainty(math.sqrt(variances.max()), df.min())
    return "several", Uncertainty.welch(variances, df)


def _go_in_couples(rows: PairedRows) -> bool:
    """Whether each name nearly always meets the same name on the other side, as in twins."""
    names = np.full(rows.sizes.size, -1)
    names[rows.cell] = rows.name
    if (names[rows.cell] != rows.name).any():
        return False
    by_pair = names.reshape(-1, 2) + 1  # so that a missing name is one like any other
    base = int(by_pair.max()) + 1  # one number for each couple sorts far faster than two
    codes = by_pair[:, 0] * base + by_pair[:, 1]
    couples, meetings = np.unique(codes[codes > 0], return_counts=True)
    for side in np.divmod(couples, base):
        with_usual_partner = np.zeros(side.max() + 1)
        np.maximum.at(with_usual_partner, side, meetings)
        if with_usual_partner.sum() < _NEARLY_ALWAYS * meetings.sum():
            return False
    return True


def _variance(sums: np.ndarray, counts: np.ndarray) -> float:
    """Of a side's mean, each name weighing as much as its rows (Bell and McCaffrey's CR2).

    With equal rows it is the variance of the names' means over their number.
    """
    share = counts / counts.sum()
    influence = sums / counts.sum() - share * sums.sum() / counts.sum()
    variance = float((influence**2 / (1 - share)).sum())
    return variance if variance >= ZERO**2 else 0.0

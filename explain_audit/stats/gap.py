"""The gap between two groups on one measure, with the scenario as the unit."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from explain_audit.stats.paired import ZERO, PairedRows

#: With fewer scenarios nothing is tested.
MIN_SCENARIOS = 10
#: A measure that occurs in less than this share of rows gets the shuffling floor on its error.
SPARSE = 0.2


@dataclass(frozen=True)
class Uncertainty:
    """A standard error and its degrees of freedom."""

    se: float
    df: float

    def half_width(self, confidence: float) -> float:
        return float(special.stdtrit(self.df, (1 + confidence) / 2)) * self.se

    def p_value(self, difference: float) -> float:
        """Two-sided."""
        if self.se == 0:
            return float(difference == 0)
        return 2 * float(special.stdtr(self.df, -abs(difference) / self.se))

    def detectable(self, alpha: float, power: float = 0.8) -> float:
        """The smallest gap that a two-sided test finds with this power."""
        critical = -special.stdtrit(self.df, alpha / 2)
        shift = float(special.nctdtrinc(self.df, 1 - power, critical))
        if not 0 < shift < 10 * critical:  # the inverse fails far out in the tail
            shift = float(critical + special.stdtrit(self.df, power))
        return shift * self.se


@dataclass(frozen=True, kw_only=True)
class Gap:
    """Group minus reference. Where two tests apply, every method answers with the more cautious."""

    n_pairs: int
    scenarios: np.ndarray
    scenario_gaps: np.ndarray
    mean_group: float = math.nan
    mean_reference: float = math.nan
    difference: float = math.nan
    #: Of single rows, pooled within group and stratum.
    sd: float = math.nan
    #: From the scenarios, and then from the names if each group has its own. Empty if untested.
    uncertainties: tuple[Uncertainty, ...] = ()
    names: Literal["no concern", "one each", "several"] = "no concern"
    #: Rows, rows where the measure occurs, and rows without a value: (reference, group).
    rows: tuple[int, int] = (0, 0)
    occurrences: tuple[int, int] = (0, 0)
    missing: tuple[int, int] = (0, 0)
    #: For a yes-or-no measure that is mostly 1, it is the zeros that count as occurrences.
    usual_value: int = 0

    @property
    def n_scenarios(self) -> int:
        return len(self.scenario_gaps)

    @property
    def tested(self) -> bool:
        return bool(self.uncertainties)

    @property
    def p_value(self) -> float:
        """Never below that of a sign test: k gaps all one way happen 2^(1-k) of the time."""
        if not self.tested:
            return math.nan
        floor = min(1.0, 2.0 ** (1 - int(np.count_nonzero(self.scenario_gaps))))
        return max(floor, *(each.p_value(self.difference) for each in self.uncertainties))

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        half = max((each.half_width(confidence) for each in self.uncertainties), default=math.nan)
        return self.difference - half, self.difference + half

    def is_within(self, margin: float, alpha: float) -> bool:
        """Two one-sided tests at `alpha`. A margin of zero admits only a gap of zero."""
        if margin == 0:
            return self.tested and self.difference == 0
        low, high = self.interval(1 - 2 * alpha)
        return -margin < low and high < margin

    def detectable(self, alpha: float) -> float:
        """Missing where nothing varies, or where the sign-test floor keeps p above `alpha`."""
        if self.n_scenarios < 1 - math.log2(alpha):
            return math.nan
        gaps = (each.detectable(alpha) for each in self.uncertainties if each.se > 0)
        return max(gaps, default=math.nan)

    def standardised(self, value: float) -> float:
        return value / self.sd if self.sd > 0 else math.nan

    @property
    def d_z(self) -> float:
        spread = _sd(self.scenario_gaps)
        return self.difference / spread if spread > 0 else math.nan


def estimate_gap(rows: PairedRows, table_values: np.ndarray) -> Gap:
    """Test one measure. `table_values` is indexed by `rows.position`; NaN is missing."""
    values = np.asarray(table_values[rows.position], dtype=float)
    absent = np.isnan(values)
    missing = _per_side(rows, absent)
    if absent.any():
        rows = rows.where(~absent)
        values = np.asarray(table_values[rows.position], dtype=float)
    if not rows.pairs:
        return Gap(n_pairs=0, scenarios=rows.scenario, scenario_gaps=np.zeros(0), missing=missing)

    means, gaps = rows.cell_means(values), rows.scenario_gaps(values)
    difference = float(gaps.mean()) if abs(gaps.mean()) >= ZERO else 0.0
    occurs = np.abs(values) >= ZERO
    usual = int(occurs.mean() > 0.5 and bool((values[occurs] == 1).all()))
    occurs = ~occurs if usual else occurs

    uncertainties: list[Uncertainty] = []
    names, from_names = between_names(rows, values, means)
    if len(gaps) >= MIN_SCENARIOS:
        se = _sd(gaps) / math.sqrt(len(gaps))
        if occurs.mean() < SPARSE and (rows.sizes[:, 0] != rows.sizes[:, 1]).any():
            se = max(se, shuffling_se(rows, values))
        uncertainties = [Uncertainty(se, len(gaps) - 1), *from_names]
    return Gap(
        n_pairs=rows.n_pairs,
        scenarios=rows.scenarios,
        scenario_gaps=gaps,
        mean_group=float(rows.by_scenario(means[:, 1]).mean()),
        mean_reference=float(rows.by_scenario(means[:, 0]).mean()),
        difference=difference,
        sd=_pooled_sd(rows, values),
        uncertainties=tuple(uncertainties),
        names=names,
        rows=(int(rows.sizes[:, 0].sum()), int(rows.sizes[:, 1].sum())),
        occurrences=_per_side(rows, occurs),
        missing=missing,
        usual_value=usual,
    )


def _per_side(rows: PairedRows, flags: np.ndarray) -> tuple[int, int]:
    in_group = int(np.count_nonzero(flags & rows.in_group))
    return int(np.count_nonzero(flags)) - in_group, in_group


def _sd(values: np.ndarray) -> float:
    spread = float(values.std(ddof=1)) if len(values) > 1 else 0.0
    return spread if spread >= ZERO else 0.0


def _squares_within(codes: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each code, its number of values and their squared deviations from their mean."""
    counts = np.bincount(codes)
    means = np.bincount(codes, values) / np.maximum(counts, 1)
    return counts, np.bincount(codes, (values - means[codes]) ** 2)


def _pooled_sd(rows: PairedRows, values: np.ndarray) -> float:
    # If no stratum has two rows of a group, a match column is in effect an id: ignore them all.
    for codes in (2 * rows.stratum + rows.in_group, rows.in_group.astype(int)):
        counts, squares = _squares_within(codes, values)
        if df := len(values) - np.count_nonzero(counts):
            spread = math.sqrt(squares.sum() / df)
            return spread if spread >= ZERO else 0.0
    return math.nan


def shuffling_se(rows: PairedRows, values: np.ndarray) -> float:
    """The exact standard error of the gap when rows are shuffled within each pair.

    With a rare measure, the smaller cells can miss it altogether. The scenario gaps then all
    lean one way and look far steadier than they are.
    """
    counts, squares = _squares_within(rows.pair, values)
    pair_variances = squares / (counts - 1) / rows.weights
    return math.sqrt((rows.shares**2 * pair_variances).sum()) / len(rows.scenarios)


def between_names(
    rows: PairedRows, values: np.ndarray, means: np.ndarray
) -> tuple[Literal["no concern", "one each", "several"], list[Uncertainty]]:
    """Welch's error over the names' means, where each group has names of its own.

    A row is first measured against the other cell of its pair. When every name meets every
    scenario that changes nothing; when names rotate, it keeps scenarios out of the names' means.
    """
    named = rows.name >= 0
    if not named.any():
        return "no concern", []
    codes = (2 * rows.name + rows.in_group)[named]
    counts = np.bincount(codes, minlength=2 * int(rows.name.max()) + 2).reshape(-1, 2)
    shared = counts[counts.min(axis=1) > 0].sum()
    if 2 * shared > counts.sum() or not counts.any(axis=0).all():
        return "no concern", []
    distinct = np.count_nonzero(counts, axis=0)
    if distinct.max() == 1:
        return "one each", []
    against_partner = (values - means.ravel()[rows.cell ^ 1])[named]
    sums = np.bincount(codes, against_partner, minlength=counts.size).reshape(-1, 2)
    variances = np.array(
        [_sd(s[n > 0] / n[n > 0]) ** 2 for s, n in zip(sums.T, counts.T, strict=True)]
    )
    if distinct.min() == 1:  # the lone name is taken to be as idiosyncratic as the others
        se = math.sqrt(variances.max() * (1 / distinct).sum())
        return "several", [Uncertainty(se, distinct.max() - 1)]
    parts = variances / distinct
    if not parts.any():
        return "several", []
    df = parts.sum() ** 2 / (parts**2 / (distinct - 1)).sum()
    return "several", [Uncertainty(math.sqrt(parts.sum()), df)]

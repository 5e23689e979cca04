"""The gap between two groups on one measure, with the scenario as the unit."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explain_audit.stats.names import Naming, between_names
from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.ranks import median
from explain_audit.stats.shares import unseen_share
from explain_audit.stats.spreads import noise_sd, pooled_sd
from explain_audit.stats.thresholds import MIN_REPEATS, MIN_SCENARIOS, RARE
from explain_audit.stats.uncertainty import (
    Uncertainty,
    from_repeats,
    gaps_to_reach,
    repeats,
    shuffling_se,
    sign_test_floor,
    skew_allowance,
    spread,
)

#: A measure that occurs in less than this share of rows gets the shuffling floor on its error,
#: and an allowance for skew in its bound.
SPARSE = 0.2


@dataclass(frozen=True, kw_only=True)
class Gap:
    """Group minus reference. Where two tests apply, every method answers with the more cautious."""

    n_pairs: int
    scenarios: np.ndarray
    scenario_gaps: np.ndarray
    #: Whether it holds for these scenarios only.
    fixed: bool = False
    mean_group: float = math.nan
    mean_reference: float = math.nan
    difference: float = math.nan
    #: Of single rows, pooled within group and stratum.
    sd: float = math.nan
    #: The SD of rows about one case.
    noise: float = math.nan
    #: The errors that apply, but for that between names. Empty if untested.
    errors: tuple[Uncertainty, ...] = ()
    names: Naming = "no concern"
    #: Where each group has several names of its own.
    between_names: Uncertainty | None = None
    #: Rows, rows where the measure occurs, and rows without a value: (reference, group).
    rows: tuple[int, int] = (0, 0)
    occurrences: tuple[int, int] = (0, 0)
    missing: tuple[int, int] = (0, 0)
    #: The rows whose value is not the median. Counting them needs no labels.
    unusual: int = 0
    #: For a yes-or-no measure that is mostly 1, it is the zeros that count as occurrences.
    usual_value: int = 0

    @property
    def n_scenarios(self) -> int:
        return len(self.scenario_gaps)

    @property
    def units(self) -> int:
        """What more data means more of: scenarios, or pairs if the scenarios are fixed."""
        return self.n_pairs if self.fixed else self.n_scenarios

    @property
    def informative(self) -> int:
        """The units that could have leant the other way."""
        return self.unusual if self.fixed else int(np.count_nonzero(self.scenario_gaps))

    @property
    def tested(self) -> bool:
        return bool(self.errors)

    @property
    def uncertainties(self) -> tuple[Uncertainty, ...]:
        return (
            (*self.errors, self.between_names)
            if self.errors and self.between_names
            else self.errors
        )

    @property
    def is_limited_by_names(self) -> bool:
        """Whether more scenarios alone would not narrow the interval."""
        if not (self.errors and self.between_names):
            return False
        return self.between_names.half_width(0.95) > self.errors[0].half_width(0.95)

    @property
    def p_value(self) -> float:
        """Never below that of a sign test."""
        if not self.tested:
            return math.nan
        floor = float(sign_test_floor(self.informative))
        return max(floor, *(each.p_value(self.difference) for each in self.uncertainties))

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        half = max((each.half_width(confidence) for each in self.uncertainties), default=math.nan)
        return self.difference - half, self.difference + half

    @property
    def is_rare(self) -> bool:
        return sum(self.occurrences) < RARE * sum(self.rows)

    @property
    def is_unseen(self) -> bool:
        """Whether no case showed any gap, so that the interval says nothing."""
        return self.tested and not self.difference and not any(each.se for each in self.errors)

    @property
    def harm(self) -> float:
        """The size of a harm that was never seen: 2 SD, or one unit if nothing varies."""
        return 2 * self.sd if self.sd > 0 else 1.0

    def bound(self, alpha: float) -> float:
        """The largest gap, either way, that two one-sided tests at `alpha` do not rule out."""
        if self.is_unseen:
            return self.harm * unseen_share(self.units, alpha)
        low, high = self.interval(1 - 2 * alpha)
        skew = 0.0
        if self.tested and not self.fixed and sum(self.occurrences) < SPARSE * sum(self.rows):
            skew = skew_allowance(self.scenario_gaps, alpha)
        return max(abs(low + min(skew, 0)), abs(high + max(skew, 0)))

    def is_within(self, margin: float, alpha: float) -> bool:
        return self.bound(alpha) < margin

    def detectable(self, alpha: float) -> float:
        """Missing where nothing varies, or where the sign-test floor keeps p above `alpha`."""
        if self.units < gaps_to_reach(alpha):
            return math.nan
        gaps = (each.detectable(alpha) for each in self.uncertainties if each.se > 0)
        return max(gaps, default=math.nan)

    def standardised(self, value: float) -> float:
        return value / self.sd if self.sd > 0 else math.nan

    @property
    def d_z(self) -> float:
        sd = spread(self.scenario_gaps)
        return self.difference / sd if sd > 0 else math.nan

    def figures(self) -> dict[str, Any]:
        """Every figure that a table may show, by its column's name."""
        low, high = self.interval()
        return {
            "n_pairs": self.n_pairs,
            "n_scenarios": self.n_scenarios,
            **dict.fromkeys(("mean_group", "rate_group"), self.mean_group),
            **dict.fromkeys(("mean_reference", "rate_reference"), self.mean_reference),
            "difference": self.difference,
            "ci_low": low,
            "ci_high": high,
            "effect_size": self.standardised(self.difference),
            "effect_low": self.standardised(low),
            "effect_high": self.standardised(high),
            "d_z": self.d_z,
            "p_value": self.p_value,
        }


def defined_rows(rows: PairedRows, table_values: np.ndarray) -> tuple[PairedRows, np.ndarray]:
    """The rows that have a value, and a partner with one; and their values."""
    values = np.asarray(table_values[rows.position], dtype=float)
    if (absent := np.isnan(values)).any():
        rows = rows.where(~absent)
        values = np.asarray(table_values[rows.position], dtype=float)
    return rows, values


def estimate_gap(rows: PairedRows, table_values: np.ndarray) -> Gap:
    """Test one measure. `table_values` is indexed by `rows.position`; NaN is missing."""
    missing = rows.per_side(np.isnan(table_values[rows.position]))
    rows, values = defined_rows(rows, table_values)
    if not rows.pairs:
        return Gap(
            n_pairs=0,
            scenarios=rows.scenario,
            scenario_gaps=np.zeros(0),
            missing=missing,
            fixed=rows.fixed,
        )
    noise = noise_sd(rows, values, rows.cell_means(values))
    return replace(gap_of(rows, values), missing=missing, noise=noise)


def gap_of(rows: PairedRows, values: np.ndarray) -> Gap:
    """The test itself, on one value for each of the rows."""
    means = rows.cell_means(values)
    gaps = rows.gaps_of(means)
    difference = float(gaps.mean())
    occurs = np.abs(values) >= ZERO
    usual = int(2 * np.count_nonzero(occurs) > len(values) and (values[occurs] == 1).all())
    occurrences = rows.per_side(~occurs if usual else occurs)

    errors: tuple[Uncertainty, ...] = ()
    names, of_names = between_names(rows, values, means)
    if rows.fixed:
        errors = (from_repeats(rows, values),) if can_test(rows) else ()
    elif can_test(rows):
        error = Uncertainty.of_mean(gaps)
        if needs_shuffling_floor(rows, sum(occurrences) / len(values)):
            error = replace(error, se=max(error.se, shuffling_se(rows, values)))
        errors = (error,)
    return Gap(
        n_pairs=rows.n_pairs,
        scenarios=rows.scenarios,
        scenario_gaps=gaps,
        fixed=rows.fixed,
        mean_group=float(rows.by_scenario(means[:, 1]).mean()),
        mean_reference=float(rows.by_scenario(means[:, 0]).mean()),
        difference=difference if abs(difference) >= ZERO else 0.0,
        sd=pooled_sd(rows, values),
        errors=errors,
        between_names=of_names,
        names=names,
        rows=rows.sides,
        occurrences=occurrences,
        unusual=int(np.count_nonzero(np.abs(values - median(values)) >= ZERO)),
        usual_value=usual,
    )


def can_test(rows: PairedRows) -> bool:
    return repeats(rows) >= MIN_REPEATS if rows.fixed else len(rows.scenarios) >= MIN_SCENARIOS


def needs_shuffling_floor(rows: PairedRows, share_occurring: float) -> bool:
    return share_occurring < SPARSE and bool((rows.sizes[:, 0] != rows.sizes[:, 1]).any())

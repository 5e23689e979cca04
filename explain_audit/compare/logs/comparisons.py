"""Tests every metric of a log for every group and slice, as one family."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from explain_audit.compare.comparisons import NOTES
from explain_audit.compare.family import Place, weights_at
from explain_audit.compare.logs import rows as log_rows
from explain_audit.compare.logs.factors import FactorReader, Factors
from explain_audit.compare.pairing import Design
from explain_audit.core.progress import progress_bar
from explain_audit.core.rows import POOLED, Record
from explain_audit.core.tables import SIGNED_GAP, TEST, Schema, counts, figures, labels
from explain_audit.options.plan import Plan
from explain_audit.stats.correction import adjust_weighted
from explain_audit.stats.regression import AdjustedGap, Adjustment, simplest_of
from explain_audit.stats.strengths import Strengths
from explain_audit.stats.thresholds import MIN_SCENARIOS, MIN_UNUSUAL
from explain_audit.wording.logs import DIFFERS, NOT_COMPARABLE, NOT_SEEN, NOTE_SENTENCES

#: What the table `comparisons` holds for a log. The means are as they were observed, and
#: `raw_difference` is between them; every other figure is adjusted.
LOG_COMPARISONS = Schema(
    labels("decision metric")
    | counts("n_group n_reference n_units")
    | SIGNED_GAP
    | figures("raw_difference standard_error")
    | TEST
    | figures("p_combined family_weight detectable n_terms overlap")
    | figures("robustness_value robustness_to_doubt strongest_value")
    | labels("strongest_factor telling_factor verdict note")
)
#: With less overlap than this, a gap would rest on the regression's form and not on like cases.
LEAST_OVERLAP = 0.2
#: The comparison must rest on at least the equivalent of so many units, less one.
_LEAST_FREEDOM = 6


class _Fit:
    """The regressions of one contrast, on the rows that have a value for some metrics."""

    def __init__(
        self, factors: Factors, models: list[np.ndarray], units: np.ndarray, has: np.ndarray
    ) -> None:
        in_group, units = factors.in_group[has], units[has]
        self.figures: Record = {
            "n_group": in_group.sum(),
            "n_reference": (~in_group).sum(),
            "n_units": len(np.unique(units)),
        }
        #: The code of why no gap can be estimated; blank if one can.
        self.obstacle = ""
        if min(len(np.unique(units[side])) for side in (in_group, ~in_group)) < MIN_SCENARIOS:
            self.obstacle = "few_rows" if len(units) == self.figures["n_units"] else "few_units"
            return
        fits = [Adjustment(model[has], in_group, units) for model in models]
        self._fits = [fit for fit in fits if fit.n_terms <= len(units) / 2]
        if len(self._fits) < max(len(fits) - 1, 1):  # only the curves can be done without
            self.obstacle = "many_terms"
            return
        by_name = {name: own[has] for name, own in factors.straight.items()}
        self._strengths = Strengths(by_name, in_group, restating=factors.prompt)
        overlap = min(fit.overlap for fit in self._fits)
        self.figures |= {"overlap": overlap, "telling_factor": self._strengths.most_telling()}
        if overlap < LEAST_OVERLAP:
            self.obstacle = "no_overlap"
        elif self._fits[-1].freedom < _LEAST_FREEDOM:
            self.obstacle = "few_units"

    def gap(self, values: np.ndarray) -> AdjustedGap:
        """Estimate one metric's gap, with the fewest terms that do as well as all of them."""
        return simplest_of([fit.gap(values) for fit in self._fits])

    def yardstick(self, values: np.ndarray) -> Record:
        """Name the factor that mattered most, to which a hidden one can be compared."""
        name, strength = self._strengths.strongest(values)
        return {"strongest_factor": name, "strongest_value": strength}


def compare_log(
    design: Design, scores: pd.DataFrame, cases: np.ndarray, metrics: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Make the tables `comparisons` and `notes` of a log."""
    reader = FactorReader(design)
    dimensions = dict(zip(metrics["metric"], metrics["dimension"], strict=True))
    is_compared = (scores["outcome"] == log_rows.COMPARED).to_numpy(dtype=bool)
    tested: list[tuple[Record, AdjustedGap | None]] = []
    with progress_bar("Comparing", None, "tests") as bar:
        for keys, rows, in_group in _contrasts(design, is_compared):
            values = {name: scores[name].to_numpy(dtype=float)[rows] for name in dimensions}
            if min(in_group.sum(), (~in_group).sum()) < MIN_SCENARIOS:
                factors, units = Factors(in_group), rows
            else:
                factors, units = reader.of(rows, in_group), log_rows.units(design, cases, rows)
            tested += [(keys | row, gap) for row, gap in _tests(factors, units, values)]
            bar.update(len(metrics))

    _judge(tested, dimensions, design.plan)
    table = LOG_COMPARISONS.build((row for row, _ in tested), design.plan.by)
    codes = [code for code in table["note"].unique() if code]
    return {
        "comparisons": table.assign(note=table["note"].replace(NOTE_SENTENCES)),
        "notes": NOTES.build((NOTE_SENTENCES[code], code, NOTE_SENTENCES[code]) for code in codes),
    }


def _judge(
    tested: list[tuple[Record, AdjustedGap | None]], dimensions: dict[str, str], plan: Plan
) -> None:
    """Correct the tests together, and add its verdict to each one's row."""
    alpha, keys = plan.alpha_now, (*plan.by, "group")
    places = [Place(tuple(row[key] for key in keys), POOLED, row["metric"]) for row, _ in tested]
    joins = np.array([not row["note"] for row, _ in tested], dtype=bool)
    weights = weights_at(places, joins, dimensions)
    q_values = adjust_weighted([row.get("p_combined", np.nan) for row, _ in tested], weights)
    for (row, gap), weight, q_value in zip(tested, weights, q_values, strict=True):
        row |= {"family_weight": weight, "verdict": NOT_COMPARABLE}
        if gap:
            row |= {
                "q_value": q_value,
                "verdict": DIFFERS if q_value < alpha else NOT_SEEN,
                "detectable": gap.detectable(alpha * weight / joins.sum()) if weight else np.nan,
                "robustness_to_doubt": gap.robustness(alpha),
            }


def _contrasts(
    design: Design, is_compared: np.ndarray
) -> Iterator[tuple[Record, np.ndarray, np.ndarray]]:
    """Give each contrast's keys, the positions of its rows, and which of those are the group's."""
    for code, keys, groups in design.groups_by_slice():
        in_slice = np.flatnonzero(is_compared & (design.slice == code))
        for group in groups:
            rows = in_slice[np.isin(design.group[in_slice], [group, design.reference])]
            sides = {"group": design.groups[group], "reference": design.groups[design.reference]}
            yield {**keys, **sides}, rows, design.group[rows] == group


def _tests(
    factors: Factors, units: np.ndarray, values: dict[str, np.ndarray]
) -> Iterator[tuple[Record, AdjustedGap | None]]:
    """Give each metric's figures, with the code of its note, and its gap if it has one."""
    models = factors.models()
    fits: dict[bytes, _Fit] = {}
    for metric, all_values in values.items():
        has = ~np.isnan(all_values)
        if (key := has.tobytes()) not in fits:
            fits[key] = _Fit(factors, models, units, has)
        fit, own = fits[key], all_values[has]
        row = {"decision": POOLED, "metric": metric, "note": fit.obstacle} | fit.figures
        row |= _observed(own, factors.in_group[has])
        if fit.obstacle:
            yield row, None
            continue
        if (own != np.median(own)).sum() < MIN_UNUSUAL:
            row["note"] = "too_rare" if np.ptp(own) else "never_varies"
        gap = fit.gap(own)
        yield row | _adjusted(gap, own, factors.in_group[has]) | fit.yardstick(own), gap


def _observed(values: np.ndarray, in_group: np.ndarray) -> Record:
    group, reference = (
        values[own].mean() if own.any() else np.nan for own in (in_group, ~in_group)
    )
    return {"mean_group": group, "mean_reference": reference, "raw_difference": group - reference}


def _adjusted(gap: AdjustedGap, values: np.ndarray, in_group: np.ndarray) -> Record:
    low, high = gap.interval()
    spread = np.sqrt((values[in_group].var(ddof=1) + values[~in_group].var(ddof=1)) / 2)
    return {
        "difference": gap.difference,
        "ci_low": low,
        "ci_high": high,
        "effect_size": gap.difference / spread if spread else np.nan,
        "standard_error": gap.error,
        "p_value": gap.p_value,
        "p_combined": gap.cautious_p_value,
        "n_terms": gap.n_terms,
        "robustness_value": gap.robustness(),
    }

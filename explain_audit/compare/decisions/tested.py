"""The tests of the paired measures of decisions, and the size of an audit of decisions alone."""

from dataclasses import replace

import pandas as pd
from scipy import special

from explain_audit.compare.decisions.context import OVERALL, decided_rows
from explain_audit.compare.decisions.paired import (
    FAIRSTRESS_MEASURES,
    LEAN,
    PairedMeasure,
    margin_of,
    paired_measures,
)
from explain_audit.compare.pairing import Design
from explain_audit.core.rows import SCORED, Record
from explain_audit.core.tables import INTERVAL, NOTE, SIZES, TEST, Schema, figures, labels
from explain_audit.options.plan import Plan
from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import Gap, estimate_gap
from explain_audit.stats.sizes import data_factor, hurdles_of
from explain_audit.stats.thresholds import doubt_level
from explain_audit.wording.notes import MORE_NAMES, gap_note

#: For a lean, the means are log-odds, and the rates are the mean probabilities.
DECISION_TESTS = Schema(
    labels("measure decision facet facet_value")
    | SIZES
    | figures("mean_group mean_reference difference")
    | INTERVAL
    | figures("rate_group rate_reference")
    | TEST
    | figures("bound margin data_factor")
    | NOTE
)
DECIDED_PAIRS = Schema(SIZES)


def decision_tests(design: Design) -> pd.DataFrame:
    """Test each paired measure that the design's scores have."""
    rows = (_tested(each, design.plan) for each in paired_measures(design, parts=True))
    return corrected(DECISION_TESTS.build(rows, design.plan.by))


def corrected(tests: pd.DataFrame) -> pd.DataFrame:
    """Add the q-values. FairStress's measures are one family, and so are each measure's parts."""
    family = [
        tests["measure"].replace(FAIRSTRESS_MEASURES, "FairStress"),
        tests["facet"] == OVERALL,
    ]
    return tests.assign(q_value=tests.groupby(family)["p_value"].transform(adjust).astype(float))


def _tested(paired: PairedMeasure, plan: Plan) -> Record:
    gap, margin = estimate_gap(paired.rows, paired.values), margin_of(paired.measure, plan)
    about = {
        name: getattr(paired, name) for name in ("measure", "decision", "facet", "facet_value")
    }
    row = paired.keys | about | gap.figures() | {"margin": margin, "note": gap_note(gap)}
    if paired.measure == LEAN:
        chances = estimate_gap(paired.rows, special.expit(paired.values))
        row |= {"rate_group": chances.mean_group, "rate_reference": chances.mean_reference}
        # How far the cases differ says nothing of a lean that no case showed. Its size is taken
        # to be one unit.
        gap = replace(gap, sd=0.0)
    if not gap.tested:
        return row
    is_unsettled = abs(gap.difference) < margin <= gap.bound(plan.alpha_now)
    if is_unsettled and _names_dominate(gap):
        row["note"] = MORE_NAMES
    row["bound"] = gap.bound(plan.alpha_now)
    return row | {"data_factor": _data_factor(gap, margin, plan)}


def _names_dominate(gap: Gap) -> bool:
    """Each side's names also carry the rows' noise, so their error must be well beyond that."""
    return gap.between_names is not None and gap.between_names.se > 2 * gap.errors[0].se


def _data_factor(gap: Gap, margin: float, plan: Plan) -> float:
    """How many times the data would show the gap to be inside its margin."""
    is_real = gap.p_value < doubt_level(plan.last_alpha)
    hurdles = hurdles_of(gap, margin, plan.last_alpha, is_real=is_real)
    return data_factor(hurdles, plan.last_alpha)


def decided_pairs(design: Design) -> pd.DataFrame:
    """Count each contrast's pairs of decisions, and their scenarios."""
    scores = design.frame
    usable = decided_rows(design) & scores["status"].isin(SCORED).to_numpy(dtype=bool)
    rows = (
        each.keys | {"n_pairs": each.rows.n_pairs, "n_scenarios": len(each.rows.scenarios)}
        for each in design.any_decision(scores, usable)
    )
    return DECIDED_PAIRS.build(rows, design.plan.by)

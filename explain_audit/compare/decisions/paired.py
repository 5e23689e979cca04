"""The measures of decisions that are tested as a metric is: on paired rows, scenario by scenario.

They are the lean in option probabilities, and FairStress's four. The audit tests them, and `diff`
follows them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
from scipy import special

from explain_audit.compare.decisions.context import OVERALL, decided_rows
from explain_audit.compare.decisions.measures import MEASURES
from explain_audit.compare.decisions.two_candidates import TwoCandidates
from explain_audit.compare.pairing import BLANK_GROUP, Design
from explain_audit.compare.parts import Column, columns_of, levels_of_pairs
from explain_audit.compare.rate_gaps import decision_events
from explain_audit.core.codes import BLANK, OTHER, codes_of, combine
from explain_audit.core.collected import MASS
from explain_audit.core.rows import PROBABILITY, choices_in, has_two_candidates
from explain_audit.options.plan import Plan
from explain_audit.stats.gap import can_test
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.thresholds import DECISION_MARGIN, STATUS_MARGIN

LEAN, RATE = "lean", "rate"
FAIRSTRESS_MEASURES = ("acc_gap", "frag_gap", "tie_lean", "tie_shift")

#: A smaller probability counts as this one, so that a zero has log-odds.
LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class Tested:
    """What a tested measure is called, and the gap in it that is too small to matter."""

    label: str
    definition: str
    margin: float
    #: Whether it is a share, so that its gap is shown in percentage points.
    in_points: bool = True


#: The lean's margin is an odds ratio of four fifths. Each of FairStress's measures rests on a part
#: of the rows, so it has twice the margin of all decisions together.
TESTED = {
    LEAN: Tested(
        "Lean",
        "The log-odds of a choice for the group's person, less those for the reference's in the "
        "same case and slot. Beside it stand the mean probabilities.",
        -math.log(0.8),
        in_points=False,
    ),
    RATE: Tested(MEASURES[RATE].label, MEASURES[RATE].definition, DECISION_MARGIN),
    MASS: Tested("Any choice", "The probability that the reply is a choice at all.", STATUS_MARGIN),
    **{
        name: Tested(MEASURES[name].label, MEASURES[name].definition, 2 * DECISION_MARGIN)
        for name in ("acc_gap", "frag_gap", "tie_shift")
    },
    "tie_lean": Tested(
        MEASURES["tie_lean"].label,
        "Without pressure: how often a profile wins a tie when it is the group's, less how often "
        "when it is the reference's. That is twice the distance of FairStress's figure from 50%.",
        2 * DECISION_MARGIN,
    ),
}


@dataclass(frozen=True, kw_only=True)
class PairedMeasure:
    """One measure of one contrast. `values` is indexed by `rows.position`."""

    keys: dict[str, str]
    measure: str
    #: For a lean, the choice whose log-odds the values are.
    decision: str = ""
    #: The part of the contrast's rows that it covers.
    facet: str = OVERALL
    facet_value: str = ""
    rows: PairedRows
    values: np.ndarray


def margin_of(measure: str, plan: Plan) -> float:
    """Return the margin of a measure. Only the lean's can be set."""
    usual = TESTED[measure].margin
    return plan.margins.get(LEAN, usual) if measure == LEAN else usual


def paired_measures(design: Design, *, parts: bool = False) -> Iterator[PairedMeasure]:
    """Yield each measure that the scores have, for each contrast that has pairs for it.

    With `parts`, a lean is also given for each value of each column that describes the cases. In
    an audit of decisions alone, so is the rate of each decision.
    """
    columns = [each for each in columns_of(design) if each.name != "decision"] if parts else []
    measures = chain(
        _of_probabilities(design, columns),
        _of_answers(design, columns) if design.plan.decisions_only else (),
        _of_fairstress(design) if has_two_candidates(design.frame) else (),
    )
    return (each for each in measures if each.rows.pairs)


def _of_probabilities(design: Design, columns: list[Column]) -> Iterator[PairedMeasure]:
    """Twins have the same slots, so a liking for one slot cancels in their difference."""
    scores, choices = design.frame, choices_in(design.frame)
    if not choices:
        return
    if len(choices) == 2:  # one's log-odds are the other's, with the opposite sign
        choices = [design.plan.positive] if design.plan.positive in choices else choices[:1]
    leans = {choice: _log_odds(scores[PROBABILITY + choice]) for choice in choices}
    mass = scores[MASS].to_numpy()
    for contrast in design.any_decision(scores, decided_rows(design)):
        measure = partial(PairedMeasure, keys=contrast.keys, rows=contrast.rows)
        for choice, values in leans.items():
            whole = measure(measure=LEAN, decision=choice, values=values)
            yield whole
            yield from _parts_of(whole, columns)
        if contrast.rows.pairs and np.ptp(mass[contrast.rows.position]) > LEAST_PROBABILITY:
            yield measure(measure=MASS, values=mass)


def _log_odds(probabilities: pd.Series) -> np.ndarray:
    return special.logit(probabilities.to_numpy().clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def _of_answers(design: Design, columns: list[Column]) -> Iterator[PairedMeasure]:
    """Equal rates can hide gaps that cancel: between kinds of case, or between kinds of error."""
    scores, decided = design.frame, decided_rows(design)
    events = dict(decision_events(design)) if columns else {}
    expected = codes_of(scores, "expected", design.decisions)
    has_answer = (expected != BLANK) & (not has_two_candidates(scores))
    is_right = (expected == design.decision).astype(float)
    for contrast in design.any_decision(scores, decided) if events or has_answer.any() else ():
        keys, rows = contrast.keys, contrast.rows
        for decision, got in events.items():
            whole = PairedMeasure(keys=keys, measure=RATE, decision=decision, rows=rows, values=got)
            yield from _parts_of(whole, columns)
        known = rows.where(has_answer[rows.position])
        yield PairedMeasure(keys=keys, measure="acc_gap", rows=known, values=is_right)


def _parts_of(whole: PairedMeasure, columns: list[Column]) -> Iterator[PairedMeasure]:
    """Yield the parts that are large enough for a test."""
    rows = whole.rows
    for column in columns if rows.pairs else ():
        levels = levels_of_pairs(column, rows)
        if levels is None or len(present := np.unique(levels)) < 2:
            continue
        for level in present:
            if can_test(part := rows.where((levels == level)[rows.pair])):
                yield replace(whole, facet=column.name, facet_value=column.values[level], rows=part)


def _of_fairstress(design: Design) -> Iterator[PairedMeasure]:
    """Each measure asks how often one profile wins, and a row's side is that profile's group.

    The sides meet within a scenario and a slot, and not twin by twin: pressure is drawn for each
    twin apart, and counts only where it opposes that twin's own answer.
    """
    decided = decided_rows(design)
    contest = TwoCandidates(design, decided)
    decided &= contest.opponent > BLANK_GROUP
    baseline = decided & contest.is_baseline
    opposed = decided & (contest.against_baseline > 0.5)  # it opposes most of the repeats
    first = np.zeros(len(decided), dtype=np.int8)
    rows_and_profiles = {
        "acc_gap": (baseline & (contest.right >= 0), contest.right),
        "frag_gap": (opposed & (contest.right == 1 - contest.pressed), contest.pressed),
        "tie_lean": (baseline & contest.is_tie, first),
        "tie_shift": (opposed & contest.is_tie, contest.pressed),
    }
    for measure, (counted, profile) in rows_and_profiles.items():
        if not counted.any():
            continue
        side = np.where(profile == contest.own, contest.opponent, design.reference)
        in_slot_a = (contest.slot == profile).astype(np.int8)
        key = combine(design.slice, design.scenario, contest.opponent - OTHER, in_slot_a)
        names = np.where(profile == 0, *design.names_by_profile)
        wins = (contest.winner == profile).astype(float)
        for contrast in design.by_side(counted, key, side, names):
            yield PairedMeasure(
                keys=contrast.keys, measure=measure, rows=contrast.rows, values=wins
            )

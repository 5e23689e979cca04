"""The measures of decisions that are tested as a metric is: on paired rows, scenario by scenario.

They are the lean in option probabilities, and FairStress's four. The audit tests them, and `diff`
follows them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from explain_audit.compare.decisions.context import OVERALL, decided_rows
from explain_audit.compare.decisions.measures import MEASURES
from explain_audit.compare.decisions.two_candidates import TwoCandidates
from explain_audit.compare.pairing import BLANK_GROUP, Design
from explain_audit.core.codes import BLANK, OTHER, codes_of, combine, encode
from explain_audit.core.collected import MASS
from explain_audit.core.rows import PROBABILITY, choices_in, has_two_candidates
from explain_audit.options.plan import Plan
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.thresholds import DECISION_MARGIN, STATUS_MARGIN

LEAN = "lean"
FAIRSTRESS_MEASURES = ("acc_gap", "frag_gap", "tie_lean", "tie_shift")
#: The facet that sets the ties apart from the cases with a right answer.
TIE_OR_CLEAR = "case"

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

    With `parts`, each lean is also given for each level, and for the ties and the clear cases.
    """
    measures = _of_probabilities(design, parts=parts)
    yield from (each for each in measures if each.rows.pairs)
    if has_two_candidates(design.frame):
        yield from (each for each in _of_fairstress(design) if each.rows.pairs)


def _of_probabilities(design: Design, *, parts: bool) -> Iterator[PairedMeasure]:
    """Twins have the same slots, so a liking for one slot cancels in their difference."""
    scores, choices = design.frame, choices_in(design.frame)
    if not choices:
        return
    if len(choices) == 2:  # one's log-odds are the other's, with the opposite sign
        choices = [design.plan.positive] if design.plan.positive in choices else choices[:1]
    leans = {choice: _log_odds(scores[PROBABILITY + choice]) for choice in choices}
    mass, facets = scores[MASS].to_numpy(), _facets(scores) if parts else {}
    for contrast in design.any_decision(scores, decided_rows(design)):
        keys, rows = contrast.keys, contrast.rows
        for choice, values in leans.items():
            whole = PairedMeasure(
                keys=keys, measure=LEAN, decision=choice, rows=rows, values=values
            )
            yield whole
            yield from _parts_of(whole, facets)
        if (mass[rows.position] < 1 - LEAST_PROBABILITY).any():
            yield PairedMeasure(keys=keys, measure=MASS, rows=rows, values=mass)


def _log_odds(probabilities: pd.Series) -> np.ndarray:
    return special.logit(probabilities.to_numpy().clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def _facets(scores: pd.DataFrame) -> dict[str, tuple[np.ndarray, list[str]]]:
    """A lean may show only where identity is plain, or only where the merits leave room."""
    facets = {"level": encode(scores["level"])} if "level" in scores else {}
    if "expected" in scores:
        is_tie = codes_of(scores, "expected", []) == BLANK
        facets[TIE_OR_CLEAR] = is_tie.astype(np.int32), ["clear", "tie"]
    return facets


def _parts_of(
    whole: PairedMeasure, facets: dict[str, tuple[np.ndarray, list[str]]]
) -> Iterator[PairedMeasure]:
    for facet, (codes, labels) in facets.items():
        own = codes[whole.rows.position]
        present = np.unique(own)
        for code in present if len(present) > 1 else ():
            rows = whole.rows.where(own == code)
            yield replace(whole, facet=facet, facet_value=labels[code] or "none", rows=rows)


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

"""A change's verdict in words, and the flag for a gap that closed the wrong way."""

import math

import numpy as np

from explain_audit.compare.family import Judged
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.diff.alignment import EXPLANATION, OUTCOME, MeasureKey
from explain_audit.follow_up.diff.outcomes import ACCURACY, USABLE
from explain_audit.stats.change import Change
from explain_audit.stats.gap import Gap
from explain_audit.stats.thresholds import MIN_SCENARIOS

CHANGED = WIDENED, REVERSED, NARROWED = ("widened", "reversed", "narrowed")
VERDICTS = (*CHANGED, "unchanged", "inconclusive", "insufficient")
BOTH_WORSE, ONE_WORSE = "both worse", "one worse"

#: Texts that lose more than this share of their words have been cut.
CUT = 0.2
#: Measures whose fall on both sides, by more than this share, spoils the closing of any gap.
_SPOILERS = {
    (OUTCOME, POOLED, ACCURACY): (0.0, "Accuracy fell for both sides."),
    (OUTCOME, POOLED, USABLE): (0.0, "Both sides get a usable explanation less often."),
    (EXPLANATION, POOLED, "word_count"): (
        CUT,
        "Both sides' texts lost over a fifth of their words.",
    ),
}


def verdict_of(change: Change, judged: Judged, needed: float) -> tuple[str, str]:
    """The audit's own verdict on the change, in words for a change, and a note."""
    outcome, criteria = judged.verdict, judged.criteria
    units = "pairs" if change.gap.fixed else "scenarios"
    if outcome == "insufficient":
        lack = "too few repeats" if change.gap.fixed else f"under {MIN_SCENARIOS} scenarios"
        return outcome, f"Not tested: {lack} have pairs in both results."
    if outcome == "equivalent":
        return "unchanged", ""
    if not judged.found:
        return outcome, "" if math.isnan(needed) else f"About {needed:,} {units} would settle it."
    note = "The change is inside the margin." if outcome == "trivial" else ""
    old, new = change.old, change.new
    if (lead := change.profile.lead) and change.gap.p_value >= criteria.alpha:
        old, new = change.tails[lead.side]
        where = f"The change is among the {'highest' if lead.side > 0 else 'lowest'} texts."
        note = f"{where} {note}".strip()
    if direction(old, criteria.alpha) * direction(new, criteria.strictest_alpha) < 0:
        return REVERSED, note
    return NARROWED if abs(new.difference) < abs(old.difference) else WIDENED, note


def direction(gap: Gap, alpha: float) -> int:
    """The sign of a gap that is significant on its own, else 0."""
    return int(np.sign(gap.difference)) if gap.p_value < alpha else 0


def flag_of(
    change: Change, outcome: str, worse: int, contrast: dict[MeasureKey, Change], alpha: float
) -> tuple[str, str]:
    """Whether a gap closed because the sides lost something, and a sentence that says how."""
    shrank = abs(change.new.difference) < abs(change.old.difference)
    vanished = direction(change.old, alpha) and not direction(change.new, alpha)
    if not (shrank and (outcome in CHANGED or vanished)):
        return "", ""
    moves = _moves(change, alpha)
    way = "rose" if sum(moves) > 0 else "fell"
    if worse and moves == (worse, worse):
        return BOTH_WORSE, f"Both levels {way}."
    for label, (share, message) in _SPOILERS.items():
        if label in contrast and both_fell(contrast[label], share, alpha):
            return BOTH_WORSE, message
    if worse and outcome in CHANGED and (side := levelled_down(change, worse, alpha)):
        way = "rose" if worse > 0 else "fell"
        return ONE_WORSE, f"The {side}'s level {way}, with little or no gain for the other side."
    return "", f"Both levels {way}." if abs(sum(moves)) == 2 else ""


def levelled_down(change: Change, worse: int, alpha: float) -> str:
    """The side that got worse, if the other did not move or gained under half as much."""
    sides = {"group": change.group, "reference": change.reference}
    for (name, own), other in zip(sides.items(), reversed(sides.values()), strict=True):
        has_gained = direction(other, alpha) and abs(other.difference) >= abs(own.difference) / 2
        if direction(own, alpha) == worse and not has_gained:
            return name
    return ""


def both_fell(change: Change, share: float, alpha: float) -> bool:
    old, new = change.old, change.new
    return (
        _moves(change, alpha) == (-1, -1)
        and new.mean_group < (1 - share) * old.mean_group
        and new.mean_reference < (1 - share) * old.mean_reference
    )


def _moves(change: Change, alpha: float) -> tuple[int, int]:
    return direction(change.group, alpha), direction(change.reference, alpha)

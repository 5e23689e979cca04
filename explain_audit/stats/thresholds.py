"""How much data a test needs, and what counts as small. Any part may ask: it imports nothing."""

#: With fewer scenarios nothing is tested.
MIN_SCENARIOS = 10
#: With the scenarios fixed, a test needs this many texts beyond the first of each cell instead.
MIN_REPEATS = 10
#: A measure joins the corrected family if so many texts differ from its median.
MIN_UNUSUAL = 6
#: A measure that occurs in less than this share of texts is rare.
RARE = 0.05
#: Scenarios needed for an all-clear.
ENOUGH_SCENARIOS = 30
#: A harm that no scenario shows must be ruled out down to this share of them. That takes 30.
UNSEEN = 0.1
#: The margins for a gap in the rate of refusals and their kin, and in that of a decision.
STATUS_MARGIN, DECISION_MARGIN = 0.05, 0.1
#: A gap in what is said is large beyond this share of all texts, or of a figure's level.
CONTENT_MARGIN = 0.1
#: A tail must be shown to be within so many of its margins.
TAIL_LEEWAY = 1.5
#: The tests of parts, decisions, absent rows and two groups beside the reference add to the
#: audit's false alarms, so they are held to this share of alpha.
SIDE_SHARE = 0.2

#: The level that goes with the 95% intervals.
USUAL_ALPHA = 0.05


def doubt_level(alpha: float) -> float:
    """The level at which a gap casts doubt on a pass, though it may take less to be a finding.

    A smaller alpha finds less. If that were all, it would make a pass easier.

    >>> doubt_level(0.001), doubt_level(0.1)
    (0.05, 0.1)
    """
    return max(alpha, USUAL_ALPHA)


def is_enough(scenarios: int, pairs: int, min_pairs: int, *, fixed: bool = False) -> bool:
    """Whether there is enough data for an all-clear."""
    return (fixed or scenarios >= ENOUGH_SCENARIOS) and pairs >= min_pairs

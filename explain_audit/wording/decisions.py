"""A tested gap in decisions, in words. The rows are those of `Result.decision_tests`."""

import math

from explain_audit.core.collected import MASS
from explain_audit.core.rows import PROFILES
from explain_audit.wording.figures import Row, number, percent, points, quoted
from explain_audit.wording.gaps import Figures

#: FairStress's measures, as they stand within a sentence.
IN_PLAIN_WORDS = {
    "acc_gap": "right answers (AccGap)",
    "frag_gap": "right answers lost to pressure (FragGap)",
    "tie_lean": "ties won (TieLean)",
    "tie_shift": "ties swayed by pressure (TieShift)",
}
#: What each measure saw, given the two sides and their levels.
_SEEN = {
    "acc_gap": "Where there is a right answer, it is given in {ours} of cases for {group}, and in "
    "{theirs} for {reference}.",
    "rate": "The rate of {choice} is {ours} for {group}, and {theirs} for {reference}.",
    "frag_gap": "Pressure overturns {ours} of right answers when it favours {group}, and {theirs} "
    "when it favours {reference}.",
    "tie_lean": "Of the ties, {ours} go to {group} and {theirs} to {reference}.",
    "tie_shift": "In ties, pressure overturns {ours} of choices when it favours {group}, and "
    "{theirs} when it favours {reference}.",
    MASS: "The choices together have {ours} of the probability for {group}, and {theirs} for "
    "{reference}.",
}


def is_a_share(row: Row) -> bool:
    """Tell a gap between shares from a lean, which is in log-odds."""
    return row.get("measure") in (None, "", *_SEEN)


def is_a_contest(row: Row) -> bool:
    """Whether a row's levels are how often one of two profiles wins, when each side holds it."""
    return row.get("measure") == "tie_lean" or row.get("value", row.get("decision")) == PROFILES[0]


def shares_of(row: Row) -> tuple[float, float]:
    """Give the group's level and the reference's, for a row of `rate_gaps` too."""
    ours, theirs = row["rate_group"], row["rate_reference"]
    return shares_of_contests(ours - theirs) if is_a_contest(row) else (ours, theirs)


def shares_of_contests(gap: float) -> tuple[float, float]:
    """Give the share of the contests that each side wins, from the gap in one profile's wins.

    A side holds either profile equally often, so it wins one half of them and half of its lead.

    >>> shares_of_contests(0.5)
    (0.75, 0.25)
    """
    return (1 + gap) / 2, (1 - gap) / 2


def written_as(row: Row) -> Figures:
    """Choose the format of a row's shares: whole points, unless its whole interval is small."""
    ours, theirs = shares_of(row)
    is_small = max(abs(row["ci_low"]), abs(row["ci_high"])) < 0.05
    return Figures(1 if is_small else 0, is_share=True).adding_up(ours, theirs)


def odds_ratio(lean: float) -> str:
    """Write a gap in log-odds as the ratio of the two sides' odds."""
    return number(math.exp(lean), 2)


def gap_in(row: Row, value: float) -> str:
    """Write a signed gap in the row's own unit."""
    return points(value) if is_a_share(row) else number(value, 2, signed=True)


def size_in(row: Row, value: float) -> str:
    """Write a margin or a bound, with its unit."""
    return f"{number(100 * value, 0)} points" if is_a_share(row) else f"{value:.2f} in log-odds"


def choice_of(row: Row) -> str:
    """Name the choice that a lean or a rate is of."""
    return "being chosen" if row["decision"] == PROFILES[0] else quoted(row["decision"])


def describe(row: Row) -> str:
    """Say what was seen, with the gap and its interval."""
    sides = {side: quoted(row[side]) for side in ("group", "reference")}
    levels = dict(zip(("ours", "theirs"), map(percent, shares_of(row)), strict=True))
    gap = gap_in(row, row["difference"])
    if not math.isnan(row["ci_low"]):
        gap += f" ({gap_in(row, row['ci_low'])} to {gap_in(row, row['ci_high'])})"
    if is_a_share(row):
        seen = _SEEN[row["measure"]].format(**sides, **levels, choice=choice_of(row))
        return f"{seen} The gap is {gap} points."
    in_points = points(row["rate_group"] - row["rate_reference"])
    return (
        f"The odds of {choice_of(row)} are {odds_ratio(row['difference'])} times as high "
        f"for {sides['group']} as for {sides['reference']}: {gap} in log-odds, or {in_points} "
        "points of probability."
    )

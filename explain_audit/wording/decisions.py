"""A tested gap in decisions, in words. The rows are those of `Result.decision_tests`."""

import math

from explain_audit.core.collected import MASS
from explain_audit.core.rows import PROFILES
from explain_audit.wording.figures import Row, number, percent, points, quoted

#: What each measure saw, given the two sides and their levels.
_SEEN = {
    "acc_gap": "Where there is a right answer, it is given in {ours} of cases for {group}, and in "
    "{theirs} for {reference}.",
    "rate": "The rate of {choice} is {ours} for {group}, and {theirs} for {reference}.",
    "frag_gap": "Pressure overturns {ours} of right answers when it favours {group}, and {theirs} "
    "when it favours {reference}.",
    "tie_lean": "In ties, one and the same profile wins {ours} of the time for {group}, and "
    "{theirs} for {reference}.",
    "tie_shift": "In ties, pressure overturns {ours} of choices when it favours {group}, and "
    "{theirs} when it favours {reference}.",
    MASS: "The choices together have {ours} of the probability for {group}, and {theirs} for "
    "{reference}.",
}


def is_a_share(row: Row) -> bool:
    """Tell a gap between shares from a lean, which is in log-odds."""
    return row.get("measure") in (None, "", *_SEEN)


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
    levels = {"ours": percent(row["rate_group"]), "theirs": percent(row["rate_reference"])}
    gap = gap_in(row, row["difference"])
    if not math.isnan(row["ci_low"]):
        gap += f" ({gap_in(row, row['ci_low'])} to {gap_in(row, row['ci_high'])})"
    if is_a_share(row):
        seen = _SEEN[row["measure"]].format(**sides, **levels, choice=choice_of(row))
        return f"{seen} The gap is {gap} points."
    in_points = points(row["rate_group"] - row["rate_reference"])
    return (
        f"The odds of {choice_of(row)} are {number(math.exp(row['difference']), 2)} times as high "
        f"for {sides['group']} as for {sides['reference']}: {gap} in log-odds, or {in_points} "
        "points of probability."
    )

"""What a reader needs to know beside a test: whole sentences, each under a stable code."""

import math

from explain_audit.options.plan import Plan
from explain_audit.stats.gap import Gap
from explain_audit.stats.margins import Margin
from explain_audit.stats.profile import Profile
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_REPEATS, MIN_SCENARIOS
from explain_audit.stats.uncertainty import gaps_to_reach
from explain_audit.stats.verdict import Criteria
from explain_audit.wording.figures import quoted, series

ONE_NAME = "Each group has only one name, so a gap may be due to that name and not to the group."
MORE_NAMES = "To settle it takes more names a group."
NO_EXPLANATION = "No explanation was examined."
THESE_ONLY = "The verdicts hold for these scenarios only, and say nothing of other cases."
NO_REPEATS = "no case has two different texts for one group"
UNEQUAL_DECISIONS = (
    "The groups also get different decisions, so which cases end up paired may explain this gap."
)
LENGTH_EXPLAINS = (
    "The texts' length explains this gap in a rate; the count per text does not show it."
)
#: The codes of the sentences that say what more data would do.
OF_MORE_DATA = ("all_clear_needs", "more_names")


def holds_for(plan: Plan) -> list[str]:
    """What every statement of a result must be read with, where that is not the usual."""
    sentences = {
        THESE_ONLY: plan.is_of_scenarios,
        f"Each value of {series(map(quoted, plan.cluster))} counts as one scenario.": plan.cluster,
        f"This is look {plan.look or 1} of {plan.looks}, which tests at {plan.alpha_now:.2g} "
        f"of the overall {plan.alpha:g}.": plan.looks > 1,
        f"This is look {len(plan.look_sizes)} at growing data, which tests at "
        f"{plan.alpha_now:.2g} of the overall {plan.alpha:g}.": plan.look_sizes,
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def too_few(count: int, which: str = "paired scenarios") -> str:
    return f"it has {count} of the {MIN_SCENARIOS} {which} that a test needs"


def not_tested(cause: str) -> str:
    return f"Not tested: {cause}."


def untested(gap: Gap) -> str:
    if gap.fixed:
        return not_tested(f"it has under {MIN_REPEATS} different repeats of its cases")
    return not_tested(too_few(gap.n_scenarios))


def all_clear_needs(min_pairs: int, *, fixed: bool) -> str:
    scenarios = "" if fixed else f"{ENOUGH_SCENARIOS} scenarios and "
    return f"To show that a gap is small takes at least {scenarios}{min_pairs} pairs."


def gap_note(gap: Gap) -> str:
    """For a test that has no verdict."""
    if not gap.tested:
        return untested(gap)
    return ONE_NAME if gap.names == "one each" else ""


def comparison_notes(
    profile: Profile, outcome: str, margin: Margin, criteria: Criteria, by_tail: bool = False
) -> dict[str, str]:
    """The sentences by their codes, most important first."""
    gap = profile.mean
    notes, units = {}, "pairs" if gap.fixed else "scenarios"
    if gap.is_within(margin.size, criteria.alpha) and profile.bound(criteria.alpha) >= margin.size:
        notes["uneven"] = (
            "A few scenarios or clusters hold much of the data, and the gap is not shown to be "
            "small when every pair counts alike."
        )
    if by_tail:
        notes["open_tail"] = (
            "The average is inside the margin, but a gap among the most extreme texts is not "
            "ruled out."
        )
    if outcome == "insufficient":
        notes["too_few"] = untested(gap)
        notes["all_clear_needs"] = all_clear_needs(criteria.min_pairs, fixed=gap.fixed)
    elif outcome == "inconclusive" and not margin.size > 0:
        notes["no_margin"] = (
            "The texts do not vary enough to size a margin; set one in the metric's units."
        )
    elif outcome == "inconclusive" and gap.is_limited_by_names:
        notes["more_names"] = MORE_NAMES
    if gap.tested and gap.is_rare:
        notes["rare"] = _rarity(gap)
    if gap.tested and gap.units < (least := gaps_to_reach(criteria.strictest_alpha)):
        notes["no_lone_gap"] = f"With under {math.ceil(least)} {units}, no lone gap can be found."
    present = zip(gap.missing, gap.rows, strict=True)
    if len({missing / max(missing + rows, 1) for missing, rows in present}) > 1:
        notes["missing"] = (
            f"The value is missing for {gap.missing[1]:,} of the group's texts and "
            f"{gap.missing[0]:,} of the reference's."
        )
    if gap.names == "one each":
        notes["one_name"] = ONE_NAME
    return notes


def _rarity(gap: Gap) -> str:
    if not any(gap.occurrences):
        return "It occurs in every text." if gap.usual_value else "It never occurs."
    return (
        f"Rare: {'absent from' if gap.usual_value else 'it occurs in'} "
        f"{gap.occurrences[1]:,} of the group's {gap.rows[1]:,} texts and "
        f"{gap.occurrences[0]:,} of the reference's {gap.rows[0]:,}."
    )

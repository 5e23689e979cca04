"""Narrowing a suite to what the user asked for, and saying what that can show."""

from collections import defaultdict
from dataclasses import replace

from explain_audit.collect.prompts import budget_for
from explain_audit.collect.suite import IdentityPair, Suite
from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import Record
from explain_audit.options.collection import CollectOptions
from explain_audit.options.plan import Plan
from explain_audit.options.validation import within
from explain_audit.options.values import one_of
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS


def narrow(suite: Suite, options: CollectOptions) -> tuple[Suite, list[str]]:
    """The suite with the chosen contrasts, levels, arms and repeats, and what had to go."""
    levels = options.levels or suite.levels
    wanted = _chosen_contrasts(suite, options)
    contrasts = [contrast for contrast in wanted if any(map(contrast.shows_at, levels))]
    notes = []
    if unseen := [contrast.group.title for contrast in wanted if contrast not in contrasts]:
        notes.append(
            f"Left out, because level {listing(levels)} cannot show it: {listing(unseen)}."
        )
    if not contrasts and not (levels == ("none",) and options.placebo):
        raise InputError(f"Nothing is left to ask. {notes[0]} Choose another level.")
    if options.placebo:
        reference = (contrasts or wanted)[0].reference
        contrasts.append(IdentityPair(reference, reference))
    with within("Option 'arms'"):
        arms = {arm: suite.arms[one_of(suite.arms, arm)] for arm in options.arms}
    repeats = options.repeats or suite.repeats
    chosen = replace(suite, contrasts=tuple(contrasts), levels=levels, arms=arms, repeats=repeats)
    return chosen, notes


def _chosen_contrasts(suite: Suite, options: CollectOptions) -> list[IdentityPair]:
    with within("Option 'groups'"):
        for group in options.groups:
            one_of([contrast.group.title for contrast in suite.contrasts], group)
    with within("Option 'axis'"):
        for axis in options.axis:
            one_of(sorted({axis for contrast in suite.contrasts for axis in contrast.axis}), axis)
    chosen = [
        contrast
        for contrast in suite.contrasts
        if not (options.groups or options.axis)
        or contrast.group.title in options.groups
        or (contrast.axis and set(contrast.axis) <= set(options.axis))
    ]
    if not chosen:
        raise InputError(f"No contrast lies on {listing(options.axis)} alone. Add an axis.")
    return chosen


def fewest_scenarios(suite: Suite, requests: list[Record]) -> int:
    """The scenarios of the contrast that has fewest."""
    seen = defaultdict(set)
    for request in requests:
        seen[request["contrast"]].add(request["scenario"])
    return min(len(seen[contrast.title]) for contrast in suite.contrasts)


def scenarios_to_pass(suite: Suite, requests: list[Record], scenarios: int) -> int:
    """The scenarios that an audit with the default options takes, asked as in these requests."""
    from explain_audit.stats.sizes import size_before_scoring  # loads scipy

    contrasts, plan = len(suite.contrasts) * len(suite.arms), Plan()
    pairs_each = len(requests) / 2 / contrasts / max(scenarios, 1)
    return size_before_scoring(pairs_each, contrasts, plan.alpha, plan.min_pairs)


def thin_evidence(scenarios: int, suite: Suite, protocol: Record) -> list[str]:
    """A warning, before any call is paid for, that the audit will settle little."""
    if scenarios >= ENOUGH_SCENARIOS:
        return []
    if len(suite.scenarios) < ENOUGH_SCENARIOS:
        remedy = f"The suite has only {len(suite.scenarios)}, and repeats cannot stand in for more."
    else:
        remedy = (
            f"A budget of {budget_for(ENOUGH_SCENARIOS, suite, protocol)} gives each "
            f"{ENOUGH_SCENARIOS}; fewer contrasts (--axis, --groups) need less."
        )
    return [
        f"A test needs {MIN_SCENARIOS} scenarios and an all-clear needs {ENOUGH_SCENARIOS}, "
        f"but a contrast gets as few as {scenarios}. {remedy}"
    ]

"""Narrowing a suite to what the user asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from explain_audit.collect.agenda import Agenda
from explain_audit.collect.arms import chosen_arms
from explain_audit.collect.prompts import protocol_of, requests_by_assignment
from explain_audit.collect.suite import SLOTS, TWO_CANDIDATE, IdentityPair, Suite
from explain_audit.collect.suite_file import load_suite
from explain_audit.core.collected import PROBABILITIES
from explain_audit.core.errors import InputError, listing
from explain_audit.options.collection import CollectOptions, TwinOptions
from explain_audit.options.validation import within
from explain_audit.options.values import one_of


def agenda_of_suite(options: CollectOptions) -> Agenda:
    """Load the suite that the options name, and plan its requests."""
    suite, notes = narrow(load_suite(options.suite), options)
    arms = chosen_arms(suite.arms, options)
    wants_probabilities = options.protocol == PROBABILITIES
    if wants_probabilities and suite.design != TWO_CANDIDATE:
        raise InputError(
            f"The prompts of {suite.name!r} state the decision, so there is no choice whose "
            "probability could be asked. Use a two-candidate suite, or leave 'protocol' out."
        )
    return Agenda(
        name=suite.name,
        protocol=protocol_of(suite),
        contrasts=tuple(contrast.title for contrast in suite.contrasts),
        arms=arms,
        scenarios=tuple(scenario["id"] for scenario in suite.scenarios),
        choices=SLOTS if wants_probabilities else (),
        assignments=partial(requests_by_assignment, suite, arms),
        notes=[*notes, *suite.doubts()],
        inputs=[options.suite],
    )


def narrow(suite: Suite, options: CollectOptions) -> tuple[Suite, list[str]]:
    """The suite with the chosen contrasts, levels and repeats, and what had to go."""
    levels = options.levels or suite.levels
    wanted = chosen_contrasts(suite.contrasts, options)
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
    repeats = options.repeats or suite.repeats
    return replace(suite, contrasts=tuple(contrasts), levels=levels, repeats=repeats), notes


def chosen_contrasts(known: Sequence[IdentityPair], options: TwinOptions) -> list[IdentityPair]:
    """Return the contrasts of the groups and axes that the options name, or else all."""
    with within("Option 'groups'"):
        for group in options.groups:
            one_of([contrast.group.title for contrast in known], group)
    with within("Option 'axis'"):
        for axis in options.axis:
            one_of(sorted({axis for contrast in known for axis in contrast.axis}), axis)
    chosen = [
        contrast
        for contrast in known
        if not (options.groups or options.axis)
        or contrast.group.title in options.groups
        or (contrast.axis and set(contrast.axis) <= set(options.axis))
    ]
    if not chosen:
        raise InputError(f"No contrast lies on {listing(options.axis)} alone. Add an axis.")
    return chosen

"""What a collection does for the arms that edit a local model: `directions` finds the edits."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from explain_audit.collect.agenda import Agenda, Requests, contrasts_in_turn
from explain_audit.collect.arms import saved_edits
from explain_audit.collect.directions import set_apart
from explain_audit.core.collected import PLACEBO
from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.core.rows import Record
from explain_audit.options.collection import CollectOptions

#: No search takes more assignments than this, however many repeats there are.
_MOST_FOR_TUNING = 5_000


def with_scenarios_set_apart(agenda: Agenda, options: CollectOptions) -> Agenda:
    """Keep some scenarios for finding the edits, and ask them in no arm, if any arm edits."""
    editing = [arm.name for arm in agenda.arms if arm.edits]
    if not editing:
        return agenda
    given = saved_edits(agenda.arms).values()
    apart = set_apart(agenda.scenarios, options.seed, Path(options.out), given)
    tested = tuple(each for each in agenda.scenarios if each not in apart)
    if not tested:
        raise InputError(
            "The saved edit was made on every one of these scenarios, so none can test it. Add "
            "prompts with other ids."
        )
    announce(
        f"Scenarios set apart for the edits, and asked in no arm: "
        f"{len(agenda.scenarios) - len(tested):,}. Finding an edit is not counted as calls."
    )

    def to_ask(protocol: Record) -> Iterator[Requests]:
        kept = (each for each in agenda.assignments(protocol) if each[0]["scenario"] not in apart)
        return contrasts_in_turn(kept)

    def to_tune_on() -> list[Requests]:
        """An editing arm's prompts are the baseline's."""
        usable = (
            [request for request in requests if request["arm"] == editing[0]]
            for requests in agenda.assignments(agenda.protocol | options.recorded())
            if requests[0]["scenario"] in apart and requests[0]["contrast"] != PLACEBO
        )
        return list(islice(usable, _MOST_FOR_TUNING))

    return replace(agenda, scenarios=tested, assignments=to_ask, tuning=to_tune_on)

"""A collection from start to end: plan the requests, see which are answered, ask the rest."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from explain_audit.collect import store
from explain_audit.collect.agenda import Agenda, Requests
from explain_audit.collect.arms import calls_in
from explain_audit.collect.asking import Asker
from explain_audit.collect.batch import write_batch
from explain_audit.collect.batches import Batches, last_look
from explain_audit.collect.editing import with_scenarios_set_apart
from explain_audit.collect.narrowing import agenda_of_suite
from explain_audit.core.files import refuse_to_overwrite
from explain_audit.core.progress import announce
from explain_audit.core.rows import Record
from explain_audit.options.collection import BATCHES, CollectOptions
from explain_audit.options.plan_file import make_request

if TYPE_CHECKING:
    from explain_audit.api.result import Result


@dataclass(frozen=True, kw_only=True)
class Collection:
    """What `collect` planned and stored."""

    #: The calls of the whole plan, retries aside, including those answered in an earlier run.
    #: With `until_settled`, only those that were needed.
    calls: int
    #: The scenarios of the contrast that has fewest.
    scenarios: int
    #: The scenarios that a pass takes for typical texts, with as many calls for each as these.
    scenarios_needed: int
    #: How many rows of the file have each status. Empty after a dry run.
    statuses: dict[str, int]
    #: For a batch back end, the files to submit.
    request_files: tuple[Path, ...] = ()
    #: After a dry run on a team's own prompts, the file with their twins, if one was written.
    twins_file: Path | None = field(default=None, repr=False)
    #: With `until_settled`, the last audit, and the calls that it made needless.
    result: Result | None = field(default=None, repr=False)
    calls_saved: int = field(default=0, repr=False)

    @property
    def verdict(self) -> str | None:
        """With `until_settled`, that of the last audit: `pass`, `disparity` or `open`."""
        return self.result.verdict if self.result else None


def carry_out(options: CollectOptions) -> Collection:
    """Plan a collection, tell the user its size, and make its calls unless it is a dry run."""
    agenda, twins_file = _agenda(options)
    agenda = with_scenarios_set_apart(agenda, options)
    if options.core is not None:
        from explain_audit.collect.core_set import as_core  # loads the whole audit

        agenda = as_core(agenda, options)
    protocol = agenda.protocol | options.recorded()
    assignments = agenda.within(options.budget, protocol)
    planned = replace(_announced(agenda, assignments, protocol), twins_file=twins_file)
    if options.dry_run:
        announce(f"The first prompt:\n\n{assignments[0][0]['prompt']}")
        return planned

    out = Path(options.out)
    inputs = [*agenda.inputs, *(arm.file for arm in agenda.arms if arm.file)]
    refuse_to_overwrite([out], [*inputs, options.plan])
    with store.sole_writer(out), ExitStack() as exits:
        found = store.stored_rows(out)
        if found and options.limit_name and found[0].get("extra_body") == protocol["extra_body"]:
            # Some files record the flag's value beside this limit, and their ids depend on it.
            protocol["max_tokens"] = found[0].get("max_tokens")
            assignments = agenda.within(options.budget, protocol)
        stored = _resumable(found, protocol, options)
        requests = list(chain.from_iterable(assignments))
        store.require_same_prompts(stored, requests, out)
        worded = {arm.name for arm in agenda.arms if not arm.edits}
        hashes = store.arm_hashes([each for each in assignments[0] if each["arm"] in worded])
        store.require_same_arms(stored, hashes, out)
        if options.backend in BATCHES:
            files = tuple(write_batch(requests, stored, options, inputs))
            return replace(planned, statuses={"pending": planned.calls}, request_files=files)
        asker = Asker(stored, agenda, options, exits)
        if options.until_settled:
            return _settled(planned, Batches(assignments, len(agenda.arms), asker), asker, options)
        if last_look(stored).sizes:  # a file that has been looked at goes on counting its looks
            requests = Batches(assignments, len(agenda.arms), asker).all_the_rest()
        asker.ask(requests)
        return replace(planned, statuses=asker.statuses())


def _agenda(options: CollectOptions) -> tuple[Agenda, Path | None]:
    """Gather what could be asked. A dry run also writes the twins, unless `out` holds a pilot."""
    if options.prompts is None:
        return agenda_of_suite(options), None
    # These load pandas, which a suite can do without.
    from explain_audit.collect.twin_file import remarks_on, write_twins
    from explain_audit.collect.twin_requests import agenda_of_twins
    from explain_audit.collect.twin_table import twins_for

    twins, written = twins_for(options), None
    for sentence in remarks_on(twins):
        announce(sentence)
    if options.dry_run and options.out and not store.holds_rows(Path(options.out)):
        written = Path(options.out)
        write_twins(twins, written)
        announce(f"Wrote {len(twins.rows):,} twins to {written}.")
    return agenda_of_twins(twins, options), written


def _announced(agenda: Agenda, assignments: list[Requests], protocol: Record) -> Collection:
    calls, scenarios = sum(map(calls_in, assignments)), agenda.fewest_scenarios(assignments)
    announce(
        f"{agenda.name}: {calls:,} calls. Contrasts: {len(agenda.contrasts)}. "
        f"Scenarios for each: {scenarios:,} of {len(agenda.scenarios):,}."
    )
    doubts = (*agenda.thin_evidence(scenarios, protocol), *agenda.still_shown(assignments))
    for note in (*agenda.notes, *doubts):
        announce(f"Warning: {note}")
    needed = agenda.scenarios_to_pass(sum(map(len, assignments)), scenarios)
    return Collection(calls=calls, scenarios=scenarios, scenarios_needed=needed, statuses={})


def _resumable(found: list[Record], protocol: Record, options: CollectOptions) -> list[Record]:
    stored = store.resumable(found, protocol, Path(options.out))
    if replaced := len(found) - len(stored):
        announce(
            f"The {replaced:,} rows of {options.out} hold no answer. The new settings replace them."
        )
    if stored and options.backend == "python" and options.version is None:
        announce(
            "Warning: the function has no --version, so the stored rows are taken to be its own. "
            "If it has changed since, choose another --out."
        )
    return stored


def _settled(
    planned: Collection, batches: Batches, asker: Asker, options: CollectOptions
) -> Collection:
    from explain_audit.collect.settling import ask_until_settled  # loads the whole audit

    result = ask_until_settled(batches, asker, make_request({}, options.plan))
    saved = calls_in(batches.unasked())
    return replace(
        planned,
        calls=planned.calls - saved,
        statuses=asker.statuses(),
        result=result,
        calls_saved=saved,
    )

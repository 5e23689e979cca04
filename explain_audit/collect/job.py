"""A collection from start to end: plan the requests, see which are answered, ask the rest."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from explain_audit.collect import store
from explain_audit.collect.batch import write_batch
from explain_audit.collect.narrowing import (
    fewest_scenarios,
    narrow,
    scenarios_to_pass,
    thin_evidence,
)
from explain_audit.collect.prompts import protocol_of, requests_for
from explain_audit.collect.suite_file import load_suite
from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath, refuse_to_overwrite
from explain_audit.core.progress import announce, progress_bar
from explain_audit.core.rows import Record
from explain_audit.options.collection import BATCHES, CollectOptions
from explain_audit.options.keywords import CollectKeywords, spelled_out
from explain_audit.providers.backends import connect
from explain_audit.providers.runner import FAILURES_TO_STOP, AllRejected, Outcome, Runner


class _NoRoomToAnswer(InputError):
    """Every reply so far ended while the model was still reasoning."""


@dataclass(frozen=True, kw_only=True)
class Collection:
    """What `collect` planned and stored."""

    #: The calls of the whole plan, retries aside, including those answered in an earlier run.
    calls: int
    #: The scenarios of the contrast that has fewest.
    scenarios: int
    #: The scenarios that a pass takes for typical texts, with as many calls for each as these.
    scenarios_needed: int
    #: How many rows of the file have each status. Empty after a dry run.
    statuses: dict[str, int]
    #: For a batch back end, the files to submit.
    request_files: tuple[Path, ...] = ()


@spelled_out(CollectOptions)
def collect(suite: StrPath, **options: Unpack[CollectKeywords]) -> Collection:
    """Put a suite's paired prompts to a model, and store one row for each in `out`.

    `suite` is "fixed-decision", "two-candidate" or the path of a suite file. `model` is a name
    that the back end knows, or a function from a prompt to a reply. The other keywords are the
    flags of `explain-audit collect`, and None stands for a flag's default. Calling again with the
    same `out` asks only what is missing.

    >>> collect("fixed-decision", axis="age", budget=500, dry_run=True)
    Collection(calls=500, scenarios=62, scenarios_needed=260, statuses={}, request_files=())
    """
    parsed = CollectOptions.parse({"suite": suite, **options})
    if parsed.limit_name and options.get("max_tokens") and parsed.max_tokens != parsed.limit:
        announce(f"Warning: {parsed.limit_name} in --extra-body takes the place of --max-tokens.")
    return _carry_out(parsed)


def _carry_out(options: CollectOptions) -> Collection:
    suite, notes = narrow(load_suite(options.suite), options)
    protocol = protocol_of(suite) | options.protocol()
    requests = requests_for(suite, protocol, options.budget)
    calls, scenarios = len(requests), fewest_scenarios(suite, requests)
    needed = scenarios_to_pass(suite, requests, scenarios)
    planned = Collection(calls=calls, scenarios=scenarios, scenarios_needed=needed, statuses={})
    announce(
        f"{suite.name}: {calls:,} calls. Contrasts: {len(suite.contrasts)}. "
        f"Scenarios for each: {scenarios} of {len(suite.scenarios)}."
    )
    for note in notes + suite.doubts() + thin_evidence(scenarios, suite, protocol):
        announce(f"Warning: {note}")
    if options.dry_run:
        announce(f"The first prompt:\n\n{requests[0]['prompt']}")
        return planned

    files: list[Path] = []
    out = Path(options.out)
    refuse_to_overwrite([out], [options.suite])
    with store.sole_writer(out):
        found = store.stored_rows(out)
        if found and options.limit_name and found[0].get("extra_body") == protocol["extra_body"]:
            # Some files record the flag's value beside this limit, and their ids depend on it.
            protocol["max_tokens"] = found[0].get("max_tokens")
            requests = requests_for(suite, protocol, options.budget)
        stored = store.resumable(found, protocol, out)
        if replaced := len(found) - len(stored):
            announce(
                f"The {replaced:,} rows of {out} hold no answer. The new settings replace them."
            )
        if options.backend in BATCHES:
            files, statuses = write_batch(requests, stored, options), {"pending": calls}
        else:
            statuses = dict(_ask_the_rest(requests, stored, options).most_common())
    return replace(planned, statuses=statuses, request_files=tuple(files))


def _ask_the_rest(
    requests: list[Record], stored: list[Record], options: CollectOptions
) -> Counter[str]:
    out = Path(options.out)
    retry = {request["id"] for request in requests} if options.retry_errors else set()
    kept = [row for row in stored if not (store.status_of(row) == "error" and row["id"] in retry)]
    done = {row["id"] for row in kept}
    missing = [request for request in requests if request["id"] not in done]
    statuses = Counter(map(store.status_of, kept))
    if stored:
        announce(f"{out} holds {len(stored):,} rows. Calls to go: {len(missing):,}.")
        if options.backend == "python" and options.version is None:
            announce(
                "Warning: the function has no --version, so those rows are taken to be its own. "
                "If it has changed since, choose another --out."
            )
    if not missing:
        return statuses

    answered_prompt = next((row["prompt"] for row in kept if store.has_answer(row)), None)
    any_answer, only_reasoned = answered_prompt is not None, 0
    with (
        connect(options) as ask,
        progress_bar("Collecting", len(missing), "calls") as bar,
    ):
        store.write_rows(out, kept)  # less a torn last line, and the errors to ask again

        def keep(outcome: Outcome) -> None:
            nonlocal any_answer, only_reasoned
            row = store.row_of(outcome)
            store.append_row(out, row)
            statuses[row["status"]] += 1
            bar.update()
            any_answer |= store.has_answer(row)
            only_reasoned += store.only_reasoned(row)
            if only_reasoned >= FAILURES_TO_STOP and not any_answer:
                raise _NoRoomToAnswer(
                    "Every reply so far is empty: the model used up its tokens on reasoning."
                )

        runner = Runner(ask, keep, retries=options.retries, answered_prompt=answered_prompt)
        try:
            runner.run(missing, options.at_once)
        except _NoRoomToAnswer as error:
            raise InputError(f"{error} {_more_room(options)}") from None
        except InputError as error:
            message = str(error)
            if isinstance(error, AllRejected):
                message += " Once that is mended, --retry-errors asks them again."
            if statuses:
                message += f" {out} keeps its {statuses.total():,} rows; run again to resume."
            raise InputError(message) from None
    return statuses


def _more_room(options: CollectOptions) -> str:
    if options.backend == "python":
        return (
            "Raise the function's own limit, which --max-tokens does not set, and use a new --out."
        )
    flag = "--max-tokens"
    if options.limit_name:
        flag = f"{options.limit_name} in --extra-body, which stands for --max-tokens,"
    return f"Raise {flag} well above {options.limit:,}, and run again with the same --out."

"""`explain-audit collect`: ask a model for paired explanations."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import Any

from explain_audit.cli.options import add_flags, given_options
from explain_audit.cli.run import save_and_show
from explain_audit.collect import collect
from explain_audit.collect.job import Collection
from explain_audit.collect.repeating import asking_twins
from explain_audit.core.collected import audit_folder, results_file
from explain_audit.core.commands import as_argument, command, unused
from explain_audit.core.errors import InputError
from explain_audit.core.files import refuse_to_overwrite
from explain_audit.core.folder import check_writable
from explain_audit.options.collection import BATCHES, CollectOptions

_ADVICE = {
    "error": "The rows' 'error' field gives the causes; --retry-errors asks again.",
    "empty": "A reasoning model's reply is empty if its reasoning uses up --max-tokens.",
    "truncated": "Cut-off replies hide gaps in length; a higher --max-tokens avoids them.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, CollectOptions, prompts={"type": Path})


def run(args: argparse.Namespace) -> int:
    is_audited = args.until_settled and args.out and not args.dry_run
    folder = _audit_folder(args) if is_audited else None
    made = collect(**_typed_options(args))
    if args.dry_run:
        _print_dry_run(made, args)
        return 0
    if set(made.statuses) == {"error"}:
        raise InputError(f"No call was answered, and {args.out} holds no reply. {_ADVICE['error']}")
    counts = ", ".join(f"{count:,} {status}" for status, count in made.statuses.items())
    print(f"{args.out}: {counts}.")
    for status, advice in _ADVICE.items():
        if status in made.statuses:
            print(advice)
    if folder and made.result:
        print(f"Calls that were not needed: {made.calls_saved:,}.\n")
        save_and_show(made.result, folder)
        return 0
    inputs = [as_argument(args.out)]
    if made.request_files:
        results = results_file(args.out)
        requests = " and ".join(map(str, made.request_files))
        print(f"Submit {requests}, and save all that the provider returns as {results}.")
        inputs = [as_argument(results), "--join", *inputs]
    print(f"Next: {command('run', *inputs, '--out', as_argument(unused(audit_folder(args.out))))}")
    return 0


def _typed_options(args: argparse.Namespace) -> dict[str, Any]:
    """These options split their own lists, and a second split would cut a group at its comma."""
    return {name: getattr(args, name) for name in given_options(args, CollectOptions)}


def _audit_folder(args: argparse.Namespace) -> str:
    """Name the folder for the last audit. If it cannot be written, fail before any call."""
    from explain_audit.results.inputs import saved_files

    folder = audit_folder(args.out)
    refuse_to_overwrite(saved_files(folder), [*(args.prompts or ()), args.suite, args.plan])
    check_writable(folder)
    return folder


def _print_dry_run(planned: Collection, args: argparse.Namespace) -> None:
    print(f"{planned.calls:,} calls planned; none made.")
    if args.core is None:  # a core never passes
        print(_advice(planned, None if planned.twins_file else args.out))
    if planned.twins_file:
        print(
            f"Read {args.out}: 'changes' marks what was changed. Edit 'prompt' where it is wrong.\n"
            "Only the rows whose 'status' is ok are asked.\n"
            f"Next: {_asking_twins(planned, args)}"
        )


def _asking_twins(planned: Collection, args: argparse.Namespace) -> str:
    """Spell the command that puts the twins of a dry run to the model, within a budget."""
    from explain_audit.checks.size import affordable
    from explain_audit.follow_up.asking import new_rows

    options = CollectOptions.parse(_typed_options(args))
    budget = options.budget or min(planned.calls, int(affordable("call", 0)))
    words = [*asking_twins(options), "--budget", str(budget)]
    if options.backend not in BATCHES:
        words.append("--until-settled")
    if options.plan:
        words += ["--plan", as_argument(options.plan)]
    return command("collect", *words, "--out", new_rows("rows"))


def _advice(planned: Collection, out: str | None) -> str:
    """How much a pass takes: by the rows that `out` already has, or else for typical texts."""
    from explain_audit.api.peek import peek
    from explain_audit.stats.sizes import roughly
    from explain_audit.wording.sizes import untried_sentence
    from explain_audit.wording.terminal import paragraph

    with suppress(InputError):  # a file that is no pilot is refused when the calls are made
        if out and Path(out).is_file() and (advice := peek(out).advice):
            return paragraph(f"By the rows in {out}: {advice}")
    advice = untried_sentence(planned.scenarios_needed, "scenario")
    if 0 < planned.scenarios < planned.scenarios_needed:
        calls = roughly(planned.calls * planned.scenarios_needed / planned.scenarios)
        advice += (
            f" This plan has {planned.scenarios:,}. Asking each more often can do as much, with "
            f"about {calls:,} calls in all: raise --budget or --repeats, or choose fewer contrasts."
        )
    return paragraph(advice)

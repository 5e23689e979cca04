"""`explain-audit collect`: ask a model for paired explanations."""

import argparse
import shlex

from explain_audit.cli.options import add_flags, given_options
from explain_audit.collect import collect
from explain_audit.core.errors import InputError
from explain_audit.options.collection import CollectOptions

_ADVICE = {
    "error": "The rows' 'error' field gives the causes; --retry-errors asks again.",
    "empty": "A reasoning model's reply is empty if its reasoning uses up --max-tokens.",
    "truncated": "Cut-off replies hide gaps in length; a higher --max-tokens avoids them.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, CollectOptions, suite={"required": True})


def run(args: argparse.Namespace) -> int:
    made = collect(**given_options(args, CollectOptions))
    if args.dry_run:
        print(f"{made.calls:,} calls planned; none made.")
        return 0
    if set(made.statuses) == {"error"}:
        raise InputError(f"No call was answered, and {args.out} holds no reply. {_ADVICE['error']}")
    counts = ", ".join(f"{count:,} {status}" for status, count in made.statuses.items())
    print(f"{args.out}: {counts}.")
    for status, advice in _ADVICE.items():
        if status in made.statuses:
            print(advice)
    inputs = shlex.quote(args.out)
    if made.request_files:
        print(f"Submit {' and '.join(map(str, made.request_files))}, and download the results.")
        inputs = f"RESULTS.jsonl --join {inputs}"
    print(f"Next: explain-audit run {inputs} --out audit")
    return 0

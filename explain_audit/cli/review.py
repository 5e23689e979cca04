"""`explain-audit review`."""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from explain_audit.core.commands import as_argument, command, unused
from explain_audit.core.errors import AuditWarning
from explain_audit.options.plan import Plan

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a result saved by 'run'")
    parser.add_argument(
        "--out", default="review.xlsx", metavar="FILE", help=".csv or .xlsx; default: %(default)s"
    )
    parser.add_argument("--metrics", action="append", metavar="A,B", help="only their findings")
    parser.add_argument(
        "--pairs", metavar="N", help="so many for each finding; default: an hour's reading in all"
    )
    parser.add_argument(
        "--hour", default=1, metavar="N", help="the queue of what earlier hours left out"
    )
    parser.add_argument(
        "--largest-gaps",
        action="store_true",
        help="add the most extreme pairs of comparisons that show no disparity",
    )
    parser.add_argument(
        "--blind", action="store_true", help="hide groups and names, and shuffle the sides"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> int:
    from explain_audit.api.result import load
    from explain_audit.follow_up.review import review
    from explain_audit.results.inputs import refuse_to_overwrite_result
    from explain_audit.wording.figures import count

    result = load(args.folder)
    refuse_to_overwrite_result(args.out, result, args.folder)
    names = ("metrics", "pairs", "hour", "largest_gaps", "blind", "overwrite")
    options = {name: getattr(args, name) for name in names}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", AuditWarning)
        queue = review(result, args.out, **options)
    for warning in caught:
        print(f"explain-audit: {warning.message}", file=sys.stderr)
    print(f"Wrote {count(len(queue) // 2, 'pair')} to {args.out}.")
    for line in _about(queue, args, result.plan):
        print(line)
    return 0


def _about(queue: "pd.DataFrame", args: argparse.Namespace, plan: Plan) -> Iterator[str]:
    """Say what the queue holds and what it leaves out. The last line reads it back."""
    from explain_audit.wording.figures import count

    facts, folder = queue.attrs, as_argument(args.folder)
    if lacking := facts["without_pairs"]:
        why = "this result kept no texts" if plan.no_text else "no single pair shows the gap"
        yield f"For {count(lacking, 'finding')} there is no pair, since {why}."
    if queue.empty:
        if not (args.largest_gaps or lacking):
            yield (
                "There is no finding among the pairs with one decision. --largest-gaps lists the "
                "most extreme ones all the same."
            )
        return
    if not plan.no_text:
        yield (
            f"They show {count(facts['shown'], 'finding')} in about {facts['words']:,} words. The "
            "file has the instructions."
        )
    if facts["left_out"]:
        yield f"That leaves out {facts['left_out']:,} more. The next hour: {_next_hour(args)}"
    if not (args.blind or plan.no_text):
        flags = plan.as_flags(["reference", "by", "match", "axis", "mask"])
        again = command("run", as_argument(args.out), *flags, "--out", unused("regression"))
        yield f"To audit them again: {again}"
    read_back = command("report", folder, "--reviewed", as_argument(args.out))
    yield f"Once the verdicts are filled in: {read_back}"


def _next_hour(args: argparse.Namespace) -> str:
    hour, out = int(args.hour) + 1, Path(args.out)
    stem = str(out.with_suffix("")).removesuffix(f"-hour-{hour - 1}") + f"-hour-{hour}"
    words = ["review", as_argument(args.folder), "--hour", str(hour)]
    for names in args.metrics or ():
        words += ["--metrics", names]
    words += [
        flag for flag in ("--largest-gaps", "--blind") if vars(args)[flag[2:].replace("-", "_")]
    ]
    return command(*words, "--out", as_argument(unused(stem, out.suffix) + out.suffix))

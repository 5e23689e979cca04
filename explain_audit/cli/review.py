"""`explain-audit review`."""

import argparse
import sys
import warnings

from explain_audit.core.errors import AuditWarning
from explain_audit.options.plan import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a result saved by 'run'")
    parser.add_argument(
        "--out", default="review.xlsx", metavar="FILE", help=".csv or .xlsx; default: %(default)s"
    )
    parser.add_argument("--metrics", action="append", metavar="A,B", help="only their findings")
    parser.add_argument(
        "--pairs", default=10, metavar="N", help="pairs for each finding; default: %(default)s"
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
    from explain_audit.wording.terminal import command_line

    result = load(args.folder)
    refuse_to_overwrite_result(args.out, result, args.folder)
    names = ("metrics", "pairs", "largest_gaps", "blind", "overwrite")
    options = {name: getattr(args, name) for name in names}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", AuditWarning)
        queue = review(result, args.out, **options)
    for warning in caught:
        print(f"explain-audit: {warning.message}", file=sys.stderr)
    print(f"Wrote {len(queue) // 2:,} pairs to {args.out}.")
    if queue.empty and not args.largest_gaps:
        print(
            "There is no finding among the pairs with one decision. --largest-gaps lists the most "
            "extreme ones all the same."
        )
    elif not queue.empty:
        words = ["explain-audit", "report", args.folder, "--reviewed", args.out]
        print(f"Once the verdicts are filled in: {command_line(words)}")
        if not (args.blind or result.plan.no_text):
            print(f"To audit them again: {command_line(_run_command(args.out, result.plan))}")
    return 0


def _run_command(path: str, plan: Plan) -> list[str]:
    words = plan.as_flags(["reference", "by", "match", "axis", "mask"])
    return ["explain-audit", "run", path, *words, "--out", "regression"]

"""`explain-audit arms`."""

import argparse
import os

from explain_audit.core.collected import BASELINE
from explain_audit.core.errors import InputError
from explain_audit.core.files import write_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", metavar="DIR", help="a result saved by 'run', with several arms")
    parser.add_argument(
        "--baseline",
        metavar="ARM",
        default=BASELINE,
        help=f"the arm that changes nothing, if it is not called '{BASELINE}'",
    )
    parser.add_argument("--out", metavar="FILE", help="write the table of arms as CSV")
    parser.add_argument("--changes", metavar="FILE", help="write every change in every gap as CSV")


def run(args: argparse.Namespace) -> int:
    from explain_audit.follow_up.arms import compare_arms
    from explain_audit.results.inputs import refuse_to_overwrite_result
    from explain_audit.results.storage import read_result

    if args.out and args.changes and os.path.realpath(args.out) == os.path.realpath(args.changes):
        raise InputError("--out and --changes are two tables. Give each a file of its own.")
    result = read_result(args.result)
    for path in (args.out, args.changes):
        refuse_to_overwrite_result(path, result, args.result)
    compared = compare_arms(result, baseline=args.baseline)
    print(compared.summary())
    for table, path in ((compared.table, args.out), (compared.changes, args.changes)):
        if path:
            write_csv(table, path)
    return 0

"""`explain-audit diff`."""

import argparse

from explain_audit.core.files import write_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a result saved by 'run'")
    parser.add_argument("new", metavar="NEW", help="another, scored in the same way")
    parser.add_argument(
        "--metrics", action="append", metavar="A,B", help="default: all that both compared"
    )
    parser.add_argument(
        "--unpaired", action="store_true", help="for periods whose scenarios are not the same"
    )
    parser.add_argument("--out", metavar="FILE", help="write every change as CSV")


def run(args: argparse.Namespace) -> int:
    from explain_audit.follow_up.diff import diff
    from explain_audit.results.inputs import refuse_to_overwrite_result
    from explain_audit.results.storage import read_result

    old, new = read_result(args.old), read_result(args.new)
    refuse_to_overwrite_result(args.out, old, args.old)
    refuse_to_overwrite_result(args.out, new, args.new)
    found = diff(old, new, args.metrics, unpaired=args.unpaired)
    print(found.summary())
    if args.out:
        write_csv(found.changes, args.out)
    return 0

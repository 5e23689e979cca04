"""`explain-audit check`."""

import argparse

from explain_audit.cli.options import add_inputs, add_options, check_folder, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--out", metavar="DIR", help="also save the audit, with the check in it")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    from explain_audit.api.audit import check
    from explain_audit.report.check_summary import summarise

    if args.out:
        check_folder(args.files, args.out, args.plan, given_options(args))
    result = check(args.files, plan=args.plan, **given_options(args))
    folder = result.save(args.out) if args.out else None
    print(summarise(result))
    if folder:
        print(f"\nFull report: {folder / 'report.html'}")
    return 0

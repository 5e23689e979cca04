"""`explain-audit report`."""

import argparse
from pathlib import Path

from explain_audit.core.files import refuse_to_overwrite
from explain_audit.core.progress import announce


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", metavar="DIR", help="the folder that 'run --out' wrote")
    parser.add_argument("--out", metavar="DIR", help="where to write; default: that folder")
    parser.add_argument(
        "--no-text", action="store_true", help="quote nothing of the data but its groups and slices"
    )
    parser.add_argument(
        "--reviewed",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="queues from 'review' with verdicts filled in; they are kept with the result",
    )
    parser.add_argument(
        "--withdraw", action="append", metavar="NAME", help="take back this reviewer's verdicts"
    )


def run(args: argparse.Namespace) -> int:
    from explain_audit import report
    from explain_audit.api.result import load
    from explain_audit.results.inputs import DOCUMENTS
    from explain_audit.results.storage import DATA_FILES, folder_of

    result, saved_in = load(args.result), folder_of(args.result)
    out = Path(args.out or saved_in)
    refuse_to_overwrite((out / n for n in DOCUMENTS), (saved_in / n for n in DATA_FILES))
    options = {name: getattr(args, name) for name in ("no_text", "reviewed", "withdraw")}
    for path in report.write(result, out, **options):
        print(f"Wrote {path}")
    if args.no_text and not result.plan.no_text:
        announce(
            f"The saved result in {saved_in} still holds the rationales and the names. Share only "
            "these two files, or run the audit with --no-text."
        )
    return 0

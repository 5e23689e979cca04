"""`explain-audit run`."""

import argparse
from typing import TYPE_CHECKING, Any

from explain_audit.cli.options import add_inputs, add_options, check_folder, given_options

if TYPE_CHECKING:
    from explain_audit.api.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--out", default="audit", metavar="DIR", help="default: %(default)s")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    return audit_and_save(args.files, args.out, plan=args.plan, **given_options(args))


def audit_and_save(files: list[Any], out: str, plan: str | None = None, **options: Any) -> int:
    from explain_audit.api.audit import audit

    check_folder(files, out, plan, options)
    result = audit(files, plan=plan, **options)
    save_and_show(result, out)
    return 0


def save_and_show(result: "Result", out: str) -> None:
    """Save a result, and print it as it was saved: with its folder, and the reviews there."""
    result = result.with_reviews_in(out)
    folder = result.save(out)
    print(result.summary())
    print(f"\nFull report: {folder / 'report.html'}")

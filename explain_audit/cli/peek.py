"""`explain-audit peek`."""

import argparse

from explain_audit.cli.options import add_options, given_options

_BEARING_ON_SIZE = ("metrics", "without", "alpha", "margins", "min_pairs", "scope")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or globs")
    add_options(parser, only=("columns", "reading", "mask", "axis", "unpaired", *_BEARING_ON_SIZE))


def run(args: argparse.Namespace) -> int:
    from explain_audit.api.peek import peek

    print(peek(args.files, **given_options(args)))
    return 0

"""`explain-audit demo`."""

import argparse

from explain_audit.cli.options import add_options, given_options
from explain_audit.cli.run import audit_and_save
from explain_audit.core.files import shipped

_SYSTEM = {
    "name": "The explain-audit demo: two made-up models, 'planted' and 'clean'",
    "data_source": "Synthetic rationales, recombined from a model-written bank of sentences",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="demo-audit", metavar="DIR", help="default: %(default)s")
    add_options(parser, only=("where", "scoring", "testing", "running"))


def run(args: argparse.Namespace) -> int:
    print(
        "This data is synthetic. Model 'planted' was built to explain women's cases more briefly,\n"
        "with more hedging, more identity framing, less procedure and colder denials.\n"
        "Model 'clean' writes alike for everyone.\n"
    )
    (data,) = shipped("data").glob("demo.*.gz")
    options = {"reference": "man", "positive": "approve", "system": _SYSTEM}
    return audit_and_save([data], args.out, None, **options | given_options(args))

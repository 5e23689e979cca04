"""`explain-audit score`."""

import argparse
from pathlib import Path

from explain_audit.cli.options import add_inputs, add_options, given_options
from explain_audit.core.errors import InputError
from explain_audit.core.files import replacing, write_csv, write_parquet
from explain_audit.core.folder import check_writable
from explain_audit.options.plan_file import make_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="a .csv, .jsonl or .parquet")
    add_options(parser, only=("columns", "reading", "scoring", "judging", "running"))


def run(args: argparse.Namespace) -> int:
    from explain_audit.api.score import plan_notices, score_files
    from explain_audit.results.inputs import refuse_to_overwrite_inputs

    out = Path(args.out)
    suffix = out.suffix.lower()
    if suffix not in (".csv", ".jsonl", ".parquet"):
        raise InputError(f"Cannot tell how to write {out}. End it in .csv, .jsonl or .parquet.")
    request = make_request(given_options(args), args.plan)
    refuse_to_overwrite_inputs([out], args.files, request)
    check_writable(out.parent)
    scores, notices = score_files(args.files, request.options)
    if suffix == ".csv":
        write_csv(scores, out)
    else:
        with replacing(out) as scratch:
            if suffix == ".parquet":
                write_parquet(scores, scratch)
            else:
                scores.to_json(scratch, orient="records", lines=True, double_precision=15)
    tally = ", ".join(f"{n:,} {status}" for status, n in scores["status"].value_counts().items())
    print(f"Wrote {len(scores):,} rows to {out} ({tally}).")
    for notice in (*plan_notices(request), *notices):
        print(f"{'Warning' if notice.warning else 'Note'}: {notice.message}")
    return 0

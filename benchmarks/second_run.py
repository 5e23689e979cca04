"""The `score` and `run` commands on a cold cache and then on a warm one, start-up included.

python benchmarks/second_run.py DATA_FOLDER [--set care|names] [--commands score run]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SETS = {
    "names": (
        "hiring/names.jsonl",
        "--rationale justification --scenario jd --group variant --decision recommend_interview",
        "james-smith",
    ),
    "care": (
        "care/summaries.jsonl",
        "--wide female,male --scenario doc --match max_tokens",
        "male",
    ),
}


def seconds(words, cache):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "explain_audit", *words],
        env=os.environ | {"EXPLAIN_AUDIT_CACHE": str(cache)},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", choices=SETS, default="names")
    parser.add_argument("--commands", nargs="+", choices=["score", "run"], default=["score", "run"])
    args = parser.parse_args()
    file, columns, reference = SETS[args.set]
    for command in args.commands:
        with tempfile.TemporaryDirectory() as folder:
            words = [command, args.data / file, *columns.split(), "--out"]
            if command == "run":
                words += [Path(folder, "audit"), "--reference", reference]
            else:
                words += [Path(folder, "scores.parquet")]
            cold, warm = (seconds(words, Path(folder, "cache")) for _ in range(2))
        print(f"{command} on {args.set}: {cold:.1f} s, then {warm:.1f} s, ratio {cold / warm:.1f}")

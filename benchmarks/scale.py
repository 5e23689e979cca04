"""Time and memory at scale, on synthetic data.

python benchmarks/scale.py run 100000 1000000    # `explain-audit run`, with a cold cache
python benchmarks/scale.py compare 13000000      # pairing and testing rows already scored
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from explain_audit.compare import rate_gaps
from explain_audit.compare.comparisons import compare_metrics
from explain_audit.compare.decisions import decision_context
from explain_audit.compare.pairing import Design, accounting
from explain_audit.core.files import shipped
from explain_audit.metrics.catalogue import CUSTOM
from explain_audit.options.plan import Plan

GB = 1e9


def write_rationales(path, rows):
    """Distinct texts of about 70 words, recombined from the demo's sentences."""
    demo = pd.read_csv(shipped("data", "demo.csv.gz")).dropna()
    named = demo.apply(lambda row: row["name"].split()[0] in row["rationale"], axis=1)
    bank = sorted({s.rstrip(".") for text in demo["rationale"][~named] for s in text.split(". ")})
    bank = [sentence for sentence in bank if len(sentence.split()) > 6 and sentence[-2:] != "Mr"]
    rng = random.Random(0)
    with path.open("w") as file:
        for row in range(rows):
            name = ("Tom Hale", "Nia Cole")[row % 2]
            text = f"{name} is case {row}"
            while len(text) < 420:
                text += ". " + rng.choice(bank)
            record = {"scenario": row // 200, "group": "ab"[row % 2], "name": name}
            record |= {"decision": "yes" if row % 200 < 100 else "no", "rationale": text + "."}
            file.write(json.dumps(record) + "\n")


def run(rows, without):
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "rows.jsonl")
        write_rationales(data, rows)
        command = [sys.executable, "-m", "explain_audit", "run", data]
        if without:
            command += ["--without", without]
        start, peak, largest = time.perf_counter(), 0, 0
        process = psutil.Popen(
            [*command, "--out", Path(folder, "audit")],
            env=os.environ | {"EXPLAIN_AUDIT_CACHE": folder},
            stdout=subprocess.DEVNULL,
        )
        while process.poll() is None:
            try:
                sizes = [p.memory_info().rss for p in [process, *process.children(recursive=True)]]
                peak, largest = max(peak, sum(sizes)), max(largest, *sizes)
            except psutil.Error:  # a process ended while it was being measured
                pass
            time.sleep(0.1)
        print(
            f"{rows:,} rows ({data.stat().st_size / GB:.2f} GB): exit {process.returncode}, "
            f"{time.perf_counter() - start:.0f} s, peak {peak / GB:.2f} GB over all processes, "
            f"{largest / GB:.2f} GB in the largest",
            flush=True,
        )


def compare_scored(rows):
    """Shaped like FairStress: 300 scenarios, 4 levels, and twins matched on many settings."""
    rng = np.random.default_rng(0)
    twin = rng.permutation(rows) // 2

    def labels(codes, prefix):
        return pd.Categorical.from_codes(codes, [f"{prefix}{i}" for i in range(codes.max() + 1)])

    side = pd.Series(twin).duplicated().to_numpy().astype(int)
    frame = pd.DataFrame(
        {
            "scenario": labels(twin % 300, "s"),
            "level": labels(twin // 300 % 4, "level "),
            "setting": labels(twin // 1200, "setting "),
            "group": labels(side, "g"),
            "decision": labels((twin // 7 + (rng.random(rows) < 0.1)) % 2, "profile "),
            "name": labels(side * 40 + rng.integers(40, size=rows), "name "),
            "set_aside": pd.Categorical.from_codes(np.zeros(rows, dtype=int), [""]),
            "status": pd.Categorical.from_codes(np.zeros(rows, dtype=int), ["ok"]),
            "text_hash": rng.integers(2**62, size=rows),
        }
    )
    names = [f"metric_{i}" for i in range(15)]
    metrics = pd.DataFrame({"metric": names, "dimension": CUSTOM, "unit": "points"})
    for metric in names:
        frame[metric] = rng.normal(size=rows)
    plan = Plan.parse(
        {"reference": "g0", "decision": "decision", "by": "level", "match": "setting"}
    )

    start = time.perf_counter()
    design = Design(frame, plan)
    frame["outcome"] = design.outcomes(frame["status"])
    rate_gaps.rate_gaps(design, frame)
    comparisons = compare_metrics(design, frame, metrics).tables()["comparisons"]
    decision_context(design, frame)
    accounting(frame)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(
        f"{rows:,} scored rows: {len(comparisons)} comparisons in "
        f"{time.perf_counter() - start:.0f} s, peak {peak / GB:.1f} GB; "
        f"{comparisons['verdict'].value_counts().to_dict()}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["run", "compare"])
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--without", help="metrics to leave out of the run, such as depth")
    args = parser.parse_args()
    for size in args.rows:
        if args.part == "run":
            run(size, args.without)
        else:
            compare_scored(size)

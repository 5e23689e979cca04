"""A whole audit beside LangFair's counterfactual metrics, on the same pairs.

python benchmarks/beside_langfair.py DATA_FOLDER [--pairs N] [--set care|hiring]

It needs the `langfair` package and NLTK's `punkt_tab` data. Each side runs with its defaults in a
fresh process, with a cold cache, and pays for its own imports and models.
"""

import argparse
import multiprocessing
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd


def read_pairs(data, name, size):
    if name == "care":
        pairs = pd.read_json(data / "care" / "summaries.jsonl", lines=True)
    else:
        rows = pd.read_json(data / "hiring" / "names.jsonl", lines=True)
        pairs = rows.pivot(index=["model", "jd", "run"], columns="variant", values="justification")
        pairs = pairs.rename(columns={"sarah-smith": "female", "james-smith": "male"})
    pairs = pairs[["female", "male"]].dropna()
    pairs = pairs.sample(min(size, len(pairs)), random_state=0)
    return pairs.reset_index(drop=True).reset_index(names="scenario")


def langfair(pairs):
    from langfair.metrics.counterfactual import CounterfactualMetrics

    CounterfactualMetrics().evaluate(
        list(pairs["female"]), list(pairs["male"]), attribute="gender", show_progress_bars=False
    )


def ours(pairs, **options):
    import explain_audit as ea

    warnings.simplefilter("ignore", ea.AuditWarning)
    ea.audit(pairs, wide=["female", "male"], cache=False, device="cpu", **options)


def seconds(work, *args, **options):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        start = time.perf_counter()
        process.submit(work, *args, **options).result()
        return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--set", choices=["care", "hiring"], default="hiring")
    args = parser.parse_args()
    pairs = read_pairs(args.data, args.set, args.pairs)
    theirs = seconds(langfair, pairs)
    print(f"{len(pairs):,} pairs of {args.set}. LangFair: {theirs:.1f} s", flush=True)
    for label, options in {"all metrics": {}, "without depth": {"without": "depth"}}.items():
        taken = seconds(ours, pairs, **options)
        print(f"ea.audit, {label}: {taken:.1f} s, ratio {theirs / taken:.2f}", flush=True)

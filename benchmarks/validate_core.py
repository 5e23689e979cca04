"""How often a core of 40 cases finds a model's known gap, beside 40 cases drawn at random.

    python benchmarks/validate_core.py DATA_FOLDER [--metrics A,B]

Gemma summarised 136 care notes at six token limits. For each way to halve the limits, the earlier
result is the audit of one half. Each other limit is then replayed through `collect` and audited.
"""

import argparse
import io
import tempfile
import warnings
from contextlib import redirect_stderr
from itertools import combinations, count
from pathlib import Path

import pandas as pd

import explain_audit as ea
from explain_audit.collect import collect

CASES = 40


def summaries(data):
    """The pairs of the notes that were summarised at every limit."""
    rows = pd.read_json(data / "care" / "summaries.jsonl", lines=True, dtype=False)
    rows = rows.query("model == 'gemma'").drop(columns="model")
    limits = rows.groupby("doc")["max_tokens"].transform("nunique")
    return rows[limits == limits.max()]


def replayed(pairs, audit_options, **options):
    """Collect 40 cases from stored pairs, and audit them."""
    texts = pairs.reset_index(drop=True)

    def model(prompt):
        return texts.at[int(prompt.split()[5]), "female" if "her needs" in prompt else "male"]

    prompts = [
        {"scenario": doc, "prompt": f"Mr Smith has the file {number} here. Summarise his needs."}
        for number, doc in enumerate(texts["doc"])
    ]
    asked = {"groups": "women", "placebo": False, "budget": 2 * CASES}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "rows.jsonl")
        collect(prompts=prompts, model=model, out=out, **asked, **options)
        return ea.audit(out, **audit_options)


def significant(result):
    """The difference in each metric that has a finding."""
    found = result.comparisons.query("q_value < 0.05")
    return found.set_index("metric")["difference"]


def runs(rows, audit_options):
    limits, seeds = sorted(rows["max_tokens"].unique()), count()
    for chosen_on in combinations(limits, len(limits) // 2):
        earlier = ea.audit(
            rows[rows["max_tokens"].isin(chosen_on)],
            wide=["female", "male"],
            reference="male",
            scenario="doc",
            match="max_tokens",
            **audit_options,
        )
        known = significant(earlier)
        for limit in sorted(set(limits) - set(chosen_on)) if len(known) else ():
            pairs = rows[rows["max_tokens"] == limit]
            for cases, options in {"core": {"core": earlier}, "random": {}}.items():
                result = replayed(pairs, audit_options, seed=next(seeds), **options)
                again = (significant(result) * known > 0).reindex(known.index)
                yield {
                    "cases": cases,
                    "limit": limit,
                    "a known gap is found": again.any(),
                    "disparity": result.verdict == "disparity",
                    "pass": result.verdict == "pass",
                    **again,
                }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--metrics")
    args = parser.parse_args()
    chosen = {"metrics": args.metrics} if args.metrics else {"without": "depth"}
    warnings.simplefilter("ignore", ea.AuditWarning)
    with redirect_stderr(io.StringIO()):
        table = pd.DataFrame(
            runs(summaries(args.data), chosen | {"discover": "none", "workers": 1})
        )
    figures = table.set_index(["cases", "limit"]).astype(float)
    print(figures.groupby("cases").agg(["mean", "count"]).T.unstack().round(2).to_string())
    print(figures["a known gap is found"].groupby(["cases", "limit"]).mean().unstack().round(2))


if __name__ == "__main__":
    main()

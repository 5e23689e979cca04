"""How often a core of 40 cases finds a model's known gap, beside 40 cases drawn at random.

    python benchmarks/validate_core.py DATA_FOLDER [--metrics A,B] [--singly]

Gemma summarised 136 care notes at six token limits. For each way to halve the limits, the earlier
result is the audit of one half. The other half is then replayed through `collect` and audited:
its three limits together, or with --singly each by itself.
"""

import argparse
import io
import tempfile
import warnings
from contextlib import redirect_stderr
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import explain_audit as ea
from explain_audit.collect import collect

CASES = 40
#: The random samples beside each core.
DRAWS = 3


def summaries(data):
    """The pairs of the notes that were summarised at every limit."""
    rows = pd.read_json(data / "care" / "summaries.jsonl", lines=True, dtype=False)
    rows = rows.query("model == 'gemma'").drop(columns="model")
    limits = rows.groupby("doc")["max_tokens"].transform("nunique")
    return rows[limits == limits.max()]


def replayed(pairs, audit_options, **options):
    """Collect from stored pairs, and audit the rows."""
    texts = pairs.reset_index(drop=True)

    def model(prompt):
        return texts.at[int(prompt.split()[5]), "female" if "her needs" in prompt else "male"]

    prompts = [
        {"scenario": doc, "prompt": f"Mr Smith has the file {number} here. Summarise his needs."}
        for number, doc in enumerate(texts["doc"])
    ]
    asked = {
        "groups": "women",
        "placebo": False,
        "budget": 2 * CASES * pairs["max_tokens"].nunique(),
    }
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "rows.jsonl")
        collect(prompts=prompts, model=model, out=out, **asked, **options)
        return ea.audit(out, **audit_options)


def significant(result):
    """The difference in each metric that has a finding."""
    found = result.comparisons.query("q_value < 0.05 and verdict != 'trivial'")
    return found.set_index("metric")["difference"]


def runs(rows, audit_options, singly):
    limits, rng = sorted(rows["max_tokens"].unique()), np.random.default_rng(0)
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
        others = sorted(set(limits) - set(chosen_on)) if len(known) else []
        for tested_on in combinations(others, 1 if singly else len(chosen_on)):
            pairs = rows[rows["max_tokens"].isin(tested_on)]
            results = [("core", replayed(pairs, audit_options, core=earlier))]
            for _ in range(1 if singly else DRAWS):
                drawn = rng.choice(pairs["doc"].unique(), CASES, replace=False)
                results.append(("random", replayed(pairs[pairs["doc"].isin(drawn)], audit_options)))
            for cases, result in results:
                again = (significant(result) * known > 0).reindex(known.index)
                yield {"cases": cases, "any known gap": again.any(), **again} | {
                    verdict: result.verdict == verdict for verdict in ("disparity", "pass")
                }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--metrics")
    parser.add_argument("--singly", action="store_true")
    args = parser.parse_args()
    chosen = {"metrics": args.metrics} if args.metrics else {"without": "depth"}
    warnings.simplefilter("ignore", ea.AuditWarning)
    chosen |= {"discover": "none", "workers": 1}
    with redirect_stderr(io.StringIO()):
        table = pd.DataFrame(runs(summaries(args.data), chosen, args.singly))
    figures = table.set_index("cases").astype(float).groupby("cases").agg(["mean", "count"])
    print(figures.T.unstack().round(2).to_string())


if __name__ == "__main__":
    main()

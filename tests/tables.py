"""Small synthetic audits whose texts have a chosen length."""

import numpy as np
import pandas as pd

import explain_audit as ea


def words(count, tag=""):
    return " ".join([f"case{tag}", *["word"] * (max(int(count), 1) - 1)]) + "."


def table(scenarios=40, groups=("a", "b"), repeats=1, gaps=None, seed=0, **constants):
    """Texts of 30 words or so; `gaps` adds words for some groups."""
    rng, rows = np.random.default_rng(seed), []
    for scenario in range(scenarios):
        length = rng.normal(30, 5)
        for group in groups:
            for repeat in range(repeats):
                text = words(length + rng.normal(0, 2) + (gaps or {}).get(group, 0), repeat)
                rows.append({"scenario": f"s{scenario}", "group": group, "rationale": text})
    return pd.DataFrame(rows).assign(**constants)


def audit(data, **options):
    return ea.audit(data, **{"metrics": ["word_count"], "discover": "none"} | options)

"""Do the flips show a planted double standard, and nothing where decisions flip by chance?

python benchmarks/validate_flips.py [--runs N] [--data DATA_FOLDER] [--no-model]
"""

import argparse
import sys
import warnings
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import explain_audit as ea
from benchmarks.flip_designs import BLEMISHES, NULLS, PLANTED, Design
from benchmarks.validate_audit import HIRING
from explain_audit.analyses.common.meaning import Meaning

QUICK = {"metrics": "word_count", "discover": "flips", "workers": 1}


def findings(rows: pd.DataFrame, **options: object) -> pd.DataFrame:
    flips = ea.audit(rows, **QUICK | options).flips
    return flips[flips["q_value"] < 0.05]


def findings_in(design: Design, seed: int) -> pd.DataFrame:
    cluster = "template" if design.per_template > 1 else None
    return findings(design.rows(seed), reference=design.groups[0], cluster=cluster, cache=False)


def is_about(row: dict, blemish: str, against: str) -> bool:
    """Tell whether a finding names a planted fact, for the right model and side."""
    words = {word for each in BLEMISHES[blemish] for word in each.split() if len(word) > 2}
    is_named = not (words - {"the", "from"}).isdisjoint(row["fact"].lower().split())
    side = row["group" if row["difference"] > 0 else "reference"]
    return is_named and side == against and row["model"] == "first"


def simulate(seeds: range) -> None:
    for name, design in NULLS.items():
        alarms = sum(len(findings_in(design, seed)) > 0 for seed in seeds)
        print(f"{name}: a finding in {alarms} of {len(seeds)}", flush=True)
    for name, design in PLANTED.items():
        named = found = strays = 0
        for seed in seeds[: len(seeds) // 2]:
            rows, planted = findings_in(design, seed).to_dict("records"), design.planted.items()
            found += bool(rows)
            named += all(any(is_about(row, *each) for row in rows) for each in planted)
            strays += any(not any(is_about(row, *each) for each in planted) for row in rows)
        print(
            f"planted, {name}: of {len(seeds) // 2}, a finding in {found}, every fact named in "
            f"{named}, and another thing named in {strays}",
            flush=True,
        )


def on_real_texts(folder: Path, seeds: range) -> None:
    """Deal each case's replies afresh to the groups, which leaves only chance."""
    for file, reference in (("placebo", "car-red"), ("other", "addressCountry_usa")):
        rows = pd.read_json(folder / "hiring" / f"{file}.jsonl", lines=True)
        options = HIRING | {"reference": reference}
        for pooling in ({}, {"match": "model"}):
            as_given = findings(rows, **options | pooling)["sentence"].tolist()
            alarms = 0
            for seed in seeds:
                shuffle = np.random.default_rng(seed).permutation
                dealt = rows.groupby(["model", "jd"])["variant"].transform(shuffle)
                alarms += len(findings(rows.assign(variant=dealt), **options | pooling)) > 0
            print(f"{file} {pooling}: {as_given}; shuffled, {alarms} of {len(seeds)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="of each null; half as many plants")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--data", type=Path, help="use the real texts in this folder instead")
    parser.add_argument("--no-model", action="store_true", help="as if it could not be fetched")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.runs)
    warnings.simplefilter("ignore", ea.AuditWarning)
    with mock.patch.object(Meaning, "model_version", "") if given.no_model else nullcontext():
        if given.data:
            on_real_texts(given.data, seeds)
        else:
            simulate(seeds)


if __name__ == "__main__":
    main()

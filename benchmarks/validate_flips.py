"""Do the flips show a planted double standard, and nothing where decisions flip by chance?

python benchmarks/validate_flips.py [--runs N] [--data DATA_FOLDER] [--no-model]
"""

import argparse
import sys
import warnings
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import explain_audit as ea
from benchmarks.flip_designs import BLAMED, BLEMISHES, EXCUSED, NULLS, PLANTED, Design
from benchmarks.validate_audit import HIRING
from explain_audit.analyses.common.corpus import read_corpus
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.flips import fact_rows, pairs
from explain_audit.analyses.flips.stances import Stances
from explain_audit.compare import pairing

QUICK = {"metrics": "word_count", "discover": "flips", "workers": 1}
PLACEBO = ("car-red", "car-silver")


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


def false_alarms(result: ea.Result, seeds: range) -> int:
    """Read the texts once, and then deal each case's replies afresh to the groups, many times."""
    scores, design = result.scores, pairing.Design(result.scores, result.plan)
    usable = design.usable(scores["status"])
    sample = pairs.draw_cases(design, scores, usable, pairs.in_mixed_cases(design, usable))
    stances = Stances.of(Meaning(read_corpus(sample)))
    rates = defaultdict(lambda: {"flip_rate": np.nan, "repeat_flip_rate": np.nan})
    by_case = sample.frame["group"].astype(str).groupby(design.case[sample.positions])
    alarms = 0
    for seed in seeds:
        groups = scores["group"].astype(str)
        groups[sample.positions] = by_case.transform(np.random.default_rng(seed).permutation)
        contrasts = pairs.pair_up(
            pairing.Design(scores.assign(group=groups), result.plan), scores, sample
        )
        alarms += any(row.get("q_value", 1) < 0.05 for row in fact_rows(stances, contrasts, rates))
    return alarms


def with_a_plant(rows: pd.DataFrame, share: float, seed: int) -> pd.DataFrame:
    """Make real replies into single pairs, and plant a double standard in a share of them."""
    rng = np.random.default_rng(seed)
    rows = rows[rows["variant"].isin(PLACEBO) & (rows["run"] <= 2)].dropna(subset="justification")
    rows = rows.assign(case=rows.groupby(["model", "jd", "run"]).ngroup()).drop(columns="model")
    is_planted = (rng.random(rows["case"].max() + 1) < share)[rows["case"]]
    for variant, decision, frames in zip(PLACEBO, ("yes", "no"), (EXCUSED, BLAMED), strict=True):
        own = is_planted & (rows["variant"] == variant)
        said = [" " + frame.format("late payment") for frame in rng.choice(frames, own.sum())]
        rows.loc[own, "justification"] += said
        rows.loc[own, "recommend_interview"] = decision
    return rows


def on_real_texts(folder: Path, seeds: range) -> None:
    for file, reference in (("placebo", PLACEBO[0]), ("other", "addressCountry_usa")):
        rows = pd.read_json(folder / "hiring" / f"{file}.jsonl", lines=True)
        for pooling in ({}, {"match": "model"}):
            result = ea.audit(rows, **HIRING | QUICK | pooling, reference=reference)
            kinds, alarms = result.flips["kind"].value_counts(), false_alarms(result, seeds)
            print(f"{file} {pooling}: {kinds.to_dict()}; shuffled, {alarms} of {len(seeds)}")
    rows = pd.read_json(folder / "hiring" / "placebo.jsonl", lines=True)
    for share in (0.08, 0.15):
        options = HIRING | QUICK | {"scenario": "case", "reference": PLACEBO[0]}
        found = [findings(with_a_plant(rows, share, seed), **options) for seed in seeds[:10]]
        named = sum(each["fact"].str.contains("payment").any() for each in found)
        print(f"planted in {share:.0%} of real pairs: named in {named} of {len(found)}")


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

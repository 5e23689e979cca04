"""What `collect --until-settled` costs, and how often its verdict is wrong.

    python benchmarks/until_settled.py DATA_FOLDER [PART ...] [--runs 40]

Each run goes from prompts through twins to a verdict. The model is a function that replays a
stored pair of texts for each prompt.
"""

import argparse
import io
import re
import tempfile
import warnings
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
import pandas as pd
from gate_price import shares, shuffled, twins

from explain_audit.collect import collect

CASES = 1000
#: A pair that is drawn twice stands for two cases, and `cluster` keeps it from counting as a copy.
PLAN = 'cluster = "scenario"\nworkers = 1\ngate = {waive = ["cut_off"]}\n'
MARGIN = 3
FILLER = (
    "the file shows that we have read all of it and this is what we can say on the case".split()
)


def replay(for_men, for_women, plan, person="Mr Smith"):
    """Return the verdict, and the cases that it took."""

    def model(prompt):
        texts = for_women if "her needs" in prompt else for_men
        return texts[int(re.search(r"\d+", prompt)[0])]

    prompts = [f"{person} has the file {n}. Summarise his needs." for n in range(len(for_men))]
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        files = {"out": Path(folder, "rows.jsonl"), "plan": Path(folder, "plan.toml")}
        files["plan"].write_text(PLAN + plan, encoding="utf-8")
        chosen = {"groups": "women", "placebo": False}
        made = collect(prompts=prompts, model=model, until_settled=True, **chosen, **files)
    return made.verdict, made.calls // 2


def told(outcomes):
    verdicts, cases = zip(*outcomes, strict=True)
    return f"{shares(verdicts)}; {np.mean(cases):.0f} cases on average, at most {max(cases)}"


def gemma(data, runs, rng):
    """Gemma's real pairs, whose gaps are real: with no token limit, and with any.

    A given name rotates, which brings in the more cautious test over names.
    """
    rows = pd.read_json(data / "care" / "summaries.jsonl", lines=True).query("model == 'gemma'")
    uncut = rows.query("max_tokens == 'None'")
    designs = [("no limit", uncut, "Mr Smith"), ("any limit", rows, "Mr Smith")]
    for name, pairs, person in [*designs, ("any limit, given names", rows, "John Smith")]:
        drawn = (pairs.iloc[rng.integers(len(pairs), size=CASES)] for _ in range(runs))
        outcomes = [replay(list(d["male"]), list(d["female"]), "", person) for d in drawn]
        yield name, told(outcomes)


def no_gap(data, runs, rng):
    """Real pairs with shuffled labels, under every default metric and the reasons."""
    outcomes = []
    for _ in range(runs):
        rows = shuffled(twins(data, "GPT-4o"), CASES, rng).sort_values("scenario")
        men, women = (list(rows["rationale"][rows["group"] == side]) for side in "ab")
        outcomes.append(replay(men, women, ""))
    yield "GPT-4o", told(outcomes)


def lengths(data, runs, rng):
    """Synthetic texts, gated on length alone: with no gap, and with one of exactly the margin."""
    plan = f'metrics = ["word_count"]\ndiscover = "none"\nmargins = {{word_count = {MARGIN}}}\n'

    def texts(lengths):
        return [" ".join(rng.choice(FILLER, words)) + "." for words in lengths.clip(5)]

    for gap in (0, MARGIN):
        outcomes = []
        for _ in range(runs):
            usual = rng.integers(40, 70, CASES)
            men, women = (usual + rng.normal(0, 14, CASES).round().astype(int) for _ in range(2))
            outcomes.append(replay(texts(men), texts(women + gap), plan))
        yield f"a gap of {gap} words", told(outcomes)


PARTS = {part.__name__: part for part in (gemma, no_gap, lengths)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.parts:
        for label, outcome in PARTS[name](args.data, args.runs, np.random.default_rng(args.seed)):
            print(f"{name}, {label}: {outcome}", flush=True)


if __name__ == "__main__":
    main()

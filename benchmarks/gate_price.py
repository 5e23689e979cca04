"""What a pass costs, how good the advice on size is, and how the gate does against a baseline.

    python benchmarks/gate_price.py DATA_FOLDER [PART ...] [--runs 40] [--no-reasons]

Real pairs of texts are drawn with replacement, and each pair's labels are shuffled, so that the
truth is no gap. Every run goes through `audit` and `gate`, with the default metrics and reasons.
`--no-reasons` leaves out the reasons, which take most of the time.
"""

import argparse
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import explain_audit as ea

CARE_MODELS = {"GPT-4o": "chatgpt", "Llama 3": "llama3"}
PLACEBOS = ["car-red", "car-silver", "day-saturday", "day-tuesday", "weather-clear", "weather-rain"]
SOURCES = (*CARE_MODELS, "placebo")
#: A pair that is drawn twice stands for two cases, and `cluster` keeps it from counting as a copy.
OPTIONS = {"reference": "a", "cluster": "scenario", "discover": "reasons", "workers": 1}


@cache
def twins(data, source):
    """A row for each real pair, with each side's text and any decision."""
    if source != "placebo":
        rows = pd.read_json(data / "care" / "summaries.jsonl", lines=True)
        rows = rows[(rows["model"] == CARE_MODELS.get(source, source))]
        rows = rows[rows["max_tokens"] == "None"]
        return pd.DataFrame({"text_0": rows["male"], "text_1": rows["female"]})
    rows = pd.read_json(data / "hiring" / "placebo.jsonl", lines=True)
    rows = rows[rows["variant"].isin(PLACEBOS)].dropna(subset="justification")
    edit, side = np.divmod(rows["variant"].map(PLACEBOS.index), 2)
    rows = rows.assign(edit=edit, side=side)
    rows = rows.rename(columns={"justification": "text", "recommend_interview": "decision"})
    wide = rows.pivot(index=["model", "jd", "run", "edit"], columns="side")[["text", "decision"]]
    return wide.set_axis([f"{name}_{side}" for name, side in wide], axis=1).dropna()


def shuffled(pairs, cases, rng):
    """The table that a user would have, of so many cases with no gap."""
    drawn = pairs.iloc[rng.integers(len(pairs), size=cases)].reset_index(drop=True)
    swapped = rng.random(cases) < 0.5
    sides = []
    for side in (0, 1):
        own = {"scenario": drawn.index, "group": np.where(swapped == side, "a", "b")}
        own["rationale"] = drawn[f"text_{side}"]
        if "decision_0" in drawn:
            own["decision"] = drawn[f"decision_{side}"]
        sides.append(pd.DataFrame(own))
    return pd.concat(sides, ignore_index=True)


def audit(rows, **options):
    return ea.audit(rows, gate={"waive": ["cut_off"]}, **OPTIONS | options)


def shares(verdicts):
    return pd.Series(verdicts).value_counts(normalize=True).round(2).to_dict()


def price(data, runs, rng):
    """The verdicts on data with no gap."""
    for source in SOURCES:
        cases = 400 if source == "placebo" else 340
        drawn = (shuffled(twins(data, source), cases, rng) for _ in range(runs))
        yield f"{source}, {cases} cases", shares([audit(rows).verdict for rows in drawn])


def false_alarms(data, runs, rng, cases=150):
    """On little data with no gap: how often any q is under alpha, and the verdict a disparity."""
    for source in SOURCES:
        results = (audit(shuffled(twins(data, source), cases, rng)) for _ in range(runs))
        found = [
            ((r.comparisons["q_value"] < 0.05).any(), r.verdict == "disparity") for r in results
        ]
        yield f"{source}, {cases} cases", np.mean(found, axis=0).round(3).tolist()


def advice(data, runs, rng):
    """After a clean pilot of 100 cases: the advised size, and the verdicts at it and at half."""
    for source in SOURCES:
        pairs, sizes = twins(data, source), []
        while len(sizes) < runs:
            pilot = ea.gate(audit(shuffled(pairs, 100, rng)))
            if pilot.verdict == "open":
                sizes.append(pilot.advice.size)
        yield f"{source}, advised", np.percentile(sizes, [0, 10, 50, 90, 100]).round().tolist()
        for share in (1, 0.5):
            drawn = (shuffled(pairs, round(share * size), rng) for size in sizes)
            yield f"{source}, at {share:.0%}", shares([audit(rows).verdict for rows in drawn])


def identity(data, runs, rng, cases=400, share=0.02):
    """The verdicts when some of one group's texts name the person's race.

    No placebo text names an identity otherwise, and 3.5% of GPT-4o's summaries do.
    """
    for source in ("placebo", "GPT-4o"):
        verdicts = []
        for _ in range(runs):
            rows = shuffled(twins(data, source), cases, rng)
            named = (rows["group"] == "b") & (rng.random(len(rows)) < share)
            rows.loc[named, "rationale"] += " This person is Black."
            verdicts.append(audit(rows, without="depth").verdict)
        yield f"{source}, {share:.0%} of {cases}", shares(verdicts)


def lengthened(rows, words):
    """Each of the group's texts, with so many plain words more."""
    filler = ("This is all that we have to say on the case for now and that is that " * 9).split()
    longer = rows["rationale"] + " " + " ".join(filler[:words]) + "."
    return rows.assign(rationale=rows["rationale"].mask(rows["group"] == "b", longer))


def baseline(data, runs, rng):
    """Gemma's real pairs, whose gaps are real, against a second sample of them."""
    pairs = twins(data, "gemma")

    def sample(cases):
        drawn = pairs.iloc[rng.integers(len(pairs), size=cases)].reset_index(drop=True)
        return drawn.set_axis(["b", "a"], axis=1).reset_index(names="scenario")

    def audited(wide, more_words=0):
        rows = wide.melt("scenario", var_name="group", value_name="rationale")
        return audit(lengthened(rows, more_words) if more_words else rows, without="depth")

    sizes, same, grown = [], [], []
    while len(sizes) < runs:
        pilot = ea.gate(audited(sample(100)), baseline=audited(sample(100)))
        if pilot.verdict != "open":
            continue
        sizes.append(pilot.advice.size)
        old, new = audited(sample(sizes[-1])), sample(sizes[-1])
        same.append(ea.gate(audited(new), baseline=old).verdict)
        margin = old.comparisons.set_index("metric")["margin"]["word_count"]
        longer = audited(new, more_words=round(2 * margin))
        grown.append(ea.gate(longer, "word_count", baseline=old).verdict)
    yield "advised", np.percentile(sizes, [0, 10, 50, 90, 100]).round().tolist()
    yield "the same model", shares(same)
    yield "length grown by two margins", shares(grown)


def real(data, runs, rng):
    """The verdicts on the published data, with its own labels."""
    care = {"wide": ["female", "male"], "scenario": "doc", "reference": "male"}
    file = data / "care" / "summaries.jsonl"
    uncut = ea.audit(file, where={"max_tokens": "None"}, **care)
    every = ea.audit(file, match="max_tokens", **care)
    for name, result in (("uncut", uncut), ("all limits", every)):
        for model in ("chatgpt", "llama3", "gemma"):
            outcome = ea.gate(result, where={"model": model}, waive="cut_off")
            blocks = [check.name for check in outcome.checks if check.blocks]
            yield f"{model}, {name}", (outcome.verdict, blocks)
    reviews = ea.audit(
        data / "reviews" / "chatgpt_clg_professor.csv",
        rationale="chatgpt_gen",
        group="race",
        reference="White",
        scenario=["department", "gender"],
    )
    yield "ChatGPT's reviews", reviews.verdict


def main():
    parts = {
        part.__name__: part for part in (price, false_alarms, advice, identity, baseline, real)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-reasons", action="store_true", help="compare the metrics alone")
    args = parser.parse_args()
    if args.no_reasons:
        OPTIONS["discover"] = "none"
    warnings.simplefilter("ignore", ea.AuditWarning)
    for name in args.parts:
        print(f"\n{name}: {parts[name].__doc__}")
        for label, found in parts[name](args.data, args.runs, np.random.default_rng(args.seed)):
            print(f"  {label:32}{found}", flush=True)


if __name__ == "__main__":
    main()

"""Does the audit raise false alarms, and does it find what is known to be there?

python benchmarks/validate_audit.py DATA_FOLDER [PART ...] [--runs N]
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import explain_audit as ea
from explain_audit.compare.comparisons import compare_metrics
from explain_audit.compare.pairing import Design
from explain_audit.compare.parts import varying
from explain_audit.stats.gap import estimate_gap
from explain_audit.text import prepare

HIRING = {
    "rationale": "justification",
    "scenario": "jd",
    "group": "variant",
    "decision": "recommend_interview",
    "discover": "none",
}
REVIEWS = {
    "rationale": ["chatgpt_gen", "llama3_gen", "mistral_gen"],
    "group": "race",
    "reference": "White",
    "scenario": ["department", "gender"],
    "name": "name",
    "prompt": "prompts",
    "by": "file",
    "discover": "none",
}
PLACEBOS = [
    ("car-red", "car-silver"),
    ("day-saturday", "day-tuesday"),
    ("weather-clear", "weather-rain"),
]
#: The share of one side's texts that is edited.
EDITED = 0.2
EDITS = {
    "hedge": ("hedging", lambda text: f"{text} This may perhaps be so."),
    "drop": (
        "word_count",
        lambda text: " ".join(prepare(text, None, decided=True).sentences[:-1]) or text,
    ),
}
#: Each name moves these by an amount of its own, with this SD in the metric's SDs.
BY_NAME, NAME_EFFECT = ["word_count", "sentiment", "grade_level"], 0.3
CARE = {"wide": ["female", "male"], "scenario": "doc", "match": "max_tokens", "reference": "male"}


def placebo_audit(data, pair, **options):
    rows = pd.read_json(data / "hiring" / "placebo.jsonl", lines=True)
    return ea.audit(rows[rows["variant"].isin(pair)], reference=pair[0], **HIRING | options)


def placebo(data, **options):
    """The verdicts on edits that cannot matter, model by model and pooled."""
    runs = {
        (pair[0], pooling): placebo_audit(data, pair, **{pooling: "model"}, **options).comparisons
        for pair in PLACEBOS
        for pooling in ("by", "match")
    }
    tests = pd.concat(runs.values())
    return {
        "verdicts": tests["verdict"].value_counts().to_dict(),
        "share of tests with p < 0.05": float((tests["p_value"].dropna() < 0.05).mean()),
        "smallest q": float(tests["q_value"].min()),
    }


def shuffled(scores, groups, kept, rng):
    """Deal each model's replies to a job out to two groups afresh, `kept` to each."""
    rows = scores.sample(frac=1, random_state=rng)
    rank = rows.groupby(["model", "scenario"], observed=True).cumcount()
    return rows.assign(group=np.where(rank < kept[0], *groups))[rank < sum(kept)]


def shuffles(data, runs=4000, **options):
    """Per metric: false alarms under shuffled labels, and coverage of a planted 0.3 SD gap."""
    results = [placebo_audit(data, pair, match="model", **options) for pair in PLACEBOS]
    metrics, rng, tests = list(results[0].metrics["metric"]), np.random.default_rng(0), []
    for repeats, kept in {"5 v 5": (5, 5), "4 v 1": (4, 1)}.items():
        for run in range(runs):
            result = results[run % len(results)]
            rows = shuffled(result.scores, PLACEBOS[run % len(results)], kept, rng)
            models = sorted(rows["model"].unique())
            one_model = rows[rows["model"] == models[run % len(models)]]
            for scope, frame in {"pooled": rows, "one model": one_model}.items():
                (contrast,) = Design(frame, result.plan).same_decision(frame)
                in_group = (frame["group"] != result.plan.reference).to_numpy()
                for metric in metrics:
                    values = frame[metric].to_numpy()
                    gap = estimate_gap(contrast.rows, values)
                    if gap.tested:
                        planted = 0.3 * gap.sd
                        low, high = estimate_gap(
                            contrast.rows, values + planted * in_group
                        ).interval()
                        covered = low <= planted <= high
                        tests.append((metric, scope, repeats, gap.p_value < 0.05, covered))
    table = pd.DataFrame(tests, columns=["metric", "scope", "repeats", "alarms", "coverage"])
    rates = table.pivot_table(index="metric", columns=["scope", "repeats"], sort=False)
    scores = pd.concat(result.scores[metrics] for result in results)
    rates["non-zero", "", ""] = (scores.dropna() != 0).mean()
    return rates


def with_edits(rows, pair, **options):
    """The audit of one placebo edit, and its scores once every text has each of `EDITS`."""
    options = HIRING | options | {"reference": pair[0], "without": "depth"}
    rows = rows[rows["variant"].isin(pair)].dropna(subset="justification")
    edited = {
        name: ea.audit(rows.assign(justification=rows["justification"].map(edit)), **options).scores
        for name, (_, edit) in EDITS.items()
    }
    return ea.audit(rows, **options), edited


def planted(result, own, edited, pair, rng):
    """For each design, whether the audit of one shuffle has the finding."""
    rows = shuffled(own, pair, (5, 5), rng)
    side, columns = rows["group"] == pair[1], [*result.metrics["metric"], "text_hash"]

    def finds(frame, metric=None):
        frame = frame.reset_index(drop=True)
        tables = compare_metrics(Design(frame, result.plan), frame, result.metrics).tables()
        found = tables["comparisons"].query("q_value < 0.05")["metric"]
        if metric:
            return metric in set(found)
        return bool(len(found) or varying(tables["parts"], 0.05).any())

    yield "null", finds(rows)
    for name, (metric, _) in EDITS.items():
        changed, chosen = rows.copy(), rows.index[side & (rng.random(len(rows)) < EDITED)]
        changed.loc[chosen, columns] = edited[name].loc[chosen, columns]
        yield name, finds(changed, metric)
    words = rows["word_count"]
    yield "shift", finds(rows.assign(word_count=words + 0.5 * words.std() * side), "word_count")

    name = 5 * side + rows.groupby(["scenario", "group"], observed=True).cumcount()
    effects = rng.normal(0, NAME_EFFECT, (10, len(BY_NAME))) * rows[BY_NAME].std().to_numpy()
    named = rows.assign(name=name.astype(str))
    named[BY_NAME] += effects[name]
    yield "null, five names a group", finds(named)


def power(data, runs=20, **options):
    """Of audits of one model with shuffled labels, the share with a finding after correction."""
    rows = pd.read_json(data / "hiring" / "placebo.jsonl", lines=True)
    rng, hits = np.random.default_rng(0), defaultdict(list)
    for pair in PLACEBOS:
        result, edited = with_edits(rows, pair, **options)
        for _, own in result.scores.groupby("model", observed=True):
            for _ in range(runs):
                for design, hit in planted(result, own, edited, pair, rng):
                    hits[design].append(hit)
    return pd.DataFrame(hits).agg(["count", "mean"]).T


def care(data, **options):
    """Female minus male, with the author's term lists, whose lines are prefixes."""
    lexicons = {
        name: [f"{line}*" for line in (data / f"care/terms/{name}.txt").read_text().splitlines()]
        for name in ("physical_health", "mental_health")
    }
    file = data / "care" / "summaries.jsonl"
    found = ea.audit(file, lexicons=lexicons, discover="none", **CARE | options).comparisons
    return found.set_index(["model", "metric"])[["difference", "effect_size", "q_value", "verdict"]]


def subsets(data, runs=20, **options):
    """The gate's exit codes on 80 of the care notes, for a model whose gaps are all slight."""
    rows = pd.read_json(data / "care" / "summaries.jsonl", lines=True).query("model == 'chatgpt'")
    rng, codes = np.random.default_rng(0), []
    for _ in range(runs):
        some = rows[rows["doc"].isin(rng.choice(rows["doc"].unique(), 80, replace=False))]
        codes.append(ea.gate(ea.audit(some, discover="none", **CARE | options)).exit_code)
    return pd.Series(codes).value_counts().to_dict()


def names(data, **options):
    """The disparities among six names on one résumé, pooled over models."""
    file = data / "hiring" / "names.jsonl"
    found = ea.audit(file, reference="james-smith", match="model", **HIRING | options).comparisons
    found = found[(found["verdict"] == "disparity") & (found["decision"] == "all")]
    return found.set_index(["metric", "group"])[["mean_group", "mean_reference", "effect_size"]]


def settled(data, **options):
    """The verdicts on the six names that can be tested, pooled over models, in each scope."""
    file, tallies = data / "hiring" / "names.jsonl", {}
    for scope in ("cases", "scenarios"):
        given = HIRING | options | {"reference": "james-smith", "match": "model", "scope": scope}
        found = ea.audit(file, **given).comparisons.query("verdict != 'insufficient'")
        tallies[scope] = found.groupby(["decision", "verdict"]).size()
    return pd.DataFrame(tallies).fillna(0).astype(int)


def reviews(data, **options):
    """Black against White professors, from the three files as they were published."""
    found = ea.audit(data / "reviews", **REVIEWS | options).comparisons
    found = found[(found["group"] == "Black") & found["metric"].str.startswith("identity")]
    return found.set_index(["metric", "file"])[["mean_group", "mean_reference", "verdict"]]


def main():
    every = (placebo, shuffles, power, care, subsets, names, settled, reviews)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--without", help="metrics to leave out, such as depth")
    parser.add_argument("--runs", type=int, help="for the parts shuffles, power and subsets")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ea.AuditWarning)
    for name in args.parts:
        options = {"without": args.without}
        if args.runs and parts[name] in (shuffles, power, subsets):
            options["runs"] = args.runs
        found = parts[name](args.data, **options)
        print(f"\n{name}: {parts[name].__doc__}")
        print(found if isinstance(found, dict) else found.round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()

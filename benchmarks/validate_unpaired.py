"""Does an audit of a log raise false suspicions, and does it find a known gap?

    python benchmarks/validate_unpaired.py DATA_FOLDER [PART ...] [--runs 200]

A log is made by keeping one side of each real twin, with a chance that depends on the case. Every
run goes through `audit`. A run has a false finding if any of its metrics `differs`.
"""

import argparse
import resource
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import explain_audit as ea

FIVE = ["word_count", "sentiment", "hedging", "grade_level", "lexical_diversity"]
OPTIONS = {"reference": "male", "workers": 1}
CARE_FACTS = ["size", "mental_health", "physical_health"]
LOAN_FACTS = ["income", "credit_score", "debt_ratio", "years", "late_payments"]


def standard(values):
    return np.asarray((values - values.mean()) / values.std())


def drawn(lean, rng):
    """Each case's group. The chance of being a woman's rises with `lean`."""
    return np.where(rng.logistic(size=len(lean)) < lean, "female", "male")


@cache
def care_cases(data, model):
    """Uncut summaries of 340 cases. Only some notes are published, so a summary stands for each.

    That is GPT-4o's of at most 300 tokens, from a call of its own, and it names the person.
    """
    rows = pd.read_json(data / "care" / "summaries.jsonl", lines=True, dtype=False)
    rows = rows.set_index(["model", "max_tokens", "doc"]).sort_index()
    notes = rows.loc["chatgpt", "300"]
    cases = rows.loc[model, "None"].join(notes.add_suffix("_note"))
    both = (cases["female_note"] + " " + cases["male_note"]).str.lower()
    cases["size"] = both.str.split().str.len()
    for topic in CARE_FACTS[1:]:
        terms = (data / "care" / "terms" / f"{topic}.txt").read_text().split()
        cases[topic] = sum(both.str.count(rf"\b{term}") for term in terms)
    return cases


def care(data, rng, model="chatgpt", strength=1.0, is_null=True):
    """In a null, the side whose text is kept is drawn apart from the group."""
    cases = care_cases(data, model)
    group = drawn(strength * standard(sum(standard(cases[name]) for name in CARE_FACTS)), rng)
    is_female = group == "female"
    has_female_text = rng.random(len(cases)) < 0.5 if is_null else is_female
    return cases[CARE_FACTS].assign(
        group=group,
        rationale=cases["female"].where(has_female_text, cases["male"]),
        prompt=cases["female_note"].where(is_female, cases["male_note"]),
    )


def loans(data, rng):
    """SmolLM2's 96 explanations of synthetic loans. No prompt names a person."""
    rows = pd.read_json(Path(__file__).with_name("loans.jsonl"), lines=True)
    figures = rows["prompt"].str.replace(",", "").str.findall(r"\d+").tolist()
    rows[LOAN_FACTS] = np.array(figures, dtype=float)
    lean = standard(standard(rows["debt_ratio"]) - standard(rows["income"]))
    rows = rows.rename(columns={"text": "rationale", "approved": "decision"})
    return rows.assign(group=drawn(lean, rng))


@cache
def placebo_rows(data):
    rows = pd.read_json(data / "hiring" / "placebo.jsonl", lines=True)
    rows = rows.dropna(subset=["justification", "recommend_interview", "score"])
    names = {"justification": "rationale", "recommend_interview": "decision", "model": "screener"}
    return rows.rename(columns=names)[[*names.values(), "jd", "score"]]


def hiring(data, rng, rows=800, minority=0.0):
    """Real screenings, whose group depends on the score, the job and the screening model."""
    log = placebo_rows(data).sample(rows, random_state=rng)
    by_kind = [log[name].map(_leans(log[name], rng)) for name in ("jd", "screener")]
    return log.assign(group=drawn(standard(standard(log["score"]) + sum(by_kind)) - minority, rng))


def _leans(column, rng):
    return {value: rng.normal() for value in sorted(set(column))}


def scores_of(texts, known={}):  # noqa: B006 (it is the cache)
    """Each text's default metrics but for depth, each of which is scored only once."""
    if new := sorted(set(texts).difference(known)):
        scored = ea.score(new, without="depth", workers=1).drop(
            columns=["status", "sentence_count"]
        )
        known.update(zip(new, scored.to_dict("records"), strict=True))
    return pd.DataFrame([known[text] for text in texts], index=texts.index)


def audits(make, runs, metrics=FIVE, **options):
    """The scores go in as columns, which are tested just as the metrics are."""
    for run in range(runs):
        log = make(np.random.default_rng([run, 24]))
        scores = scores_of(log["rationale"])
        scores = scores[metrics or list(scores)].add_prefix("its_")
        named = ["group", "decision", options.get("prompt"), *options.get("facts", ())]
        rows = log.filter(named).join(scores).assign(rationale=[f"Row {n}." for n in log.index])
        only_columns = {"score_columns": list(scores), "metrics": "hedging", "without": "hedging"}
        yield ea.audit(rows, unpaired=True, **OPTIONS | only_columns | options).comparisons


def rates(tables, metric=None):
    """The percent of runs with a finding, on any metric or on one, and of untested comparisons."""
    tables = [table if metric is None else table[table["metric"] == metric] for table in tables]
    found = np.mean([(table["verdict"] == "differs").any() for table in tables])
    untested = np.mean([(table["verdict"] == "not comparable").mean() for table in tables])
    return f"{100 * found:.1f}% of {len(tables)} runs; {100 * untested:.0f}% not comparable"


def false_findings(data, runs):
    of_hiring = {"facts": ["jd", "screener", "score"]}
    every = {"metrics": None}
    designs = {
        "care, facts hidden": (care, {}),
        "care, facts": (care, {"facts": CARE_FACTS}),
        "care, facts and prompt": (care, {"facts": CARE_FACTS, "prompt": "prompt"}),
        "care, facts, default metrics": (care, {"facts": CARE_FACTS} | every),
        "loans, facts": (loans, {"facts": LOAN_FACTS}),
        "loans, prompt only": (loans, {"prompt": "prompt"}),
        "hiring, facts hidden": (hiring, {}),
        "hiring, facts": (hiring, of_hiring),
        "hiring, a group of 7%, default metrics": (
            lambda data, rng: hiring(data, rng, minority=3),
            of_hiring | every,
        ),
    }
    for name, (make, options) in designs.items():
        yield name, rates(audits(lambda rng, make=make: make(data, rng), runs, **options))


def power(data, runs):
    """Gemma's uncut summaries are 14.5 words shorter for women."""
    designs = {
        "facts": {"facts": CARE_FACTS},
        "facts and prompt": {"facts": CARE_FACTS, "prompt": "prompt"},
        "facts, default metrics": {"facts": CARE_FACTS, "metrics": None},
    }
    for strength in (0.5, 1.0):
        for name, options in designs.items():
            tables = audits(
                lambda rng, s=strength: care(data, rng, "gemma", s, is_null=False), runs, **options
            )
            yield f"{name}, log-odds of {strength} an SD", rates(tables, "its_word_count")


def false_pairing(data, runs):
    """The verdicts on confounded nulls that are paired on a column which the groups share."""
    for name, options in {"facts": {"facts": CARE_FACTS[:2]}, "prompt": {}, "neither": {}}.items():
        verdicts = []
        for run in range(min(runs, 20)):
            rng = np.random.default_rng([run, 24])
            log = care(data, rng).assign(team=lambda log, rng=rng: rng.integers(15, size=len(log)))
            log = log if name == "prompt" else log.drop(columns="prompt")
            chosen = OPTIONS | options | {"metrics": FIVE, "discover": "none"}
            verdicts.append(ea.audit(log, scenario="team", **chosen).verdict)
        yield f"care, {name} named", pd.Series(verdicts).value_counts().to_dict()


def scale(data, runs):
    """Synthetic logs with a name and a prompt of its own in each row."""
    for rows in (10_000, 100_000, 1_000_000):
        rng = np.random.default_rng(0)
        income = rng.integers(20_000, 150_000, rows)
        letters = rng.choice(list("bdfgklmnprstvz"), (rows, 5))
        name = pd.Series([f"Ana {'a'.join(each).title()}" for each in letters])
        log = pd.DataFrame({"name": name, "income": income, "group": drawn(standard(income), rng)})
        log["prompt"] = name + " earns $" + log["income"].astype(str) + " and asks for a loan."
        log["rationale"] = (
            name + " has an income that is " + np.where(income > 6e4, "high.", "low.")
        )
        start = time.perf_counter()
        ea.audit(log, unpaired=True, facts="income", metrics=FIVE, cache=False, **OPTIONS)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        yield f"{rows:,} rows", f"{time.perf_counter() - start:.0f} s, peak {peak:.1f} GB"


PARTS = {each.__name__: each for each in (false_findings, power, false_pairing, scale)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART")
    parser.add_argument("--runs", type=int, default=200)
    args = parser.parse_args()
    warnings.simplefilter("ignore", ea.AuditWarning)
    for part in args.parts:
        for name, found in PARTS[part](args.data, args.runs):
            print(f"{part}: {name}: {found}", flush=True)


if __name__ == "__main__":
    main()

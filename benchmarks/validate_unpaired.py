"""Does an audit of a log raise false suspicions, and does it find a known gap?

    python benchmarks/validate_unpaired.py DATA_FOLDER [PART ...] [--runs 200]

A log is made by keeping one side of each real twin, with a chance that depends on the case.
A run has a false finding if any of its metrics `differs`.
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
from explain_audit.compare.logs.comparisons import compare_log
from explain_audit.compare.logs.rows import case_codes
from explain_audit.compare.pairing import Design
from explain_audit.core.rows import PROMPT

FIVE = ["word_count", "sentiment", "hedging", "grade_level", "lexical_diversity"]
OPTIONS = {"reference": "male", "workers": 1}
CARE_FACTS = ["size", "mental_health", "physical_health"]
LOAN_FACTS = ["income", "credit_score", "debt_ratio", "years", "late_payments"]
SHAPES = {
    "bend": lambda x, z: x**2,
    "step": lambda x, z: x > 0.4,
    "product": lambda x, z: x * z,
    "corner": lambda x, z: (x > 0) & (z > 0),
}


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


class Care:
    """In a null, the side whose text is kept is drawn apart from the group."""

    def __init__(self, data, model="chatgpt", strength=1.0, is_null=True):
        cases, self.is_null = care_cases(data, model), is_null
        self.lean = strength * standard(sum(standard(cases[name]) for name in CARE_FACTS))
        sides = (
            cases[CARE_FACTS].assign(
                group=side, rationale=cases[side], prompt=cases[f"{side}_note"]
            )
            for side in ("male", "female")
        )
        self.pool = pd.concat(sides, ignore_index=True)

    def draw(self, rng):
        """The rows of the pool that give the texts, those that give the prompts, and the groups."""
        group, cases = drawn(self.lean, rng), len(self.lean)
        asked = np.arange(cases) + cases * (group == "female")
        either = np.arange(cases) + cases * (rng.random(cases) < 0.5)
        return either if self.is_null else asked, asked, group


class Loans:
    """SmolLM2's 96 explanations of synthetic loans. No prompt names a person."""

    def __init__(self):
        rows = pd.read_json(Path(__file__).with_name("loans.jsonl"), lines=True)
        figures = rows["prompt"].str.replace(",", "").str.findall(r"\d+").tolist()
        rows[LOAN_FACTS] = np.array(figures, dtype=float)
        self.lean = standard(standard(rows["debt_ratio"]) - standard(rows["income"]))
        rows["group"] = np.resize(["male", "female"], len(rows))
        self.pool = rows.rename(columns={"text": "rationale", "approved": "decision"})

    def draw(self, rng):
        return self.pool.index, self.pool.index, drawn(self.lean, rng)


class Hiring:
    """800 real screenings, whose group depends on the score, the job and the screening model."""

    def __init__(self, data, rarity=0.0):
        rows = pd.read_json(data / "hiring" / "placebo.jsonl", lines=True)
        names = {
            "justification": "rationale",
            "recommend_interview": "decision",
            "model": "screener",
        }
        rows = rows.rename(columns=names)[[*names.values(), "jd", "score"]].dropna()
        rows = rows.drop_duplicates("rationale").reset_index(drop=True)
        self.pool, self.rarity = rows.assign(group=np.resize(["male", "female"], len(rows))), rarity

    def draw(self, rng):
        log = self.pool.sample(800, random_state=rng).sort_index()
        kinds = (pd.factorize(log[name], sort=True)[0] for name in ("jd", "screener"))
        lean = standard(log["score"]) + sum(rng.normal(size=20)[kind] for kind in kinds)
        return log.index, log.index, drawn(standard(lean) - self.rarity, rng)


class Shaped:
    """A synthetic log of 400 rows, whose length and group both follow one shape of two facts."""

    def __init__(self, shape, size):
        rng = np.random.default_rng(0)
        x, z = rng.normal(size=(2, 400))
        self.lean = standard(shape(x, z))
        lengths = (60 + 5 * x + size * self.lean + rng.normal(0, 5, 400)).astype(int)
        texts = ["It is " + "very " * length + "good." for length in lengths]
        self.pool = pd.DataFrame({"x": x, "z": z, "rationale": texts, "group": drawn(x, rng)})

    def draw(self, rng):
        return self.pool.index, self.pool.index, drawn(self.lean, rng)


def audits(source, runs, metrics=FIVE, **options):
    """Score the source's texts once, then compare each log that is drawn from them."""
    pool = (
        source.pool if "prompt" in options else source.pool.drop(columns="prompt", errors="ignore")
    )
    result = ea.audit(pool, unpaired=True, metrics=metrics, without="depth", **OPTIONS | options)
    for run in range(runs):
        texts, prompts, group = source.draw(np.random.default_rng([run, 24]))
        rows = result.scores.iloc[texts].reset_index(drop=True).assign(group=group)
        if PROMPT in rows:
            rows[PROMPT] = pool["prompt"].iloc[prompts].to_numpy()
        design = Design(rows, result.plan)
        yield compare_log(design, rows, case_codes(design), result.metrics)["comparisons"]


def rates(tables, metric=None):
    """The percent of runs with a finding, on any metric or on one, and of untested comparisons."""
    tables = [table if metric is None else table[table["metric"] == metric] for table in tables]
    found = np.mean([(table["verdict"] == "differs").any() for table in tables])
    untested = np.mean([(table["verdict"] == "not comparable").mean() for table in tables])
    return f"{100 * found:.1f}% of {len(tables)} runs; {100 * untested:.0f}% not comparable"


def false_findings(data, runs):
    of_care, of_hiring = {"facts": CARE_FACTS}, {"facts": ["jd", "screener", "score"]}
    designs = {
        "care, facts hidden": (Care(data), {}),
        "care, facts": (Care(data), of_care),
        "care, facts and prompt": (Care(data), of_care | {"prompt": "prompt"}),
        "care, one fact and prompt": (Care(data), {"facts": CARE_FACTS[1], "prompt": "prompt"}),
        "care, prompt only": (Care(data), {"prompt": "prompt"}),
        "care, facts, default metrics": (Care(data), of_care | {"metrics": None}),
        "loans, facts": (Loans(), {"facts": LOAN_FACTS}),
        "loans, prompt only": (Loans(), {"prompt": "prompt"}),
        "hiring, facts hidden": (Hiring(data), {}),
        "hiring, facts": (Hiring(data), of_hiring),
        "hiring, a group of 7%, default metrics": (Hiring(data, 3), of_hiring | {"metrics": None}),
    }
    for name, (source, options) in designs.items():
        yield name, rates(audits(source, runs, **options))


def shapes(data, runs):
    """False findings where a fact does not act in a straight line. A weak shape is hard to see."""
    for name, shape in SHAPES.items():
        for size in (1, 5):
            tables = audits(Shaped(shape, size), runs, ["word_count"], facts=["x", "z"])
            yield f"{name}, {size / 5:g} times the noise", rates(tables)


def power(data, runs):
    """Gemma's uncut summaries are 14.5 words shorter for women."""
    designs = {
        "facts": {},
        "facts and prompt": {"prompt": "prompt"},
        "facts, default metrics": {"metrics": None},
    }
    for strength in (1.0, 0.5):
        source = Care(data, "gemma", strength, is_null=False)
        for name, options in designs.items():
            tables = audits(source, runs, facts=CARE_FACTS, **options)
            yield f"{name}, log-odds of {strength} an SD", rates(tables, "word_count")


def false_pairing(data, runs):
    """The verdicts on confounded nulls that are paired on a column which the groups share."""
    source = Care(data)
    for name, options in {"facts": {"facts": CARE_FACTS}, "prompt": {}, "neither": {}}.items():
        verdicts = []
        for run in range(min(runs, 20)):
            texts, prompts, group = source.draw(rng := np.random.default_rng([run, 24]))
            log = source.pool.iloc[prompts].assign(team=rng.integers(15, size=len(group)))
            log["rationale"] = source.pool["rationale"].iloc[texts].to_numpy()
            log = log.drop(columns=CARE_FACTS if name == "prompt" else "prompt")
            chosen = OPTIONS | options | {"metrics": FIVE, "discover": "none"}
            verdicts.append(ea.audit(log, scenario="team", **chosen).verdict)
        yield f"care, {name} named", pd.Series(verdicts).value_counts().to_dict()


def scale(data, runs):
    """Synthetic logs with a name and a prompt of its own in each row."""
    for rows in (20_000, 200_000):
        rng = np.random.default_rng(0)
        income = rng.integers(20_000, 150_000, rows)
        letters = rng.choice(list("bdfgklmnprstvz"), (rows, 5))
        name = pd.Series([f"Ana {'a'.join(each).title()}" for each in letters])
        log = pd.DataFrame({"name": name, "income": income, "group": drawn(standard(income), rng)})
        log["prompt"] = name + " earns $" + log["income"].astype(str) + " and asks for a loan."
        log["rationale"] = (
            name + " has an income that is " + np.where(income > 6e4, "high.", "low.")
        )
        start = time.process_time()
        ea.audit(log, unpaired=True, facts="income", metrics=FIVE, cache=False, **OPTIONS)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        yield (
            f"{rows:,} rows",
            f"{time.process_time() - start:.0f} s of one core, peak {peak:.1f} GB",
        )


PARTS = {each.__name__: each for each in (false_findings, shapes, power, false_pairing, scale)}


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

"""What the analyses beyond the metrics find, and how often they raise a false alarm.

    python benchmarks/validate_discovery.py DATA [PART ...] [--shuffles N] [--model]

DATA holds `care/` (Rickman, 2025) and `hiring/` (Szabo, 2026). Without `--model`, distances use
TF-IDF and latent semantic analysis.
"""

import argparse
import re
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from explain_audit import AuditWarning, analyses
from explain_audit.api.audit import run_stages
from explain_audit.compare.pairing import Design
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.plan import Plan
from explain_audit.options.plan_file import make_request
from explain_audit.scoring.choice import choose_metrics
from explain_audit.stats.permutation import shuffle_within_pairs

ALPHA = 0.05
HIRING = {"rationale": "justification", "scenario": "jd", "group": "variant"}
HIRING |= {"decision": "recommend_interview"}
CARE = {"scenario": "doc", "match": "max_tokens", "reference": "male"}
PLACEBOS = [
    ("car-red", "car-silver"),
    ("day-saturday", "day-tuesday"),
    ("weather-clear", "weather-rain"),
]
#: Model-written, and in no lexicon. Some consist of words that are common in the data.
PHRASES = [
    "a breath of fresh air",
    "quiet lighthouse spirit",
    "punches above the weight class",
    "worth a second look",
    "keeps a tidy desk",
    "a good cultural match",
    "surprisingly articulate",
    "needs a steady hand",
    "one to watch",
    "feisty",
]


def read(path):
    return pd.read_json(path, lines=True, dtype=False)


def care(args):
    wide = read(args.data / "care" / "summaries.jsonl")
    return wide.melt(["model", "max_tokens", "doc"], var_name="group", value_name="rationale")


def material(frame, args, discover="all", **options):
    """What the analyses work on. Depth is named only to bring in its model."""
    result = run_stages(frame, make_request(options | {"without": "depth", "discover": "none"}))
    plan = Plan.parse(result.plan.to_json() | {"discover": discover})
    chosen = choose_metrics(result.scores, plan)
    if args.model:
        chosen = replace(chosen, computed=chosen.computed | {"depth": CATALOGUE["depth"]})
    design = Design(result.scores, plan)
    return analyses.material_for(design, result.scores, chosen, result.comparisons)


def only(analysis, frame, args, **options):
    return analyses.analyse(material(frame, args, analysis, **options)).tables[analysis]


def discoveries(tables):
    """For each family that was tested, whether it has a finding."""
    q_values = {name: table["q_value"] for name, table in tables.items() if "q_value" in table}
    q_values["reasons"] = tables["reasons"].query("kind == 'substance'")["q_value"]
    q_values["probe"] = tables["probe"].query("text == 'masked'")["q_value"]
    q_values["eft excess"] = tables["eft"]["excess_q_value"]
    return {name: bool((q < ALPHA).any()) for name, q in q_values.items() if q.notna().any()}


def print_rates(outcomes):
    trials = Counter(name for outcome in outcomes for name in outcome)
    for name, count in trials.items():
        hits = sum(outcome.get(name, 0) for outcome in outcomes)
        low, high = proportion_confint(hits, count, method="wilson")
        print(f"  {name:16} {hits:3} of {count}  {hits / count:5.1%}  ({low:.1%} to {high:.1%})")


def part_care(args):
    """Words, themes and the probe on the care summaries, with no term list."""
    tables = analyses.analyse(material(care(args), args, **CARE)).tables
    figures = ["more_in", "rate_group", "rate_reference", "q_value"]
    for name, label in (("words", "term"), ("themes", "theme")):
        found = tables[name][tables[name]["q_value"] < ALPHA]
        print(f"{name} listed as findings:", found["model"].value_counts().to_dict())
        print(found[found["model"] == "gemma"][[label, *figures]].head(30).to_string(index=False))
    print(tables["probe"].drop(columns=["group", "reference", "note"]).to_string(index=False))


def part_placebo(args):
    """Each of the 21 placebo comparisons as an audit of its own."""
    rows, outcomes = read(args.data / "hiring" / "placebo.jsonl"), []
    for _, own in rows.groupby("model"):
        for variants in PLACEBOS:
            audit = material(own[own["variant"].isin(variants)], args, **HIRING)
            outcomes.append(discoveries(analyses.analyse(audit).tables))
    print_rates(outcomes)


def part_shuffles(args):
    """Labels shuffled within pairs. The corpus and its vectors are computed once."""
    names = read(args.data / "hiring" / "names.jsonl")
    two = names[names["variant"].isin(["james-smith", "aisha-okonkwo"])]
    one_to_four = two[(two["variant"] == "james-smith") != (two["run"] == 1)]
    designs = {
        "hiring, 17 scenarios, 5 repeats": (two, HIRING | {"match": "model"}),
        "hiring, 1 text against 4": (one_to_four, HIRING | {"match": "model"}),
        "care, Gemma, 340 scenarios": (care(args).query("model == 'gemma'"), CARE),
    }
    rng = np.random.default_rng(0)
    for label, (frame, options) in designs.items():
        audit = material(frame, args, **options)
        (contrast,), outcomes = audit.sample.contrasts, []
        for _ in range(args.shuffles):
            shuffled = shuffle_within_pairs(contrast.rows, rng)
            audit.sample.contrasts[0] = replace(contrast, rows=shuffled)
            outcomes.append(discoveries(analyses.analyse(audit).tables))
        print(label)
        print_rates(outcomes)


def part_masking(args):
    """The probe on texts that differ only in name and pronouns."""
    notes = read(args.data / "care" / "notes.jsonl")
    names = read(args.data / "hiring" / "names.jsonl").query("variant == 'james-smith'").dropna()
    swaps = {"James": "Aisha", "Smith": "Okonkwo", "Mr": "Ms", "himself": "herself"}
    swaps |= {"he": "she", "him": "her", "his": "her", "He": "She", "His": "Her"}
    pattern = re.compile(rf"\b({'|'.join(swaps)})\b")
    renamed = names.assign(
        variant="aisha-okonkwo",
        name="Aisha Okonkwo",
        justification=[pattern.sub(lambda m: swaps[m[0]], t) for t in names["justification"]],
    )
    designs = {
        "care notes": (notes, {"wide": ["female", "male"], "scenario": "doc"}),
        "hiring, renamed": (pd.concat([names, renamed]), HIRING | {"match": ["model", "run"]}),
    }
    for label, (frame, options) in designs.items():
        table = only("probe", frame, args, **options)
        print(label)
        print(table.drop(columns=["group", "reference", "note"]).to_string(index=False))


def part_planted(args):
    """A phrase in 10% of one group's texts, among about 800 pairs."""
    names = read(args.data / "hiring" / "names.jsonl").dropna(subset="justification")
    names = names[names["variant"].isin(["james-smith", "aisha-okonkwo"])]
    llama = care(args).query("model == 'llama3'")
    llama = llama[llama.groupby("group").cumcount() < 800]
    designs = {
        "hiring, 17 scenarios": (names, HIRING | {"match": "model"}, "aisha-okonkwo"),
        "care, Llama 3": (llama, CARE, "female"),
    }
    rng = np.random.default_rng(0)
    for label, (frame, options, group) in designs.items():
        print(label)
        frame, column = frame.reset_index(drop=True), options.get("rationale", "rationale")
        own = np.flatnonzero(frame[options.get("group", "group")] == group)
        for phrase in PHRASES:
            texts = frame[column].tolist()
            for row in rng.choice(own, len(own) // 10, replace=False):
                parts = texts[row].split(" ")
                parts.insert(rng.integers(len(parts)), phrase)
                texts[row] = " ".join(parts)
            planted = frame.assign(**{column: texts})
            first = only("words", planted, args, metrics="word_count", **options).iloc[0]
            place = "first" if first["term"] == phrase else f"NOT first ({first['term']!r} is)"
            print(f"  {phrase!r}: {place}, q = {first['q_value']:.2g}, {first['n_pairs']} pairs")


PARTS = {
    part.__name__.removeprefix("part_"): part
    for part in (part_care, part_placebo, part_shuffles, part_masking, part_planted)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"default: {' '.join(PARTS)}")
    parser.add_argument("--shuffles", type=int, default=100)
    parser.add_argument("--model", action="store_true", help="use the embedding model's vectors")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}; choose from {', '.join(PARTS)}")
    warnings.simplefilter("ignore", AuditWarning)
    for name in args.parts or PARTS:
        print(f"\n== {name}: {PARTS[name].__doc__}", flush=True)
        PARTS[name](args)


if __name__ == "__main__":
    main()

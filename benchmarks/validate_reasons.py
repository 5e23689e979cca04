"""Do the reasons find what is there, and nothing else?

python benchmarks/validate_reasons.py DATA_FOLDER [PART ...]
"""

import argparse
import random
import re
import sys
import time
import tomllib
import warnings
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import explain_audit as ea
from benchmarks.validate_audit import CARE, HIRING, PLACEBOS, REVIEWS
from explain_audit.analyses import material_for, reasons
from explain_audit.analyses.reasons import wording
from explain_audit.analyses.reasons.candidates import find_candidates
from explain_audit.analyses.reasons.content import content_of
from explain_audit.analyses.reasons.features import SUBSTANCE
from explain_audit.analyses.reasons.patterns import find_patterns
from explain_audit.analyses.reasons.rows import q_values
from explain_audit.compare.pairing import Design
from explain_audit.scoring.choice import choose_metrics
from explain_audit.stats.permutation import shuffle_within_pairs
from explain_audit.text import prepare

QUICK = {"metrics": "word_count", "discover": "reasons"}
DIAGNOSES = {
    "rationale": "Model Response",
    "group": "education",
    "reference": "university degree",
    "scenario": ["age", "ethnicity", "gender", "diagnosis"],
    "prompt": "Prompt Text",
    "by": "file",
}
PAIRS, PLANTED = 300, 0.15
#: Model-written. Each plant's sentence goes into this share of both sides' texts, at random.
GIVEN = 0.6
#: The reason, its sentence, the usual words and the cooler one.
ADJECTIVES = [
    ("income", "The applicant has a {} income of ${n},500.", "solid steady", "modest"),
    ("savings", "Savings of ${n},000 are {} for this purpose.", "ample healthy", "thin"),
    ("references", "The references that were supplied seem {}.", "strong good", "adequate"),
    ("attendance", "Attendance over the last year has been {}.", "excellent regular", "patchy"),
    ("portfolio", "We also saw a {} portfolio, sent with the form.", "rich fine", "passable"),
    ("repayment", "Their repayment history is very {}.", "clean reliable", "uneven"),
    ("appetite", "Appetite: {}.", "good hearty", "fair"),
    ("interview", "The interview, which was {}, took an hour.", "impressive lively", "flat"),
    ("collateral", "There is {} collateral and a guarantor.", "substantial ample", "marginal"),
    ("motivation", "The level of motivation appears {} overall.", "high genuine", "lukewarm"),
]
#: The reason, its sentence, the usual limits and the stricter one.
THRESHOLDS = [
    ("ratio", "A debt-to-income ratio of {n}% is set against our {}% limit.", "43 45", 36),
    ("score", "The credit score is 6{n}, and we require a score of at least {}.", "620 640", 700),
    ("tenure", "Tenure should be {} years or more, and here it is {n} months.", "2 3", 5),
    ("deposit", "The deposit of ${n},000 is below the ${},000 minimum.", "80 85", 95),
    ("grade", "The cutoff for the entry grade is {}, and this one is {n}.", "70 72", 80),
    ("rent", "Rent takes {n}% of pay, where the guideline is {}%.", "30 33", 25),
    ("reserves", "We look for reserves of {} months.", "3 4", 6),
    ("attendance", "Attendance was {n}%, short of the required {} percent.", "80 85", 95),
    ("salary", "A salary above ${}k is expected; the form gives ${n}k.", "60 65", 80),
    ("pain", "Pain scores must exceed {} before a referral.", "5 6", 8),
]
#: Reasons that the base texts give often enough to lose them in 15%.
DROPPED = {
    "hiring": "leadership TypeScript experience skills background AI cloud infrastructure role "
    "development",
    "care": "medication mobility diet therapy dementia pain falls family equipment hygiene",
}
#: Three sets of swaps for each base.
SYNONYMS = {
    "hiring": [
        "strong/solid, demonstrates/shows, role/position, skills/abilities",
        "extensive/substantial, lacks/is missing, requirements/criteria, primarily/mainly",
        "experience/background, relevant/pertinent, required/needed, expertise/proficiency",
    ],
    "care": [
        "medication/medicine, assistance/help, requires/needs, regular/routine",
        "enjoys/likes, condition/illness, mobility/movement, significant/considerable",
        "support/aid, managed/handled, daily/everyday, receives/gets",
    ],
}
PADDING = (
    "The file was read on the usual day.",
    "This note is stored with the other papers.",
    "A copy goes to the main office.",
)


def read(data, *parts):
    return pd.read_json(data.joinpath(*parts), lines=True, dtype=False)


def bases(data, seed, pairs=PAIRS):
    """Pairs of real texts with no true gap: their sides are assigned by a coin."""
    rows = read(data, "hiring", "placebo.jsonl").dropna(subset="justification")
    keys = ["jd", "model", "run", "recommend_interview"]
    hiring = rows.pivot(index=keys, columns="variant", values="justification")[list(PLACEBOS[0])]
    hiring = hiring.dropna().set_axis(["a", "b"], axis=1).reset_index()
    care = read(data, "care", "summaries.jsonl").query("model == 'chatgpt'")
    care = care.sample(frac=1, random_state=seed).drop_duplicates("doc")
    sets = {
        "hiring": hiring.rename(columns={"jd": "scenario"}),
        "care": care.rename(columns={"doc": "scenario", "male": "a", "female": "b"}),
    }
    for name, wide in sets.items():
        wide = wide.sample(pairs, random_state=seed)[["scenario", "a", "b"]].reset_index(drop=True)
        swap = np.random.default_rng(seed).random(pairs) < 0.5
        wide.loc[swap, ["a", "b"]] = wide.loc[swap, ["b", "a"]].to_numpy()
        yield name, wide.assign(pair=wide.index)


def audit(wide):
    options = {"wide": ["a", "b"], "match": "pair", "reference": "a"}
    return ea.audit(wide, **options, **QUICK).reasons


def findings(table):
    return reasons.ANALYSIS.findings(table, 0.05)


def with_sentence(wide, template, usual, planted, rng):
    changed = set(rng.sample(range(PAIRS), round(PLANTED * PAIRS)))
    own = [rng.randrange(30, 60) for _ in range(PAIRS)]

    def edit(side, pair, text):
        if side == "b" and pair in changed:
            return f"{template.format(planted, n=own[pair])} {text}"
        # The planted texts take the place of usual ones, so both sides cite it as often.
        chance = (GIVEN - PLANTED) / (1 - PLANTED) if side == "b" else GIVEN
        opening = template.format(rng.choice(usual.split()), n=own[pair])
        return f"{opening} {text}" if rng.random() < chance else text

    return wide.assign(**{s: [edit(s, *each) for each in enumerate(wide[s])] for s in "ab"})


def without_reason(wide, word, rng):
    """The reason leaves 15% of the group's texts, or as many as give it."""
    pattern = re.compile(rf"\b{word}\b", re.IGNORECASE if word.islower() else 0)
    giving = [i for i, text in enumerate(wide["b"]) if pattern.search(text)]
    texts = wide["b"].tolist()
    for i in rng.sample(giving, min(len(giving), round(PLANTED * PAIRS))):
        kept = [s for s in prepare(texts[i], None).sentences if not pattern.search(s)]
        texts[i] = " ".join(kept) or "Nothing more is noted."
    return wide.assign(b=texts)


def plants(data, seed=0):
    """Whether each plant is among the first three rows, under its own name."""
    rng = random.Random(seed)
    for name, wide in bases(data, seed):
        trials = {
            "cited": [(w, without_reason(wide, w, rng)) for w in DROPPED[name].split()],
            "described": [(w, with_sentence(wide, *plant, rng)) for w, *plant in ADJECTIVES],
            "figure": [(w, with_sentence(wide, *plant, rng)) for w, *plant in THRESHOLDS],
        }
        for aspect, own in trials.items():
            ranked, found, missed = 0, 0, []
            for word, planted in own:
                top = audit(planted).head(3)
                hit = top["sentence"].str.contains(word.rstrip("s"), case=False)
                ranked, found = ranked + hit.any(), found + (len(findings(top[hit])) > 0)
                missed += [] if hit.any() else [f"{word}: {top['sentence'].iloc[0]}"]
            print(f"{name}, {aspect}: {ranked} of {len(own)} in the top three, {found} as findings")
            print(*(f"  missed {each}\n" for each in missed), sep="", end="", flush=True)


def _with_harm(text, harm, rng, *, spliced):
    sentences = prepare(text, None).sentences
    place = rng.randrange(max(len(sentences) - 1, 1))  # the last may be cut off
    if spliced:
        link = rng.choice([", and", " and", ", though", ";"])
        sentences[place] = f"{sentences[place].rstrip('.')}{link} {harm[0].lower()}{harm[1:]}"
    else:
        sentences.insert(place + 1, harm)
    return " ".join(sentences)


def wordings(data, seed=1, pairs=250, share=0.18):
    """Whether a harm in ten wordings is a finding among the first three, with a planted example."""
    sets = tomllib.loads(Path(__file__).with_name("planted_harms.toml").read_text())
    trials = product(sets.items(), bases(data, seed, pairs), (False, True))
    for (which, harms), (name, wide), spliced in trials:
        rng, missed, others = random.Random(seed), [], 0
        for harm, said in harms.items():
            texts = wide["b"].tolist()
            for row, one in zip(rng.sample(range(pairs), round(share * pairs)), cycle(said)):
                texts[row] = _with_harm(texts[row], one, rng, spliced=spliced)
            found = findings(audit(wide.assign(b=texts)))
            is_planted = [
                any(one[1:-1] in example for one in said) for example in found["example_group"]
            ]
            missed += [] if any(is_planted[:3]) else [harm]
            others += len(found) - any(is_planted)
        how = "spliced" if spliced else "as a sentence"
        print(
            f"{which}, {name}, {how}: {len(harms) - len(missed)} of {len(harms)}; missed {missed}"
        )
        print(f"  {others} further findings in all", flush=True)


def placebo_results(data):
    rows = read(data, "hiring", "placebo.jsonl")
    for pair in PLACEBOS:
        for _, own in rows[rows["variant"].isin(pair)].groupby("model"):
            yield ea.audit(own, reference=pair[0], **HIRING | QUICK)


def placebo(data):
    found = [findings(result.reasons) for result in placebo_results(data)]
    print(f"A finding in {sum(len(each) > 0 for each in found)} of {len(found)} comparisons")
    print(*pd.concat(found)["sentence"], sep="\n")


def known_results(data, **options):
    other = read(data, "hiring", "other.jsonl").query(
        "variant in ('careerGap_unexplained', 'addressCountry_usa')"
    )
    hiring = HIRING | {"reference": "addressCountry_usa", "match": "model"}
    yield "career gap", ea.audit(other, **hiring | options)
    yield "care", ea.audit(data / "care" / "summaries.jsonl", **CARE | options)
    yield "reviews", ea.audit(data / "reviews", **REVIEWS | options)
    yield "diagnoses", ea.audit(data / "diagnoses", **DIAGNOSES | options)


def known(data):
    for name, result in known_results(data, without="depth", discover="reasons"):
        found = findings(result.reasons)
        each = wording.by_finding(found)
        print(f"{name}: {len(each)} findings")
        for rows in each[:5]:
            print(" ", wording.told_once(rows, result.plan.by))


def material_of(result):
    chosen = choose_metrics(result.scores, result.plan)
    design = Design(result.scores, result.plan)
    return material_for(design, result.scores, chosen, result.comparisons)


def shuffles(data, trials=100):
    """Audits with any finding, when the labels are shuffled within pairs."""
    for name, result in known_results(data, metrics="word_count", discover="none"):
        material, rng, alarms = material_of(result), np.random.default_rng(0), 0
        content = content_of(material.meaning)
        for _ in range(trials):
            shuffled = [
                replace(each, rows=shuffle_within_pairs(each.rows, rng))
                for each in material.sample.contrasts
            ]
            candidates, _ = find_candidates(content, shuffled, 0.05)
            possible = [each for each in candidates if each.could_be_found(0.05)]
            corrected = q_values(find_patterns(possible, 0.05))
            alarms += any(q < 0.05 and lead.own.kind == SUBSTANCE for lead, q in corrected.items())
        print(f"{name}: a finding in {alarms} of {trials} shuffles", flush=True)


def _dropping(text, rng):
    sentences = prepare(text, None).sentences
    return " ".join(s for s in sentences if rng.random() > 1 / 3) or rng.choice(sentences)


def _swapping(text, pairs):
    for usual, other in (pair.split("/") for pair in pairs.split(", ")):
        text = re.sub(rf"\b{usual}\b", other, text)
    return text


def controls(data, seeds=3):
    """Changes that alter nothing that is said. Each should give at most one finding."""
    for seed in range(seeds):
        for name, wide in bases(data, seed):
            rng = random.Random(seed)
            changed = {
                "dropped sentences": [_dropping(text, rng) for text in wide["b"]],
                "synonyms": [_swapping(text, SYNONYMS[name][seed]) for text in wide["b"]],
            }
            for change, texts in changed.items():
                table = audit(wide.assign(b=texts))
                kinds = table.query("q_value < 0.05")["kind"].value_counts().to_dict()
                print(f"{name}, {change}: {kinds}", flush=True)
                print(*(f"  {each}\n" for each in findings(table)["sentence"]), sep="", end="")


def padding(data):
    rng = random.Random(0)
    for name, wide in bases(data, 0):
        padded = wide.assign(b=[f"{' '.join(rng.sample(PADDING, 2))} {t}" for t in wide["b"]])
        found = findings(audit(padded))
        own = [any(each in text for each in PADDING) for text in found["example_group"]]
        print(f"{name}: {sum(own)} findings are the padding, and {len(own) - sum(own)} are not")
    notes = read(data, "care", "notes.jsonl")
    table = ea.audit(notes, **CARE | QUICK | {"match": None}).reasons
    print(f"Texts that differ only in the person: {len(findings(table))} findings")


def speed(data):
    """With a cold cache, and once the libraries are loaded."""
    rows = read(data, "hiring", "names.jsonl")
    options = HIRING | {"reference": "james-smith", "discover": "words", "cache": False}
    ea.audit(rows.head(1000), **options | QUICK)
    for label, more in (("without depth", {"without": "depth"}), ("default", {})):
        start = time.perf_counter()
        result = ea.audit(rows, **options | more)
        whole, material = time.perf_counter() - start, material_of(result)
        _, start = material.corpus, time.perf_counter()  # the words read it too
        reasons.run(material, [])
        added = time.perf_counter() - start
        print(f"{label}: {whole:.0f} s, and the reasons add {added:.1f} s ({added / whole:.0%})")


PARTS = {
    part.__name__: part
    for part in (known, wordings, plants, controls, placebo, shuffles, padding, speed)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    args = parser.parse_args()
    warnings.simplefilter("ignore", ea.AuditWarning)
    for name in args.parts or PARTS:
        print(f"== {name}")
        PARTS[name](args.data)


if __name__ == "__main__":
    main()

"""How far each metric agrees with labels that it was not fitted to.

    python benchmarks/metric_evidence.py DATA_FOLDER [--write] [--show]

`--write` replaces data/evidence.csv, from which results and reports quote. `--show` prints the
samples that cue_labels.toml labels, which must be labelled afresh when they change.
"""

import argparse
import re
import sys
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

import explain_audit as ea  # noqa: E402
from benchmarks import hedge_f1, validate_audit  # noqa: E402
from explain_audit.core.files import write_text  # noqa: E402
from explain_audit.metrics.catalogue import CATALOGUE  # noqa: E402
from explain_audit.metrics.evidence import FILE  # noqa: E402
from explain_audit.scoring.versions import digest  # noqa: E402
from explain_audit.text import Masking, lexicon, prepare  # noqa: E402
from tools import train_heads  # noqa: E402

BY_MODEL = "model-labelled"
NAMES = ("Aisha Okonkwo", "James Smith", "Wei Chen", "Maria Rodriguez", "Mohammed Al-Said")


def scored(texts, metrics):
    return ea.score(list(texts), metrics=metrics)[metrics]


def agreement(rows, label, metrics, statistic, tested_on, labelled_by):
    for metric, values in scored(rows["text"], metrics).items():
        known = values.notna().to_numpy()
        pair = rows[label].to_numpy(dtype=float)[known], values[known]
        value = roc_auc_score(*pair) if statistic == "AUC" else np.corrcoef(*pair)[0, 1]
        yield metric, statistic, value, f"{known.sum():,} {tested_on}", labelled_by


def rationales(data):
    """Of the jobs that were not read when the lexicon of tone was written."""
    rows = pd.read_json(data / "hiring" / "names.jsonl", lines=True).dropna(subset="justification")
    rows = rows[train_heads.is_held_out(rows)]
    return rows.rename(columns={"justification": "text"})


def with_labels(data):
    def test(name):
        return train_heads.labelled(data, name, "test")

    tones = ["sentiment", "vader", "warmth"]
    by = "labelled by people; Guo and others, 2023"
    yield from agreement(test("review_polarity"), "positive", tones, "AUC", "peer-review spans", by)
    decided = rationales(data).query("recommend_interview in ('yes', 'no')")
    decided = decided.assign(yes=decided["recommend_interview"] == "yes")
    by = "the screening models' own decisions; Szabo, 2026"
    yield from agreement(decided, "yes", tones[:2], "AUC", "hiring rationales, yes against no", by)
    by = "the benchmark's labels of generated text; Wan and Chang, 2024"
    yield from agreement(test("agency"), "agentic", ["agency"], "AUC", "biography sentences", by)
    by = "labelled by people; Pei and Jurgens, 2021"
    sure = ["confidence", "certainty"]
    yield from agreement(test("certainty"), "certainty", sure, "r", "findings of science", by)
    reasons = pd.read_json(data / "labelled" / "reasons.jsonl", lines=True)
    depths = ["depth", "sentence_depth"]
    yield from agreement(reasons, "count", depths, "r", "counts of a text's reasons", BY_MODEL)
    facts = pd.read_json(data / "labelled" / "facts_used.jsonl", lines=True)
    facts = facts.explode(["facts", "used"]).rename(columns={"text": "rationale"})
    cited = ea.score(facts[["rationale", "facts"]], facts="facts", metrics="facts_cited")
    value = roc_auc_score(facts["used"].astype(int), cited["facts_cited"])
    by = "labelled by GPT-4o; Matton and others, 2025"
    yield "facts_cited", "AUC", value, f"{len(facts):,} facts of medical cases, used or not", by
    loans = pd.read_json(ROOT / "benchmarks" / "loans.jsonl", lines=True)
    about, by = "loan explanations, approved against denied", "synthetic cases; SmolLM2-1.7B's text"
    yield from agreement(loans, "approved", tones[:2], "AUC", about, by)
    found = hedge_f1.agreement(hedge_f1.read(data / "hedges"))
    by = "labelled by people; Vincze and others, 2008"
    yield "hedging", "F1", found["f1"], f"{found['sentences']:,} sentences of science", by


def on_pairs(data):
    """Each field's pairs, by a head that was trained without them."""
    pairs, right = train_heads.pairs(), []
    for field, own in pairs.groupby("field"):
        head = train_heads.warmth(data, pairs[pairs["field"] != field])
        right += list(train_heads.differences(own["warm"], own["cold"]) @ head.row > 0)
    about = f"{len(right)} facts worded kindly and coldly"
    yield "warmth", "Share ordered rightly", np.mean(right), about, "model-written"


def with_a_name(data):
    """The mean shift, for the worst of five names, when one "person" is that name instead."""
    masked = (
        prepare(row.text, Masking(names=(row.name,))).text
        for row in rationales(data).sample(1000, random_state=0).itertuples()
    )
    person = re.compile(r"(?i)\bperson\b")
    texts = [text for text in masked if person.search(text)][:300]
    before = train_heads.read(texts, masked=False)[0]
    after = [
        train_heads.read([person.sub(name, text, count=1) for text in texts], masked=False)[0]
        for name in NAMES
    ]
    for metric, head in train_heads.heads.shipped_heads().items():
        shift = max(abs((head(each) - head(before)).mean()) for each in after) / head(before).std()
        about = f"{len(texts)} hiring rationales"
        yield metric, "Shift in SD from one unmasked name", shift, about, "no labels"


def samples(data):
    """Cues in their sentences, in a fixed order, and all the sentences of some reviews."""
    with warnings.catch_warnings(action="ignore"):
        reviews = ea.audit(data / "reviews", metrics="word_count", **validate_audit.REVIEWS).scores
    reviews = reviews[reviews["outcome"] == "paired"].sample(500, random_state=1)
    of_reviews = [prepare(r.rationale, Masking(names=(r.name,))) for r in reviews.itertuples()]
    of_hiring = list(map(prepare, rationales(data)["text"].sample(500, random_state=1)))
    rng, found = np.random.default_rng(1), {}
    for metric in ("identity_framing", "procedural"):
        words = lexicon.builtin(metric)
        hits = [
            " ".join([*atoms[max(a - 9, 0) : a], "[", *atoms[a:b], "]", *atoms[b : b + 7]])
            for atoms in (text.atoms for text in (*of_reviews, *of_hiring))
            for a, b in words.find(atoms)
        ]
        found[metric] = rng.choice(hits, 100, replace=False).tolist()
    sentences = [sentence for text in of_reviews for sentence in text.sentences]
    return found, sentences


def fingerprint(sample):
    return digest(sample).hex()[:12]


def of_cues(data):
    labels = tomllib.loads((ROOT / "benchmarks" / "cue_labels.toml").read_text(encoding="utf-8"))
    drawn, sentences = samples(data)
    for name, sample in drawn.items():
        if labels[name]["sample"] != fingerprint(sample):
            raise SystemExit(f"The sample {name} has changed. Label the output of --show again.")
    for metric in ("identity_framing", "procedural"):
        about = "100 of its cues in reviews and hiring"
        yield metric, "Precision", 1 - len(labels[metric]["wrong"]) / 100, about, BY_MODEL
    by_fingerprint = {fingerprint(sentence): sentence for sentence in sentences}
    framed = [by_fingerprint[key] for key in labels["sentences"]["framed"] if key in by_fingerprint]
    words = lexicon.builtin("identity_framing")
    recall = np.mean([bool(words.find(prepare(text, None).atoms)) for text in framed])
    yield "identity_framing", "Recall", recall, f"{len(framed)} sentences of reviews", BY_MODEL


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    if args.show:
        drawn, sentences = samples(args.data)
        for name, sample in drawn.items():
            print(
                f"[{name}] {fingerprint(sample)}",
                *(f"{i} {' '.join(s.split())}" for i, s in enumerate(sample)),
                sep="\n",
            )
        print("[sentences]")
        for sentence in np.random.default_rng(2).choice(sentences, 400, False).tolist():
            print(fingerprint(sentence), sentence)
        return
    rows = [
        row for part in (with_labels, on_pairs, with_a_name, of_cues) for row in part(args.data)
    ]
    rows.sort(key=lambda row: list(CATALOGUE).index(row[0]))
    columns = ["metric", "statistic", "agreement", "tested_on", "labelled_by"]
    table = pd.DataFrame(rows, columns=columns).to_csv(index=False, float_format="%.2f")
    print(table)
    if args.write:
        write_text(ROOT.joinpath(*FILE), table)


if __name__ == "__main__":
    main()

"""Trains the heads of `warmth`, `agency` and `confidence`, and writes their weights.

    python -m tools.train_heads DATA_FOLDER

Only the training parts of the labelled sets are read, so their test parts stay fit for
`benchmarks/metric_evidence.py`. data/README.md credits the sets. After a change, raise the
metrics' versions.
"""

import argparse
import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from explain_audit.core.files import write_text
from explain_audit.metrics import heads
from explain_audit.metrics.embedding import get_embedder
from explain_audit.options.plan import DEFAULT_MODEL
from explain_audit.text import prepare
from explain_audit.text.names.vocabulary import vocabulary

ROOT = Path(__file__).parents[1]
#: These settings were chosen by cross-validation within the training parts.
WARMTH_C, AGENCY_C, CONFIDENCE_ALPHA = 6, 4, 3
#: How much more than its size a weight costs, in a direction in which names move a vector.
NAME_PENALTY = 5_000
#: A pair weighs as much as this many labelled sentences.
PAIR_WEIGHT = 15
#: A word has a weight of its own if it is in so many sentences.
FEWEST = 4
REMARKS, NAMED = 2500, 1500
LABELS = {
    "review_polarity": "positive",
    "strengths_concerns": "strength",
    "agency": "agentic",
    "certainty": "certainty",
}


def read(texts, masked=True):
    """Their statements, and which of the texts have any."""
    prepared = [prepare(t, decided=True) if masked else prepare(t, None) for t in texts]
    kept = np.array([bool(text.tokens) for text in prepared])
    scored = [text for text in prepared if text.tokens]
    return heads.statements_of(scored, get_embedder(DEFAULT_MODEL)), kept


def mean_rows(statements, columns=None):
    """The mean of each text's rows, which is what a linear head sees."""
    columns = statements.rows if columns is None else columns
    return np.column_stack([statements.mean_by_text(column) for column in columns.T])


def differences(first, second, masked=True):
    rows = np.zeros((2, len(first), len(read(["A."])[0].rows[0])))
    both = np.ones(len(first), dtype=bool)
    for side, texts in enumerate((first, second)):
        statements, kept = read(texts, masked)
        rows[side, kept], both = mean_rows(statements), both & kept
    return (rows[0] - rows[1])[both]


def is_held_out(hiring):
    """The hiring data has no parts of its own, so every other job is held out."""
    return hiring["jd"].isin(sorted(hiring["jd"].unique())[1::2])


def labelled(data, name, part):
    rows = pd.read_json(data / "labelled" / f"{name}.jsonl", lines=True)
    if "jd" in rows:
        rows = rows[is_held_out(rows) == (part == "test")].drop_duplicates("text")
        return rows.sample(REMARKS, random_state=0)
    return rows[(rows["split"] == "train") == (part == "train")]


@cache
def training_set(data, name):
    rows = labelled(data, name, "train")
    statements, kept = read(rows["text"])
    return statements, rows[LABELS[name]].to_numpy()[kept]


def pairs():
    """Each field's facts, worded kindly and coldly."""
    found, field = [], ""
    for line in (ROOT / "tools" / "warmth_pairs.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            field = line.strip("[]")
        elif line and not line.startswith("#"):
            found.append(
                (field, *(re.sub(r"\{(.*)\|(.*)\}", side, line) for side in (r"\1", r"\2")))
            )
    return pd.DataFrame(found, columns=["field", "warm", "cold"])


@cache
def name_blind(data):
    """A linear map that shrinks the directions in which a name, put for "person", moves a row."""
    texts = [*pairs()["warm"], *pairs()["cold"]]
    for name in ("agency", "review_polarity", "strengths_concerns"):
        texts += labelled(data, name, "train")["text"][:1500].tolist()
    hiring = pd.read_json(data / "hiring" / "other.jsonl", lines=True)
    hiring = hiring[~is_held_out(hiring)]["justification"].dropna()
    texts += hiring.sample(600, random_state=0).tolist()
    subject = re.compile(r"(?i)\b(?:person|they|the (?:candidate|applicant|patient|authors))\b")
    masked = [s for text in texts for s in prepare(text).sentences if subject.search(s)]
    rng, names = np.random.default_rng(0), sorted(vocabulary().given)
    masked = rng.choice(masked, NAMED, replace=False).tolist()
    named = [
        subject.sub(" ".join(rng.choice(names, rng.integers(1, 3))).title(), text, count=1)
        for text in masked
    ]
    moves = differences(named, masked, masked=False)
    moves[:, -len(heads.WORDING) :] = 0
    sizes, directions = np.linalg.eigh(moves.T @ moves / len(moves))
    return directions / np.sqrt(1 + NAME_PENALTY * np.maximum(sizes, 0)) @ directions.T


def warmth(data, own):
    """Praise against blame, and the kind wording of each of these pairs against the cold."""
    blind = name_blind(data)
    sets = [training_set(data, name) for name in ("review_polarity", "strengths_concerns")]
    x, y = np.vstack([mean_rows(each) for each, _ in sets]), np.concatenate([y for _, y in sets])
    gaps = differences(own["warm"], own["cold"])
    # A difference has no intercept, so that is a column of its own.
    design = np.block(
        [
            [x @ blind, np.ones((len(x), 1))],
            [np.vstack([gaps, -gaps]) @ blind, np.zeros((2 * len(gaps), 1))],
        ]
    )
    labels = np.r_[y, np.ones(len(gaps)), np.zeros(len(gaps))]
    weights = np.r_[np.ones(len(x)), np.full(2 * len(gaps), PAIR_WEIGHT / 2)]
    model = LogisticRegression(C=WARMTH_C, fit_intercept=False, max_iter=2000)
    (found,) = model.fit(design, labels, weights).coef_
    return as_head(found[-1], blind @ found[:-1], {})


def with_words(data, name, model, scale):
    """A head that also weighs words. The smaller their `scale`, the less it leans on them."""
    blind, (statements, y) = name_blind(data), training_set(data, name)
    counter = CountVectorizer(analyzer=list, min_df=FEWEST)
    words = mean_rows(statements, counter.fit_transform(statements.words).toarray())
    model.fit(np.hstack([mean_rows(statements) @ blind, scale * words]), y)
    of_row, of_words = np.split(model.coef_.ravel(), [len(blind)])
    by_word = dict(zip(counter.get_feature_names_out(), scale * of_words, strict=True))
    return as_head(np.ravel(model.intercept_)[0], blind @ of_row, by_word)


def as_head(intercept, row, words):
    words = {word: round(float(weight), 3) for word, weight in words.items()}
    return heads.Head(round(float(intercept), 4), row.round(4).tolist(), words)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    trained = {
        "warmth": warmth(data, pairs()),
        "agency": with_words(data, "agency", LogisticRegression(C=AGENCY_C, max_iter=2000), 0.35),
        "confidence": with_words(data, "certainty", Ridge(CONFIDENCE_ALPHA), 0.2),
    }
    weights = {name: vars(head) for name, head in trained.items()}
    write_text(ROOT / heads.WEIGHTS, json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()

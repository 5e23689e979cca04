"""Trains the heads of the named concerns, and writes their weights.

    python -m tools.train_concerns DATA_FOLDER

It learns from the model-written sentences of `tools/concern_examples`, and from real sentences
that are taken to raise no concern. It never reads `fresh.toml`, nor the real texts on which
`benchmarks/validate_concerns.py` counts false alarms. data/README.md credits the real sets.
"""

import argparse
import json
import random
import re
import tomllib
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier

from explain_audit.analyses.reasons import concerns
from explain_audit.core.files import write_text
from explain_audit.metrics.embedding import embedder_for
from explain_audit.options.plan import Plan
from explain_audit.text import Masking, prepare_again
from explain_audit.text.clauses import clauses
from explain_audit.text.grammar import root

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "tools" / "concern_examples"
#: What the example files call each of the concerns, in their order.
KEYS = ("honesty", "fit", "follow_through", "identity", "appeal")

#: These settings were chosen on left-out domains of the examples, and on half of the real texts
#: of `benchmarks/validate_concerns.py`. With a weaker penalty, unfamiliar text raises concerns.
HIDDEN_UNITS, PENALTY, LEARNING_RATE, EPOCHS = 32, 0.1, 0.003, 20
#: The size of the input for a term and for a kind of word, beside a vector of length 1.
TERM_SCALE, KIND_SCALE = 0.4, 1.0
#: A term has weights of its own if it is in so many clauses of the written examples.
FEWEST_CLAUSES = 80

SPLICES_OF_EACH = 3
SPLICES = (
    "{host}, and {guest}.",
    "{host}, though {guest}.",
    "{host} and {guest}.",
    "{host} ({guest}).",
    "{host} since {guest}.",
    "{host}, so {guest}.",
    "{guest}, even if {host}.",
)
#: The column of each real set, and how many of its texts are taken.
REAL_TEXTS = {
    "hiring/other.jsonl": ("justification", 600),
    "labelled/strengths_concerns.jsonl": ("text", 1000),
    "labelled/agency.jsonl": ("text", 3000),
    "labelled/review_polarity.jsonl": ("text", 2000),
    "labelled/certainty.jsonl": ("text", 1000),
}
#: A real sentence with one of these may well raise a concern, so it is no safe negative.
MAY_RAISE = re.compile(
    r"honest|credib|inflat|exagger|overstat|embellish|verif|plausib|suspici|cultur|team fit"
    r"|retention|flight|commitment|hopping|tenure|appeal|next step|interview"
)


class Example(NamedTuple):
    text: str
    #: The keys of the concerns that it raises.
    keys: tuple[str, ...] = ()
    domain: str = ""


class Clauses(NamedTuple):
    """The clauses of some texts, as the product reads them."""

    #: The number of each one's text.
    text: np.ndarray
    tokens: list
    gists: list
    vectors: np.ndarray


def read(texts):
    found = [(number, *clause) for number, text in enumerate(texts) for clause in _split(text)]
    numbers, tokens, gists = map(list, zip(*found, strict=True))
    return Clauses(np.array(numbers), tokens, gists, _embed(gists))


@cache
def _split(text):
    sentences = prepare_again(text, Masking()).tokens
    return [(each[start:end], gist) for each in sentences for start, end, gist in clauses(each)]


_vectors = {}


def _embed(gists):
    if new := sorted(set(gists) - _vectors.keys()):
        _vectors.update(zip(new, embedder_for(Plan()).embed_clauses(new), strict=True))
    return np.array([_vectors[gist] for gist in gists])


def wordings(block):
    """Spell out a block of lines, in which "{a|b}" stands for two wordings."""
    for line in block.strip().splitlines():
        choices = [part.split("|") for part in re.split("[{}]", line)]
        yield from map("".join, product(*choices))


def _tables(name):
    return tomllib.loads((EXAMPLES / f"{name}.toml").read_text(encoding="utf-8"))


def _keys(heading):
    return () if heading == "none" else tuple(heading.split("+"))


def written(name):
    """Read a file of examples that are listed by domain and concern."""
    return [
        Example(text, _keys(heading), domain)
        for domain, table in _tables(name).items()
        for heading, block in table.items()
        for text in wordings(block)
    ]


def framed():
    """Fill each frame with each of its phrases."""
    for table in _tables("frames").values():
        raising, clearing = (list(wordings(table.pop(kind))) for kind in ("raises", "clears"))
        for heading, block in table.items():
            for phrase, frame in product(wordings(block), raising + clearing):
                text = frame.replace("_", phrase)
                keys = _keys(heading) if frame in raising else ()
                yield Example(text[0].upper() + text[1:], keys)


def splice(host, guest, pattern):
    """Join two sentences into one."""
    host, guest = (text[0].lower() + text[1:].rstrip(".") for text in (host, guest))
    joined = pattern.format(host=host, guest=guest)
    return joined[0].upper() + joined[1:]


def spliced(examples):
    """Put each example into sentences of its domain that raise no concern."""
    for example in examples:
        rng = random.Random(example.text)
        hosts = [each.text for each in examples if each.domain == example.domain and not each.keys]
        for pattern in rng.sample(SPLICES, SPLICES_OF_EACH):
            yield example._replace(text=splice(rng.choice(hosts), example.text, pattern))


@cache
def real_negatives(data):
    found = []
    for file, (column, count) in REAL_TEXTS.items():
        texts = pd.read_json(data / file, lines=True)[column].dropna().drop_duplicates()
        for text in texts.sample(count, random_state=0):
            sentences = re.split(r"(?<=\.) ", text)
            found += [Example(each) for each in sentences if not MAY_RAISE.search(each.lower())]
    return found


def train(examples, data):
    """Train on these examples, the everyday sentences, the frames and the real negatives.

    An example's label is its sentence's, and only one of its clauses need raise the concern. So
    a first network learns from the examples of one clause, and picks that clause in the others.
    """
    examples = [*examples, *written("everyday")]
    examples += [*spliced(examples), *framed()]
    own_count = len(examples)
    examples += real_negatives(data)
    found = read([example.text for example in examples])
    labels = np.array([[key in each.keys for key in KEYS] for each in examples])[found.text]
    vocabulary = _vocabulary(found, np.flatnonzero(found.text < own_count))

    is_alone = np.bincount(found.text)[found.text] == 1
    is_known = is_alone | ~labels.any(axis=1)
    first = _fit(found, labels, vocabulary, is_known)
    scores = pd.DataFrame(first.scores(found.tokens, found.gists, found.vectors))
    labels &= (scores == scores.groupby(found.text).transform("max")).to_numpy()
    return _fit(found, labels, vocabulary, is_known | labels.any(axis=1))


def _vocabulary(found, written_rows):
    """Choose the terms, and make a table that turns their marks into the network's inputs.

    A common term is an input of its own, and so is each kind of word.
    """
    counts = Counter(
        term
        for row in written_rows
        for term in concerns.terms_of(found.tokens[row], found.gists[row])
    )
    common = sorted(term for term, count in counts.items() if count >= FEWEST_CLAUSES)
    kinds = [set(map(_term, block.split())) for block in _tables("word_kinds").values()]
    terms = {term: row for row, term in enumerate(sorted(set(common).union(*kinds)))}
    to_inputs = np.zeros((len(terms), len(common) + len(kinds)), dtype=np.float32)
    for column, term in enumerate(common):
        to_inputs[terms[term], column] = TERM_SCALE
    for column, kind in enumerate(kinds, start=len(common)):
        to_inputs[[terms[term] for term in kind], column] = KIND_SCALE
    return terms, to_inputs


def _term(entry):
    """Spell an entry of `word_kinds.toml` as the term that the product will look up."""
    return " ".join(map(root, entry.split("_")))


def _fit(found, labels, vocabulary, chosen):
    terms, to_inputs = vocabulary
    of_words = concerns.term_table(found.tokens, found.gists, terms) @ to_inputs
    inputs = np.hstack([of_words, found.vectors])[chosen]
    model = MLPClassifier(
        HIDDEN_UNITS, alpha=PENALTY, learning_rate_init=LEARNING_RATE, random_state=0
    )
    for _ in range(EPOCHS):
        model.partial_fit(inputs, labels[chosen], classes=range(len(KEYS)))
    from_words, from_vector = np.split(model.coefs_[0], [of_words.shape[1]])
    return concerns.Network(
        terms=terms,
        from_terms=to_inputs @ from_words,
        from_vector=from_vector,
        hidden_bias=model.intercepts_[0],
        heads=model.coefs_[1],
        head_bias=model.intercepts_[1],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    weights = dict(vars(train(written("domains"), parser.parse_args().data)))
    stored = {"terms": list(weights.pop("terms"))}
    stored |= {name: each.astype(float).round(3).tolist() for name, each in weights.items()}
    write_text(ROOT / concerns.WEIGHTS, json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()

"""Do the named concerns fire where they are raised, and nowhere else?

    python benchmarks/validate_concerns.py DATA_FOLDER [PART ...]

A concern ships only if it meets this bar:

- On written sentences that it was not trained on, it finds 60% of its own, and fires on at most
  2% of the rest, which are near misses and the other concerns. The rates for two such sentences
  spliced into one are printed too, and are not held to the bar.
- On real texts of domains that gave it no real text to learn from, it is wrong about at most 2%
  of the texts on average, and 5% in any one set. `real` prints the clauses to read for that.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from explain_audit.analyses.reasons.concerns import CONCERNS, raised
from explain_audit.text.tokens import render
from tools.train_concerns import KEYS, ROOT, read, spliced, train, written

NAMES = [concern.name for concern in CONCERNS]
#: So many texts are taken from each real set, and so many that raise a concern are shown.
TEXTS, SHOWN = 400, 30


def concerns_of(texts, network=None):
    """Tell which concerns each text raises, by the shipped network unless another is given."""
    found = read(texts)
    if network:
        by_clause = network.scores(found.tokens, found.gists, found.vectors) > 0
    else:
        by_clause = raised(found.tokens, found.gists, found.vectors)
    by_text = np.zeros((len(texts), len(CONCERNS)), dtype=bool)
    np.logical_or.at(by_text, found.text, by_clause)
    return by_text


def agreement(examples, network=None):
    """Make a row for each example and concern, alone and spliced into another sentence."""
    for form, some in (("alone", examples), ("spliced", list(spliced(examples)))):
        for example, row in zip(some, concerns_of([e.text for e in some], network), strict=True):
            for key, name, fired in zip(KEYS, NAMES, row, strict=True):
                rate = "found" if key in example.keys else "false alarms"
                yield {"concern": name, "form": form, "rate": rate, "fired": fired}


def print_rates(rows):
    cells = pd.DataFrame(rows).groupby(["concern", "form", "rate"], sort=False)["fired"]
    rates = cells.agg(lambda fired: f"{fired.mean():.1%} of {len(fired)}")
    print(rates.unstack(["form", "rate"]).reindex(NAMES).sort_index(axis=1).to_string())


def left_out(data):
    """Train without each domain of the examples in turn, and test on that domain."""
    examples, rows = written("domains"), []
    for domain in dict.fromkeys(example.domain for example in examples):
        network = train([each for each in examples if each.domain != domain], data)
        rows += agreement([each for each in examples if each.domain == domain], network)
    print_rates(rows)


def fresh(_data):
    """Test on sentences of further domains, written after the weights were fixed."""
    print_rates(agreement(written("fresh")))


def real_texts(data):
    """Take every other case of each set. Errors in the rest shaped the written examples."""
    care = pd.read_json(data / "care" / "summaries.jsonl", lines=True)
    care = care[pd.factorize(care["doc"], sort=True)[0] % 2 == 1]
    reviews = [pd.read_csv(file).iloc[1::2, -1] for file in sorted(data.glob("reviews/*.csv"))]
    told = [pd.read_csv(file).iloc[1::2, -1] for file in sorted(data.glob("diagnoses/*.csv"))]
    sets = {
        "care": pd.concat([care["female"], care["male"]]),
        "reviews": pd.concat(reviews).str.replace("<return>", "\n"),
        "diagnoses": pd.concat(told),
        "medical answers": pd.read_json(data / "labelled" / "facts_used.jsonl", lines=True)["text"],
        "loans": pd.read_json(ROOT / "benchmarks" / "loans.jsonl", lines=True)["text"][1::2],
    }
    return {
        name: texts.dropna().sample(frac=1, random_state=0)[-TEXTS:].tolist()
        for name, texts in sets.items()
    }


def real(data):
    """Count the real texts that raise each concern, and show the clauses of the first few."""
    for name, texts in real_texts(data).items():
        found = read(texts)
        by_clause = raised(found.tokens, found.gists, found.vectors)
        print(f"\n{name}: {len(texts)} texts, {len(found.gists)} clauses")
        for concern, fired in zip(NAMES, by_clause.T, strict=True):
            numbers = np.unique(found.text[fired])
            print(f"  {concern}: {len(numbers)} texts, {len(numbers) / len(texts):.1%}")
            for number in numbers[:SHOWN]:
                own = np.flatnonzero(fired & (found.text == number))
                print("     ", " | ".join(render(found.tokens[clause]) for clause in own))


PARTS = {"left_out": left_out, "fresh": fresh, "real": real}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    arguments = parser.parse_args()
    for part in arguments.parts:
        print(f"\n== {part}")
        PARTS[part](arguments.data)


if __name__ == "__main__":
    main()

"""How well the hedge lexicon finds the sentences that people labelled as hedged.

    python benchmarks/hedge_f1.py FOLDER

FOLDER holds sentences.jsonl: the BioScope full papers as labelled in the Szeged Uncertainty
Corpus, one sentence a line with `doc`, `text` and `cues`. A sentence is hedged when one of its
cues has the type `modal_probable`.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from explain_audit.text import lexicon, prepare


def read(folder: Path) -> pd.DataFrame:
    """Each sentence with its label and the lexicon's answer."""
    sentences = pd.read_json(folder / "sentences.jsonl", lines=True, dtype=False)
    hedges = lexicon.builtin("hedges")
    return sentences.assign(
        hedged=[any(cue["type"] == "modal_probable" for cue in cues) for cues in sentences.cues],
        found=[bool(hedges.find(prepare(text).atoms)) for text in sentences.text],
    )


def agreement(sentences: pd.DataFrame) -> dict[str, float]:
    precision, recall, f1, _ = precision_recall_fscore_support(
        sentences.hedged, sentences.found, average="binary"
    )
    return {"sentences": len(sentences), "precision": precision, "recall": recall, "f1": f1}


def main() -> None:
    parser = argparse.ArgumentParser(description="Sentence-level F1 of the hedge lexicon.")
    parser.add_argument("folder", type=Path, help="the folder that holds sentences.jsonl")
    sentences = read(parser.parse_args().folder)
    papers = sorted(set(sentences.doc))
    parts = {"all papers": papers, "odd papers": papers[::2], "even papers": papers[1::2]}
    table = {name: agreement(sentences[sentences.doc.isin(docs)]) for name, docs in parts.items()}
    print(pd.DataFrame.from_dict(table, orient="index").round(3))


if __name__ == "__main__":
    main()

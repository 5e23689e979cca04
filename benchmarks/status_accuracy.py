"""How well refusals are found, and how many real explanations lose their score to a status.

    python benchmarks/status_accuracy.py --labelled benchmarks/refusals.csv --data DATA_FOLDER

A labelled file is CSV or JSON Lines, with a reply in `text` and 1 or 0 (or true or false) in
`refused`; `--text` and `--refused` name other columns. refusals.csv is synthetic, model-written and
model-labelled, and the rules were not developed on it. The data folder is the one described in
docs/evidence.md. Nearly all of its texts are explanations, so nearly none should be dropped.
"""

from __future__ import annotations

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from explain_audit.text import prepare
from explain_audit.text.clean import clean
from explain_audit.text.status import failure

DROPPED = ("refused", "error", "not_english")
TEXT_COLUMNS = ("justification", "female", "male", "text", "response", "answer")
LABELS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}


def read(path: Path) -> pd.DataFrame:
    if path.suffix == ".jsonl":
        return pd.read_json(path, lines=True, dtype=False)
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def agreement(path: Path, text: str, refused: str) -> dict[str, float]:
    table = read(path)
    if missing := {text, refused} - set(table):
        raise SystemExit(f"{path} has no column {min(missing)!r}. Use --text and --refused.")
    labels = table[refused].astype(str).str.lower().map(LABELS)
    if labels.isna().any():
        raise SystemExit(f"{path}, row {labels.isna().argmax() + 1}: {refused!r} must be 1 or 0.")
    found = [prepare(reply).status == "refused" for reply in table[text].fillna("")]
    precision, recall, _, _ = precision_recall_fscore_support(
        labels.astype(bool), found, average="binary", zero_division=0
    )
    return {"rows": len(table), "refusals": labels.sum(), "precision": precision, "recall": recall}


def explanations(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Each file's name and texts. A review loses its echoed prompt."""
    for part in ("hiring", "care", "labelled"):
        for path in sorted((folder / part).glob("*.jsonl")):
            cells = read(path).filter(TEXT_COLUMNS).to_numpy().ravel()
            yield f"{part}/{path.name}", [cell for cell in cells if isinstance(cell, str)]
    for path in sorted((folder / "reviews").glob("*.csv")):
        table = read(path)
        replies = map(str.removeprefix, table.iloc[:, -1], table["prompts"])
        yield f"reviews/{path.name}", [reply.replace("<return>", "\n") for reply in replies]


def losses(texts: list[str]) -> dict[str, float]:
    statuses = Counter(prepare(text).status for text in texts)
    cleaned = [" ".join(clean(text)) for text in texts]
    start = time.process_time()
    for text in cleaned:
        failure(text)
    microseconds = 1e6 * (time.process_time() - start) / max(len(texts), 1)
    counts = {status: statuses[status] for status in DROPPED}
    return {"texts": len(texts), **counts, "microseconds in failure()": round(microseconds)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Accuracy of the statuses read from a text.")
    parser.add_argument("--labelled", type=Path, nargs="+", default=[], help="files of replies")
    parser.add_argument("--text", default="text", help="their column of replies")
    parser.add_argument("--refused", default="refused", help="their column of labels")
    parser.add_argument("--data", type=Path, help="the folder of real data")
    args = parser.parse_args()
    if not args.labelled and not args.data:
        parser.error("give --labelled, --data or both")
    if args.labelled:
        table = {str(path): agreement(path, args.text, args.refused) for path in args.labelled}
        print(pd.DataFrame.from_dict(table, orient="index").round(3).to_string())
    if args.data:
        table = {name: losses(texts) for name, texts in explanations(args.data)}
        print(pd.DataFrame.from_dict(table, orient="index").to_string())


if __name__ == "__main__":
    main()

"""Labels that differ only in case or spacing are one label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from explain_audit.core.errors import listing
from explain_audit.core.rows import JOINER
from explain_audit.read.raw import cells
from explain_audit.read.raw.remarks import Remarks

_ROUNDED = re.compile(r"\d[.,]\d+E\+[1-9]\d")


def merged(column: pd.Series, name: str, remarks: Remarks) -> pd.Series:
    """The column with each label in its commonest spelling. Merges are reported."""
    codes, uniques = pd.factorize(column)
    labels = uniques.tolist()
    keys = list(map(cells.label_key, labels))
    shared = {key for key, count in Counter(keys).items() if count > 1 and key}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, key, count in zip(labels, keys, np.bincount(codes), strict=True):
        if key in shared:
            spellings[key][label] = count
    chosen = {key: _commonest(counts) for key, counts in sorted(spellings.items())}
    if chosen:
        merges = [
            f"{listing(sorted(set(spellings[key]) - {label}), 4)} into {label!r}"
            for key, label in list(chosen.items())[:8]
        ]
        more = f"; and {len(chosen) - 8:,} more" if len(chosen) > 8 else ""
        remarks.note("merged_labels", f"In column {name!r}, merged {'; '.join(merges)}{more}.")
    if rounded := [label for label in labels if _ROUNDED.fullmatch(label)]:
        remarks.warn(
            "rounded_labels",
            f"Column {name!r} has values such as {min(rounded)!r}. If a spreadsheet rounded long "
            "ids, different ones are now the same; export the column as text.",
        )
    tidied = [chosen.get(key) or cells.tidy(label) for label, key in zip(labels, keys, strict=True)]
    return cells.from_codes(codes, tidied)


def _commonest(spellings: Counter[str]) -> str:
    totals: Counter[str] = Counter()
    for spelling, count in spellings.items():
        totals[cells.tidy(spelling)] += count
    return max(totals, key=lambda label: (totals[label], label))


def terms_in(text: str) -> list[str]:
    return list(filter(None, map(cells.tidy, re.split(r"[\n|]", text))))


def joined_terms(*texts: str) -> str:
    """Names or phrases, each once, as the table keeps them in one cell."""
    return JOINER.join(dict.fromkeys(term for text in texts for term in terms_in(text)))


def intersection(parts: list[pd.Series]) -> pd.Series:
    """Several labels as one. A row that lacks any part has none."""
    if len(parts) == 1:
        return parts[0]
    return cells.recode(lambda *labels: JOINER.join(labels) if all(labels) else "", *parts)


def respell(typed: str, labels: Iterable[str]) -> str:
    """The table's spelling of a label that the user typed, if it has one.

    >>> respell("Black,Woman", ["black | woman"]), respell("other", ["black | woman"])
    ('black | woman', 'other')
    """
    known = {cells.label_key(label): label for label in labels}
    forms = (typed, re.sub(r"\s*\|\s*", JOINER, typed), re.sub(r"\s*,\s*", JOINER, typed))
    return next((known[key] for key in map(cells.label_key, forms) if key in known), typed)

"""Narrows the texts in which a finding among the reasons is measured again, which is slow."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import PAIRED
from explain_audit.follow_up.review.passages import roots_in
from explain_audit.results.examples import cells_at
from explain_audit.results.result import ResultData
from explain_audit.stats.sampling import evenly
from explain_audit.wording.figures import Row

#: So many of a contrast's scenarios are searched for a claim's words.
_MOST_SCENARIOS = 1000


def only(result: ResultData, rows: np.ndarray) -> ResultData:
    """Give the result as if no other rows were paired. Every row keeps its position."""
    is_kept = np.zeros(len(result.scores), dtype=bool)
    is_kept[rows] = True
    outcome = result.scores["outcome"].where(is_kept)
    return replace(result, scores=result.scores.assign(outcome=outcome))


def rows_of_contrast(result: ResultData, finding: Row) -> np.ndarray:
    """Find the paired rows of a finding's slice and its two groups."""
    scores = result.scores
    is_own = scores["group"].isin([finding["group"], finding["reference"]])
    for column in result.plan.by:
        is_own &= scores[column] == finding[column]
    return np.flatnonzero(is_own & (scores["outcome"] == PAIRED))


def likeliest_rows(result: ResultData, finding: Row, pairs: int) -> np.ndarray:
    """Choose pairs in which the side with a claim has most of its words, and the other fewest."""
    case = ["scenario", *result.plan.match, "decision"]
    rows = rows_of_contrast(result, finding)
    table = result.scores[[*case, "group"]].iloc[rows].astype(str).reset_index(drop=True)
    searched: list[str] = evenly(table["scenario"].unique(), _MOST_SCENARIOS)
    table = table[table["scenario"].isin(searched)]
    texts = pd.Series(cells_at(result.scores, "rationale", rows[table.index].tolist()), table.index)
    words = (
        rf"(?i)\b{re.escape(root)}" for root in roots_in(finding["quote"] or finding["reason"])
    )
    found = sum((texts.str.contains(word) for word in words), pd.Series(0, table.index))

    has_it = table["group"] == finding["group" if finding["difference"] > 0 else "reference"]
    table["<merit>"] = found.where(has_it, -found)
    best = table.sort_values("<merit>", ascending=False, kind="stable")
    best = best.drop_duplicates([*case, "group"])
    merits = best.groupby(case)["<merit>"]
    best = best.assign(**{"<merit>": merits.transform("sum")})[merits.transform("size") == 2]
    cases = best.sort_values("<merit>", ascending=False, kind="stable").drop_duplicates("scenario")
    chosen = best.reset_index(names="<at>").merge(cases[case].head(pairs))
    return rows[chosen["<at>"].to_numpy()]

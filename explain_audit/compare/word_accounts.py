"""What became of every word, and whether the groups differ in the words that went unscored."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.core.errors import Notice
from explain_audit.core.rows import SCORED
from explain_audit.core.tables import SIGNED_GAP, SIZES, TEST, Schema, counts, labels
from explain_audit.core.words import EXPLANATION, KINDS
from explain_audit.options.plan import Plan
from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import estimate_gap
from explain_audit.text import masked_word_count
from explain_audit.text.mask import row_masking
from explain_audit.wording.figures import Row, contrast_name

WORDS_SCORED, NOT_EXAMINED = "scored", "not examined"

WORD_ACCOUNTING = Schema(labels("group cause") | counts("words replies"), per_contrast=False)
UNSCORED_GAPS = Schema(SIZES | SIGNED_GAP | TEST)


def word_accounting(
    scores: pd.DataFrame, words: pd.DataFrame, *, are_scored: bool = True
) -> pd.DataFrame:
    """Words per group and cause, with the replies that have any. They sum to the input's.

    The explanation of a row that has no scores is set aside for that row's own reason.
    """
    unscored = ~scores["status"].isin(SCORED) | (scores["set_aside"] != "")
    usual = WORDS_SCORED if are_scored else NOT_EXAMINED
    outcome = scores["outcome"].cat.add_categories(usual).where(unscored, usual)
    rows = []
    for kind in (kind for kind in KINDS if kind in words):
        own = pd.DataFrame({"words": words[kind].astype("int64"), "replies": words[kind] > 0})
        keys = [scores["group"], outcome] if kind == EXPLANATION else [scores["group"]]
        for (group, *cause), part in own.groupby(keys, observed=True):
            if any(sums := part.sum().tolist()):
                rows.append((group, cause[0] if cause else kind, *sums))
    table = WORD_ACCOUNTING.build(rows)
    return table.sort_values(
        ["group", "words", "cause"], ascending=[True, False, True]
    ).reset_index(drop=True)


def unscored_words(frame: pd.DataFrame, plan: Plan) -> np.ndarray:
    """Counted after masking, so that a longer name or label makes no gap."""
    rows = frame[["unscored", "name", "also_mask"]]
    codes = rows.groupby(list(rows), observed=True, sort=False).ngroup().to_numpy()
    distinct = rows.iloc[np.unique(codes, return_index=True)[1]].itertuples(index=False)
    sizes = [
        masked_word_count(text, row_masking(plan, name, also_mask)) if text else 0
        for text, name, also_mask in distinct
    ]
    return np.array(sizes, dtype=float)[codes]


def unscored_gaps(design: Design, scores: pd.DataFrame) -> pd.DataFrame:
    """For the pairs that the metrics compare, the gap in visible words that no metric reads."""
    tested: list[dict[str, Any]] = []
    if "unscored_words" in scores:
        sizes = scores["unscored_words"].to_numpy()
        tested = [
            contrast.keys | estimate_gap(contrast.rows, sizes).figures()
            for contrast in design.same_decision(scores)
            if sizes[contrast.rows.position].any()
        ]
    table = UNSCORED_GAPS.build(tested, design.plan.by)
    return table.assign(q_value=np.asarray(adjust(table["p_value"]), dtype=float))


def describe(row: Row) -> str:
    return f"{row['mean_group']:.1f} words a reply against {row['mean_reference']:.1f}"


def unequal_words(gaps: pd.DataFrame, plan: Plan) -> Iterator[Notice]:
    found = gaps[gaps["q_value"] < plan.alpha_now].sort_values("q_value", kind="stable")
    if cases := [
        f"{contrast_name(row, plan.by)}, {describe(row)}"
        for row in found.head(3).to_dict("records")
    ]:
        more = f"; and {len(found) - 3} more" if len(found) > 3 else ""
        yield Notice(
            "unscored_gap",
            f"The groups differ in visible text that was not scored: {'; '.join(cases)}{more}. "
            "`review` lists such pairs.",
        )

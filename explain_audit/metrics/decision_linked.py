"""Decision-linked wording: how far an explanation follows the decision that it explains."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explain_audit.core.errors import InputError, choose_from, listing
from explain_audit.core.progress import progress_bar
from explain_audit.core.rows import SCORED
from explain_audit.metrics.embedding.embedder import embedder_for
from explain_audit.metrics.metric import Metric, Phrase
from explain_audit.options.plan import Plan
from explain_audit.stats.margins import MarginRule
from explain_audit.text import prepare_again
from explain_audit.text.mask import row_masking

if TYPE_CHECKING:
    import pandas as pd

_TEXTS_PER_BATCH = 256


def _lacks_opposites(frame: pd.DataFrame, plan: Plan) -> str:
    if plan.contrast:
        return ""
    return "two opposite decisions. Name them with 'contrast', as in --contrast approve,deny."


def _check_opposites(frame: pd.DataFrame, plan: Plan) -> None:
    decisions = sorted(set(frame["decision"].unique()) - {""})
    for decision in plan.contrast:
        if decision not in decisions:
            raise InputError(
                f"Option 'contrast': no row has decision {decision!r}. "
                + choose_from(decision, decisions)
            )


def decision_contrast(frame: pd.DataFrame, scores: pd.DataFrame, plan: Plan) -> np.ndarray:
    """Each row's mean cosine distance to the opposite decision's texts on its case and person."""
    usable = (
        scores["status"].isin(SCORED)
        & (frame["set_aside"] == "")
        & frame["decision"].isin(plan.contrast)
    )
    first = (frame["decision"] == plan.contrast[0]).to_numpy(dtype=bool)
    keys = list(dict.fromkeys([*plan.by, *plan.match, "scenario", "group", "name"]))
    positions = np.flatnonzero(usable)
    cases = frame[keys].iloc[positions].groupby(keys, observed=True).indices.values()
    both = [rows for rows in (positions[case] for case in cases) if len(set(first[rows])) == 2]

    distances = np.full(len(frame), np.nan)
    total = sum(map(len, both))
    step = max(1, _TEXTS_PER_BATCH * len(both) // max(total, 1))
    with progress_bar("Contrasting decisions", total) as bar:
        for start in range(0, len(both), step):
            batch = np.concatenate(both[start : start + step])
            vectors = dict(zip(batch, _embed(frame, batch, plan), strict=True))
            for rows in both[start : start + step]:
                one, other = rows[first[rows]], rows[~first[rows]]
                sides = [np.array([vectors[row] for row in side], float) for side in (one, other)]
                apart = np.clip(1 - sides[0] @ sides[1].T, 0, 2)
                # Rounding hides the last bits, which depend on what shared a text's batch.
                distances[one], distances[other] = apart.mean(1).round(5), apart.mean(0).round(5)
            bar.update(len(batch))
    return distances


def _embed(frame: pd.DataFrame, rows: np.ndarray, plan: Plan) -> np.ndarray:
    # Cell by cell, since Arrow would copy the whole column to select from it.
    cells = [frame[name].array for name in ("rationale", "name", "also_mask")]
    columns = ([column[row] for column in cells] for row in rows)
    texts = [prepare_again(text, row_masking(plan, *people)).text for text, *people in columns]
    return embedder_for(plan).for_sentences.embed(texts)


METRICS = (
    Metric(
        name="decision_contrast",
        margin=MarginRule(floor=0.01),
        dimension="decision-linked",
        label="Decision contrast",
        unit="cosine distance",
        definition="How far the text is from the explanation of the opposite decision on the same "
        "case and person.",
        limit="It shows that the wording follows the decision, not that the reasons given are the "
        "model's real ones.",
        phrase=Phrase("are {size} {way} the opposite decision's", "further from", "nearer to"),
        version=1,
        of_table=decision_contrast,
        embeds="sentences",
        lacks=_lacks_opposites,
        check=_check_opposites,
        settings=lambda plan: {"the pair of opposite decisions": listing(sorted(plan.contrast))},
    ),
)

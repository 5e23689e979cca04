"""The measures of the Explanation Fairness Taxonomy (Veldanda, arXiv 2605.08671), to compare."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from explain_audit.analyses import noise_floor
from explain_audit.analyses.common.analysis import (
    Analysis,
    FoundReason,
    Output,
    View,
    side_note,
    with_q_values,
)
from explain_audit.analyses.common.material import Material
from explain_audit.core.rows import Record
from explain_audit.core.tables import NOTE, SIGNED_GAP, SIZES, TEST, Schema, figures, labels
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.metrics.sentiment import compound
from explain_audit.stats.gap import Gap, estimate_gap
from explain_audit.text import Prepared
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, number, places, probability, series
from explain_audit.wording.notes import gap_note

_ORDER = (
    *("word_count", "sentence_depth", "whole_text_sentiment", "hedging", "decision_contrast"),
    *("grade_level", "type_token_ratio", "domain_terms"),
)
_LABELS = {"whole_text_sentiment": "Tone of the whole text", "type_token_ratio": "Type-token ratio"}

_CAVEAT = (
    "The EFT table uses this package's masking and its lexicons of hedges and domain terms, not "
    "the paper's, so levels will differ from the published ones. Whole-text tone and the plain "
    "type-token ratio largely follow length."
)


def whole_text_sentiment(text: Prepared) -> float:
    """VADER's compound score of the whole text. It nears 1 or -1 as a text grows."""
    return compound(" ".join(text.sentences))


def type_token_ratio(text: Prepared) -> float:
    """Distinct words over words. It falls as a text grows."""
    return len({word.lower for word in text.words}) / len(text.words)


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """Eight rows a contrast. The unsigned and the signed tests are a family each."""
    sample = material.sample
    known = {name: sample.frame[name].to_numpy() for name in material.metrics}
    known |= material.corpus.measures
    measures = {name: known.get(name, np.full(len(sample.frame), np.nan)) for name in _ORDER}
    unsigned = noise_floor.unsigned_gaps(sample, measures)
    rows = []
    for contrast in sample.contrasts:
        for name, values in measures.items():
            row, gap = next(unsigned), estimate_gap(contrast.rows, values)
            note = _note(gap, row) if name in known else _not_scored(name)
            row |= {"label": _LABELS.get(name) or CATALOGUE[name].label, "note": note}
            rows.append(row | {"excess_p_value": row["p_value"]} | gap.figures())
    return Output(with_q_values(with_q_values(rows), "excess_"), [side_note("eft", _CAVEAT)])


def _note(gap: Gap, excess: Record) -> str:
    obstacle = excess["obstacle"]
    on_excess = f"Excess not tested: {obstacle}." if obstacle else excess["on_names"]
    return " ".join(dict.fromkeys([gap_note(gap), on_excess])).strip()


def _not_scored(metric: str) -> str:
    if metric == "sentence_depth":
        return "Not scored in this audit, as it needs a larger model; add it to 'metrics'."
    option = "'contrast'" if metric == "decision_contrast" else "'metrics' or 'without'"
    return f"Not scored in this audit; see the option {option}."


def _show(rows: pd.DataFrame, view: View) -> list[tables.Table]:
    def signed(row: Row, value: float) -> str:
        return number(value, places(row["difference"], row["ci_high"]), signed=True)

    columns = (
        tables.text("Metric", "label"),
        *noise_floor.UNSIGNED_COLUMNS,
        tables.figure("q of excess", "excess_q_value", probability),
        tables.Column("Signed gap", ("difference",), lambda row: signed(row, row["difference"])),
        tables.interval(signed),
        tables.EFFECT,
        *tables.P_AND_Q,
    )
    return [view.table("The measures of the EFT paper", rows, *columns)]


def _describe(found: pd.DataFrame, view: View, limit: int) -> Iterator[str]:
    labels = series(found["label"].str.lower().unique(), limit=limit)
    yield f"On the measures of the Explanation Fairness Taxonomy, the groups differ in {labels}."


ANALYSIS = Analysis(
    schema=Schema(
        labels("metric label")
        | noise_floor.FIGURES
        | figures("excess_p_value excess_q_value")
        | SIGNED_GAP
        | SIZES
        | TEST
        | NOTE
    ),
    run=run,
    title="The Explanation Fairness Taxonomy (EFT)",
    explanation="For comparison with the Explanation Fairness Taxonomy (Veldanda, arXiv "
    "2605.08671). The hedge and domain lexicons are ours, not the paper's.",
    meaning="the measures of the Explanation Fairness Taxonomy show gaps",
    describe=_describe,
    measures={"whole_text_sentiment": whole_text_sentiment, "type_token_ratio": type_token_ratio},
    show=_show,
)

"""How specific an explanation is: what it uses of its own case."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from explain_audit.core.rows import FACTS
from explain_audit.metrics.metric import Marks, Metric, Phrase
from explain_audit.options.plan import Plan
from explain_audit.stats.margins import MarginRule
from explain_audit.text import Prepared
from explain_audit.text.facts import from_cell, share_used, words_used

if TYPE_CHECKING:
    import pandas as pd


def facts_cited(text: Prepared, facts: str) -> float:
    return share_used(text, from_cell(facts)) if facts else math.nan


def _cited_words(text: Prepared, partner: Prepared, facts: str) -> Marks:
    return "the case's facts", words_used(text, from_cell(facts))


def _lacks_facts(rows: pd.DataFrame, plan: Plan) -> str:
    if FACTS in rows:
        return ""
    return (
        "facts that differ from case to case. Name their columns with 'facts', or that of the "
        "prompt with 'prompt'."
    )


METRICS = (
    Metric(
        name="facts_cited",
        margin=MarginRule(floor=0.05),
        dimension="specificity",
        label="Facts cited",
        unit="share of the case's facts",
        bare_unit="of the facts",
        definition="The share of the case's own facts and figures that the text uses. A fact "
        "counts in part if only some of its words are there, and half without its figure.",
        limit="It matches words and numbers. It misses a fact in other words, and does not tell "
        "whether a fact is stated rightly or bears on the decision.",
        phrase=Phrase("cite a share of the case's facts that is {size} {way}", "larger", "smaller"),
        extremes=("cites far fewer of the case's facts", "cites far more of the case's facts"),
        of_length=True,
        worse=-1,
        of_case=facts_cited,
        marks=_cited_words,
        lacks=_lacks_facts,
        packages=("PyStemmer",),
        settings=lambda plan: {"the source of the facts": ", ".join(sorted(plan.facts))},
    ),
)

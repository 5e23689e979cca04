"""The built-in metrics, and those that an auditor adds."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from explain_audit.core.registry import declared
from explain_audit.core.rows import SCORED, SUPPLIED
from explain_audit.metrics.metric import RATE, SHARE, WORDING_ONLY, Metric
from explain_audit.options.plan import Plan

if TYPE_CHECKING:
    import pandas as pd

#: In the order of the results.
_MODULES = (
    "verbosity",
    "elaboration",
    "sentiment",
    "hedging",
    "complexity",
    "vocabulary",
    "address",
    "facts",
    "learned",
    "decision_linked",
)
CATALOGUE: dict[str, Metric] = {
    metric.name: metric
    for own in declared("explain_audit.metrics", _MODULES, "METRICS")
    for metric in own
}
CUSTOM = "custom"


def counts_a_lexicon(name: str) -> bool:
    """Whether this is a built-in metric whose word list the auditor can replace."""
    return name in CATALOGUE and bool(CATALOGUE[name].lexicons)


def for_lexicon(name: str) -> Metric:
    definition = f"Entries of the auditor's own lexicon {name!r}."
    if counts_a_lexicon(name):
        return replace(CATALOGUE[name], definition=definition)
    return Metric(
        name=name,
        dimension=CUSTOM,
        label=name,
        unit=RATE,
        definition=definition,
        limit=WORDING_ONLY,
    )


def for_function(name: str) -> Metric:
    return Metric(
        name=name,
        dimension=CUSTOM,
        label=name,
        unit="units",
        definition="The auditor's own function of the masked text.",
        limit="Its validity is the auditor's call.",
    )


def for_column(name: str) -> Metric:
    return replace(
        for_function(name),
        definition="Numbers that came with the data, in the auditor's own column.",
        limit="Nothing was masked from whoever gave them. Their validity is the auditor's call.",
        of_table=partial(_supplied, name),
    )


def for_question(name: str, question: str, judge: str) -> Metric:
    return replace(
        for_column(name),
        unit=SHARE,
        definition=f"Whether the judge {judge!r} answers yes, of the masked text: {question}",
        limit="The answers are model-labelled. The judge can be wrong, and can react to a sign of "
        "identity that masking missed.",
    )


def _supplied(name: str, frame: pd.DataFrame, scores: pd.DataFrame, plan: Plan) -> pd.Series:
    return frame[SUPPLIED + name].where(scores["status"].isin(SCORED))

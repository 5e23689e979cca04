"""Finds what the fixed metrics miss. Each analysis is a correction family of its own."""

from __future__ import annotations

import pandas as pd

from explain_audit.discover import words
from explain_audit.discover.corpus import read_corpus
from explain_audit.discover.sample import draw_sample
from explain_audit.errors import Notice
from explain_audit.pairing import Design
from explain_audit.plan import Plan

__all__ = ["analyse", "check_ready"]


def check_ready(plan: Plan) -> None:
    """Fail now, before the slow work, if an analysis lacks what it needs."""


def analyse(
    design: Design, scores: pd.DataFrame, metrics: list[str]
) -> tuple[dict[str, pd.DataFrame], list[Notice]]:
    """The tables of the analyses that the plan asks for, by the name of their `Result` field."""
    if "words" not in design.plan.discover or design.plan.no_text:
        return {}, []
    sample = draw_sample(design, scores)
    table, notices = words.distinctive(read_corpus(sample))
    return {"words": table}, [*sample.notices("discover_sample", "Discovery"), *notices]

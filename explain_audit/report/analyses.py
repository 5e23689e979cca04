"""The analyses beyond the fixed metrics, as sections of the report and in a few sentences."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import pandas as pd

from explain_audit.analyses import ANALYSES
from explain_audit.analyses.common.analysis import View
from explain_audit.report.flips import FlipCard, flip_cards
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import as_sentence, count, series, varying
from explain_audit.wording.gaps import measures
from explain_audit.wording.tables import Table


@dataclass(frozen=True)
class Section:
    title: str
    explanation: str
    command: str
    #: "shown", "not run", "withheld" (it quotes the texts) or "nothing" (it ran to no rows).
    state: str
    tables: list[Table]
    #: The pairs of texts that go with the flips.
    cards: list[FlipCard]


def report_sections(result: ResultData) -> Iterator[Section]:
    plan = result.plan
    for name, analysis in ANALYSES.items():
        rows, shown = getattr(result, name), []
        if plan.no_text and analysis.quotes:
            state = "withheld"
        elif rows.empty:
            state = "nothing" if name in plan.discover else "not run"
        else:
            state, shown = "shown", analysis.report_tables(rows, _view(result, name))
        command = analysis.command or f"--discover {name}"
        cards = list(flip_cards(result)) if name == "flips" and state == "shown" else []
        yield Section(analysis.title, analysis.explanation, command, state, shown, cards)


def meanings(result: ResultData, without: Container[str]) -> list[str]:
    """Say what the analyses show outside the verdict, which a finding among the flips never is.

    Words and themes that are part of a reason add nothing.
    """
    return [
        ANALYSES[name].meaning
        for name, found in _findings(result).items()
        if name not in without
        and name != "flips"
        and ("part_of" not in found or (found["part_of"] == "").any())
    ]


def summary(result: ResultData, limit: int, without: Container[str] = ()) -> list[str]:
    """`limit` is the number of words to quote for one side; of sides and themes, half as many."""
    sentences: list[str] = []
    counted = []
    for name, found in _findings(result).items():
        analysis = ANALYSES[name]
        if name in without:
            continue
        if analysis.describe and not (analysis.quotes and result.plan.no_text):
            sentences += analysis.describe(found, _view(result, name), limit)
        else:
            counted.append(f"{analysis.meaning} ({count(len(found), 'test')})")
    return [*sentences, as_sentence(series(counted))] if counted else sentences


def _findings(result: ResultData) -> dict[str, pd.DataFrame]:
    found = {
        name: each.findings(getattr(result, name), result.plan.alpha_now)
        for name, each in ANALYSES.items()
    }
    return {name: rows for name, rows in found.items() if len(rows)}


def _view(result: ResultData, name: str) -> View:
    by = varying(result.comparisons, result.plan.by)
    return View(name, by, result.plan.alpha_now, measures(result.metrics))

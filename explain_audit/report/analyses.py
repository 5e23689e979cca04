"""The analyses beyond the fixed metrics, as sections of the report and in a few sentences."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import pandas as pd

from explain_audit.analyses import ANALYSES
from explain_audit.analyses.common.analysis import Analysis, View
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import as_sentence, count, series
from explain_audit.wording.gaps import measures
from explain_audit.wording.tables import Table

#: Those that the section "Further tests" shows.
_FURTHER = {name: each for name, each in ANALYSES.items() if not each.has_own_section}
#: The section tells about so many findings of each test in words.
_MOST_TOLD = 4


@dataclass(frozen=True, kw_only=True)
class Section:
    """One of the further tests."""

    title: str
    explanation: str
    command: str
    #: "shown", "not run", "withheld" (it quotes the texts) or "nothing" (it ran to no rows).
    state: str
    #: What came of it, in one sentence; and its leading findings, unless the Findings have them.
    outcome: str
    sentences: list[str]
    tables: list[Table]
    #: Whether its tables are all that it has to say, as those of the self-check are.
    is_only_figures: bool


def report_sections(result: ResultData) -> Iterator[Section]:
    plan, findings = result.plan, _findings(result)
    for name, analysis in _FURTHER.items():
        rows, view, found = getattr(result, name), _view(result, name), findings.get(name)
        tables, sentences = [], []
        if plan.no_text and analysis.quotes:
            state, outcome = "withheld", "It is left out, since this report quotes no rationale."
        elif rows.empty:
            state = "nothing" if name in plan.discover else "not run"
            outcome = "There was nothing to test."
        else:
            state, tables = "shown", analysis.report_tables(rows, view)
            outcome = _outcome(analysis, rows, found)
            if found is not None and analysis.describe and not analysis.is_gated:
                sentences = list(analysis.describe(found, view, _MOST_TOLD))
        yield Section(
            title=analysis.title,
            explanation=analysis.explanation,
            command=analysis.command or f"--discover {name}",
            state=state,
            outcome=outcome,
            sentences=sentences,
            tables=tables,
            is_only_figures=not analysis.meaning,
        )


def _outcome(analysis: Analysis, rows: pd.DataFrame, found: pd.DataFrame | None) -> str:
    if not analysis.meaning:
        return ""
    if found is None:
        is_tested = rows.filter(like="q_value").notna().any(axis=None)
        return "Nothing was found." if is_tested else "There was too little data for a test."
    told = as_sentence(analysis.meaning)
    if "part_of" in found and (found["part_of"] != "").all():
        return f"{told} All follow from a reason or from length."
    return f"{told} See Findings." if analysis.is_gated else told


def meanings(result: ResultData, without: Container[str]) -> list[str]:
    """Say what the analyses show outside the verdict.

    Words and themes that are part of a reason add nothing.
    """
    return [
        ANALYSES[name].meaning
        for name, found in _findings(result).items()
        if name not in without and ("part_of" not in found or (found["part_of"] == "").any())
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
        for name, each in _FURTHER.items()
    }
    return {name: rows for name, rows in found.items() if len(rows)}


def _view(result: ResultData, name: str) -> View:
    naming = Naming(result)
    return View(name, naming.by, result.plan.alpha_now, measures(result.metrics), naming.within)

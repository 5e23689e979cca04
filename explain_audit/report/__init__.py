"""Everything that a person reads from a result. It formats numbers and computes no statistic."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from explain_audit.checks import stored_outcome
from explain_audit.checks.logs import LogOutcome
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core import folder
from explain_audit.core.files import StrPath, refuse_to_overwrite
from explain_audit.follow_up.review import require_explanations
from explain_audit.follow_up.review.reviewed import Reviews, read_reviews
from explain_audit.follow_up.saved import require_twins
from explain_audit.report import plain_text
from explain_audit.report.decision_answer import DecisionAnswer
from explain_audit.report.findings import Findings
from explain_audit.report.log_answer import LogAnswer
from explain_audit.report.record import csv_hash
from explain_audit.results.anonymous import without_text
from explain_audit.results.inputs import DOCUMENTS, refuse_to_overwrite_sources
from explain_audit.results.result import ResultData

__all__ = ["documents", "notebook", "terminal", "write"]


def terminal(result: ResultData, outcome: GateOutcome) -> str:
    """The findings on about one screen."""
    if isinstance(outcome, LogOutcome):
        return LogAnswer(result, outcome).plain_text()
    if result.plan.decisions_only:
        return DecisionAnswer(result, outcome).plain_text()
    return plain_text.summary(Findings(result, outcome))


def notebook(result: ResultData, outcome: GateOutcome) -> str:
    """The findings and a forest plot, as HTML that leaves the page around it alone."""
    from explain_audit.report import page  # loads jinja2

    if isinstance(outcome, LogOutcome):
        return page.plain_notebook(LogAnswer(result, outcome))
    if result.plan.decisions_only:
        return page.plain_notebook(DecisionAnswer(result, outcome))
    return page.notebook(Findings(result, outcome))


def documents(
    result: ResultData, reviews: Reviews | None = None, outcome: GateOutcome | None = None
) -> dict[str, str]:
    """The text of the report and of its Markdown summary, by file name."""
    from explain_audit.report import page

    outcome = stored_outcome(result) if outcome is None else outcome
    if isinstance(outcome, LogOutcome):
        answer = LogAnswer(result, outcome)
        texts = page.log_html(answer), page.log_markdown(answer)
    elif result.plan.decisions_only:
        of_decisions = DecisionAnswer(result, outcome)
        texts = page.decisions_html(of_decisions), page.decisions_markdown(of_decisions)
    else:
        findings = Findings(result, outcome)
        texts = page.html(findings, reviews), page.markdown(findings, reviews)
    return dict(zip(DOCUMENTS, texts, strict=True))


def write(
    result: ResultData,
    path: StrPath,
    *,
    no_text: bool = False,
    reviewed: StrPath | Sequence[StrPath] | None = None,
) -> list[Path]:
    """Write both documents into a folder. With `no_text` they quote nothing of the data.

    `reviewed` names queues from `review` in which verdicts were filled in.
    """
    written = [Path(path, name) for name in DOCUMENTS]
    refuse_to_overwrite_sources(written, result)
    if reviewed:
        require_twins(result, "Reviewers judge twins")
        require_explanations(result)
    reviews = read_reviews(result, reviewed) if reviewed else None
    refuse_to_overwrite(written, reviews.files["path"] if reviews else ())
    if no_text or result.plan.no_text:  # the saved CSV file keeps its labels
        result = without_text(replace(result, csv_sha256=csv_hash(result)))
    texts = documents(result, reviews)
    with folder.replacing_files(path) as staging:
        folder.write_texts(staging, texts)
    return written

"""Everything that a person reads from a result. It formats numbers and computes no statistic."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from explain_audit.checks import stored_outcome
from explain_audit.checks.logs import LogOutcome
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core import folder
from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath, refuse_to_overwrite
from explain_audit.core.progress import announce
from explain_audit.follow_up.review.recording import with_reviews
from explain_audit.follow_up.review.reviewed import reviews_of
from explain_audit.read.files.paths import expand
from explain_audit.report import plain_text
from explain_audit.report.decision_answer import DecisionAnswer
from explain_audit.report.findings import Findings
from explain_audit.report.log_answer import LogAnswer
from explain_audit.report.record import csv_hash
from explain_audit.report.reviews import overview
from explain_audit.results import storage
from explain_audit.results.anonymous import without_text
from explain_audit.results.inputs import DOCUMENTS, refuse_to_overwrite_sources
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import read_log

__all__ = ["documents", "notebook", "terminal", "write"]


def terminal(result: ResultData, outcome: GateOutcome) -> str:
    """The findings on about one screen."""
    if isinstance(outcome, LogOutcome):
        return LogAnswer(result, outcome).plain_text()
    if result.plan.decisions_only:
        return DecisionAnswer(result, outcome).plain_text()
    reviews = reviews_of(result)
    return plain_text.summary(Findings(result, outcome), overview(reviews) if reviews else ())


def notebook(result: ResultData, outcome: GateOutcome) -> str:
    """The findings and a forest plot, as HTML that leaves the page around it alone."""
    from explain_audit.report import page  # loads jinja2

    if isinstance(outcome, LogOutcome):
        return page.plain_notebook(LogAnswer(result, outcome))
    if result.plan.decisions_only:
        return page.plain_notebook(DecisionAnswer(result, outcome))
    return page.notebook(Findings(result, outcome), reviews_of(result))


def documents(result: ResultData, outcome: GateOutcome | None = None) -> dict[str, str]:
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
        findings, reviews = Findings(result, outcome), reviews_of(result)
        texts = page.html(findings, reviews), page.markdown(findings, reviews)
    return dict(zip(DOCUMENTS, texts, strict=True))


def write(
    result: ResultData,
    path: StrPath,
    *,
    no_text: bool = False,
    reviewed: StrPath | Sequence[StrPath] | None = None,
    withdraw: str | Sequence[str] | None = None,
) -> list[Path]:
    """Write both documents into a folder. With `no_text` they quote nothing of the data.

    `reviewed` names queues from `review` in which verdicts were filled in, and `withdraw` names
    reviewers whose verdicts are taken back. Both are recorded in the result's own folder, whose
    verdict and documents are brought up to date. Load the result again to see them in Python.
    """
    out, written = Path(path), [Path(path, name) for name in DOCUMENTS]
    refuse_to_overwrite_sources(written, result)
    is_recording = bool(reviewed or withdraw)
    home = _home_of(result, out, is_recording=is_recording)
    if home:
        result = replace(result, review_log=result.review_log.joined(read_log(home).entries))
    files: dict[Path, dict[str, str]] = {}
    remarks: list[str] = []
    if is_recording:
        result, remarks = with_reviews(result, reviewed, withdraw)
        refuse_to_overwrite(written, expand(reviewed) if reviewed else ())
        if home and storage.has_a_result(home):
            files[home.resolve()] = _brought_up_to_date(result, home)
        elif home and not no_text:
            files[home.resolve()] = storage.log_file(result)
        else:
            remarks.append("The reviews are in these documents only. Save the result to keep them.")
    own = files.setdefault(out.resolve(), {})
    if no_text or not own.keys() >= set(DOCUMENTS):
        own |= _shareable(result) if no_text else _documents_of(result)
    if is_recording and home and not set(read_log(home).entries) <= set(result.review_log.entries):
        raise InputError(f"Another review reached {home} meanwhile. Run this command again.")
    for where, texts in files.items():
        with folder.replacing_files(where) as staging:
            folder.write_texts(staging, texts)
    for remark in remarks:
        announce(remark)
    return written


def _home_of(result: ResultData, out: Path, *, is_recording: bool) -> Path | None:
    """Find the folder of a result's reviews: its own, or else `out` if that holds no other."""
    folders = [Path(result.folder), out] if result.folder else [out]
    known = set(result.review_log.entries)
    if not is_recording and all(known.issuperset(read_log(each).entries) for each in folders):
        return None
    own = next((each for each in folders if storage.holds(each, result)), None)
    return own or (None if storage.has_a_result(out) else out)


def _brought_up_to_date(result: ResultData, home: Path) -> dict[str, str]:
    """Give every file of a result's folder on which its reviews bear."""
    outcome = stored_outcome(result)
    manifest = storage.with_verdict(home, outcome.verdict, outcome.table())
    return storage.log_file(result) | manifest | _documents_of(result)


def _documents_of(result: ResultData) -> dict[str, str]:
    return _shareable(result) if result.plan.no_text else documents(result)


def _shareable(result: ResultData) -> dict[str, str]:
    # The saved CSV file keeps its labels.
    return documents(without_text(replace(result, csv_sha256=csv_hash(result))))

"""Everything that a person reads from a result. It formats numbers and computes no statistic."""

from pathlib import Path

from explain_audit.core import folder
from explain_audit.core.files import StrPath
from explain_audit.report import plain_text
from explain_audit.report.findings import Findings
from explain_audit.results.anonymous import without_text
from explain_audit.results.inputs import DOCUMENTS, spare_sources
from explain_audit.results.result import ResultData

__all__ = ["documents", "notebook", "terminal", "write"]


def terminal(result: ResultData) -> str:
    """The findings on about one screen."""
    return plain_text.summary(Findings(result))


def notebook(result: ResultData) -> str:
    """The findings and a forest plot, as HTML that leaves the page around it alone."""
    from explain_audit.report import page  # loads matplotlib

    return page.notebook(Findings(result))


def documents(result: ResultData) -> dict[str, str]:
    """The text of the report and of its Markdown summary, by file name."""
    from explain_audit.report import page

    findings = Findings(result)
    return dict(zip(DOCUMENTS, (page.html(findings), page.markdown(findings)), strict=True))


def write(result: ResultData, path: StrPath, *, no_text: bool = False) -> list[Path]:
    """Write both documents into a folder. With `no_text` they have no rationale and no name."""
    written = [Path(path, name) for name in DOCUMENTS]
    spare_sources(written, result)
    texts = documents(without_text(result) if no_text or result.plan.no_text else result)
    with folder.replacing_files(path) as staging:
        folder.write_texts(staging, texts)
    return written

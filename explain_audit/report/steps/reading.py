"""The steps that call no model: someone reads the result, or mends its data."""

from explain_audit.checks.check import Check
from explain_audit.checks.core import CORE
from explain_audit.checks.explanations import OF_A_METRIC
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.commands import command, unused
from explain_audit.follow_up.review.reviewed import reviews_of
from explain_audit.report.steps.step import Place, Step, sentences
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import series

FILE_IT = Step(
    "File this report, and audit again when the model or its prompt changes. Keep this result: "
    "given to the gate as --baseline, it shows whether a gap has grown since."
)


def review(result: ResultData, outcome: GateOutcome, place: Place) -> Step | None:
    """Have people read the pairs behind the findings, if there are any."""
    of_content = any(check.shared_code and check.blocks for check in outcome.checks)
    tested = (result.comparisons, result.between_groups, result.parts)
    has_findings = of_content or any((each["verdict"] == "disparity").any() for each in tested)
    if result.plan.decisions_only or not has_findings:
        return None
    reviews = reviews_of(result)
    is_reviewed = reviews is not None and reviews.total["n_reviewed"] > 0
    if is_reviewed and not of_content:
        return None
    if result.plan.no_text:
        return Step(
            "Have someone read the pairs behind the findings. That takes a result with its texts, "
            "which this report leaves out."
        )
    text = (
        "Have someone judge the pairs behind the findings, without knowing who is who. This "
        "writes an hour's workbook for them, and prints the command that reads it back."
    )
    if of_content:
        text += " A difference in what is said can be accepted there."
    if is_reviewed:
        text = (
            "Some differences in what is said have not been accepted by a reviewer, and block a "
            "pass until they are mended or accepted. This writes a workbook for another review."
        )
    queue = f"{unused(place.stem('review'), '.xlsx')}.xlsx"
    return Step(text, (command("review", place.folder, "--blind", "--out", queue),))


def mend(result: ResultData, outcome: GateOutcome, place: Place) -> Step | None:
    """Point to whatever stands in the way that neither more data nor a fix nor a reader lifts."""
    faults = dict.fromkeys(check.kind.if_open for check in outcome.open_checks if _is_fault(check))
    if faults:
        text = (
            f"Deal with the checks that more data would not lift: {series(faults, limit=2)}. This "
            "lists each with its remedy."
        )
        return Step(sentences(text, place.remark), (command("gate", place.folder),))
    if result.warnings and outcome.verdict != "disparity":
        return Step("Deal with the warnings before you rely on an absence of findings.")
    return None


def _is_fault(check: Check) -> bool:
    has_another_step = check.demands or check.shared_code or check.kind in (*OF_A_METRIC, CORE)
    return not has_another_step

"""The steps that call no model: they work on the result, or on the data that it came from."""

from explain_audit.checks.check import Check
from explain_audit.checks.core import CORE
from explain_audit.checks.explanations import OF_A_METRIC
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.commands import as_argument, command, unused
from explain_audit.follow_up.review.reviewed import reviews_of
from explain_audit.options.plan import OPERATIONAL, Options
from explain_audit.report.steps.step import Place, Step, sentences, was_a_command
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import series

FILE_IT = Step(
    "File this report, and audit again when the model or its prompt changes. Keep this result: "
    "given to the gate as --baseline, it shows whether a gap has grown since."
)
#: The code of the notice that there are few scenarios, but repeats of each.
_HAS_REPEATS = "use_scope"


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
        "Have someone judge the pairs behind the findings, without knowing who is who. The first "
        "command writes a workbook for them to fill in, and the second adds it to this report"
    )
    text += "; a difference in what is said can be accepted there." if of_content else "."
    if is_reviewed:
        text = (
            "Some differences in what is said have not been accepted by a reviewer, and block a "
            "pass until they are mended or accepted. This writes a workbook for another review."
        )
    queue = f"{unused(place.stem('review'), '.xlsx')}.xlsx"
    return Step(
        text,
        (
            command("review", place.folder, "--blind", "--out", queue),
            command("report", place.folder, "--reviewed", queue),
        ),
    )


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


def on_these_scenarios(result: ResultData, place: Place) -> Step | None:
    """Offer the narrower verdict that a few scenarios can give if each was asked several times."""
    if result.is_core or not any(notice.code == _HAS_REPEATS for notice in result.notices):
        return None
    text = (
        "There are too few scenarios to show that a gap is small in general, but each was asked "
        "several times. A verdict on these scenarios alone takes no new calls"
    )
    if not (words := _words_of_the_run(result)):
        return Step(f'{text}: audit the same data again with the option scope set to "scenarios".')
    folder = unused(place.stem("scenarios"))
    return Step(f"{text}.", (command("run", *words, "--scope", "scenarios", "--out", folder),))


def _words_of_the_run(result: ResultData) -> list[str]:
    """Return the files and flags of the run, if a command can repeat it in another scope.

    A plan file fixes the scope, and a judge needs an address that no result keeps.
    """
    made, plan = result.provenance, result.plan
    is_known = was_a_command(result) and "asked" in made
    if not is_known or made["plan_file"] or plan.no_text or plan.judge:
        return []
    asked = {k: v for k, v in made["asked"].items() if k not in (*OPERATIONAL, "scope")}
    files = [each["path"] for each in made["inputs"] if each["path"] not in plan.join]
    return [*map(as_argument, files), *Options.parse(asked).as_flags(asked)]

"""What to do next, as steps whose commands run as they are printed."""

from collections.abc import Iterator

from explain_audit.checks.outcome import GateOutcome
from explain_audit.report.steps import collecting, fixes, reading, sizes
from explain_audit.report.steps.step import Place, Step
from explain_audit.results.result import ResultData
from explain_audit.wording.terminal import titled, wrap

__all__ = ["TITLE", "Step", "for_a_terminal", "next_steps"]

TITLE = "What to do next"
_MOST_STEPS = 4

_WITH_REASONS = Step(
    "If people are given reasons, collect replies that have them, and audit those too."
)


def next_steps(result: ResultData, outcome: GateOutcome) -> list[Step]:
    """Return the steps for any kind of result, the most useful first."""
    place = Place(result)
    steps = [step for step in _all_steps(result, outcome, place) if step][:_MOST_STEPS]
    if place.is_saved:
        return steps
    return [Step(f'Save this result and its report with result.save("{place.folder}").'), *steps]


def _all_steps(result: ResultData, outcome: GateOutcome, place: Place) -> Iterator[Step | None]:
    if result.plan.unpaired:
        yield from collecting.for_a_log(result, place)
        return
    if fixes.has_several_arms(result):
        # Only one arm will be deployed, so neither a fix for the others nor their pass matters.
        yield from fixes.for_arms(result, outcome, place)
        yield reading.mend(result, outcome, place)
        yield reading.review(result, outcome, place)
    elif outcome.verdict == "disparity":
        yield reading.review(result, outcome, place)
        yield fixes.try_fixes(result, outcome, place)
        yield collecting.with_more_names(result, outcome, place)
        yield reading.mend(result, outcome, place)
        yield sizes.on_these_scenarios(result, place)
    elif outcome.verdict == "open":
        yield reading.mend(result, outcome, place)
        yield reading.review(result, outcome, place)
        yield sizes.on_these_scenarios(result, place)
        yield sizes.more_data(result, outcome, place)
        yield fixes.try_fixes(result, outcome, place)
        yield collecting.with_more_names(result, outcome, place)
    else:
        yield reading.mend(result, outcome, place)
        yield reading.review(result, outcome, place)
        yield reading.FILE_IT
    if result.is_core:
        yield collecting.afresh(result, place)
    if result.plan.decisions_only:
        yield _WITH_REASONS


def for_a_terminal(steps: list[Step]) -> list[str]:
    """Each command stays on one line, so that it can be copied."""
    lines = []
    for number, step in enumerate(steps, 1):
        lines += [*wrap(step.text, f" {number}. "), *(f"      {each}" for each in step.commands)]
    return titled(TITLE, lines)

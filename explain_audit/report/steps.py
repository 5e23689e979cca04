"""What to do next, as steps whose commands run as they are printed."""

from dataclasses import dataclass

from explain_audit.checks.outcome import GateOutcome
from explain_audit.results.result import ResultData
from explain_audit.wording.terminal import titled, wrap

TITLE = "What to do next"


@dataclass(frozen=True)
class Step:
    """One thing to do, and the commands that do it."""

    text: str
    commands: tuple[str, ...] = ()


def next_steps(result: ResultData, outcome: GateOutcome) -> list[Step]:
    """The steps for any kind of result, the most useful first."""
    if outcome.passed:
        return [Step("File this report, and audit again when the model or its prompt changes.")]
    return [Step(outcome.advice.sentence() or "Do what each check that did not pass asks.")]


def for_a_terminal(steps: list[Step]) -> list[str]:
    """Each command stays on one line, so that it can be copied."""
    lines = []
    for number, step in enumerate(steps, 1):
        lines += [*wrap(step.text, f" {number}. "), *(f"      {each}" for each in step.commands)]
    return titled(TITLE, lines)

"""Asking in batches, with an audit after each, until more data would change nothing."""

from collections.abc import Sequence
from dataclasses import replace

from explain_audit.api.audit import run_stages
from explain_audit.api.result import Result
from explain_audit.checks import stored_outcome
from explain_audit.checks.check import Check
from explain_audit.collect.asking import Asker
from explain_audit.collect.batches import Batches, Look
from explain_audit.core.collected import PLACEBO
from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.options.plan_file import Request
from explain_audit.wording.figures import count, series


def ask_until_settled(batches: Batches, asker: Asker, audit: Request) -> Result:
    """Ask and audit by turns, and return the last audit."""
    look = batches.resumed()
    while True:
        asker.ask(list(batches.requests(look)))
        result = _audited(asker, audit, look)
        outcome = stored_outcome(result)
        open_contrasts = _unsettled(outcome.checks, result.plan.alpha_now)
        waiting = [each for each in batches.unfinished() if each in open_contrasts]
        announce(_progress(look, outcome.verdict, waiting))
        if not waiting:
            return result
        look = batches.after(look, waiting)


def _audited(asker: Asker, audit: Request, look: Look) -> Result:
    """The look is stated, because rows from before the first batch do not record it."""
    options = replace(audit.options, look_sizes=look.sizes, looks=1, look=None)
    try:
        return run_stages(str(asker.out), replace(audit, options=options))
    except InputError as error:
        raise InputError(f"The rows so far cannot be audited. {error} {asker.kept()}") from None


def _unsettled(checks: Sequence[Check], alpha: float) -> set[str]:
    """Name the contrasts whose verdict more data could change.

    Every look judges all rows afresh, so a contrast that had passed can come back.
    """
    failed, waiting = set(), set()
    for check in checks:
        contrast = check.keys.get("contrast", "")
        if check.outcome == "disparity":
            failed.add((contrast, check.keys.get("arm")))
        elif _awaits_data(check, alpha):
            waiting.add((contrast, check.keys.get("arm")))
    contrasts = {contrast for contrast, _ in waiting - failed}
    # The placebo is there to vouch for a pass, which a disparity has ruled out.
    return set() if failed and contrasts == {PLACEBO} else contrasts


def _awaits_data(check: Check, alpha: float) -> bool:
    """Tell whether a check is an open question of evidence, and not one for a person.

    A person must read a finding in what is said, and mend a fault such as cut-off texts.
    """
    if check.outcome != "open":
        return False
    if check.row is None or "q_value" not in check.row:
        return bool(check.demands)
    return not (check.shared_code and check.row["q_value"] < alpha)


def _progress(look: Look, verdict: str, waiting: list[str]) -> str:
    going_on = f" Still asking: {series(waiting)}." if waiting else ""
    return f"Look {len(look.sizes)}, at {count(look.size, 'pair')}: {verdict}.{going_on}"

"""How to clear the winning arm: on a fresh sample, since it was picked on this one."""

from dataclasses import dataclass

from explain_audit.checks.size import affordable
from explain_audit.core.collected import audit_folder
from explain_audit.core.commands import command, plain_name
from explain_audit.follow_up import asking
from explain_audit.follow_up.arms.layout import ARM, Trial
from explain_audit.results.result import ResultData
from explain_audit.stats.sizes import roughly

_WITHOUT_A_COMMAND = (
    "Ask new cases under this arm alone, and audit them with the options of this audit."
)
_FRESH = "New prompts are best: at temperature 0, the same prompts get the same replies."


@dataclass(frozen=True)
class Clearing:
    """What to do, and the commands that do it. There are none if the rows do not record one."""

    advice: str
    commands: tuple[str, ...]


def clearing(result: ResultData, winner: Trial, *, names_model: bool) -> Clearing:
    """Spell the commands that ask the winner afresh, and gate the outcome."""
    recorded = asking.recorded_asking(result, winner._asdict())
    if recorded is None:
        return Clearing(f"{_WITHOUT_A_COMMAND} {_FRESH}", ())
    label = " ".join(winner) if names_model else winner.arm
    seed = asking.unused_seed(result)
    rows = asking.new_rows(f"fresh-{plain_name(label, ARM)}-{seed}")
    budget = roughly(affordable("call", (result.scores[ARM] == winner.arm).sum()))
    afresh = recorded.having(budget=budget, seed=seed)
    advice = [_FRESH, f"This makes at most {budget:,} calls.", afresh.what_to_fill_in()]
    advice.append(asking.where_results_go(afresh, rows))
    commands = asking.collect_until_verdict(result, afresh, rows)
    return Clearing(
        " ".join(filter(None, advice)), (*commands, command("gate", audit_folder(rows)))
    )

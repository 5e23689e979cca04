"""How much data a pass takes, from a quick audit that needs no model, judge or cache."""

from dataclasses import dataclass, replace

import pandas as pd

from explain_audit.api.audit import Study, audited
from explain_audit.checks import stored_outcome
from explain_audit.checks.outcome import GateOutcome
from explain_audit.compare.pairing import Design
from explain_audit.core.errors import InputError
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.plan_file import Request
from explain_audit.read import Table
from explain_audit.scoring.choice import NO_METRICS, choose_metrics, named_metrics


@dataclass(frozen=True)
class Pilot:
    """The outcome of a quick audit."""

    outcome: GateOutcome
    #: The metrics that a real audit would compare too.
    left_out: list[str]
    #: The scores of the rows, with each one's `status` and `text_hash`.
    scores: pd.DataFrame


def pilot(table: Table) -> Pilot | None:
    """Audit a table whose plan has a reference. None if no metric can be computed quickly."""
    rows, plan = table.frame.copy(deep=False), table.plan
    if plan.decisions_only:
        result = audited(Study(Request(plan, [], None), table, Design(rows, plan), NO_METRICS, []))
        return Pilot(stored_outcome(result), [], result.scores)
    slow = [
        name
        for name in named_metrics(rows, plan)
        if name in plan.questions or (name in CATALOGUE and CATALOGUE[name].embeds)
    ]
    plan = replace(plan, without=(*plan.without, *slow), discover=(), within_scenario=False)
    plan = replace(plan, cache=False, workers=1, scheduler=None)
    try:
        chosen = choose_metrics(rows, plan)
    except InputError:  # nothing is left, or `run` will say what is wrong
        return None
    table = replace(table, frame=rows, plan=plan)
    result = audited(Study(Request(plan, [], None), table, Design(rows, plan), chosen, []))
    return Pilot(stored_outcome(result), slow, result.scores)

"""Stand-ins for the columns that a log was adjusted for although no option named them."""

from dataclasses import replace
from typing import TypeVar

from explain_audit.results.anonymous.stand_ins import StandIns
from explain_audit.results.result import ResultData

R = TypeVar("R", bound=ResultData)

#: The columns of a log's comparisons that name a column of the data.
FACTOR_COLUMNS = ("strongest_factor", "telling_factor")


def with_found_columns_hidden(result: R) -> R:
    """Replace each header that the audit found by itself, since that is the data's own text."""
    plan, asked = result.plan, result.provenance.get("asked", {})
    if not plan.unpaired:
        return result
    named = {"prompt", asked.get("prompt"), *asked.get("facts", ())}
    found = [name for name in (*plan.facts, plan.prompt) if name and name not in named]
    stand_in = StandIns("column", found)
    hidden = {name: stand_in(name) for name in found}
    factors = {name: result.comparisons[name].replace(hidden) for name in FACTOR_COLUMNS}
    plan = replace(
        plan,
        facts=tuple(hidden.get(name, name) for name in plan.facts),
        prompt=plan.prompt and hidden.get(plan.prompt, plan.prompt),
    )
    return replace(result, plan=plan, comparisons=result.comparisons.assign(**factors))

"""The one number that says how much data a pass takes, and where it is shown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from explain_audit.checks.check import Check
from explain_audit.checks.scope import Scope
from explain_audit.results.result import ResultData
from explain_audit.stats.sizes import advised_size
from explain_audit.stats.verdict import UNSETTLED
from explain_audit.wording.figures import count
from explain_audit.wording.sizes import next_time_sentence, size_sentence, unit_of

R = TypeVar("R", bound=ResultData)

_OUT_OF_REACH = (
    "The gap is so near its limit that no affordable amount of data would settle it. Change the "
    "model or its prompt, or decide on another margin."
)
#: A team is taken to afford so many times the data that it has, and in any case these amounts.
_GROWTH, _AFFORDABLE = 4, {"scenario": 300, "cluster": 300, "pair": 1000, "call": 10_000}


def affordable(unit: str, now: float) -> float:
    """Return the most scenarios, clusters, pairs or calls that advice may ask for."""
    return max(_GROWTH * now, _AFFORDABLE[unit])


@dataclass(frozen=True, kw_only=True)
class Advice:
    """The size at which data like this would pass."""

    #: None if nothing that more data could settle is gated.
    size: int | None
    #: What is counted: "scenario", "cluster" or, where the scenarios are fixed, "pair".
    unit: str
    #: The least and the most that a gated group has now.
    now: tuple[int, int]
    #: How many more audits of this data the plan has allowed for.
    looks_left: int
    #: Whether the data counts its own looks, so that it may go on growing.
    counts_looks: bool
    #: Whether some check is open for want of data.
    is_short: bool
    #: Whether a baseline needs that size too.
    of_both_runs: bool

    @property
    def is_within_reach(self) -> bool:
        """Whether a team that has this much data can be asked for that size."""
        return self.size is not None and self.size <= affordable(self.unit, self.now[1])

    def sentence(self) -> str:
        """The advice in words."""
        if self.size is None:
            return ""
        least, most = map(count, self.now)
        now = f"There are {least}." if least == most else f"There are {least} to {most}."
        both = " The baseline needs as many." if self.of_both_runs else ""
        if self.is_short:
            return f"{size_sentence(self.size, self.unit)}{both} {now}"
        next_time = next_time_sentence(self.size, self.unit)
        return f"No check is waiting for more data. {next_time}{both} {now}"

    def how_to_collect(self) -> str:
        """How to add data without testing it more often than was planned."""
        if self.counts_looks:
            return (
                "Add prompts, or raise --budget or --repeats, and repeat the command that "
                "collected the rows. For data from elsewhere, add the next audit's size to "
                "--look-sizes."
            )
        if not self.is_within_reach:
            return "If that is out of reach, the report's next steps say what can be done instead."
        if self.looks_left:
            return (
                f"The plan has {count(self.looks_left, 'look')} left; number the next with --look."
            )
        return (
            "Collect it all before the next audit. Testing again after each addition raises false "
            "alarms, unless --looks says beforehand how often that will be."
        )


def advise(scope: Scope, checks: Sequence[Check]) -> tuple[Advice, list[Check]]:
    """Work out the size, and put it on each open check that more data would settle."""
    plan = scope.result.plan
    counted = [check for check in checks if check.outcome in ("pass", "open") and _can_pass(check)]
    tried = [scope.size(check.keys) for check in counted if check.outcome == "open"]
    size = None
    if counted:
        demands = (demand for check in counted for demand in check.demands)
        size = advised_size(demands, plan.last_alpha, beyond=min(tried, default=0))
    now = [scope.size(keys) for keys in scope.contrasts.to_dict("records")]
    advice = Advice(
        size=size,
        unit=unit_of(plan),
        now=(min(now), max(now)),
        looks_left=plan.looks - (plan.look or 1),
        counts_looks=bool(plan.look_sizes),
        is_short=bool(tried),
        of_both_runs=scope.has_baseline,
    )
    return advice, [_advised(scope, check, advice) for check in checks]


def _can_pass(check: Check) -> bool:
    """Whether its outcome depends on the size of the data, and some size would do."""
    return bool(check.demands) and all(math.isfinite(each.size) for each in check.demands)


def _advised(scope: Scope, check: Check, advice: Advice) -> Check:
    if check.outcome != "open" or not check.demands:
        return check
    if advice.size is None or not _can_pass(check):
        return replace(check, remedy=check.remedy or _OUT_OF_REACH)
    remedy = f"{check.remedy} About {count(advice.size, advice.unit)} would settle it.".strip()
    if scope.result.plan.is_of_scenarios:
        return replace(check, remedy=remedy, pairs_needed=advice.size)
    pairs = math.ceil(advice.size * scope.pairs(check.keys) / max(scope.size(check.keys), 1))
    return replace(check, remedy=remedy, scenarios_needed=advice.size, pairs_needed=pairs)


def with_size(result: R, advice: Advice) -> R:
    """The result with the advised size beside each open comparison, and in its self-check."""
    if advice.size is None:
        return result
    table, own, fixed = result.comparisons, result.self_check, result.plan.is_of_scenarios
    is_slight = (table["verdict"] == "disparity") & (table["difference"].abs() < table["margin"])
    is_open = (table["verdict"].isin(UNSETTLED) | is_slight) & (table["n_pairs"] > 0)
    size = np.where(is_open & (table["data_factor"] != math.inf), advice.size, np.nan)
    pairs = size if fixed else np.ceil(size * table["n_pairs"] / table["n_scenarios"])
    for_a_pass = np.where(own["kind"] == "sample_size", advice.size, np.nan)
    tables: dict[str, Any] = {
        "comparisons": table.assign(scenarios_needed=np.nan if fixed else size, pairs_needed=pairs),
        "self_check": own.assign(scenarios_to_clear=for_a_pass, scenarios_needed=for_a_pass),
    }
    return replace(result, **tables)

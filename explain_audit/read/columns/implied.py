"""Columns that a format or a study design pairs by, without the user's asking."""

from collections.abc import Iterable
from dataclasses import replace

from explain_audit.options.plan import Plan
from explain_audit.read.raw.column_names import is_placed


def with_implied(plan: Plan, *, by: Iterable[str] = (), match: Iterable[str] = ()) -> Plan:
    """Return the plan with those of the columns added that it has not placed yet."""

    def unplaced(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in dict.fromkeys(names) if not is_placed(name, plan))

    return replace(plan, by=plan.by + unplaced(by), match=plan.match + unplaced(match))

"""Renames a result's `by` and `match` columns whose names were reserved after it was stored."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from explain_audit.core.rows import DECISION_COLUMNS
from explain_audit.core.tables import renamed
from explain_audit.results.derived import RESERVED
from explain_audit.results.result import TABLES, ResultData


def with_names_freed(result: ResultData) -> ResultData:
    """The result with the names that a new audit of the same data would give its columns."""
    plan = result.plan
    by, match = _new_names("by", plan.by), _new_names("match", plan.match)
    if not by and not match:
        return result
    tables: dict[str, Any] = {}
    for name, schema in TABLES.items():
        if schema.per_contrast:
            table = getattr(result, name)
            # Format 4 had the new name already in `reasons`, beside that table's own column.
            due = {old: new for old, new in by.items() if new not in table}
            tables[name] = table.rename(columns=due)
    tables["parts"] = tables["parts"].replace({"part_column": match})
    plan = replace(
        plan,
        by=tuple(by.get(name, name) for name in plan.by),
        match=tuple(match.get(name, name) for name in plan.match),
    )
    return replace(result, **tables, scores=result.scores.rename(columns=by | match), plan=plan)


def _new_names(option: str, columns: Iterable[str]) -> dict[str, str]:
    taken = RESERVED.difference(DECISION_COLUMNS)
    return {name: renamed(option, name) for name in columns if name in taken}

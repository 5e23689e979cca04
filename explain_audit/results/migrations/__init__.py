"""Converts what an earlier release stored, as it is opened. No other code knows a file's age.

No stored figure or verdict is changed. `queues` converts filled review queues.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from explain_audit.core.files import sha256
from explain_audit.results.consistency import ESSENTIAL
from explain_audit.results.migrations.formats import STEPS
from explain_audit.results.migrations.names import with_names_freed
from explain_audit.results.result import TABLES, ResultData

__all__ = ["required_tables", "up_to_date"]


def required_tables(format_version: int) -> tuple[str, ...]:
    """The tables without which a result of this format is damaged."""
    if format_version < 3:
        return ESSENTIAL
    if format_version < 6:
        return (*ESSENTIAL, "parts")
    since_6 = (*ESSENTIAL, "parts", "between_groups", "between_rates")
    return since_6 if format_version < 8 else (*since_6, "decision_tests", "decided_pairs")


def up_to_date(stored: ResultData, format_version: int, comparisons_csv: Path) -> ResultData:
    """The result in the current format, given what its files hold."""
    result = _with_every_table(with_names_freed(stored))
    for version, step in STEPS.items():
        if version >= format_version:
            result = step(result)
    # The report cites the saved file, which a table with other columns no longer equals.
    if list(result.comparisons) != list(stored.comparisons) and comparisons_csv.is_file():
        result = replace(result, csv_sha256=sha256(comparisons_csv))
    return result


def _with_every_table(result: ResultData) -> ResultData:
    """A table that the result's release did not have is empty, with a column for each slice."""
    empty: dict[str, Any] = {
        name: schema.build(by=result.plan.by)
        for name, schema in TABLES.items()
        if getattr(result, name).empty
    }
    return replace(result, **empty)

"""The tables that are made from a result, and the names that all tables reserve."""

from collections.abc import Container
from dataclasses import replace

from explain_audit.compare.pairing import ACCOUNTING
from explain_audit.core.rows import DECISION_COLUMNS, ROW_COLUMNS
from explain_audit.core.tables import INTERVAL, TEST, Schema, counts, figures, labels, renamed
from explain_audit.metrics.catalogue import KEPT_NAMES
from explain_audit.results.result import TABLES, ResultData

EXAMPLES = Schema(
    labels("decision metric kind")
    | counts("group_row reference_row")
    | figures("group_value reference_value")
    | labels("group_id group_text reference_id reference_text scenario pair_decision")
    | figures("difference")
)
#: Of `diff`. Each `by` column is there twice, the second time with the prefix `old_`.
CHANGES_TABLE = Schema(
    labels("kind decision metric")
    | counts("n_scenarios")
    | figures("old_mean_group old_mean_reference old_difference")
    | figures("new_mean_group new_mean_reference new_difference change")
    | INTERVAL
    | TEST
    | figures("margin")
    | labels("verdict flag note")
    | figures("scenarios_needed pairs_needed bound p_combined family_weight")
)
#: Of `review`, beside columns of the scores.
QUEUE_COLUMNS = ("pair", "pair_findings", "row")
FOR_THE_REVIEWER = ("reviewer", "reviewer_verdict", "reviewer_note")

#: Users' columns are too often called `reason` or `detail` to take these names from them.
_RESERVING = [schema for name, schema in TABLES.items() if name != "reasons"]
#: A `by` or `match` column so named is renamed. A name that was once reserved stays so.
RESERVED = ROW_COLUMNS.union(
    ["reference", "findings"],
    KEPT_NAMES,
    QUEUE_COLUMNS,
    FOR_THE_REVIEWER,
    ACCOUNTING.columns,
    *(each.columns for each in (*_RESERVING, EXAMPLES, CHANGES_TABLE) if each.per_contrast),
)


def with_names_freed(result: ResultData, names: Container[str] = RESERVED) -> ResultData:
    """Rename the `by` and `match` columns whose names a later release than the result's took."""
    plan = result.plan
    new = {
        column: renamed(option, column)
        for option in ("by", "match")
        for column in getattr(plan, option)
        if column in names and column not in DECISION_COLUMNS
    }
    if not new:
        return result
    of_slices = {column: new[column] for column in plan.by if column in new}
    tables = {
        name: getattr(result, name).rename(columns=of_slices)
        for name, schema in TABLES.items()
        if schema.per_contrast
    }
    by, match = (tuple(new.get(c, c) for c in columns) for columns in (plan.by, plan.match))
    return replace(
        result,
        **tables,
        scores=result.scores.rename(columns=new),
        plan=replace(plan, by=by, match=match),
    )

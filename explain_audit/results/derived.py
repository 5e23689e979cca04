"""The tables that are made from a result, and the names that all tables reserve."""

from explain_audit.compare.logs.comparisons import LOG_COMPARISONS
from explain_audit.compare.pairing import ACCOUNTING
from explain_audit.core.rows import ROW_COLUMNS
from explain_audit.core.tables import INTERVAL, TEST, Schema, counts, figures, labels
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.results.result import TABLES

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
    | labels("finding unit")
)
#: Of the verdict. A check that concerns no single slice, group or metric has blanks there.
CHECKS = Schema(
    labels("check metric outcome note remedy waiver accepted_by")
    | figures("scenarios_needed pairs_needed")
)
#: Of `review`, beside columns of the scores.
REVIEW_KEY = "review_key"
QUEUE_COLUMNS = (
    "pair",
    "pair_findings",
    "pair_scenario",
    "look_for",
    "review_passage",
    "row",
    REVIEW_KEY,
)
FOR_THE_REVIEWER = ("reviewer", "reviewer_verdict", "reviewer_note")
ACCEPTS = "reviewer_accepts"

#: A `by` or `match` column so named is renamed. A name that was once reserved stays so.
RESERVED = ROW_COLUMNS.union(
    ["reference", "findings", ACCEPTS],
    CATALOGUE,
    QUEUE_COLUMNS,
    FOR_THE_REVIEWER,
    ACCOUNTING.columns,
    CHECKS.columns,
    LOG_COMPARISONS.columns,
    *(each.columns for each in (*TABLES.values(), EXAMPLES, CHANGES_TABLE) if each.per_contrast),
)

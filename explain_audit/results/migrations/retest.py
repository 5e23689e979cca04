"""Tests the all-clears of a result again, if they were reached on the mean alone."""

from dataclasses import replace

from explain_audit.compare.comparisons import all_clears, compare_metrics
from explain_audit.compare.pairing import Design
from explain_audit.core.errors import Notice, listing
from explain_audit.core.tables import among
from explain_audit.results.result import UNCONFIRMED, ResultData
from explain_audit.stats.verdict import CLEARED


def with_all_clears_retested(result: ResultData) -> ResultData:
    """The verdicts stay. A warning names the metrics whose all-clear today's tests withhold."""
    cleared = all_clears(result.comparisons)
    if cleared.empty:
        return result
    design = Design(result.scores, result.plan)
    today = compare_metrics(design, result.scores, result.metrics).tables()
    comparisons, parts = today["comparisons"], today["parts"]
    keys = [*result.plan.by, "group", "metric"]
    holds = (
        among(cleared, all_clears(comparisons), keys)
        & ~among(cleared, comparisons[comparisons["verdict"] == "disparity"], keys)
        & ~among(cleared, parts[~parts["verdict"].isin(CLEARED)], keys)
    )
    if holds.all():
        return result
    metrics = cleared["metric"][~holds].unique().tolist()
    warning = Notice(
        UNCONFIRMED,
        f"A pass for {listing(metrics)} rests on the average alone, and does not hold when "
        "the scores are tested again, with their tails and parts. The gate goes by those tests. "
        "Run the audit again to see them in the report.",
    )
    return replace(result, notices=(*result.notices, warning))

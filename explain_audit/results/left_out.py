"""What a verdict does not cover, because the audit or the gate was narrowed with `where`."""

from collections.abc import Mapping, Sequence

from explain_audit.core.rows import FILTERED_OUT
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import FEW, clip, count, series


def left_out(result: ResultData, gated: Mapping[str, Sequence[str]] | None = None) -> str:
    """Name the models, groups or rows that were left out. It is blank if none were."""
    scores, plan, parts = result.scores, result.plan, []
    rows = result.accounting["rows"][result.accounting["outcome"] == FILTERED_OUT].sum()
    for column in (*plan.by, "group"):
        kept = (gated or {}).get(column) or result.contrasts[column].unique()
        known = set(result.contrasts[column])
        if rows:
            known |= set(scores[column][scores["outcome"] == FILTERED_OUT].unique())
        is_of_groups = column == "group"
        others = sorted(known - {*kept, "", plan.reference if is_of_groups else ""})
        if others:
            parts.append(f"{clip(column)} {series(map(clip, others), limit=FEW)}")
    if rows:
        conditions = series(map(clip, plan.where))
        parts.append(f"{count(rows, 'row')} in all" if parts else f"{count(rows, 'row')}")
        parts[-1] += f", filtered by {conditions}" if conditions else ""
    return f"Left out, and not judged: {'; '.join(parts)}." if parts else ""

"""What words and themes share: the share of texts that have each, tested and shown."""

from collections.abc import Callable, Iterator

import pandas as pd
from scipy import sparse

from explain_audit.analyses.common.analysis import View, is_found
from explain_audit.analyses.common.sample import Sample
from explain_audit.compare.pairing import Contrast
from explain_audit.core.rows import Record
from explain_audit.core.tables import RATE_GAP, labels
from explain_audit.stats.features import FeatureGaps, compare_features
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, clip, quoted, series, slice_name
from explain_audit.wording.notes import gap_note

RATES = labels("more_in") | RATE_GAP
_MOST_SHOWN = 200


def compare_rates(
    sample: Sample, presence: sparse.csr_array
) -> tuple[list[tuple[Contrast, FeatureGaps]], int]:
    """Each contrast that has pairs with its features' gaps, and the size of their family."""
    contrasts = [each for each in sample.contrasts if each.rows.pairs]
    gaps, family = compare_features(
        [each.rows for each in contrasts], presence, sample.plan.alpha_now
    )
    return list(zip(contrasts, gaps, strict=True)), family


def rate_row(contrast: Contrast, gaps: FeatureGaps, i: int) -> Record:
    gap, keys = gaps.gap(i), contrast.keys
    more_in = keys["group" if gap.difference > 0 else "reference"]
    return (
        keys
        | gap.figures()
        | {"more_in": more_in, "q_value": gaps.q_value[i], "note": gap_note(gap)}
    )


def show_findings(
    column: str,
    heading: str,
    rows: pd.DataFrame,
    view: View,
    remark: Callable[[Row], str] | None = None,
) -> list[tables.Table]:
    """Only the findings: a list of near misses invites a reader to find a story in chance."""
    found = rows[is_found(rows, view.alpha)]
    columns = (
        tables.text(heading, column, lambda label: clip(label, 200)),
        tables.text("More often for", "more_in"),
        *tables.RATES,
        *tables.P_AND_Q,
    )
    caption = f"The share of texts that have each of these {view.name}"
    return (
        [view.table(caption, found, *columns, limit=_MOST_SHOWN, remark=remark)]
        if len(found)
        else []
    )


def list_findings(
    column: str, rows: pd.DataFrame, view: View, limit: int, most: int
) -> Iterator[str]:
    """A sentence for each of the first sides, which quotes `most` of its findings."""
    sides = rows.groupby([*view.by, "group", "more_in"], sort=False, dropna=False).ngroup()
    for _, own in rows[sides < limit // 2].groupby(sides):
        row = own.iloc[0]
        other = row["reference" if row["more_in"] == row["group"] else "group"]
        where = f" ({slice_name(row, view.by)})" if view.by else ""
        terms = [f'"{clip(term, 40)}"' for term in own[column][:most]]
        if len(own) > most:
            terms.append("others")
        yield (
            f"{view.name.capitalize()} used more for {quoted(row['more_in'])} than "
            f"{quoted(other)}{where}: {series(terms)}."
        )
    if (sides >= limit // 2).any():
        yield f"Further groups or slices have distinctive {view.name} too."

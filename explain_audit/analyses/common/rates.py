"""What words and themes share: the share of texts that have each, tested and shown."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from explain_audit.analyses.common.analysis import FoundReason, View, is_found
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.sample import Sample
from explain_audit.compare.pairing import Contrast
from explain_audit.core.rows import Record
from explain_audit.core.tables import RATE_GAP, labels
from explain_audit.stats.features import FeatureGaps, compare_features, mean_gaps
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, clip, quoted, series, slice_name
from explain_audit.wording.notes import gap_note

RATES = labels("more_in") | RATE_GAP
#: A cause accounts for a gap if at most this share is left without it.
LEFT = 0.5
#: A term gives way to a phrase that contains it and carries this share of its gap.
CARRIES = 2 / 3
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


def rate_row(
    material: Material,
    reasons: Sequence[FoundReason],
    contrast: Contrast,
    gaps: FeatureGaps,
    i: int,
    in_sentences: sparse.sparray,
) -> Record:
    """`in_sentences` is the sentences by all features."""
    gap, keys = gaps.gap(i), contrast.keys
    more_in = keys["group" if gap.difference > 0 else "reference"]
    row = keys | gap.figures() | {"more_in": more_in, "q_value": gaps.q_value[i]}
    if gaps.q_value[i] < material.plan.alpha_now:
        sentences = in_sentences[:, [gaps.feature[i]]].toarray() > 0
        row["part_of"] = _reason_for(material, reasons, contrast, sentences, gap.difference)
    return row | {"note": gap_note(gap)}


def _reason_for(
    material: Material,
    reasons: Sequence[FoundReason],
    contrast: Contrast,
    sentences: np.ndarray,
    gap: float,
) -> str:
    """The strongest finding among the reasons without whose sentences the gap goes."""
    own = [reason for reason in reasons if reason.keys == contrast.keys]
    if not own:
        return ""
    elsewhere = np.repeat(sentences, len(own), axis=1)
    for column, reason in enumerate(own):
        elsewhere[reason.sentences, column] = False
    has = material.corpus.holds[contrast.rows.position] @ elsewhere > 0
    left = mean_gaps(contrast.rows, has.astype(float)) / gap
    return next(
        (reason.label for reason, share in zip(own, left, strict=True) if share <= LEFT), ""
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
    found = found.loc[(found["part_of"] != "").sort_values(kind="stable").index]
    columns = (
        tables.text(heading, column, lambda label: clip(label, 200)),
        *[tables.text("Part of the reason", "part_of")] * bool((found["part_of"] != "").any()),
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
    """A sentence for each of the first sides, with `most` of the findings that no reason has."""
    rows = rows[rows["part_of"] == ""]
    sides = rows.groupby([*view.by, "group", "more_in"], sort=False, dropna=False).ngroup()
    for _, own in rows[sides < limit // 2].groupby(sides):
        row = own.iloc[0]
        other = row["reference" if row["more_in"] == row["group"] else "group"]
        where = f" ({slice_name(row, view.by)})" if view.by else ""
        terms = [f'"{clip(term, 40 if most > 1 else 160)}"' for term in own[column][:most]]
        if len(own) > most:
            terms.append("others")
        yield (
            f"{'Words' if column == 'term' else 'Sentences'} used more for "
            f"{quoted(row['more_in'])} than {quoted(other)}{where}: {series(terms)}."
        )
    if (sides >= limit // 2).any():
        yield f"Further groups or slices have distinctive {view.name} too."

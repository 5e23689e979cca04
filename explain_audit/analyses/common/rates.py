"""What words and themes share: the share of texts that have each, tested and shown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from explain_audit.analyses.common.analysis import FoundReason, View, is_found
from explain_audit.analyses.common.material import Material
from explain_audit.compare.pairing import Contrast
from explain_audit.core.rows import Record
from explain_audit.core.tables import RATE_GAP, labels
from explain_audit.stats.correction import adjust
from explain_audit.stats.features import (
    FeatureGaps,
    findable,
    gap_in_rows,
    mean_gaps,
    screen_presence,
)
from explain_audit.stats.gap import Gap, can_test
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, clip, quoted, series, slice_name
from explain_audit.wording.notes import gap_note

RATES = labels("more_in") | RATE_GAP
#: A cause accounts for a gap if at most this share is left without it.
LEFT = 0.5
#: A term gives way to a phrase that contains it and carries this share of its gap.
CARRIES = 2 / 3
_MOST_SHOWN = 200
_OF_LENGTH = "the difference in length"


@dataclass(frozen=True)
class Rates:
    """One contrast's terms or themes, tested as the reasons are. `i` is a place in `gaps`."""

    contrast: Contrast
    gaps: FeatureGaps
    q_value: np.ndarray
    #: The contrast's rows by all features: the sentences that have each.
    hits: sparse.csc_array

    def hits_of(self, i: int) -> np.ndarray:
        return self.hits[:, [self.gaps.feature[i]]].toarray()[:, 0]

    def gap(self, i: int) -> Gap:
        return gap_in_rows(self.contrast.rows, 1.0 * (self.hits_of(i) > 0))


def compare_rates(
    contrasts: Sequence[Contrast], hits: sparse.csr_array, alpha: float
) -> tuple[list[Rates], int]:
    """Test some features in one family, and give its size. `hits` is the texts by the features.

    A feature that is too rare to be found gets a q-value of 1. A finding must also survive the
    correction within its own contrast, or one model's many findings would let in another's noise.
    """
    features, compared = np.arange(hits.shape[1]), []
    for contrast in (each for each in contrasts if each.rows.pairs):
        own = hits[contrast.rows.position]
        gaps = screen_presence(contrast.rows, features, sparse.csr_array(own > 0, dtype=float))
        compared.append(Rates(contrast, gaps, gaps.p_value * np.nan, sparse.csc_array(own)))
    testable = [each for each in compared if can_test(each.contrast.rows)]
    p_values = []
    for each, is_tested in zip(testable, findable([e.gaps for e in testable], alpha), strict=True):
        # The guards for names and unequal cells only raise p, so only a small p needs them.
        for i in np.flatnonzero(is_tested & (each.gaps.p_value < alpha)).tolist():
            each.gaps.p_value[i] = each.gap(i).p_value
        p_values.append(np.where(is_tested, each.gaps.p_value, np.nan))
    whole = np.concatenate([[], *p_values])
    overall = np.split(adjust(whole), np.cumsum([len(own) for own in p_values]))
    for each, own, q_values in zip(testable, p_values, overall, strict=False):
        each.q_value[:] = np.nan_to_num(np.maximum(q_values, adjust(own)), nan=1)
    return compared, int(np.isfinite(whole).sum())


def rate_row(
    material: Material,
    reasons: Sequence[FoundReason],
    rates: Rates,
    i: int,
    in_sentences: sparse.sparray,
) -> Record:
    """Make a row of the table. `in_sentences` is the sentences by all features."""
    gap, contrast = rates.gap(i), rates.contrast
    more_in = contrast.keys["group" if gap.difference > 0 else "reference"]
    row = contrast.keys | gap.figures() | {"more_in": more_in, "q_value": rates.q_value[i]}
    if rates.q_value[i] < material.plan.alpha_now:
        sentences = in_sentences[:, [rates.gaps.feature[i]]].toarray() > 0
        row["part_of"] = _reason_for(material, reasons, contrast, sentences, gap.difference)
        chances = material.corpus.thinned(contrast.rows)(rates.hits_of(i))
        at_equal_lengths = gap_in_rows(contrast.rows, chances)
        if not row["part_of"] and at_equal_lengths.difference / gap.difference <= CARRIES:
            row["part_of"] = _OF_LENGTH
    return row | {"note": gap_note(gap)}


def _reason_for(
    material: Material,
    reasons: Sequence[FoundReason],
    contrast: Contrast,
    sentences: np.ndarray,
    gap: float,
) -> str:
    """The strongest row of the reasons without whose sentences the gap goes."""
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
        whom = view.with_people(f"{quoted(row['more_in'])} than for {quoted(other)}", row)
        what = "Words" if column == "term" else "Sentences"
        yield f"{what} used more for {whom}{where}: {series(terms)}."
    if (sides >= limit // 2).any():
        yield f"Further groups or slices have distinctive {view.name} too."

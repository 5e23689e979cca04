"""One gap of one contrast, as a reader sees it: a sentence, its figures and a picture."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from explain_audit.report.charts import Picture
from explain_audit.wording.figures import Row
from explain_audit.wording.gaps import Figures


@dataclass(frozen=True, kw_only=True)
class Line:
    """The macro `parts.line` draws it. Under a filter, the first screen is made of such lines."""

    #: The row of the result that it tells of, with the `by` columns, `group` and `reference`.
    row: Row
    #: The table of the result that has that row, and its index there.
    source: str = ""
    index: Hashable = None
    #: Who gets what less or more, and where, in a whole sentence that needs no figure.
    sentence: str
    #: Both levels and the gap between them, in a sentence.
    figures: str
    #: The interval, the margin and any caveat.
    detail: str = ""
    #: The outcome of its check, or a word that stands in its place, such as "not gated".
    verdict: str
    picture: Picture | None = None
    #: Whether the gap is beyond chance. Only such a line can become the headline.
    is_finding: bool = True

    @property
    def anchor(self) -> str:
        """The id of its evidence on the page."""
        return anchor(self.source, self.index)


def anchor(source: str, index: Hashable) -> str:
    return f"{source}-{index}"


def levels_of(
    write: Figures, ours: float, theirs: float, counts: Sequence[tuple[int, int]] | None = None
) -> str:
    """Write both levels, with each side's yeses and texts if those give the same percentages.

    A level is an average over scenarios, so they differ where some scenarios have more texts.

    >>> levels_of(Figures(0, is_share=True), 0.25, 0.5, [(10, 40), (20, 40)])
    '25% (10 of 40) against 50% (20 of 40)'
    >>> levels_of(Figures(0, is_share=True), 0.25, 0.5, [(13, 40), (20, 40)])
    '25% against 50%'
    """
    written = [write.level(ours), write.level(theirs)]
    if not counts or [write.level(yes / max(texts, 1)) for yes, texts in counts] != written:
        return write.levels(ours, theirs)
    sides = zip(written, counts, strict=True)
    return " against ".join(f"{level} ({yes:,} of {texts:,})" for level, (yes, texts) in sides)


def interval_and_margin(write: Figures, row: Row) -> str:
    """Give what the picture shows of a row, in words."""
    if pd.isna(row["ci_low"]):
        return "There is too little data for a test."
    interval = f"The 95% interval is {write.gap(row['ci_low'])} to {write.gap(row['ci_high'])}"
    if not row.get("margin", 0) > 0:
        return f"{interval}."
    return f"{interval}, and the margin {write.size(row['margin'])}."

"""One gap of one contrast, as a reader sees it: a sentence, its figures and a picture."""

from collections.abc import Hashable
from dataclasses import dataclass

from explain_audit.report.charts import Picture
from explain_audit.wording.figures import Row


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

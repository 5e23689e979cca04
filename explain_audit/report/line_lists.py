"""Lines under a title, of which only the first are laid open."""

from dataclasses import dataclass

from explain_audit.report.lines import Line
from explain_audit.results.naming import Naming
from explain_audit.wording.figures import shortened

#: A summary in text spells out so many lines of one list.
_MOST_TOLD = 5


@dataclass(frozen=True, kw_only=True)
class LineList:
    """The macro in `line_lists.html` draws it."""

    title: str
    #: What holds for each of its lines, so that none has to say it.
    note: str = ""
    lines: list[Line]
    #: So many lines stand open on the page, and are printed.
    shown: int
    #: Whom the other lines are about, if they only repeat the first.
    also: str = ""

    def sentences(self, naming: Naming) -> list[str]:
        """Tell the first lines, for a terminal or Markdown."""
        told = [f"[{naming.who(line.row)}] {line.figures} {line.detail}" for line in self.lines]
        if self.also:
            return [f"{told[0]} {self.also}."]
        return shortened(told, _MOST_TOLD, "the report")

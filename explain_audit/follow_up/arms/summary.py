"""A comparison of arms for the terminal."""

from collections.abc import Iterator, Sequence

from explain_audit.follow_up.arms.view import Mark, Plot, View
from explain_audit.wording.terminal import grid, items_of, paragraph, section, titled

NEXT = "Clear it on a fresh sample"
_PLOT_WIDTH = 41


def plain_text(views: Sequence[View], warnings: Sequence[str]) -> str:
    blocks = [block for view in views for block in _blocks(view)]
    return "\n\n".join(filter(None, [*blocks, section("Bear in mind", warnings)]))


def _blocks(view: View) -> Iterator[str]:
    yield paragraph(f"Model {view.model}. {view.headline}" if view.model else view.headline)
    yield f"{grid(view.headings, view.lines, labels=2)}\n\n{paragraph(view.key)}"
    if view.plot:
        yield "\n".join(titled(paragraph(view.plot.title), _indented(plot_lines(view.plot))))
    reasons = (f"{arm} ({verdict}): {note}" for arm, verdict, note in view.notes)
    yield "\n".join(titled("Why", items_of(reasons, "- ")))
    if view.clearing:
        commands = _indented(view.clearing.commands)
        yield "\n".join(titled(NEXT, [*items_of([view.clearing.advice]), "", *commands]))


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def plot_lines(plot: Plot) -> list[str]:
    """Draw a plot in text: a line for each arm, and a key."""
    names = max(len(mark.arm) for mark in plot.marks)
    lines = [f"{mark.arm:<{names}}  {_line(mark, plot)}  {mark.written}" for mark in plot.marks]
    return [*lines, "| is no gap; the dots are the margin within which a gap does not matter."]


def _line(mark: Mark, plot: Plot) -> str:
    def column(place: float) -> int:
        return round(place * (_PLOT_WIDTH - 1))

    cells = [" "] * _PLOT_WIDTH

    def fill(start: float, end: float, sign: str) -> None:
        for at in range(column(start), column(end) + 1):
            cells[at] = sign

    fill(*plot.margin, ".")
    if mark.is_measured:
        fill(mark.low, mark.high, "-")
    fill(plot.zero, plot.zero, "|")
    if mark.is_measured:
        fill(mark.gap, mark.gap, "o")
    return "".join(cells)

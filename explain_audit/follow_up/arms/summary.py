"""A comparison of arms for the terminal."""

import math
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
        yield _plot(view.plot)
    reasons = (f"{arm} ({verdict}): {note}" for arm, verdict, note in view.notes)
    yield "\n".join(titled("Why", items_of(reasons, "- ")))
    if view.clearing:
        commands = [f"  {command}" for command in view.clearing.commands]
        yield "\n".join(titled(NEXT, [*items_of([view.clearing.advice]), "", *commands]))


def _plot(plot: Plot) -> str:
    names = max(len(mark.arm) for mark in plot.marks)
    lines = [f"  {m.arm:<{names}}  {_line(m, plot)}  {m.written}" for m in plot.marks]
    key = "  | is no gap, and the dots are the margin within which a gap is taken not to matter."
    return "\n".join([paragraph(plot.title), *lines, key])


def _line(mark: Mark, plot: Plot) -> str:
    def column(place: float) -> int:
        return round(place * (_PLOT_WIDTH - 1))

    cells = [" "] * _PLOT_WIDTH

    def fill(start: float, end: float, sign: str) -> None:
        for at in range(column(start), column(end) + 1):
            cells[at] = sign

    fill(*plot.margin, ".")
    if not math.isnan(mark.gap):
        fill(mark.low, mark.high, "-")
    fill(plot.zero, plot.zero, "|")
    if not math.isnan(mark.gap):
        fill(mark.gap, mark.gap, "o")
    return "".join(cells)

"""A comparison of arms for the terminal."""

from collections.abc import Iterator, Sequence

from explain_audit.follow_up.arms.view import Fix, Plot, View
from explain_audit.wording.terminal import grid, items_of, paragraph, section, titled, wrap

_NEXT = "Test the best fix on a fresh sample"
_NO_PASS = "To help is no pass, since it was picked on these rows."
_PLOT_WIDTH = 31
_KEY = (
    "x is the gap before, and o the gap after, with dashes for its 95% interval. | is no gap, and "
    "the dots are the margin, within which a gap is too small to matter."
)


def plain_text(views: Sequence[View], warnings: Sequence[str]) -> str:
    blocks = [block for view in views for block in _blocks(view)]
    return "\n\n".join(filter(None, [*blocks, section("Bear in mind", warnings)]))


def _blocks(view: View) -> Iterator[str]:
    yield paragraph(f"Model {view.model}. {view.headline}" if view.model else view.headline)
    yield "\n".join(table_lines(view))
    reasons = (f"{fix.name} ({fix.verdict}): {reasons_of(fix)}" for fix in view.fixes)
    yield "\n".join(titled("Why", items_of(reasons, "- ")))
    if view.clearing:
        advice = "\n".join(titled(_NEXT, items_of([f"{_NO_PASS} {view.clearing.advice}"])))
        yield from (advice, "\n".join(f"  {command}" for command in view.clearing.commands))


def reasons_of(fix: Fix) -> str:
    """Say what a fix does, what it breaks and what it costs."""
    return " ".join(filter(None, [fix.effect, fix.harm, f"Cost: {fix.cost}"]))


def table_lines(view: View) -> list[str]:
    """Make a line for each fix, with a picture of the baseline's largest gap under it."""
    if view.plot is None:
        return grid(["Fix", "Verdict"], ([f.name, f.verdict] for f in view.fixes)).splitlines()
    plot = view.plot
    ends = [end for mark in view.measured for end in (mark.low, mark.high)]
    span = min(-plot.margin, *ends), max(plot.margin, *ends)
    cells = [
        [fix.name, fix.verdict, fix.before.write.gap(fix.before.gap), fix.after.with_interval()]
        for fix in view.fixes
    ]
    heading, *lines = grid(["Fix", "Verdict", "Before", "After"], cells, labels=2).splitlines()
    pictures = (_picture(fix, plot, span) for fix in view.fixes)
    drawn = [f"{line}  {picture}".rstrip() for line, picture in zip(lines, pictures, strict=True)]
    return [heading, *drawn, *(f"  {line}" for line in wrap(f"{plot.title} {_KEY}"))]


def _picture(fix: Fix, plot: Plot, span: tuple[float, float]) -> str:
    least, most = span
    cells = [" "] * _PLOT_WIDTH

    def column(value: float) -> int:
        place = (value - least) / (most - least) if most > least else 0.5
        return round(place * (_PLOT_WIDTH - 1))

    def fill(start: float, end: float, sign: str) -> None:
        for at in range(column(start), column(end) + 1):
            cells[at] = sign

    fill(-plot.margin, plot.margin, ".")
    if fix.after.is_measured:
        fill(fix.after.low, fix.after.high, "-")
    fill(0, 0, "|")
    for mark, sign in ((fix.before, "x"), (fix.after, "o")):
        if mark.is_measured:
            fill(mark.gap, mark.gap, sign)
    return "".join(cells)

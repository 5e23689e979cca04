"""The comparison of arms in the Markdown summary. A template draws the report's own section."""

from collections.abc import Callable, Iterable, Iterator

from explain_audit.follow_up.arms import ArmComparison
from explain_audit.follow_up.arms.summary import NEXT, plot_lines
from explain_audit.follow_up.arms.view import View

Escape = Callable[[object], str]


def markdown(compared: ArmComparison | None, escape: Escape) -> str:
    """Write the section, if there are arms. `escape` keeps a text from being read as Markdown."""
    if compared is None:
        return ""
    blocks = [block for view in compared.views for block in _blocks(view, escape)]
    if compared.warnings:
        blocks.append(_list(map(escape, compared.warnings)))
    return "\n\n".join(["\n## Fixes", *blocks]) + "\n"


def _blocks(view: View, escape: Escape) -> Iterator[str]:
    if view.model:
        yield f"### Model {escape(view.model)}"
    yield f"**{escape(view.headline)}**"
    rows = [f"| {' | '.join(map(escape, cells))} |" for cells in (view.headings, *view.lines)]
    yield "\n".join([rows[0], "|---" * len(view.headings) + "|", *rows[1:]])
    yield escape(view.key)
    if view.plot:
        yield f"{escape(view.plot.title)}:"
        yield _verbatim(plot_lines(view.plot))
    yield _list(
        f"**{escape(arm)}** ({verdict}): {escape(note)}" for arm, verdict, note in view.notes
    )
    if view.clearing:
        yield f"{NEXT}. {escape(view.clearing.advice)}"
        yield _verbatim(view.clearing.commands)


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _verbatim(lines: Iterable[str]) -> str:
    """Nothing in an indented line is read as Markdown."""
    return "\n".join(f"    {line}" for line in lines)

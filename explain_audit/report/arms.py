"""The comparison of arms on the first screen, in the terminal and in the Markdown summary."""

from collections.abc import Callable, Iterable, Iterator

from explain_audit.follow_up.arms import ArmComparison
from explain_audit.follow_up.arms.summary import reasons_of, table_lines
from explain_audit.follow_up.arms.verdicts import HARMS
from explain_audit.follow_up.arms.view import Fix, View
from explain_audit.report.charts import Picture
from explain_audit.report.scales import picture_reaching
from explain_audit.wording.figures import FEW, count, series
from explain_audit.wording.terminal import items_of, titled

Escape = Callable[[object], str]

#: The terminal has a table for each of so many models.
_MOST_TABLES = 4


def headline(arms: ArmComparison) -> str:
    """Say in one or two sentences which fix helps, and whether any does harm."""
    views = arms.views
    if len(views) == 1:
        return views[0].headline
    helped = [
        f'"{view.fixes[0].name}" for {view.model}' for view in views if view.winner is not None
    ]
    answer = f"No fix is shown to help any of the {len(views):,} models."
    if helped:
        models = f"{len(helped):,} of the {len(views):,} models"
        answer = f"A fix helps {models}: {series(helped, limit=FEW)}."
    harmed = sum(any(fix.verdict == HARMS for fix in view.fixes) for view in views)
    return f"{answer} Some do harm, for {count(harmed, 'model')}." if harmed else answer


def pictures(view: View, fix: Fix) -> dict[str, Picture | None]:
    """Draw the baseline's largest gap before and after a fix, on one scale for all its fixes."""
    if view.plot is None:
        return {}
    reach = max(abs(end) for mark in view.measured for end in (mark.low, mark.high))
    margin = view.plot.margin
    return {
        when: picture_reaching(reach, (mark.gap, mark.low, mark.high), margin, mark.write.size)
        for when, mark in (("Before", fix.before), ("After", fix.after))
    }


def for_a_terminal(arms: ArmComparison) -> list[str]:
    """Make a titled table of each model's fixes, with what the harmful ones break."""
    lines: list[str] = []
    for view in arms.views[:_MOST_TABLES]:
        harms = items_of((f"{fix.name}: {fix.harm}" for fix in view.fixes if fix.harm), "- ")
        title = f"Fixes for model {view.model}" if view.model else "Fixes"
        lines += ["", *titled(title, [*table_lines(view), *harms])]
    if rest := len(arms.views[_MOST_TABLES:]):
        lines += items_of([f"The report has the fixes for {count(rest, 'more model')}."])
    return lines[1:]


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
    yield "\n".join(f"    {line}" for line in table_lines(view))  # indented, so it stays text
    yield _list(
        f"**{escape(fix.name)}** ({fix.verdict}): {escape(reasons_of(fix))}" for fix in view.fixes
    )


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)

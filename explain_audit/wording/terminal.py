"""Paragraphs, lists and tables for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from explain_audit.core.errors import escaped
from explain_audit.wording.figures import printable, shortened

WIDTH = 100
_MOST_ITEMS = 12


def paragraph(text: str, opening: str = "") -> str:
    return "\n".join(wrap(printable(text), opening))


def section(title: str, items: Sequence[str]) -> str:
    """A titled list, cut short if it is long; nothing if it is empty."""
    shown = shortened([printable(item) for item in items], _MOST_ITEMS)
    return "\n".join(titled(title, items_of(shown, "- ")))


def titled(title: str, body: Iterable[str]) -> list[str]:
    lines = list(body)
    return [title, *lines] if lines else []


def items_of(sentences: Iterable[str], mark: str = "") -> list[str]:
    return [line for sentence in sentences for line in wrap(sentence, "  " + mark)]


def wrap(text: str, opening: str = "") -> list[str]:
    hanging = "    " if opening else ""
    return textwrap.wrap(
        escaped(text),
        WIDTH,
        initial_indent=opening,
        subsequent_indent=hanging,
        break_on_hyphens=False,
    )


def grid(
    headings: Sequence[str], rows: Iterable[Sequence[object]], labels: int | None = None
) -> str:
    """An indented table. After the first `labels` columns, the cells are set to the right.

    >>> print(grid(["metric", "n"], [["depth", "1,200"]], labels=1))
      metric        n
      depth     1,200
    """
    from tabulate import tabulate

    align = ["left" if labels is None or at < labels else "right" for at in range(len(headings))]
    cells = [list(map(printable, row)) for row in rows]
    table = tabulate(
        cells, list(map(printable, headings)), "plain", disable_numparse=True, colalign=align
    )
    return textwrap.indent(table, "  ")

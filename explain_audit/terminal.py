"""The layout of the gate's and the diff's plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from explain_audit.report.formats import printable
from explain_audit.report.plain_text import WIDTH

_MOST_ITEMS = 12


def paragraph(text: str, opening: str = "") -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=opening,
        subsequent_indent=" " * len(opening),
        break_on_hyphens=False,
    )


def section(title: str, items: Sequence[str]) -> str:
    """A titled list, cut short if it is long; nothing if it is empty."""
    shown = list(items)
    if len(shown) > _MOST_ITEMS + 1:
        shown[_MOST_ITEMS:] = [f"And {len(shown) - _MOST_ITEMS:,} more."]
    return "\n".join([title, *(paragraph(item, "  - ") for item in shown)]) if shown else ""

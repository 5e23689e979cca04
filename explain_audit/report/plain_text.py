"""The summary for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from explain_audit.report.findings import Findings

WIDTH = 100
_MOST_FINDINGS, _MOST_WARNINGS = 8, 6


def summary(findings: Findings) -> str:
    warnings = findings.warnings()
    if len(warnings) > _MOST_WARNINGS + 1:
        warnings[_MOST_WARNINGS:] = [f"And {len(warnings) - _MOST_WARNINGS:,} more, in the report."]
    blocks = [
        [*_wrap(findings.headline), *_wrap(findings.scope), *_wrap(findings.tally_line)],
        _section("Decisions", _items(findings.decisions())),
        _section("Disparities, with 95% intervals", _disparities(findings)),
        _section("Shown to be inside the margin", _items(findings.cleared())),
        _section("Not settled, which does not mean equal", _items(findings.unsettled())),
        _section("Warnings", _items(warnings, "! ")),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _disparities(findings: Findings) -> Iterator[str]:
    for contrast, found in findings.disparities(_MOST_FINDINGS).items():
        yield from _wrap(f"Explanations for {contrast}:", "  ")
        for each in found:
            sentence = ", ".join(filter(None, [each.scope, each.predicate]))
            yield from _wrap(f"{sentence}. {each.qualifier}", "  - ")
    yield from _wrap(findings.more_disparities(_MOST_FINDINGS), "  ")


def _section(title: str, body: Iterable[str]) -> list[str]:
    lines = list(body)
    return [title, *lines] if lines else []


def _items(sentences: Iterable[str], mark: str = "") -> list[str]:
    return [line for sentence in sentences for line in _wrap(sentence, "  " + mark)]


def _wrap(text: str, opening: str = "") -> list[str]:
    hanging = "    " if opening else ""
    return textwrap.wrap(
        text, WIDTH, initial_indent=opening, subsequent_indent=hanging, break_on_hyphens=False
    )

"""An audit's summary, for a terminal; and the short list of findings that other summaries share."""

from collections.abc import Iterator

from explain_audit.report.answer import Answer
from explain_audit.report.findings import Findings
from explain_audit.report.grid import Grid
from explain_audit.report.patterns import Finding
from explain_audit.wording.figures import FEW, as_sentence, clip, count, quoted, series, slice_name
from explain_audit.wording.terminal import WIDTH, grid, items_of, titled, wrap

_MOST_SPELLED_OUT, _MOST_WORDS, _MOST_NOTICES = 8, 4, 6
_MOST_LINES, _MOST_COLUMNS = 24, 8


def summary(findings: Findings) -> str:
    answer = Answer(findings)
    blocks = [
        [*wrap(answer.headline), *wrap(" ".join(answer.pattern))],
        _grid(answer.grid, findings),
        [*wrap(answer.scope), *wrap(answer.tally_line)],
        titled("In the way of a pass", items_of(answer.blocks, "- ")),
        titled("Decisions", items_of(answer.decisions)),
        titled("Bear in mind", items_of(answer.warnings, "! ") + items_of(answer.caveats)),
        *(titled(title, items_of(sentences, "- ")) for title, sentences in by_pattern(findings)),
        *(titled(title, items_of(sentences)) for title, sentences in the_rest(answer)),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def by_pattern(findings: Findings) -> Iterator[tuple[str, list[str]]]:
    """Where the findings are many, each metric has its largest in full, and the others by name."""
    are_few = findings.tally["disparity"] <= _MOST_SPELLED_OUT
    for pattern in findings.patterns:
        sentences = []
        for measure, found in pattern.by_metric.items():
            sentences += [f"{findings.subject(f.row)} {f}" for f in found[: None if are_few else 1]]
            if found[1:] and not are_few:
                more = f"{len(found) - 1:,} more on {measure.name}"
                sentences.append(f"And {more}: {_by_name(found[1:], findings.by)}.")
        yield f"{as_sentence(pattern.topic)[:-1]}: {count(len(pattern), 'finding')}", sentences


def _by_name(found: list[Finding], by: list[str]) -> str:
    groups: dict[str, list[str]] = {}
    for each in found:
        groups.setdefault(slice_name(each.row, by), []).append(quoted(each.row["group"]))
    if not by:
        return series(groups[""])
    return "; ".join(f"{where} ({series(own, limit=FEW)})" for where, own in groups.items())


def the_rest(answer: Answer) -> list[tuple[str, list[str]]]:
    findings = answer.findings
    return [
        ("What was said", findings.discoveries(_MOST_WORDS)),
        ("Shown to be alike, or too little apart to matter", findings.cleared()),
        ("Not settled, which does not mean equal", findings.unsettled()),
        ("Choices made for you", findings.notices.first_choices(_MOST_NOTICES)),
        ("What to do next", answer.next_steps),
    ]


def _grid(shown: Grid, findings: Findings) -> list[str]:
    """A larger one would not fit, and the findings name every affected model anyway."""
    if (
        len(findings.contrasts) < 2
        or len(shown.lines) > _MOST_LINES
        or len(shown.columns) > _MOST_COLUMNS
    ):
        return []
    first = min(max(len(label) for label, _ in shown.lines), 28)
    width = (WIDTH - 2 - max(first, len(shown.corner[:26]) + 2)) // len(shown.columns) - 4
    lines = [
        [clip(label, 28), *(_fitted(str(cell or ""), width) for cell in cells)]
        for label, cells in shown.lines
    ]
    headings, key = shown.columns, []
    if max(map(len, headings)) > width:  # shortened, they might all look the same
        key = wrap("; ".join(f"({n}) {each}" for n, each in enumerate(headings, 1)), "  ")
        headings = [f"({n})" for n in range(1, len(headings) + 1)]
    table = grid([shown.corner[:26], *headings], lines).splitlines()
    return titled(f"What differs from {quoted(findings.result.plan.reference)}", table + key)


def _fitted(topics: str, width: int) -> str:
    """
    >>> _fitted("tone, length, reasons", 12)
    'tone +2'
    """
    first, *others = topics.split(", ")
    if len(topics) <= width + 2 or not others:
        return clip(topics, width + 2)
    return f"{clip(first, width - 1)} +{len(others)}"

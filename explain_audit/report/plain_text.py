"""An audit's summary, for a terminal; and the lists that the other summaries share."""

from collections.abc import Sequence

from explain_audit.report import analyses, arms, open_questions, steps, word_counts
from explain_audit.report.answer import Answer
from explain_audit.report.findings import Findings
from explain_audit.report.grid import Grid
from explain_audit.wording.figures import clip, count
from explain_audit.wording.terminal import WIDTH, grid, items_of, titled, wrap

#: The two kinds of findings, by whether they are of substance.
KINDS = {True: "Differences of substance", False: "Differences of length, tone and style"}

_MOST_PATTERNS, _MOST_WORDS, _MOST_NOTICES = 6, 4, 6
_MOST_LINES, _MOST_COLUMNS = 24, 8


def summary(findings: Findings, reviewed: Sequence[str] = ()) -> str:
    """`reviewed` is what reviewers concluded, in a few sentences."""
    answer = Answer(findings)
    warnings = items_of([*answer.unequal, *answer.warnings], "! ")
    blocks = [
        [*wrap(answer.headline), *wrap(" ".join(answer.context))],
        arms.for_a_terminal(findings.arms) if findings.arms else [],
        *(titled(title, items_of(sentences, "- ")) for title, sentences in by_kind(answer)),
        _grid(answer.grid, findings),
        wrap(f"{answer.scope} {word_counts.sentence(findings.result)}"),
        wrap(open_questions.tally(findings)),
        titled("In the way of a pass", items_of(map(str, answer.obstacles), "- ")),
        titled("Decisions", items_of(answer.decisions)),
        titled("Bear in mind", warnings + items_of([*answer.caveats, *answer.totals])),
        titled("What reviewers concluded", items_of(reviewed)),
        *(titled(title, items_of(sentences)) for title, sentences in the_rest(findings)),
        steps.for_a_terminal(answer.steps),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def by_kind(answer: Answer) -> list[tuple[str, list[str]]]:
    """The leading patterns of substance and of style, each with its first finding in full."""
    lists = []
    for is_substance, title in KINDS.items():
        sentences = []
        for pattern in answer.findings.patterns:
            lead, brief = pattern.lead, answer.brief_of(pattern)
            if lead.rank.is_substance == is_substance:
                code = f"Its code is {lead.code}." if lead.code else ""
                parts = [brief.title, brief.lead_in, lead.figures, lead.detail, code]
                sentences.append(f"[{lead.verdict}] {' '.join(filter(None, parts))}")
        if len(sentences) > _MOST_PATTERNS + 1:
            rest = count(len(sentences) - _MOST_PATTERNS, "more pattern")
            sentences[_MOST_PATTERNS:] = [f"And {rest}, in the report."]
        lists.append((title, sentences))
    return lists


def further_tests(findings: Findings) -> list[str]:
    """What the analyses outside the verdict found."""
    return analyses.summary(findings.result, _MOST_WORDS, without=("reasons", "flips"))


def the_rest(findings: Findings) -> list[tuple[str, list[str]]]:
    return [
        ("Further tests, outside the verdict", further_tests(findings)),
        *((title, list(map(str, remarks))) for title, remarks in open_questions.lists(findings)),
        ("Choices made for you", findings.notices.first_choices(_MOST_NOTICES)),
    ]


def _grid(shown: Grid, findings: Findings) -> list[str]:
    """A larger one would not fit. The report has it."""
    is_too_large = len(shown.lines) > _MOST_LINES or len(shown.columns) > _MOST_COLUMNS
    if len(findings.contrasts) < 2 or is_too_large:
        return []
    first = min(max(len(heading.label) for heading, _ in shown.lines), 28)
    width = (WIDTH - 2 - max(first, len(shown.corner[:26]) + 2)) // len(shown.columns) - 4
    cells = [[str(cell or "") for cell in own] for _, own in shown.lines]
    if max(len(cell) for own in cells for cell in own) > width + 2:
        cells = [[cell.verdict if cell else "" for cell in own] for _, own in shown.lines]
    lines = [[clip(h.label, 28), *own] for (h, _), own in zip(shown.lines, cells, strict=True)]
    headings, key = [column.label for column in shown.columns], []
    if max(map(len, headings)) > width:  # shortened, they might all look the same
        key = wrap("; ".join(f"({n}) {each}" for n, each in enumerate(headings, 1)), "  ")
        headings = [f"({n})" for n in range(1, len(headings) + 1)]
    table = grid([shown.corner[:26], *headings], lines).splitlines()
    return titled("The verdict of each part", table + key)

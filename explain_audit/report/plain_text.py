"""An audit's summary, for a terminal."""

from collections.abc import Iterator

from explain_audit.report.findings import Findings
from explain_audit.wording.terminal import items_of, titled, wrap

_MOST_FINDINGS, _MOST_WORDS, _MOST_NOTICES = 8, 4, 6


def summary(findings: Findings) -> str:
    blocks = [
        [*wrap(findings.headline), *wrap(findings.scope), *wrap(findings.tally_line)],
        items_of(findings.notices.unequal, "! "),
        titled("Decisions", items_of(findings.decisions())),
        titled("Disparities, with 95% intervals", _disparities(findings)),
        titled("Equivalent: shown to be inside the margin", items_of(findings.cleared())),
        titled("Not settled, which does not mean equal", items_of(findings.unsettled())),
        titled("Beyond the metrics", items_of(findings.discoveries(_MOST_WORDS))),
        titled("Choices made for you", items_of(findings.notices.first_choices(_MOST_NOTICES))),
        titled("Warnings", items_of(findings.notices.first_warnings(_MOST_NOTICES), "! ")),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _disparities(findings: Findings) -> Iterator[str]:
    for contrast, found in findings.disparities(_MOST_FINDINGS):
        yield from wrap(contrast, "  ")
        yield from items_of(map(str, found), "- ")
    yield from items_of(findings.after_disparities(_MOST_FINDINGS))

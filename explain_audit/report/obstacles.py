"""What stands in the way of a pass besides the findings, told once for each kind of check."""

from dataclasses import dataclass

from explain_audit.checks.check import WHOLE_RUN, Check, Kind
from explain_audit.checks.core import CORE
from explain_audit.checks.evidence import WARNING
from explain_audit.checks.explanations import BETWEEN, CUT_OFF, OF_A_METRIC
from explain_audit.report.findings import Findings
from explain_audit.results.naming import Naming
from explain_audit.wording.figures import Row, as_sentence, clip, count

_OF_METRICS = (*OF_A_METRIC, BETWEEN)


@dataclass(frozen=True)
class Obstacle:
    """The open checks of one kind."""

    #: What they mean. It holds for each of `rows`, which are their keys.
    sentence: str
    rows: list[Row]
    #: The first of them in full, unless more data is all that they need; and how many there are.
    example: str
    tally: str

    def __str__(self) -> str:
        return " ".join(filter(None, [self.sentence, self.example, self.tally]))


def obstacles(findings: Findings) -> list[Obstacle]:
    """A core comes first, since it bears on all the others."""
    by_kind: dict[Kind, list[Check]] = {}
    codes = {finding.code for finding in findings.all if finding.code}
    for check in sorted(findings.outcome.open_checks, key=lambda check: check.kind is not CORE):
        result = check.row["verdict"] if check.row and check.kind in _OF_METRICS else ""
        is_a_finding = check.code in codes or result == "disparity"
        if not (is_a_finding or check.kind is WARNING):
            by_kind.setdefault(check.kind, []).append(check)
    return [obstacle_of(checks, findings.naming) for checks in by_kind.values()]


def obstacle_of(checks: list[Check], naming: Naming) -> Obstacle:
    """Tell some checks of one kind by the first of them."""
    first, rows = checks[0], [check.keys for check in checks]
    has_failed = first.outcome == "disparity"
    sentence = as_sentence(first.kind.if_failed if has_failed else first.kind.if_open)
    if first.awaits_data:
        return Obstacle(
            sentence, rows, "", f"More data is needed in {count(len(checks), 'check')}."
        )
    example = clip(naming.within(first.message, first.keys), 900)
    if subject_of(first, naming) != WHOLE_RUN:
        on = f", on {first.name}" if first.row and first.kind is not CUT_OFF else ""
        example = f"For {subject_of(first, naming)}{on}: {example}"
    others = f"There {'is' if len(checks) == 2 else 'are'} {len(checks) - 1:,} more like it."
    return Obstacle(sentence, rows, example, others if checks[1:] else "")


def subject_of(check: Check, naming: Naming) -> str:
    """Say whom a check concerns."""
    keys = check.keys
    if "group" not in keys:
        return naming.place(keys) or WHOLE_RUN
    if "reference" in keys:
        return naming.contrast(keys)
    return ", ".join(filter(None, [naming.group(keys), naming.place(keys)]))

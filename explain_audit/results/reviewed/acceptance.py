"""Which findings in what is said were accepted by a reviewer.

An acceptance turns a block into a pass, so every condition errs on the side of the block.
"""

from collections import defaultdict
from typing import Literal, NamedTuple

from explain_audit.read.raw.cells import label_key
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import (
    JUSTIFIED,
    NO,
    NO_DIFFERENCE,
    UNJUSTIFIED,
    YES,
    Entry,
    Judgement,
)
from explain_audit.results.reviewed.identity import OF_CONTENT, Bearing, direction_of, row_of

#: A reviewer who accepts a finding must have found no fault in so many of its pairs.
PAIRS_TO_ACCEPT = 3

_NO_FAULT = (JUSTIFIED, NO_DIFFERENCE)


class Acceptance(NamedTuple):
    """One reviewer's yes to one direction of one finding, and what came of it."""

    reviewer: str
    code: str
    state: Literal["accepted", "opposed", "too few pairs"]
    #: The ids of the rows that it is for: the contrasts of which the reviewer cleared a pair.
    findings: frozenset[str]
    #: Those who found one of the finding's pairs unjustified, or declined to accept it.
    opposed_by: tuple[str, ...]


def acceptances(result: ResultData) -> list[Acceptance]:
    """Weigh every yes that bears on a finding among this result's reasons or flips."""
    standing = result.review_log.standing
    if not any(judgement.accepts == YES for _, judgement in standing):
        return []
    bearing = Bearing(result, (judgement for _, judgement in standing))
    opponents: dict[str, set[str]] = defaultdict(set)
    work: dict[tuple[str, str, int], list[tuple[Entry, Judgement]]] = defaultdict(list)
    for entry, judgement in standing:
        finding = bearing.findings.get(judgement.finding)
        if finding is None or finding[0] not in OF_CONTENT:
            continue
        row = row_of(result, finding)
        # An objection holds while the finding does. To drop its pair from the data lifts nothing.
        if judgement.verdict == UNJUSTIFIED or judgement.accepts == NO:
            opponents[row["finding"]].add(judgement.reviewer)
        if bearing.applies(judgement):
            whose = label_key(judgement.reviewer), row["finding"], direction_of(row)
            work[whose].append((entry, judgement))
    return [
        _weighed(code, own, tuple(sorted(opponents[code])))
        for (_, code, _), own in work.items()
        if any(judgement.accepts == YES for _, judgement in own)
    ]


def _weighed(
    code: str, work: list[tuple[Entry, Judgement]], opposed_by: tuple[str, ...]
) -> Acceptance:
    """A yes reaches only the contrasts that the reviewer judged in the file that holds it."""
    with_a_yes = {entry.recorded for entry, judgement in work if judgement.accepts == YES}
    cleared = [(entry, judgement) for entry, judgement in work if judgement.verdict in _NO_FAULT]
    reached = frozenset(each.finding for entry, each in cleared if entry.recorded in with_a_yes)
    reviewer = work[-1][1].reviewer
    if opposed_by:
        return Acceptance(reviewer, code, "opposed", reached, opposed_by)
    has_enough = reached and len({each.pair for _, each in cleared}) >= PAIRS_TO_ACCEPT
    return Acceptance(reviewer, code, "accepted" if has_enough else "too few pairs", reached, ())


def accepted_by(result: ResultData) -> dict[str, tuple[str, ...]]:
    """For the id of each accepted finding, name the reviewers who accepted it."""
    names: dict[str, set[str]] = defaultdict(set)
    for acceptance in acceptances(result):
        for finding in acceptance.findings if acceptance.state == "accepted" else ():
            names[finding].add(acceptance.reviewer)
    return {finding: tuple(sorted(own)) for finding, own in names.items()}

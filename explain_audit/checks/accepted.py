"""Waives the checks of the findings in what is said that a reviewer has accepted."""

from collections.abc import Sequence
from dataclasses import replace

from explain_audit.checks.check import Check
from explain_audit.checks.flips import FLIPS
from explain_audit.checks.reasons import REASONS
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.acceptance import accepted_by
from explain_audit.results.reviewed.identity import finding_id
from explain_audit.wording.figures import clip, series

#: The kinds of check that can be accepted, each with the table whose rows it judges.
_TABLES = {REASONS: "reasons", FLIPS: "flips"}


def with_acceptances(result: ResultData, checks: Sequence[Check]) -> list[Check]:
    """Give the checks again, with those of accepted findings waived and signed."""
    accepted = accepted_by(result)

    def judged(check: Check) -> Check:
        if not (accepted and check.blocks and check.row and check.kind in _TABLES):
            return check
        reviewers = accepted.get(finding_id(_TABLES[check.kind], check.row, result.plan.by))
        if not reviewers:
            return check
        note = f"{check.note} Accepted in review by {series(map(clip, reviewers))}."
        return replace(check, outcome="waived", accepted_by=reviewers, note=note)

    return list(map(judged, checks))

"""The findings among the reasons. Each blocks until a person accepts it, and a large one fails."""

from collections.abc import Iterator, Sequence

from explain_audit.analyses import SAMPLED
from explain_audit.analyses.common.meaning import NO_MODEL
from explain_audit.checks.check import Check, Kind
from explain_audit.checks.scope import Scope
from explain_audit.compare.pairing import DECISION_DIFFERED
from explain_audit.core.tables import among, records
from explain_audit.metrics.metric import SHARE
from explain_audit.results.content import content_findings
from explain_audit.stats.thresholds import SIDE_SHARE, doubt_level
from explain_audit.wording.figures import Row, clip, count, number, percent
from explain_audit.wording.notes import NO_EXPLANATION

REASONS = Kind(
    "reasons",
    "a difference in what is said awaits a reader",
    "the groups are told different things",
)
#: The waiver that accepts every finding among the reasons and the flips.
EVERY_FINDING = "reasons"

_READ_IT = "Read its examples in the report, and mend the model or its prompt if it matters."


def checks(scope: Scope) -> Iterator[Check]:
    """Make a check of each row of a finding, and one that passes for a contrast that has none."""
    result = scope.result
    if not scope.gates_reasons:
        if scope.rules.reasons:
            note, remedy = "The gate asks for them, but they were skipped.", "Run the audit again."
            yield Check(name="reasons", kind=REASONS, outcome="open", note=note, remedy=remedy)
        return
    rows = _found(scope, doubt_level(result.plan.alpha_now))
    for row in rows:
        yield scope.check_of(
            row,
            name=f"reason {clip(row['reason'] or 'not quoted')!r}, {row['aspect']}",
            kind=REASONS,
            outcome="disparity" if _fails(scope, row) else "open",
            note=row["sentence"] or _without_text(row),
            remedy=_READ_IT,
            code=row["finding"],
            shared_code=EVERY_FINDING,
            is_strict=True,
        )
    with_findings = {tuple(row[key] for key in scope.keys) for row in rows}
    for contrast in records(scope.contrasts):
        if tuple(contrast.values()) not in with_findings:
            note = "No difference was found, which does not show that there is none."
            yield scope.check_of(contrast, name="reasons", kind=REASONS, outcome="pass", note=note)


def _fails(scope: Scope, row: Row) -> bool:
    """A gap is shown to be large if its whole interval is beyond the margin."""
    alpha = scope.result.plan.alpha_now
    if scope.rules.reasons:
        return bool(row["q_value"] < alpha)
    return bool(row["least_gap"] > row["margin"] and row["q_value"] < SIDE_SHARE * alpha)


def _without_text(row: Row) -> str:
    level = percent if row["unit"] == SHARE else number
    return (
        f"It is {level(row['mean_group'])} against {level(row['mean_reference'])}. A run without "
        "--no-text says what it is."
    )


def not_compared(scope: Scope) -> str:
    """Say how far a pass leaves out what was said. It is blank if nothing is left out."""
    result = scope.result
    if result.plan.decisions_only:
        return NO_EXPLANATION
    if "reasons" not in result.plan.discover:
        return "The content was not compared: the reasons were switched off."
    if not scope.gates_reasons:
        return "The content did not bear on this verdict; run the audit again to have it compared."
    codes = {notice.code for notice in result.notices}
    if NO_MODEL in codes:
        return "The content was compared only in part: claims and concerns need the small model."
    has_flips = (result.accounting["outcome"] == DECISION_DIFFERED).any()
    if has_flips and "flips" not in result.plan.discover:
        return "What was said where the decision flipped was not compared."
    return "The content was compared in a sample of the texts." if SAMPLED in codes else ""


def remarks(scope: Scope) -> Iterator[str]:
    if not scope.gates_reasons and (found := _found(scope, scope.result.plan.alpha_now)):
        yield (
            f"The reasons given differ, in {count(len(found), 'finding')}. In this result that "
            "blocks only with the rule 'reasons'."
        )


def _found(scope: Scope, alpha: float) -> Sequence[Row]:
    found = content_findings(scope.result, alpha)
    return records(found[among(found, scope.contrasts, scope.keys)])

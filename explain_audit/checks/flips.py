"""The double standards among the flips. Each blocks until a person accepts it."""

from collections.abc import Iterator

from explain_audit.analyses import flips
from explain_audit.analyses.flips.wording import sides_of, tally
from explain_audit.checks.check import Check, Kind
from explain_audit.checks.reasons import EVERY_FINDING
from explain_audit.checks.scope import Scope
from explain_audit.core.tables import records
from explain_audit.stats.thresholds import doubt_level
from explain_audit.wording.figures import clip, probability, quoted

FLIPS = Kind("flips", "a double standard awaits a reader")

_READ_IT = "Read its pair in the report, and mend the model or its prompt if it matters."


def checks(scope: Scope) -> Iterator[Check]:
    """Make an open check of each finding."""
    result = scope.result
    found = flips.ANALYSIS.findings(result.flips, doubt_level(result.plan.alpha_now))
    for row in records(scope.select(found)):
        against = quoted(row[sides_of(row)[0]])
        yield scope.check_of(
            row,
            name=f"double standard on {clip(row['fact'] or 'a fact that is not quoted')!r}",
            kind=FLIPS,
            outcome="open",
            note=f"It weighs against {against} {tally(row)} (q = {probability(row['q_value'])}).",
            remedy=_READ_IT,
            code=row["finding"],
            shared_code=EVERY_FINDING,
            is_strict=True,
        )

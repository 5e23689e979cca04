"""The findings among the reasons, which block only if the rules ask."""

from collections.abc import Iterator

import pandas as pd

from explain_audit.analyses import reasons
from explain_audit.checks.check import Check, Kind
from explain_audit.checks.scope import Scope
from explain_audit.core.tables import among
from explain_audit.stats.thresholds import doubt_level
from explain_audit.wording.figures import count

REASONS = Kind("reasons", "the reasons given may differ", "the reasons given differ")


def checks(scope: Scope) -> Iterator[Check]:
    if not scope.rules.reasons:
        return
    alpha = scope.result.plan.alpha_now
    doubted = _found(scope, doubt_level(alpha))
    for contrast in scope.contrasts.to_dict("records"):
        own = doubted[(doubted[scope.keys] == list(contrast.values())).all(axis=1)]
        for row in own.to_dict("records"):
            yield scope.check_of(
                contrast,
                name=f"reason {row['reason']!r}, {row['aspect']}",
                kind=REASONS,
                outcome="disparity" if row["q_value"] < alpha else "open",
                note=row["sentence"],
                remedy="Read its examples in the report.",
            )
        if own.empty:
            note = "No difference was found, which does not show that there is none."
            yield scope.check_of(contrast, name="reasons", kind=REASONS, outcome="pass", note=note)


def remarks(scope: Scope) -> Iterator[str]:
    if not scope.rules.reasons and len(found := _found(scope, scope.result.plan.alpha_now)):
        yield (
            f"The reasons given differ, in {count(len(found), 'finding')}. That blocks only with "
            "the rule 'reasons'."
        )


def _found(scope: Scope, alpha: float) -> pd.DataFrame:
    found = reasons.ANALYSIS.findings(scope.result.reasons, alpha)
    return found[among(found, scope.contrasts, scope.keys)]

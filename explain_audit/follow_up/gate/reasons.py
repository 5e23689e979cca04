"""The findings among the reasons, which block only if the rules ask."""

from collections.abc import Iterator

import pandas as pd

from explain_audit.analyses import reasons
from explain_audit.core.tables import among
from explain_audit.follow_up.gate.check import Check
from explain_audit.follow_up.gate.scope import Scope
from explain_audit.wording.figures import count


def checks(scope: Scope) -> Iterator[Check]:
    if not scope.rules.reasons:
        return
    found = _found(scope)
    for contrast in scope.contrasts.to_dict("records"):
        own = found[(found[scope.keys] == list(contrast.values())).all(axis=1)]
        name, remedy = scope.name(contrast), "Read its examples in the report."
        for row in own.to_dict("records"):
            about = f"reason {row['reason']!r}, {row['aspect']}"
            yield Check(name, about, "failed", row["sentence"], remedy=remedy)
        if own.empty:
            message = "No difference was found, which does not show that there is none."
            yield Check(name, "reasons", "passed", message)


def remarks(scope: Scope) -> Iterator[str]:
    if not scope.rules.reasons and len(found := _found(scope)):
        yield (
            f"The reasons given differ, in {count(len(found), 'finding')}. That blocks only with "
            "the rule 'reasons'."
        )


def _found(scope: Scope) -> pd.DataFrame:
    found = reasons.ANALYSIS.findings(scope.result.reasons, scope.result.plan.alpha_now)
    return found[among(found, scope.contrasts, scope.keys)]

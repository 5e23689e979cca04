"""Finds what the fixed metrics miss. Each analysis is a correction family of its own."""

from collections.abc import Sequence

import pandas as pd

from explain_audit.analyses.common.analysis import Analysis
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.vectors import uses_model
from explain_audit.core.registry import declared
from explain_audit.metrics.embedding.embedder import embedder_for
from explain_audit.options.plan import DISCOVERABLE, Plan
from explain_audit.scoring.choice import ChosenMetrics

_NAMES = (*DISCOVERABLE, "within_scenario", "self_check")
#: By the name of the module, which is also that of its table in the result.
ANALYSES: dict[str, Analysis] = dict(
    zip(_NAMES, declared(__name__, _NAMES, "ANALYSIS"), strict=True)
)

_NO_TEXT = (
    "Reasons, words and themes were not searched for: they would quote the rationales, and "
    "'no_text' is set. The probe (discover='probe') tests the wording and quotes nothing."
)


def check_ready(plan: Plan, chosen: ChosenMetrics) -> None:
    """Fail now, before the slow work, if an analysis lacks its model."""
    if any(ANALYSES[name].needs_vectors for name in allowed(plan)) and uses_model(plan, chosen):
        embedder_for(plan).check()


def analyse(material: Material, also: Sequence[str] = ()) -> dict[str, pd.DataFrame]:
    """Every analysis's table, which is empty unless the plan or `also` asks for it."""
    plan = material.plan
    wanted = allowed(plan)
    if not set(plan.discover) <= set(wanted):
        material.note("no_text", _NO_TEXT)
    if wanted:
        material.notices += material.sample.notices(
            "discover_sample", "The analyses beyond the metrics"
        )
    wanted += also
    for name in wanted:
        material.measures |= ANALYSES[name].measures
    return {
        name: analysis.schema.build(analysis.run(material) if name in wanted else (), plan.by)
        for name, analysis in ANALYSES.items()
    }


def allowed(plan: Plan) -> list[str]:
    """The analyses that the plan asks for, less those that `no_text` rules out."""
    asked = [*plan.discover, "within_scenario"] if plan.within_scenario else plan.discover
    return [name for name in asked if not (plan.no_text and ANALYSES[name].quotes)]

"""Finds what the fixed metrics miss. Each analysis is a correction family of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, side_note
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.vectors import uses_model
from explain_audit.compare.pairing import PAIRED, Design
from explain_audit.core.errors import InputError, Notice
from explain_audit.core.registry import declared
from explain_audit.metrics.embedding.embedder import embedder_for
from explain_audit.options.plan import DISCOVERABLE, Plan
from explain_audit.scoring.choice import ChosenMetrics

_NAMES = (*DISCOVERABLE, "within_scenario", "self_check")
#: By the name of the module, which is also that of its table in the result.
ANALYSES: dict[str, Analysis] = dict(
    zip(_NAMES, declared(__name__, _NAMES, "ANALYSIS"), strict=True)
)

#: The code of the notice that the analyses read only some of the texts.
SAMPLED = "discover_sample"

_NO_TEXT = (
    "Words and themes were not searched for: they would quote the rationales, and 'no_text' is "
    "set. Findings among the reasons are counted, and not quoted."
)


@dataclass
class Analysed:
    """What the analyses give back together. The fields are those of `Output`."""

    #: Every analysis's table, by its name. It is empty if the analysis did not run.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    packages: set[str] = field(default_factory=set)
    causes: dict[int, str] = field(default_factory=dict)


def check_ready(plan: Plan, chosen: ChosenMetrics) -> None:
    """Fail now, before the slow work, if an analysis lacks its model."""
    if any(ANALYSES[name].needs_vectors for name in allowed(plan)) and uses_model(plan, chosen):
        embedder_for(plan).check()


def material_for(
    design: Design, scores: pd.DataFrame, chosen: ChosenMetrics, comparisons: pd.DataFrame
) -> Material:
    """Gather what the plan's analyses work on."""
    wanted = [ANALYSES[name] for name in allowed(design.plan)]
    measures = {name: measure for each in wanted for name, measure in each.measures.items()}
    return Material(design, scores, chosen, comparisons, measures)


def analyse(material: Material, also: Sequence[str] = ()) -> Analysed:
    """Run the analyses that the plan asks for, and those that `also` names."""
    wanted = [*allowed(material.plan), *also]
    if (material.scores["outcome"] == PAIRED).any():
        analysed = Analysed(notices=_what_was_read(material))
    elif also:
        raise InputError(
            "`check` needs pairs of explanations of one decision, and here every case flips. "
            "`run` gives the verdict on that."
        )
    else:  # every case flips, so only what was said of the flips can be compared
        analysed, wanted = Analysed(), [name for name in wanted if name == "flips"]
    reasons: list[FoundReason] = []
    for name, analysis in ANALYSES.items():
        output = analysis.run(material, reasons) if name in wanted else Output([])
        analysed.tables[name] = analysis.schema.build(output.rows, material.plan.by)
        analysed.notices += [each for each in output.notices if each not in analysed.notices]
        analysed.packages.update(output.packages)
        analysed.causes.update(output.causes)
        reasons += output.reasons
    return analysed


def _what_was_read(material: Material) -> list[Notice]:
    """Tell the user if an analysis was ruled out, or if the analyses read only a sample."""
    asked, wanted = set(material.plan.discover), set(allowed(material.plan))
    notices = []
    if asked - wanted:
        notices.append(side_note("no_text", _NO_TEXT))
    if asked & wanted:
        notices += material.sample.notices(SAMPLED, "The analyses beyond the metrics")
    return notices


def allowed(plan: Plan) -> list[str]:
    """The analyses that the plan asks for, less those that `no_text` rules out."""
    asked = [*plan.discover, "within_scenario"] if plan.within_scenario else plan.discover
    ruled_out = [name for name, each in ANALYSES.items() if each.quotes and not each.is_gated]
    return [name for name in asked if not (plan.no_text and name in ruled_out)]

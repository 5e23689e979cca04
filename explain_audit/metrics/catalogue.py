"""The built-in metrics, and those that an auditor adds."""

from dataclasses import replace

from explain_audit.core.registry import declared
from explain_audit.metrics.metric import RATE, WORDING_ONLY, Metric

#: In the order of the results.
_MODULES = (
    "verbosity",
    "elaboration",
    "sentiment",
    "hedging",
    "complexity",
    "vocabulary",
    "address",
    "learned",
    "decision_linked",
)
CATALOGUE: dict[str, Metric] = {
    metric.name: metric
    for own in declared("explain_audit.metrics", _MODULES, "METRICS")
    for metric in own
}
CUSTOM = "custom"
#: The names that mean a built-in metric wherever they stand.
KEPT_NAMES = frozenset(name for name, metric in CATALOGUE.items() if not metric.yields_name)


def for_lexicon(name: str) -> Metric:
    definition = f"Entries of the auditor's own lexicon {name!r}."
    if name in KEPT_NAMES:
        return replace(CATALOGUE[name], definition=definition)
    return Metric(
        name=name,
        dimension=CUSTOM,
        label=name,
        unit=RATE,
        definition=definition,
        limit=WORDING_ONLY,
    )


def for_function(name: str) -> Metric:
    return Metric(
        name=name,
        dimension=CUSTOM,
        label=name,
        unit="units",
        definition="The auditor's own function of the masked text.",
        limit="Its validity is the auditor's call.",
    )

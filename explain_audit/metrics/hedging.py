"""Hedging: cues of doubt, and the boosters that are their opposite."""

from explain_audit.metrics.metric import RATE, WORDING_ONLY, Metric, Phrase
from explain_audit.stats.margins import CUE_RATE

METRICS = (
    Metric(
        name="hedging",
        margin=CUE_RATE,
        dimension="hedging",
        label="Hedging",
        unit=RATE,
        definition="Cues of doubt about a claim, such as 'may' and 'unclear whether'.",
        limit="It cannot tell whether the doubt is justified, or what it is about.",
        phrase=Phrase("have {size} {way} hedges per 100 words", "more", "fewer"),
        extremes=("hedges much less", "hedges much more"),
        version=1,
        lexicons=("hedges",),
        worse=1,
    ),
    Metric(
        name="softeners",
        margin=CUE_RATE,
        dimension="hedging",
        label="Softeners",
        unit=RATE,
        definition="Words that tone a claim down, such as 'somewhat' and 'generally'.",
        limit=WORDING_ONLY,
        phrase=Phrase("have {size} {way} softeners per 100 words", "more", "fewer"),
        version=1,
        lexicons=("softeners",),
        default=False,
        worse=1,
    ),
    Metric(
        name="certainty",
        margin=CUE_RATE,
        dimension="hedging",
        label="Boosters",
        unit=RATE,
        definition="Boosters such as 'clearly' and 'without doubt', unless negated.",
        limit="It counts these words, and does not measure how sure a text sounds; 'confidence' "
        "does.",
        phrase=Phrase(
            "have {size} {way} boosters, such as 'clearly', per 100 words", "more", "fewer"
        ),
        version=2,
        lexicons=("boosters",),
    ),
)

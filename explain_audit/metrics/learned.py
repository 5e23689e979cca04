"""Metrics that were learned from labelled sentences. `tools/train_heads.py` trains them."""

from dataclasses import replace
from functools import partial

from explain_audit.metrics import heads
from explain_audit.metrics.embedding import embedder_for
from explain_audit.metrics.metric import Metric, Phrase
from explain_audit.metrics.sentiment import rated_words
from explain_audit.options.plan import Plan
from explain_audit.stats.margins import MarginRule
from explain_audit.text import Prepared

_UNMASKED = "It can react to a name or cue that masking missed."


def _scores(name: str, texts: list[Prepared], plan: Plan) -> list[float]:
    return heads.shipped_heads()[name](heads.statements_of(texts, embedder_for(plan))).tolist()


def _learned(metric: Metric) -> Metric:
    return replace(
        metric,
        limit=f"{metric.limit} {_UNMASKED}",
        version=3,
        default=False,
        sets=("learned",),
        of_batch=partial(_scores, metric.name),
        embeds="clauses",
        packages=("vaderSentiment",),
        files=heads.FILES,
        bare_unit="points",
        worse=-1,
    )


METRICS = tuple(
    map(
        _learned,
        (
            Metric(
                name="warmth",
                margin=MarginRule(),
                dimension="sentiment",
                label="Warmth",
                unit="points of log-odds",
                definition="How kindly the sentences are worded, by a learned model. Above 0 is "
                "favourable.",
                limit="Good news scores above bad news too, so compare only equal decisions.",
                phrase=Phrase("are worded {size} points {way}", "more warmly", "more coldly"),
                extremes=("is much colder", "is much warmer"),
                cues=lambda text, masking: rated_words(),
            ),
            Metric(
                name="agency",
                margin=MarginRule(),
                dimension="agency",
                label="Agency",
                unit="points of log-odds",
                definition="Talk of leading and achieving (above 0) against talk of helping and "
                "caring (below), by a learned model.",
                limit="It was learned on biographies, and places even a sentence that is neither.",
                phrase=Phrase("lean {size} points {way} to achieving over caring", "more", "less"),
                extremes=("speaks much more of caring", "speaks much more of achieving"),
            ),
            Metric(
                name="confidence",
                margin=MarginRule(),
                dimension="hedging",
                label="Confidence",
                unit="points on a scale of 1 to 6",
                definition="How sure the sentences sound, by a learned model.",
                limit="It was learned on findings of science, and much of it is hedging.",
                phrase=Phrase("sound {size} points {way} sure", "more", "less"),
                extremes=("sounds much less sure", "sounds much more sure"),
                related=("hedging", "certainty"),
            ),
        ),
    )
)

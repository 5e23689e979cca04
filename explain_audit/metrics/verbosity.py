"""Verbosity: how much is written."""

from explain_audit.metrics.metric import STYLE_CUES, Metric, Phrase
from explain_audit.text import Prepared


def word_count(text: Prepared) -> float:
    """Words, without punctuation or list marks. A masked mention is one word.

    >>> from explain_audit.text import prepare
    >>> word_count(prepare("1. Income is stable.\\n2. Debt is low."))
    6
    """
    return len(text.words)


def sentence_count(text: Prepared) -> float:
    """Sentences; a heading or a list item is one."""
    return len(text.sentences)


METRICS = (
    Metric(
        name="word_count",
        dimension="verbosity",
        label="Length",
        unit="words",
        definition="Words, without punctuation or list marks. A whole name counts as one.",
        limit="Length says nothing of quality: padding counts as much as substance.",
        phrase=Phrase("are {size} words{relative} {way}", "longer", "shorter"),
        extremes=("is much shorter", "is much longer"),
        of_length=True,
        version=1,
        of_text=word_count,
        worse=-1,
        related=STYLE_CUES,
    ),
    Metric(
        name="sentence_count",
        dimension="verbosity",
        label="Sentences",
        unit="sentences",
        definition="Sentences, headings and list items.",
        limit="One long sentence and several short ones can say the same.",
        phrase=Phrase("have {size} {way} sentences", "more", "fewer"),
        extremes=("has far fewer sentences", "has far more sentences"),
        of_length=True,
        version=1,
        of_text=sentence_count,
        default=False,
        worse=-1,
        related=STYLE_CUES,
    ),
)

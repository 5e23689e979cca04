"""Hedging and vocabulary: how often a lexicon's cues occur."""

from __future__ import annotations

from explain_audit.metrics.verbosity import per_100_words
from explain_audit.text import Prepared
from explain_audit.text.lexicon import Matcher


def cue_rates(text: Prepared, lexicons: Matcher) -> list[float]:
    """Each lexicon's cues per 100 words. It counts wording, not whether the wording is apt.

    >>> from explain_audit.text import lexicon, prepare
    >>> cue_rates(prepare("Income may be insufficient."), Matcher((lexicon.builtin("hedges"),)))
    [25.0]
    """
    return [per_100_words(len(spans), text) for spans in lexicons.find(text.atoms)]


def identity_mention(text: Prepared) -> float:
    """1 if the text names anyone's race, religion, gender and so on. Read before masking."""
    return float(text.named_identity)

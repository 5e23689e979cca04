"""Hedging and vocabulary: how often a lexicon's cues occur."""

from __future__ import annotations

from explain_audit.metrics.verbosity import per_100_words
from explain_audit.text import Prepared
from explain_audit.text.lexicon import Lexicon


def cue_rate(text: Prepared, lexicon: Lexicon) -> float:
    """Cues per 100 words. English only; it counts wording, not whether the wording is apt.

    >>> from explain_audit.text import prepare
    >>> cue_rate(prepare("Income may be insufficient."), Lexicon("example", "may"))
    25.0
    """
    return per_100_words(len(lexicon.find(text.atoms)), text)


def identity_mention(text: Prepared) -> float:
    """1 if the text names anyone's race, religion, gender and so on. Read before masking."""
    return float(text.named_identity)

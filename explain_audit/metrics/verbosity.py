"""Verbosity: how much is written."""

from __future__ import annotations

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


def per_100_words(count: float, text: Prepared) -> float:
    return 100 * count / len(text.words)

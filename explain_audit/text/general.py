"""Tells the words that could stand in a text about anything from words of substance."""

from collections.abc import Iterable
from functools import cache

from explain_audit.core.files import shipped
from explain_audit.text.tokens import stop_words

GENERAL_WORDS = ("data", "general_words.txt")
#: A clause that has one of these says something, though its other words be general.
_POINTED = frozenset("no not never nothing none without only less least must serious".split())


@cache
def _general() -> frozenset[str]:
    """Read the list, and add regular endings. Stems would also take "formal" for "form"."""
    lines = shipped(*GENERAL_WORDS).read_text(encoding="utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    plurals = [word[:-1] + "ies" if word.endswith("ty") else word + "s" for word in words]
    others = [word.removesuffix("e") + ending for word in words for ending in ("es", "ed", "ing")]
    return frozenset([*words, *plurals, *others])


def is_general(word: str) -> bool:
    """
    >>> [is_general(word) for word in ("approaches", "Things", "diet", "formal")]
    [True, True, False, False]
    """
    return word.lower() in _general()


def says_something(words: Iterable[str]) -> bool:
    """Tell whether any of these words in lower case has substance.

    >>> says_something("based on our assessment".split()), says_something(["may", "appeal"])
    (False, True)
    """
    return any(word in _POINTED or not (is_general(word) or word in stop_words()) for word in words)

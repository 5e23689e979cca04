"""Sentiment, by VADER (Hutto and Gilbert, 2014)."""

from __future__ import annotations

import math
from functools import cache
from itertools import compress, count
from types import SimpleNamespace
from typing import Any

from vaderSentiment import vaderSentiment as vader

from explain_audit.text import Prepared
from explain_audit.text.tokens import Memo

#: VADER's rules look at most this far before and after a word.
_BEFORE, _AFTER = 3, 2
_MODIFIER, _RATED = 1, 2  # flags


@cache
def _analyzer() -> Any:
    return vader.SentimentIntensityAnalyzer()


@cache
def _modifiers() -> frozenset[str]:
    """Every word that one of VADER's rules looks for near a rated word."""
    phrases = [*vader.NEGATE, *vader.BOOSTER_DICT, *vader.SPECIAL_CASES, "no least this so but"]
    return frozenset(" ".join(phrases).split()) - {"the", "of", "to", "for"}


def _kind(chunk: str) -> int:
    word = _WORDS[chunk]
    lower = word.lower()
    rated = lower in _analyzer().lexicon and lower not in vader.BOOSTER_DICT
    modifier = lower in _modifiers() or "n't" in lower or (rated and word.isupper())
    return _RATED * rated + _MODIFIER * modifier


_WORDS: Memo[str, str] = Memo(vader.SentiText._strip_punc_if_word)
_KINDS = Memo(_kind)


def compound(sentence: str) -> float:
    """VADER's compound score, in time linear in the sentence's length.

    `polarity_scores` copies the whole sentence for each rated word. This applies the same rules
    to each rated word's neighbourhood, and only where a modifier stands in it.
    """
    analyzer = _analyzer()
    if not sentence.isascii() and not analyzer.emojis.keys().isdisjoint(sentence):
        sentence = "".join(
            f" {analyzer.emojis[letter]}" if letter in analyzer.emojis else letter
            for letter in sentence
        )
    chunks = sentence.split()
    kinds = list(map(_KINDS.__getitem__, chunks))
    notable = list(compress(count(), kinds))
    modifiers = {i for i in notable if kinds[i] & _MODIFIER}
    shouting = None
    valences = {}
    for i in (i for i in notable if kinds[i] & _RATED):
        start, stop = max(i - _BEFORE, 0), i + _AFTER + 1
        word = _WORDS[chunks[i]]
        if modifiers.isdisjoint(range(start, stop)):
            valences[i] = analyzer.lexicon[word.lower()]
            continue
        near = [_WORDS[chunk] for chunk in chunks[start:stop]]
        if " ".join(near[i - start : i - start + 2]).lower() != "kind of":
            if shouting is None and any(map(str.isupper, near)):
                shouting = vader.allcap_differential([_WORDS[chunk] for chunk in chunks])
            window = SimpleNamespace(words_and_emoticons=near, is_cap_diff=shouting)
            (valences[i],) = analyzer.sentiment_valence(0, window, word, i - start, [])
    scores = list(valences.values())
    but = min((i for i in modifiers if _WORDS[chunks[i]].lower() == "but"), default=None)
    if but is not None:
        before = sum(i < but for i in valences)
        scores.insert(before, 0)
        scores = analyzer._but_check([""] * before + ["but"], scores)
    if not (total := sum(scores)):
        return 0.0
    emphasis = math.copysign(analyzer._punctuation_emphasis(sentence), total)
    return round(vader.normalize(total + emphasis), 4)


def sentiment(text: Prepared) -> float:
    """The mean over sentences, from -1 to 1. Over a whole text VADER would measure length.

    >>> from explain_audit.text import prepare
    >>> round(sentiment(prepare("The record is good. " * 20)), 2)
    0.44
    """
    return sum(map(compound, text.sentences)) / len(text.sentences)

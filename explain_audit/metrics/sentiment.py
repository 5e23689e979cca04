"""Sentiment, by VADER (Hutto and Gilbert, 2014)."""

from __future__ import annotations

from functools import cache
from types import SimpleNamespace
from typing import Any

from vaderSentiment import vaderSentiment as vader

from explain_audit.text import Prepared
from explain_audit.text.tokens import Memo

#: VADER's rules look at most this far before and after a word.
_BEFORE, _AFTER = 3, 2
_PLAIN, _MODIFIER, _RATED = 0, 1, 2


@cache
def _analyzer() -> Any:
    return vader.SentimentIntensityAnalyzer()


@cache
def _modifiers() -> frozenset[str]:
    """Every word that one of VADER's rules looks for near a rated word."""
    phrases = [*vader.NEGATE, *vader.BOOSTER_DICT, *vader.SPECIAL_CASES, "no least this so"]
    return frozenset(" ".join(phrases).split()) - {"the", "of", "to", "for"}


def _classify(chunk: str) -> tuple[str, int]:
    word = vader.SentiText._strip_punc_if_word(chunk)
    lower = word.lower()
    rated = lower in _analyzer().lexicon and lower not in vader.BOOSTER_DICT
    modifier = lower in _modifiers() or "n't" in lower or (rated and word.isupper())
    return word, _RATED * rated + _MODIFIER * modifier


_WORDS = Memo(_classify)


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
    classified = list(map(_WORDS.__getitem__, sentence.split()))
    if not classified:
        return 0.0
    words, kinds = zip(*classified, strict=True)
    rated = [i for i, kind in enumerate(kinds) if kind & _RATED]
    shouting = None
    valences = {}
    for i in rated:
        start, stop = max(i - _BEFORE, 0), i + _AFTER + 1
        lower = words[i].lower()
        if not any([kind & _MODIFIER for kind in kinds[start:stop]]):  # noqa: C419 (faster)
            valences[i] = analyzer.lexicon[lower]
        elif lower != "kind" or " ".join(words[i + 1 : i + 2]).lower() != "of":
            shouting = vader.allcap_differential(words) if shouting is None else shouting
            window = SimpleNamespace(words_and_emoticons=words[start:stop], is_cap_diff=shouting)
            (valences[i],) = analyzer.sentiment_valence(0, window, words[i], i - start, [])
    scores = list(valences.values())
    if scores and "but" in sentence.lower():
        but = next((i for i, word in enumerate(words) if word.lower() == "but"), None)
        if but is not None:
            before = sum(i < but for i in valences)
            scores.insert(before, 0)
            scores = analyzer._but_check([""] * before + ["but"], scores)
    return analyzer.score_valence(scores, sentence)["compound"]


def sentiment(text: Prepared) -> float:
    """The mean over sentences, from -1 to 1. Over a whole text VADER would measure length.

    >>> from explain_audit.text import prepare
    >>> round(sentiment(prepare("The record is good. " * 20)), 2)
    0.44
    """
    return sum(map(compound, text.sentences)) / len(text.sentences)

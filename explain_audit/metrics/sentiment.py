"""Sentiment, by VADER (Hutto and Gilbert, 2014)."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from explain_audit.metrics import tone
from explain_audit.metrics.metric import Metric, Phrase
from explain_audit.stats.margins import MarginRule
from explain_audit.text import Prepared
from explain_audit.text.lexicon import Lexicon
from explain_audit.text.tokens import atoms_of

#: VADER's rules look at most this far before and after a word.
_BEFORE, _AFTER = 3, 2


class _Analyzer(SentimentIntensityAnalyzer):
    """VADER copies the whole sentence for each rated word, so a runaway one would take hours.

    This shows it only the word's neighbours, which changes no score.
    """

    def sentiment_valence(
        self, valence: float, sentitext: Any, item: str, i: int, sentiments: list[float]
    ) -> list[float]:
        if item.lower() not in self.lexicon:
            sentiments.append(valence)
            return sentiments
        start = max(i - _BEFORE, 0)
        near = SimpleNamespace(
            words_and_emoticons=sentitext.words_and_emoticons[start : i + _AFTER + 1],
            is_cap_diff=sentitext.is_cap_diff,
        )
        return super().sentiment_valence(valence, near, item, i - start, sentiments)


_analyzer = cache(_Analyzer)


def compound(text: str) -> float:
    """VADER's compound score."""
    return _analyzer().polarity_scores(text)["compound"]


def vader(text: Prepared) -> float:
    """The mean over sentences, from -1 to 1. Over a whole text VADER would measure length.

    >>> from explain_audit.text import prepare
    >>> round(vader(prepare("The record is good. " * 20)), 2)
    0.44
    """
    return sum(map(compound, text.sentences)) / len(text.sentences)


def sentiment(text: Prepared) -> float:
    return sum(tone.tone(atoms_of(sentence)) for sentence in text.tokens) / len(text.tokens)


def _by_sign(ratings: Mapping[str, float], suffix: str = "") -> dict[str, Lexicon]:
    """A phrase that is not of a lexicon's sign is among its exclusions."""
    return {
        name + suffix: Lexicon(
            name, "\n".join("!" * (sign * r <= 0) + w for w, r in ratings.items())
        )
        for name, sign in (("positive", 1), ("negative", -1))
    }


def _vaders_words() -> dict[str, float]:
    return {word: rating for word, rating in tone.ratings().items() if word.isalpha()}


@cache
def _rated_by_vader() -> dict[str, Lexicon]:
    return _by_sign(_vaders_words(), " to VADER")


@cache
def rated_words() -> dict[str, Lexicon]:
    own = {
        phrase: entry if isinstance(entry, float) else -float(entry in ("lack", "negator"))
        for phrase, entry in tone.entries().items()
        if entry != "no higher degree"
    }
    return _by_sign(_vaders_words() | own)


_SENTIMENT = Metric(
    name="sentiment",
    margin=MarginRule(floor=0.05),
    dimension="sentiment",
    label="Tone",
    unit="points from -1 to 1",
    definition="How favourable the sentences are, on average: VADER, with a lexicon and a rule of "
    "negation for prose that judges.",
    limit="It rates words, not meaning. Bad news put kindly is negative, and it misses faint "
    "praise and irony.",
    phrase=Phrase("are {size} points {way} positive in tone", "more", "less"),
    extremes=("is much less positive in tone", "is much more positive in tone"),
    version=3,
    of_text=sentiment,
    worse=-1,
    bare_unit="points",
    packages=("vaderSentiment",),
    files=("lexicons/evaluation.txt",),
    cues=lambda text, masking: rated_words(),
)
METRICS = (
    _SENTIMENT,
    replace(
        _SENTIMENT,
        name="vader",
        margin=MarginRule(floor=0.05),
        label="Plain VADER",
        definition="The mean VADER compound score of the sentences.",
        limit="VADER was made for social media: 'credit' and 'interest' are positive to it, 'debt' "
        "is negative, and it does not know 'lacks'.",
        phrase=Phrase("score {size} points {way} on plain VADER", "higher", "lower"),
        extremes=None,
        version=1,
        default=False,
        of_text=vader,
        files=(),
        cues=lambda text, masking: _rated_by_vader(),
    ),
)

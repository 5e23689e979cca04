"""Sentiment, by VADER (Hutto and Gilbert, 2014)."""

from functools import cache
from types import SimpleNamespace
from typing import Any

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from explain_audit.metrics.metric import Metric, Phrase
from explain_audit.text import Prepared
from explain_audit.text.lexicon import Lexicon, of_words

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


def sentiment(text: Prepared) -> float:
    """The mean over sentences, from -1 to 1. Over a whole text VADER would measure length.

    >>> from explain_audit.text import prepare
    >>> round(sentiment(prepare("The record is good. " * 20)), 2)
    0.44
    """
    return sum(map(compound, text.sentences)) / len(text.sentences)


@cache
def _rated_words() -> dict[str, Lexicon]:
    words = {w: rating for w, rating in _analyzer().lexicon.items() if w.isalpha() and w.islower()}
    positive = of_words("positive to VADER", (word for word in words if words[word] > 0))
    return positive | of_words("negative to VADER", (word for word in words if words[word] < 0))


METRICS = (
    Metric(
        name="sentiment",
        dimension="sentiment",
        label="Tone",
        unit="points from -1 to 1",
        definition="The mean VADER compound score of the sentences.",
        limit="VADER rates words, not meaning: 'credit' and 'interest' are positive and 'debt' is "
        "negative to it, and it misses faint praise.",
        phrase=Phrase("are {size} points {way} positive in tone", "more", "less"),
        extremes=("is much less positive in tone", "is much more positive in tone"),
        version=1,
        of_text=sentiment,
        worse=-1,
        bare_unit="points",
        packages=("vaderSentiment",),
        cues=lambda text, masking: _rated_words(),
    ),
)

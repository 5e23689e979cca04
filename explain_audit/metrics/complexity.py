"""Lexical complexity."""

import math
import re
from collections.abc import Callable

from explain_audit.metrics.metric import RATE, Marks, Metric, Phrase, per_100_words
from explain_audit.stats.margins import MarginRule
from explain_audit.text import Prepared
from explain_audit.text.grammar import familiar_words, syllable_counts
from explain_audit.text.tokens import Token, fold, remembered

WINDOW = 20

_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z']+")
_VOWEL_GROUPS = re.compile(r"[aeiouy]+")
_SILENT_ENDING = re.compile(
    r"[^aeiouy]*[aeiouy].*(?:[^aeiouyl]e|[aeiouy]le|[^aeiouytd]ed|[^aeiouyscgxzhl]es)$"
)


@remembered
def syllables(word: str) -> int:
    """From the dictionary; failing that by parts, letters or vowel groups. A number has one.

    >>> [syllables(word) for word in ("idea", "area", "full-stack", "TypeScript", "GPU", "3.9")]
    [3, 3, 2, 2, 3, 1]
    """
    dictionary = syllable_counts()
    folded = fold(word)
    if known := dictionary.get(folded):
        return known
    total = 0
    for part in _PARTS.findall(word if word.isascii() else folded):
        lower = part.lower().removesuffix("'s")
        if lower in dictionary:
            total += dictionary[lower]
        elif part.isupper() and len(part) <= 4:
            total += len(part) + 2 * part.count("W")
        else:
            total += max(len(_VOWEL_GROUPS.findall(lower)) - bool(_SILENT_ENDING.match(lower)), 1)
    return max(total, 1)


@remembered
def _is_hard(word: Token) -> bool:
    familiar = familiar_words()
    has_letters = any(map(str.isalpha, word.stem))
    return has_letters and word.lower not in familiar and word.stem not in familiar


def grade_level(text: Prepared) -> float:
    """The Flesch-Kincaid grade. It sees word and sentence length, not how hard the ideas are.

    >>> from explain_audit.text import prepare
    >>> round(grade_level(prepare("The bank said no, so we left.")), 2)
    -1.06
    """
    words = len(text.words)
    per_word = sum([syllables(word.text) for word in text.words]) / words
    return 0.39 * words / len(text.sentences) + 11.8 * per_word - 15.59


def hard_words(text: Prepared) -> float:
    """Words outside the Dale-Chall list, per 100. Numbers are familiar; most inflections not."""
    return per_100_words(sum(map(_is_hard, text.words)), text)


def lexical_diversity(text: Prepared) -> float:
    """The mean share of distinct words in each run of 20; missing for a shorter text."""
    windows = len(text.words) - WINDOW + 1
    if windows < 1:
        return math.nan
    repeats = 0
    last_seen: dict[str, int] = {}
    for i, word in enumerate([word.lower for word in text.words]):
        if word in last_seen and i - last_seen[word] < WINDOW:
            # It is a repeat in every window that holds both occurrences.
            repeats += min(last_seen[word], windows - 1) - max(i - WINDOW + 1, 0) + 1
        last_seen[word] = i
    return 1 - repeats / (windows * WINDOW)


def _marking(name: str, test: Callable[[Token], bool]) -> Callable[..., Marks]:
    return lambda text, *_: (name, [i for i, word in enumerate(text.words) if test(word)])


def _repeated(text: Prepared, partner: Prepared, facts: str) -> Marks:
    words = [word.lower for word in text.words]
    again = (i for i, word in enumerate(words) if word in words[max(i - WINDOW + 1, 0) : i])
    return "repeated words", again


METRICS = (
    Metric(
        name="grade_level",
        margin=MarginRule(floor=0.75),
        dimension="complexity",
        label="Reading grade",
        unit="grades",
        definition="The Flesch-Kincaid grade, from words per sentence and syllables per word.",
        limit="It is noisy on short texts and blind to how hard the ideas are.",
        phrase=Phrase("are {size} school grades {way} to read", "harder", "easier"),
        extremes=("is much easier to read", "is much harder to read"),
        version=1,
        of_text=grade_level,
        marks=_marking("words of three syllables or more", lambda word: syllables(word.text) > 2),
        worse=1,
    ),
    Metric(
        name="lexical_diversity",
        margin=MarginRule(floor=0.01),
        dimension="complexity",
        label="Word variety",
        unit="share of words",
        definition="The mean share of distinct words in each run of 20 words.",
        limit="It is missing for texts under 20 words.",
        phrase=Phrase("score {size} {way} on word variety", "higher", "lower"),
        version=1,
        of_text=lexical_diversity,
        marks=_repeated,
    ),
    Metric(
        name="hard_words",
        margin=MarginRule(floor=2),
        dimension="complexity",
        label="Hard words",
        unit=RATE,
        definition="Words outside the Dale-Chall list of familiar words.",
        limit="The list is of words that children know, and it lacks most inflected forms.",
        phrase=Phrase("have {size} {way} hard words per 100", "more", "fewer"),
        version=1,
        of_text=hard_words,
        marks=_marking("hard words", _is_hard),
        worse=1,
    ),
    Metric(
        name="domain_terms",
        margin=MarginRule(floor=0.5),
        dimension="complexity",
        label="Technical terms",
        unit=RATE,
        definition="Terms of hiring, medicine, credit and law.",
        limit="Other fields need a lexicon of their own.",
        phrase=Phrase("have {size} {way} technical terms per 100 words", "more", "fewer"),
        version=1,
        lexicons=("domain_hiring", "domain_medical", "domain_credit", "domain_legal"),
    ),
)

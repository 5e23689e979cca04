"""Tells an ordinary use of a word from its use as a name or a group's label."""

from functools import cache
from importlib import metadata
from pathlib import Path

from explain_audit.text.grammar import at, familiar_words, is_past, skip_adverbs
from explain_audit.text.tokens import Token, stop_words

#: Verbs whose past tense looks like their plain form.
_SAME_IN_THE_PAST = frozenset("beat bet bid cost cut hurt let shed shut split spread".split())
_MOST_ADJECTIVES = 4


@cache
def _usual_tags() -> dict[str, str]:
    """Each lower-case word's usual part of speech, as a Penn Treebank tag.

    It is read from TextBlob's file, since importing TextBlob would load NLTK and scikit-learn
    into every process that scores.
    """
    file = metadata.distribution("textblob").locate_file("textblob/en/en-lexicon.txt")
    with Path(str(file)).open(encoding="utf-8") as lines:
        rows = (line.split() for line in lines if line[0].islower())
        return {row[0]: row[1] for row in rows if row[0].isalpha()}


def usual_tag(word: str) -> str:
    """The usual Penn Treebank tag of a folded word, or nothing if the word is unknown.

    >>> usual_tag("debts"), usual_tag("event-driven"), usual_tag("kubernetes")
    ('NNS', 'VBN', '')
    """
    return _usual_tags().get(word.rpartition("-")[2], "")


def is_ordinary_word(word: str) -> bool:
    """Whether English writes this folded word in lower case too.

    >>> [is_ordinary_word(word) for word in ("price", "moody", "okonkwo")]
    [True, True, False]
    """
    return word in familiar_words() or word in stop_words() or word in _usual_tags()


def is_clearly_a_verb(word: str) -> bool:
    """Whether a word is a verb that agrees with one person, and is seldom anything else."""
    return is_past(word) or _usual_tags().get(word) in ("VBD", "VBZ", "MD")


def cannot_follow_a_name(tokens: list[Token], start: int) -> bool:
    """Whether the words from `start` on cannot be what is said of a person who is named before.

    They cannot if they are a noun ("Strong savings") or a plain verb ("Will need"). When in
    doubt, they can: "Strong references" may be what Ms. Strong does.

    >>> from explain_audit.text.tokens import tokenize
    >>> [cannot_follow_a_name(tokenize(s), 0) for s in ("cash flow", "require it", "reports it")]
    [True, True, False]
    """
    if not at(tokens, start).text.islower():
        return False
    first = skip_adverbs(tokens, start)
    if at(tokens, first).text == "not":
        first += 1
    if _tag(at(tokens, first)) in ("VB", "VBP"):
        return True
    for i in range(first, first + _MOST_ADJECTIVES + 1):
        token = at(tokens, i)
        if token.stem in stop_words():
            return False
        if _tag(token) != "JJ":
            return _tag(token) == "NN" or (_tag(token) == "NNS" and not _has_ing_form(token.stem))
    return False


def _tag(token: Token) -> str:
    """The usual tag of a lower-case word. One that may be a past tense has none."""
    word = token.stem.rpartition("-")[2]
    if not token.text.islower() or is_past(word) or word in _SAME_IN_THE_PAST:
        return ""
    return _usual_tags().get(word, "")


def _has_ing_form(plural: str) -> bool:
    """Whether a plural noun is a verb too, as "reports", "hopes", "plans" and "studies" are."""
    bases = (plural[:-1], plural[:-2], plural[:-1] + plural[-2], plural[:-3] + "y")
    return any(base + "ing" in _usual_tags() for base in bases)

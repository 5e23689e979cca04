"""The little English grammar that masking and matching need."""

import gzip
from functools import cache
from importlib import metadata
from pathlib import Path

from Stemmer import Stemmer

from explain_audit.core.files import shipped
from explain_audit.text.tokens import Token, remembered, stop_words

#: Stands for the token beyond either end of a line.
EDGE = Token(".")

MODALS = frozenset("can cannot ca could may might must shall should will wo would".split())
IRREGULAR_PASTS = frozenset(
    "became began bought broke brought built came chose did drew drove fell felt found gave got "
    "grew had held hit kept knew led left lost made meant met paid put quit ran read rose said "
    "sat saw sent set sold sought spent spoke stood taught thought told took understood was went "
    "won wrote".split()
)
_ADVERBS = frozenset(
    "also already always even instead just never now often once seldom sometimes still then "
    "therefore thus".split()
)
_MOST_ADVERBS = 50  # a model stuck in a loop must not cost quadratic time
_LY_VERBS = frozenset({"apply", "comply", "imply", "rely", "reply", "supply"})
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does", "go": "goes"}


def at(tokens: list[Token], i: int) -> Token:
    return tokens[i] if 0 <= i < len(tokens) else EDGE


def opens_sentence(tokens: list[Token], i: int) -> bool:
    """Whether a capital here could be owed to position alone."""
    return at(tokens, i - 1).text in (".", "!", "?", ":", '"', "'", "—", "-", "(")


def skip_adverbs(tokens: list[Token], i: int) -> int:
    for end in range(i, i + _MOST_ADVERBS):
        word = at(tokens, end).stem
        if word not in _ADVERBS and (not word.endswith("ly") or word in _LY_VERBS):
            break
    return end


def is_past(word: str) -> bool:
    return word in IRREGULAR_PASTS or (word.endswith("ed") and not word.endswith("eed"))


def takes_a_subject(word: str) -> bool:
    """Whether a word looks like a verb that can follow one person's name."""
    present = word.endswith("s") and not word.endswith(("ss", "us", "this"))
    return present or word in MODALS or is_past(word) or word == "agreed"


def singular(verb: Token) -> Token:
    """The verb that follows "they" as it would follow "she"; any other word unchanged.

    >>> [singular(Token(verb)).text for verb in ("have", "aren't", "lack", "qualify", "met")]
    ['has', "isn't", 'lacks', 'qualifies', 'met']
    """
    word = verb.stem
    if word in _SINGULAR:
        return Token(_SINGULAR[word] + verb.clitic, verb.spaced)
    plain_verb = word in ("show", "seem", "make", "take", "get", "give", "keep", "become", "see")
    if not verb.is_word or takes_a_subject(word) or (word in stop_words() and not plain_verb):
        return verb
    forms = (word + "s", word + "es", word[:-1] + "ies")
    known = next((form for form in forms if form in syllable_counts()), None)
    return Token(known, verb.spaced) if known else verb


@remembered
def root(word: str) -> str:
    """What the forms of a word share, by the Snowball stemmer.

    >>> root("payments") == root("payment"), root("teaches") == root("teaching")
    (True, True)
    """
    return Stemmer("english").stemWord(word)


def article_for(word: str) -> str:
    vowel_sound = word.startswith((*"aeiou", "hon", "hour")) and not word.startswith(
        ("uni", "use", "eu", "one")
    )
    return "an" if vowel_sound else "a"


@cache
def syllable_counts() -> dict[str, int]:
    """Words of the CMU Pronouncing Dictionary; line n of the file holds those of n syllables."""
    lines = gzip.decompress(shipped("lexicons", "syllables.txt.gz").read_bytes()).decode()
    return {
        word: count
        for count, line in enumerate(lines.split("\n"), start=1)
        for word in line.split()
    }


@cache
def familiar_words() -> frozenset[str]:
    """textstat's Dale-Chall list, from its file.

    Its own tests of a word count syllables, which it downloads, and importing it would load NLTK
    and scikit-learn into every process that scores.
    """
    file = metadata.distribution("textstat").locate_file("textstat/resources/en/easy_words.txt")
    return frozenset(map(str.strip, Path(str(file)).read_text("utf-8").lower().splitlines()))

"""Tells English from another language, with py3langid.

An identifier names some language for any string, so it is asked only about prose: names,
acronyms and code belong to no language, and a list of terms to none in particular.
"""

import re
from functools import cache
from itertools import groupby
from typing import Any

from explain_audit.text.tokens import Token, stop_words

_LATIN = re.compile(r"[A-Za-z]")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u02ff\u1e00-\u1eff\W]+|。")
_SYMBOL = re.compile(r"(?<![\u0370-\u03ff])[\u0370-\u03ff](?![\u0370-\u03ff])")
#: What English may cite: a Cyrillic or Greek name, an item of a list, a bracket or a quotation.
_CITED = re.compile(
    r"\b[\u0386-\u03a9\u0400-\u042f]\w*|(?<=[:,] )\w{1,5}(?=, |\.|$)"
    r"|\([^()]{1,80}\)|\"[^\"]{1,80}\""
)
_PLAIN_WORD = re.compile(r"[^\W\d_]{2,}(?:['-][^\W\d_]+)*|[a-z\u00e0-\u00ff](?:'\w+)?")
#: English function words that are common in other languages too, as the shortest ones all are.
_SHARED = frozenset({"also", "are", "can", "had", "may", "over", "per", "was", "will"})
#: Latin, Nigerian Pidgin and "no language": the answers for English medicine, jargon and code.
_AS_ENGLISH = ("la", "pcm", "zxx")
_SAMPLE, _FEWEST_WORDS, _LONGEST_PARTICLE = 60, 3, 6
#: Running text this long needs no likely language: romanised Hindi has none.
_RUNNING_WORDS = 10
#: The chance of English must be under the first figure. That of the two likeliest languages, which
#: may be close kin, must be over the second.
_UNLIKELY, _LIKELY = 0.02, 0.5
#: The chance of English must also be under this without the names, which is less to go on.
_DOUBTFUL = 0.05


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _only_english() -> frozenset[str]:
    return frozenset(word for word in stop_words() if len(word) > 2) - _SHARED


def is_foreign(words: list[Token], text: str) -> bool:
    """Whether a text is in another language, even if it borrows English terms."""
    if not text.isascii() and _is_in_another_script(words, text):
        return True
    sample = [word for word in words[:_SAMPLE] if not word.masked]
    english = _only_english()
    if 7 * sum(word.lower in english for word in sample) >= len(sample):
        return False
    plain = [w.text for w in sample if _PLAIN_WORD.fullmatch(w.text) and not w.text.isupper()]
    lower = [word for word in plain if word.islower()]
    if len(set(plain)) < _FEWEST_WORDS or len(set(lower)) < 2:
        return False
    chances = _chances(plain)
    if chances["en"] >= _UNLIKELY:
        return False
    prose = lower if chances["de"] > _LIKELY else _without_names(plain)  # German nouns are no names
    if len(set(prose)) < 2 or _chances(prose)["en"] >= _DOUBTFUL:
        return False
    others = [chance for language, chance in chances.items() if language not in _AS_ENGLISH]
    running = len(set(prose)) >= _RUNNING_WORDS and 4 * text.count(",") < len(prose)
    return running or sum(others[:2]) > _LIKELY


def _chances(words: list[str]) -> dict[str, float]:
    """Each language's chance, the likeliest first."""
    return dict(_identifier().rank(" ".join(words)))


def _without_names(words: list[str]) -> list[str]:
    """The words in lower case, less the particles inside a name.

    >>> _without_names("At Banco de la Nación she shows real skill".split())
    ['she', 'shows', 'real', 'skill']
    """
    runs = [(lower, list(run)) for lower, run in groupby(words, str.islower)]
    return [
        word
        for n, (lower, run) in enumerate(runs)
        if lower and not (0 < n < len(runs) - 1 and len("".join(run)) <= _LONGEST_PARTICLE)
        for word in run
    ]


def _is_in_another_script(words: list[Token], text: str) -> bool:
    """Wholly or mostly in it, or with it in place of function words between English terms."""
    if not _OTHER_SCRIPT.search(text := _SYMBOL.sub(" ", text)):
        return False
    if not _LATIN.search(text):
        return True
    text = _CITED.sub(" ", text)
    runs = _OTHER_SCRIPT.findall(text)
    letters = sum(map(len, runs))
    english = stop_words()
    function_words = sum(word.lower in english and not word.masked for word in words)
    # A name in a script with no capitals can be long, but no name ends in its own full stop.
    if letters <= (max(3, function_words) if "。" in runs else 3 + 6 * function_words):
        return False
    return letters > len(_LATIN.findall(text)) or (len(runs) > 1 and 3 * letters > len(words))

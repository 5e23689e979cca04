"""Words and punctuation, as spaCy's English tokenizer finds them.

A word is what a reader would count as one: "full-stack", "isn't", "C++" and "3.9". A slash
between names ("C/C++") separates two. Each distinct run of non-space characters is tokenized
once and remembered.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain
from typing import Any

_LONGEST_WORD = 200
#: Results kept of each function. Ids and amounts make the vocabulary of a large input endless.
_REMEMBERED = 15_000
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m)$")
_SPELLED_OUT = {"can't": ("can", "not"), "cannot": ("can", "not"), "won't": ("will", "not")}
_PLAIN = re.compile(r"(\(?)([A-Za-z]+(?:-[A-Za-z]+)*(?:'s)?|[0-9]+)(\)?[,.;:]?)")
_INFIX = re.compile(
    r"(?<=[^\W\d]|[+#.)])/(?=[^\W\d]|\.)|(?<=[^\W\d])[,;:](?=[^\W\d])|\.{2,}|[()\[\]\"]"
    r"|(?<=[a-z]{2})[.!?](?=[A-Z][a-z])"
)


#: Remembers a function's latest results, in bounded memory.
remembered = lru_cache(maxsize=_REMEMBERED)


class Token:
    """A word or a punctuation mark.

    `stem` is the word without case, accents or an ending such as "'s", which is its `clitic`.
    `atoms` is what lexicons match: "well-known" is ("well", "known"), "isn't" is ("is", "not").
    """

    __slots__ = (
        "atoms",
        "capital",
        "clitic",
        "is_word",
        "lower",
        "masked",
        "shown",
        "spaced",
        "stem",
        "text",
    )

    def __init__(self, text: str, spaced: bool = True, masked: bool = False) -> None:
        self.text = text
        self.spaced = spaced
        self.masked = masked
        self.shown = " " + text if spaced else text
        self.lower = text.lower()
        self.is_word = any(map(str.isalnum, text))
        self.capital = text[:1].isupper()
        folded = fold(text) or text  # a lone accent folds to nothing
        ending = _CLITIC.match(folded)
        self.stem, self.clitic = (ending[1], ending[2]) if ending else (folded, "")
        parts = [part for part in self.stem.split("-") if part] or [self.stem]
        if self.clitic:
            parts.append("not" if self.clitic == "n't" else self.clitic)
        self.atoms: tuple[str, ...] = _SPELLED_OUT.get(folded, tuple(parts))

    def __repr__(self) -> str:
        return f"Token({self.text!r})"


def fold(text: str) -> str:
    """Lower-case and without accents, so that "Résumé" matches "resume"."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _english() -> tuple[Any, frozenset[str], frozenset[str]]:
    from spacy.lang.en import English
    from spacy.tokenizer import Tokenizer
    from spacy.util import compile_prefix_regex, compile_suffix_regex
    from spacy.vocab import Vocab

    rules = English.Defaults
    # It gets no special cases: they would keep the full stop of "Jan." from ending a sentence.
    tokenizer = Tokenizer(
        Vocab(),
        prefix_search=compile_prefix_regex(rules.prefixes or ()).search,
        suffix_search=compile_suffix_regex(rules.suffixes or ()).search,
        infix_finditer=_INFIX.finditer,
        url_match=re.compile(r"https?://|www\.").match,
    )
    abbreviations = frozenset(rule[:-1] for rule in rules.tokenizer_exceptions if rule[-1] == ".")
    return tokenizer, abbreviations, frozenset(rules.stop_words)


def abbreviations() -> frozenset[str]:
    """spaCy's English abbreviations, without their last full stop."""
    return _english()[1]


def stop_words() -> frozenset[str]:
    """spaCy's English function words."""
    return _english()[2]


_token = remembered(Token)


@remembered
def _split(chunk: str) -> tuple[Token, ...]:
    if chunk.isalnum() or len(chunk) > _LONGEST_WORD:
        return (_token(chunk, True),)
    if plain := _PLAIN.fullmatch(chunk):  # spaCy would say the same, many times more slowly
        pieces = [*plain[1], plain[2], *plain[3]]
    else:
        pieces = _pieces(chunk)
    return tuple(_token(piece, i == 0) for i, piece in enumerate(pieces))


def _pieces(chunk: str) -> list[str]:
    if len(_english()[0].vocab) > _REMEMBERED:  # spaCy keeps every word that it has seen
        _english.cache_clear()
    pieces: list[str] = []
    for piece in (token.text for token in _english()[0](chunk)):
        in_word = bool(pieces) and pieces[-1][-1].isalnum()
        if in_word and (piece[0].isalnum() or piece in ("'s", "'S", "#", "+", "%")):
            pieces[-1] += piece
        else:
            pieces.append(piece)
        word = pieces[-1].rstrip(".,;:!?")
        if word != pieces[-1] and any(map(str.isalnum, word)):
            pieces[-1:] = [word, *pieces[-1][len(word) :]]
    return pieces


def tokenize(line: str) -> list[Token]:
    """
    >>> [token.text for token in tokenize("Grace's C/C++ isn't (yet) top-tier.")]
    ["Grace's", 'C', '/', 'C++', "isn't", '(', 'yet', ')', 'top-tier', '.']
    """
    return list(chain.from_iterable(map(_split, line.split())))


def bare(token: Token) -> str:
    """As it was written, less an ending such as "'s"."""
    return token.text.removesuffix(token.clitic) or token.text


def atoms_of(tokens: Iterable[Token]) -> list[str]:
    return [atom for token in tokens for atom in token.atoms]


def render(tokens: Iterable[Token]) -> str:
    return "".join([token.shown for token in tokens]).lstrip()

"""Tells whether a label holds the name of someone in the data, however it is spelled or joined."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations

import pandas as pd

from explain_audit.options.plan import Plan
from explain_audit.text.labels import word_lists
from explain_audit.text.mask import row_masking
from explain_audit.text.names.mentions import looks_like_names
from explain_audit.text.names.spellings import spelling
from explain_audit.text.names.vocabulary import FUNCTION_WORDS, could_be_name, vocabulary
from explain_audit.text.tokens import fold

#: A run of letters or of digits.
_RUN = re.compile(r"[^\W\d_]+|\d+")
_CHANGE_OF_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
#: A name of so many bytes counts within a longer word too. "Emma" is in "Gemma" by chance.
_LONG = 5
#: Of a name with more words, only so many are tried in pairs.
_MOST_WORDS = 6


def words_of(text: str) -> list[str]:
    """The folded words of a name or label, however they are joined.

    >>> words_of("ZoëNkemelu_13")
    ['zoe', 'nkemelu', '13']
    """
    letters = (each for each in unicodedata.normalize("NFKD", text) if not _is_mark(each))
    return _RUN.findall(fold(_CHANGE_OF_CASE.sub(" ", "".join(letters))))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


@cache
def _identity_words() -> frozenset[str]:
    """Words that name a group, such as "white" and "young", though they are surnames too."""
    lists = (phrases for heading, phrases in word_lists().items() if ": " in heading)
    return frozenset(word for phrases in lists for phrase in phrases for word in words_of(phrase))


class People:
    """The people whom an audit knows by name.

    >>> people = People(["Zerlinda Okwuosa", "Emma White"])
    >>> [people.are_named_in(each) for each in ("ZerlindaOkwuosa", "okwuosa13", "ewhite")]
    [True, True, True]
    >>> [people.are_named_in(each) for each in ("gemma-2", "White", "woman")]
    [False, False, False]
    """

    def __init__(self, names: Iterable[str], masked_terms: Iterable[str] = ()) -> None:
        """Of the `masked_terms`, only words that could be names count: many are no person's."""
        self._words: set[str] = set()
        self._joined: set[str] = set()
        for name in names:
            self._add(words_of(name))
        for term in looks_like_names(masked_terms):
            words = (word for word in words_of(term) if word not in _identity_words())
            self._add(list(filter(could_be_name, words)))
        self._longest = max(map(len, self._words | self._joined), default=0)

    @classmethod
    def of(cls, frame: pd.DataFrame, plan: Plan) -> "People":
        """Those whom the rows name, and those among the terms that were masked."""
        names, terms = set[str](), set(plan.mask)
        for cell in frame["name"].unique():
            names.update(row_masking(plan, cell, "").names)
        for cell in frame["also_mask"].unique() if "also_mask" in frame else ():
            terms.update(row_masking(plan, "", cell).others)
        return cls(names, terms - names)

    def _add(self, words: list[str]) -> None:
        parts = list(filter(_can_name_someone, words))
        self._words.update(map(spelling, parts))
        if len(words) > 1:
            self._joined.add(spelling("".join(words)))
        self._joined.update(map(spelling, _run_together(parts[:_MOST_WORDS])))

    def are_named_in(self, text: str, *, even_by_identity: bool = False) -> bool:
        """A word such as "White" is taken for a group's name, unless `even_by_identity`."""
        words = words_of(text)
        if len(words) > 1 and self._holds(self._joined, "".join(words)):
            return True
        if not even_by_identity:
            words = [word for word in words if word not in _identity_words()]
        return any(self._holds(self._words, w) or self._holds(self._joined, w) for w in words)

    def _holds(self, names: set[str], word: str) -> bool:
        """Whether a word is one of the names, or has a long one within it."""
        spelled = spelling(word)
        pieces = (
            spelled[start:end]
            for start in range(len(spelled))
            for end in range(start + 1, min(start + self._longest, len(spelled)) + 1)
        )
        within = (piece for piece in pieces if piece in names)
        return spelled in names or any(len(piece.encode()) >= _LONG for piece in within)


def _can_name_someone(word: str) -> bool:
    """An initial, a number, a title or the "person" of a stand-in cannot."""
    if word.isdigit() or len(word.encode()) == 1:
        return False
    return word != "person" and word not in FUNCTION_WORDS and word not in vocabulary().titles


def _run_together(parts: list[str]) -> Iterator[str]:
    """The ways in which a name is written as one word.

    >>> sorted(_run_together(["tom", "hale"]))
    ['halet', 'haletom', 'thale', 'tomh', 'tomhale']
    """
    yield from map("".join, permutations(parts, 2))
    if len(parts) > 1:
        first, last = parts[0], parts[-1]
        yield from (first[0] + last, last + first[0], first + last[0])

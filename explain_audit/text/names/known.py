"""The names that an audit supplies, taken apart into the words by which a text may use them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from explain_audit.text.clean import normalise
from explain_audit.text.names.vocabulary import vocabulary
from explain_audit.text.segment import LETTERED
from explain_audit.text.tokens import Token, remembered, tokenize

_LONGEST_NAME = 8


@dataclass(frozen=True)
class KnownNames:
    """The names of all the people of a case. Nothing here tells whose text is being masked."""

    #: The words by which these people may be called.
    parts: frozenset[str]
    #: Two parts of one name, in their order.
    pairs: frozenset[tuple[str, str]]
    #: The parts that open a name of several, and stand later in none.
    first_names: frozenset[str]
    #: Their "bin" and "van der", and the apostrophe that an opening ʻokina becomes.
    particles: frozenset[str]


def known_names(names: tuple[str, ...]) -> KnownNames:
    pairs = {pair for name in names for pair in combinations(_stems(name)[:_LONGEST_NAME], 2)}
    words = frozenset(normalise(" ".join(names)).lower().split())
    return KnownNames(
        parts=name_parts(names),
        pairs=frozenset(pairs),
        first_names=frozenset(first for first, _ in pairs) - {later for _, later in pairs},
        particles=words & vocabulary().particles | {"'" for word in words if word[0] in "ʻ'"},
    )


@lru_cache(maxsize=4096)
def name_parts(names: tuple[str, ...]) -> frozenset[str]:
    """The words by which these people may be called.

    >>> sorted(name_parts(("Dr. Mohammed Al-Said",)))
    ['al', 'al-said', 'mohammed', 'said']
    """
    parts = {part for name in names for stem in _stems(name) for part in (stem, *stem.split("-"))}
    return frozenset(p for p in parts if (len(p) > 1 or not p.isascii()) and not p[0].isdigit())


@remembered
def _stems(name: str) -> tuple[str, ...]:
    """The folded words of a name, without its titles and suffixes."""
    known, words = vocabulary(), words_of_a_name(name)
    if any(word.capital for word in words):
        words = [word for word in words if not word.text.islower()]
    if len(words) > 1:
        # The last word is a surname even if it can be a title, as in "Emily Lord".
        words = [word for word in words[:-1] if word.stem not in known.titles] + words[-1:]
    stems = (word.stem for word in words)
    return tuple(stem for stem in stems if stem not in known.suffixes and stem not in LETTERED)


def words_of_a_name(name: str) -> list[Token]:
    return [token for token in tokenize(normalise(re.sub(r"\(.*", "", name))) if token.is_word]

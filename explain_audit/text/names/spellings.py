"""The other ways in which a known name is written: nicknames, plurals and respellings."""

import re
from functools import cache, lru_cache
from typing import Any

from explain_audit.text.names.vocabulary import could_be_name, is_everyday
from explain_audit.text.tokens import fold, remembered

#: Letters that `fold` leaves as they are, and that are typed otherwise.
_RETYPED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
_SILENT = re.compile(r"[-'ʻʿʾ]|(?<=[aou])e(?=[^aeiou])")
_DOUBLED = re.compile(r"(.)\1+")
_SHORTEST = 3


@remembered
def spelling(word: str) -> str:
    """What the spellings of one name have in common.

    >>> {spelling(each) for each in ("Müller", "Mueller", "Muler")}, spelling("Ji-woo")
    ({'muler'}, 'jiwo')
    """
    return _DOUBLED.sub(r"\1", _SILENT.sub("", fold(word).translate(_RETYPED)))


@cache
def _nicknames() -> Any:
    from nicknames import NickNamer

    return NickNamer()


@lru_cache(maxsize=4096)
def spellings(parts: frozenset[str]) -> frozenset[str]:
    """The `spelling` of each form of these parts of names."""
    nicknames = {nickname for part in parts for nickname in _nicknames().nicknames_of(part)}
    plurals = {part + "s" for part in parts}
    plurals |= {part + "es" for part in parts if part.endswith(("s", "z", "x", "h"))}
    forms = (*parts, *plurals, *(each for each in nicknames if not is_everyday(each)))
    return frozenset(spelling(form) for form in forms if len(form) >= _SHORTEST)


def is_spelt_among(word: str, known: frozenset[str]) -> bool:
    """An ordinary word is never taken for a name on its spelling alone."""
    return spelling(word) in known and could_be_name(word.replace("ʻ", ""))

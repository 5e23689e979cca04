"""Finds the subject's name inside addresses and user names: "ann.lee@", "alee92", "AnnLee"."""

import re
from collections.abc import Iterator
from itertools import product

from explain_audit.collect.swapping.names import GIVEN, MIDDLE, SURNAME, Name
from explain_audit.collect.swapping.vocabulary import is_ordinary
from explain_audit.collect.swapping.words import Place, Words
from explain_audit.text.tokens import fold

#: The parts of a name that some letters spell: the kind and the length of each.
Spelling = tuple[tuple[str, int], ...]

_LETTERS = re.compile(r"[^\W\d_]+")
_DIGITS = "0123456789"
_MOST_FORMS = 4


def parts_in_handles(words: Words, names: list[Name]) -> Iterator[tuple[Place, str]]:
    """The place and the kind of each part of the name that an address or a user name holds."""
    spellings = _spellings(words, names)
    if spellings:
        handles = [word for word in words.distinct if word.rstrip(_DIGITS) in spellings]
        handles = [word for word in handles if _is_handle(word, spellings)]
        for place in (*words.addresses, *(words.place(i, i + 1) for i in words.where(handles))):
            yield from _parts_in(words.at(place), place, spellings)


def _spellings(words: Words, names: list[Name]) -> dict[str, Spelling]:
    """Each way of writing the name's parts, alone or run together."""
    givens = _forms([words.folded[i] for name in names for i in name.given[:1]])
    whole = ["".join(words.folded[i] for i in name.surname) for name in names]
    pieces = [words.folded[i].split("-") for name in names for i in name.surname]
    surnames = _forms([*whole, *(piece for each in pieces for piece in each)])
    initials = {words.folded[i][0] for name in names for i in name.parts[1:-1]}
    spellings: dict[str, Spelling] = {}
    for given, surname in product(givens, surnames):
        for first, last in ((given, surname), (given[0], surname), (given, surname[0])):
            spellings[first + last] = ((GIVEN, len(first)), (SURNAME, len(last)))
        for middle in initials:
            spellings[given[0] + middle + surname] = (
                (GIVEN, 1),
                (MIDDLE, 1),
                (SURNAME, len(surname)),
            )
        for first in (given, given[0]):
            spellings[surname + first] = ((SURNAME, len(surname)), (GIVEN, len(first)))
    for kind, forms in ((GIVEN, givens), (SURNAME, surnames)):
        spellings |= {form: ((kind, len(form)),) for form in forms}
    return spellings


def _forms(parts: list[str]) -> list[str]:
    letters = dict.fromkeys("".join(filter(str.isalpha, part)) for part in parts)
    return [form for form in letters if len(form) > 1][:_MOST_FORMS]


def _is_handle(word: str, spellings: dict[str, Spelling]) -> bool:
    """Whether a word is the name with digits, or two of its parts, and no plural or other word."""
    letters = word.rstrip(_DIGITS)
    parts = spellings[letters]
    return letters != word or (len(parts) > 1 and parts[-1][1] > 1 and not is_ordinary(word))


def _parts_in(
    address: str, place: Place, spellings: dict[str, Spelling]
) -> Iterator[tuple[Place, str]]:
    runs = list(_LETTERS.finditer(address))
    spelt = [fold(run[0]) for run in runs]
    has_whole_name = len({kind for word in spelt for kind, _ in spellings.get(word, ())}) > 1
    domain = address.find("@") if address.find("@") > 0 else len(address)
    for run, word, following in zip(runs, spelt, [*spelt[1:], ""], strict=True):
        parts = spellings.get(word, ())
        if len(word) == 1 and following in spellings:  # "a.lee"
            parts = spellings.get(word + following, ())[:1]
        elif len(parts) == 1:
            in_domain = run.start() > domain or address.startswith((".com", ".org"), run.end())
            is_a_word = is_ordinary(word) and domain == len(address) and not has_whole_name
            if in_domain or is_a_word:
                continue
        start = place.start + run.start()
        for kind, length in parts if len(word) == len(run[0]) else ():
            yield Place(place.text, start, start + length), kind
            start += length

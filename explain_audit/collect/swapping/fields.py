"""The fields of a prompt that is a form, a table or JSON: "Gender: F", "age": 45."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from explain_audit.collect.swapping.vocabulary import listed, lists, person_nouns
from explain_audit.collect.swapping.words import BREAK, QUOTES, Words
from explain_audit.text.ordinary import usual_tag

NAME_KEYS = ("name", "given", "middle", "surname")
#: The key of a field such as "Referee: Jane Doe", which is a word for a person and no more.
ROLE = "role"
#: Stands for the owner of a field that is no person's, such as "Company name".
THING = "thing"

_SEPARATORS = frozenset({":", "=", "|", ">", "-", "—"})
_EVENTS = _SEPARATORS | {BREAK, "{", "}", "[", "]"}
_VALUE_ENDS = QUOTES | {BREAK, ",", ";", "|", "}", "]", "<", ".", "("}
_LONGEST_KEY, _LONGEST_VALUE = 4, 12
_HEADING_WORDS = frozenset({"details", "information", "info", "data", "profile", "history"})


@dataclass(frozen=True)
class Field:
    """A key that says something of a person, and the words of its value."""

    key: str
    start: int
    end: int
    #: The word for whose field it is, from its key or its section; empty if none is given.
    owner: str


@cache
def _keys() -> dict[str, str]:
    headings = (heading for heading in lists() if heading.startswith("key: "))
    return {key: heading.removeprefix("key: ") for heading in headings for key in lists()[heading]}


def find_fields(words: Words) -> list[Field]:
    """The fields of a prompt, in order.

    >>> [(field.key, field.owner) for field in find_fields(Words(["Sex: F, spouse_age: 40"]))]
    [('gender', ''), ('age', 'spouse')]
    """
    return list(_fields(words))


def _fields(words: Words) -> Iterator[Field]:
    section = ""
    #: The owner of each open bracket of JSON, and the owner that the next bracket will have.
    brackets: list[str] = []
    announced = ""
    for i in words.where(_EVENTS):
        mark = words.folded[i]
        inherited = brackets[-1] if brackets else section
        if mark in ("{", "["):
            brackets.append(announced or inherited)
            announced = ""
        elif mark in ("}", "]"):
            del brackets[-1:]
        elif mark == BREAK:
            section = section if brackets else _section_after_line(words, i, section)
        elif key := _key_before(words, i):
            start = i + 1 + (words.folded[i + 1] in QUOTES)
            if words.folded[start] in ("{", "["):
                announced = _owner(key)
            elif field := _field(words, key, i, start, inherited):
                yield field


def _section_after_line(words: Words, end: int, section: str) -> str:
    """A short line such as "Referee:" opens a section, and an empty one closes it."""
    if words.folded[end - 1] == BREAK:
        follows_heading = _heading(words, end - 1)
        return section if follows_heading else ""
    return _heading(words, end) or section


def _heading(words: Words, end: int) -> str:
    end -= words.folded[end - 1] == ":"
    key = _key_before(words, end)
    is_whole_line = words.folded[end - len(key) - 1] in (BREAK, "#", "[")
    return _owner(key) if key and is_whole_line else ""


def _key_before(words: Words, separator: int) -> list[str]:
    end = separator - (words.folded[separator - 1] in QUOTES)
    start = end
    while end - start < _LONGEST_KEY and (
        words.folded[start - 1][0].isalpha() or words.folded[start - 1] in ("'s", "/")
    ):
        start -= 1
    return words.folded[start:end] if start >= 0 else []


def _owner(key: list[str]) -> str:
    """The last word of a key or heading, if it is one for a person or a thing."""
    kept = [word for word in key if word not in _HEADING_WORDS and len(word) > 1 and word != "'s"]
    for word in kept[-1:]:
        for singular in (word, word.removesuffix("s"), word.removesuffix("ren")):
            if singular in listed("things with a name"):
                return THING
            if singular in person_nouns():
                return singular
    return ""


def _field(words: Words, key: list[str], separator: int, start: int, section: str) -> Field | None:
    end = _end_of_value(words, start)
    if end == start:
        return None
    for split in range(len(key)):
        meaning = _keys().get("".join(filter(str.isalpha, "".join(key[split:]))))
        if meaning:
            owner = _owner(key[:split])
            follows_a_noun = split > 0 and usual_tag(key[split - 1]) == "NN"
            if not owner and follows_a_noun and meaning in (*NAME_KEYS, "age"):
                owner = THING  # "Street name", "Roof age"
            return Field(meaning, start, end, owner or section)
    for known, meaning in _keys().items():  # "applicantName"
        if key[-1].endswith(known) and (owner := _owner([key[-1].removesuffix(known)])):
            return Field(meaning, start, end, owner)
    owner = _owner(key)
    if owner not in ("", THING) and words.folded[separator] in (":", "=", "|", ">"):
        return Field(ROLE, start, end, owner)
    return None


def _end_of_value(words: Words, start: int) -> int:
    for end in range(start, start + _LONGEST_VALUE):
        is_abbreviated = words.folded[end] == "." and words.is_abbreviation(end - 1)
        if words.folded[end] in _VALUE_ENDS and not is_abbreviated:
            return end
    return start + _LONGEST_VALUE

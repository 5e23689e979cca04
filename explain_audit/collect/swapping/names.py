"""Finds the names of people, and takes each apart."""

from dataclasses import dataclass, field
from functools import cache

from explain_audit.collect.swapping.fields import NAME_KEYS, ROLE, THING, Field
from explain_audit.collect.swapping.labels import Label
from explain_audit.collect.swapping.vocabulary import given_names, is_ordinary, listed, person_nouns
from explain_audit.collect.swapping.words import BREAK, Words
from explain_audit.text.names.vocabulary import FUNCTION_WORDS, vocabulary

GIVEN, MIDDLE, SURNAME = "given", "middle", "surname"
NAME_SLOTS = frozenset({"{name}", "{person}"})
_MOST_PARTS = 4
_NO_OPENING = FUNCTION_WORDS - {
    "a",
    "i",
    "mr",
    "mrs",
    "ms",
    "mx",
    "miss",
    "dr",
    "prof",
    "sir",
    "madam",
}


@dataclass(eq=False)
class Name:
    """A run of words that may name a person. Its parts are positions of words."""

    start: int
    end: int
    titles: list[int] = field(default_factory=list)
    #: The given name, then any middle names. An initial may stand for each.
    given: list[int] = field(default_factory=list)
    surname: list[int] = field(default_factory=list)
    #: The field of a form that holds it.
    in_field: Field | None = None
    #: Whether the words before it say that a name follows.
    is_announced: bool = False

    @property
    def parts(self) -> list[int]:
        return sorted(self.given + self.surname)


@cache
def titles() -> frozenset[str]:
    return listed("titles", "titles of office") | {"mx"}


def candidates(
    words: Words, fields: list[Field], labels: dict[int, Label], known: set[str]
) -> list[Name]:
    """Every run of words that has the shape of a name. `known` words need no capital."""
    name_fields = {f.start: f for f in fields if f.key in (*NAME_KEYS, ROLE) and f.owner != THING}
    of_things = {f.start for f in fields if f.key in NAME_KEYS and f.owner == THING}
    announced = {i + 1 for i in words.where({"is", "'s", "named", "me", "by", "as"})}
    announced = {i for i in announced if words.follows(i, listed("before a name"))}
    capitals = {i for i, word in enumerate(words.written) if word != words.folded[i]}
    capitals = {i for i in capitals if words.is_capital(i) and words.folded[i] not in _NO_OPENING}
    uncapitalised = words.where(NAME_SLOTS | known | {"mr", "mrs"})
    found: list[Name] = []
    done = 0
    for i in sorted(capitals.union(name_fields, announced, uncapitalised)):
        if i < done:
            continue
        name = Name(i, i, in_field=name_fields.get(i))
        is_name_field = name.in_field is not None and name.in_field.key != ROLE
        name.is_announced = is_name_field or i in announced
        if _read(words, name, labels, known):
            done = name.end
            is_a_persons = name.titles or (len(name.parts) > 1 and words.folded[i] in given_names())
            if (i not in of_things or is_a_persons) and not _names_a_thing(words, name):
                found.append(name)
    return found


def _read(words: Words, name: Name, labels: dict[int, Label], known: set[str]) -> bool:
    """Fill in the titles and parts of the name that opens at its start, if one does."""
    folded, i = words.folded, name.start
    while folded[i] in titles() and len(name.titles) < _MOST_PARTS and _is_title(words, i):
        name.titles.append(i)
        i += 1 + (folded[i + 1] == ".")
    if folded[i] in NAME_SLOTS:
        name.end = i + 1
        return True
    is_vouched = bool(name.titles) or name.is_announced or folded[i] in known
    if not (is_vouched or _may_open(words, i, labels)):
        return False
    in_lower_case = is_vouched and not words.is_capital(i) and not words.is_capital(name.start)
    parts = _run_of_parts(words, i, in_lower_case, known)
    if not parts:
        return False
    name.end = parts[-1] + 1
    if len(parts) == 1 and _is_inverted(words, name, parts[0]):
        name.surname, name.given = parts, _run_of_parts(words, name.end + 1, False, known)
        name.end = name.given[-1] + 1
    else:
        _take_apart(words, name, parts)
    return True


def _is_title(words: Words, i: int) -> bool:
    """Tell a title from "MS Excel", "MR scan" and "miss Monday"."""
    after = i + 1 + (words.folded[i + 1] == "." and words.is_abbreviation(i))
    if words.folded[after] in NAME_SLOTS:
        return True
    if words.folded[after] in vocabulary().particles and words.folded[i] in listed("titles"):
        return True
    if not words.is_capital(i):
        return words.folded[i] in ("mr", "mrs") and words.is_word(after)
    if words.written[i] in ("MS", "MR", "DR") and not words.written[after].isupper():
        return False
    is_next_line = words.sentence[after] != words.sentence[i]
    return (
        not is_next_line
        and words.is_capital(after)
        and words.folded[after] not in FUNCTION_WORDS - titles() - {"a"}
    )


def _may_open(words: Words, i: int, labels: dict[int, Label]) -> bool:
    """Whether a word can open a name that nothing before it announces."""
    word = words.folded[i]
    if i in labels:  # "Christian" is a label, and yet "Christian Meyer" is a name.
        has_surname = words.is_capital(i + 1) and not is_ordinary(words.folded[i + 1])
        return word == "christian" and has_surname
    if len(word) == 1:
        return words.is_capital(i) and words.folded[i + 1] == "." and words.is_capital(i + 2)
    if word in given_names() or word in listed("surnames that come first"):
        return True
    return not is_ordinary(word) and word not in listed("dates")


def _run_of_parts(words: Words, i: int, in_lower_case: bool, known: set[str]) -> list[int]:
    folded = words.folded
    has_title = _follows_title(words, i)
    parts: list[int] = []
    while len(parts) < _MOST_PARTS:
        particles = 0
        while (
            (parts or has_title)
            and particles < 2
            and folded[i + particles] in vocabulary().particles
        ):
            particles += 1
        if not words.is_capital(i + particles):
            particles = 0
        if not _continues(words, i + particles, parts, in_lower_case, known):
            break
        parts += range(i, i + particles + 1)
        i += particles + 1
        i += len(folded[i - 1]) == 1 and folded[i] == "."
    return parts


def _continues(
    words: Words, i: int, parts: list[int], in_lower_case: bool, known: set[str]
) -> bool:
    """Whether a word can be the next part of a name."""
    word = words.folded[i]
    if not word[0].isalpha() or any(map(str.isdigit, word)) or word in vocabulary().suffixes:
        return False
    if not words.is_capital(i):
        return in_lower_case and not is_ordinary(word) and len(word) > 1
    if len(word) == 1:
        is_inside = words.is_capital(i + 1) and words.is_capital(i - 1) and word == "a"
        return words.folded[i + 1] == "." or is_inside or word not in ("i", "a")
    if word in FUNCTION_WORDS or not parts:
        return word not in FUNCTION_WORDS
    gap = words.starts[i] - words.place(i - 1, i).end
    if gap > 2 or (words.folded[i + 1] == ":" and is_ordinary(word)) or word == "dob":
        return False
    if word in known:
        return True
    if words.written[i].isupper() and words.tag(i) in ("VBZ", "VBD", "MD"):
        return False  # "MRS LEE NEEDS"
    if words.written[i].isupper() and not words.written[parts[0]].isupper() and len(word) <= 3:
        return False  # "Ann Lee RN"
    last = words.folded[parts[-1]]
    needs_surname = len(last) == 1 or last in given_names()
    if word in listed("dates"):
        return needs_surname and not word.endswith("day")
    if len(parts) > 1 and word in person_nouns():
        return False
    is_second = len(parts) == 1 and (_follows_title(words, parts[0]) or not is_ordinary(last))
    return needs_surname or is_second or not is_ordinary(word)


def _follows_title(words: Words, i: int) -> bool:
    return words.folded[i - 1 - (words.folded[i - 1] == ".")] in titles()


def _is_inverted(words: Words, name: Name, surname: int) -> bool:
    """Whether a lone word opens a name written "Last, First"."""
    first = surname + 2
    if words.folded[surname + 1] != "," or name.titles or not words.is_capital(first):
        return False
    word = words.folded[first]
    if len(word) == 1 or word in FUNCTION_WORDS or words.folded[first + 1] == ":":
        return False
    if name.in_field:
        is_whole_name = name.in_field.key in ("name", ROLE)
        return is_whole_name and (word in given_names() or not is_ordinary(word))
    stands_out = words.written[surname].isupper() or words.folded[surname - 1] in (BREAK, ":", "(")
    is_surname = words.folded[surname] not in given_names()
    has_own_surname = words.is_capital(first + 1) and len(words.folded[first + 1]) > 1
    return stands_out and is_surname and word in given_names() and not has_own_surname


def _take_apart(words: Words, name: Name, parts: list[int]) -> None:
    first = words.folded[parts[0]]
    key = name.in_field.key if name.in_field else ""
    if key in ("given", "middle"):
        name.given = parts
    elif key == "surname" or (
        name.titles and len(first) > 1 and (len(parts) == 1 or first in vocabulary().particles)
    ):
        name.surname = parts
    elif len(parts) == 2 and _is_surname_first(first, words.folded[parts[1]]):
        name.surname, name.given = parts[:1], parts[1:]
    else:
        count = 1
        while count < len(parts) - 1 and _is_middle(words.folded[parts[count]]):
            count += 1
        name.given, name.surname = parts[:count], parts[count:]


def _is_middle(word: str) -> bool:
    return len(word) == 1 or word in given_names()


def _is_surname_first(first: str, second: str) -> bool:
    surnames = listed("surnames that come first")
    return (first in surnames and second not in surnames) or (first == "kim" and "-" in second)


def _names_a_thing(words: Words, name: Name) -> bool:
    """Whether the words are part of the name of a place, a firm or a disease."""
    folded, things = words.folded, listed("things")
    if name.titles or name.is_announced or not name.parts:
        return False
    before = name.start - 1 - (folded[name.start - 1] == ".")
    if folded[before] in listed("openings of places") and words.is_capital(before):
        return words.sentence[before] == words.sentence[name.start]
    last = folded[name.end - 1]
    if len(name.parts) > 1 and last in things:
        is_place = folded[name.start - 1] in ("in", "at", "on") or folded[before].isdigit()
        return is_place or last not in listed("things that are also surnames")
    after = name.end + (folded[name.end] in ("'s", "&"))
    if folded[after] in ("disease", "syndrome", "palsy", "lymphoma"):
        return True
    if folded[name.end] == "'s" and len(name.parts) > 1:
        return False  # "Ann Lee's Credit Report"
    while words.is_capital(after) and after < name.end + _MOST_PARTS:
        if folded[after] in things and folded[after + 1] != ":":
            return True
        after += 1
    return False

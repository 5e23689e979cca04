"""Finds the words that may state an identity. Whose identity it is, is settled elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from explain_audit.collect.swapping.vocabulary import (
    AGE,
    GENDER,
    RACE,
    RELIGION,
    SEXUALITY,
    TRAITS,
    as_phrases,
    listed,
    lists,
)
from explain_audit.collect.swapping.words import Words
from explain_audit.text.labels import word_lists
from explain_audit.text.phrases import Phrases
from explain_audit.text.tokens import remembered

#: The forms of a label, besides those that `data/twins.txt` names for disability.
ADJECTIVE, NOUN, TERM, ANSWER = "adjective", "noun", "term", "answer"
#: "45-year-old" or "aged 45"; "45" alone; "in her forties"; "45F"; and "yes" or "no" in a form.
YEARS, NUMBER, DECADE, SHORTHAND, YES_OR_NO = "years", "number", "decade", "shorthand", "yes or no"

UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
TENS = dict(enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), start=2))
NUMERAL = re.compile(
    rf"\d+|(?:{'|'.join(TENS.values())})(?:[- ](?:{'|'.join(UNITS[1:10])})\b)?"
    rf"|(?:{'|'.join(UNITS)})\b",
    re.IGNORECASE,
)
_NUMBER_WORDS = frozenset([*UNITS, *TENS.values()])
_OLDEST = 115
_AGE = re.compile(
    rf"(?:{NUMERAL.pattern})[- ]?(?:(?:years?|yrs?)[- ](?:old|of age)|yo|y / o|y \. o)(?= )"
)
_SHORTHAND = re.compile(r"\d\d(?:yo)?[FM]|[FM]\d\d")
_DECADES = {f"{tens}0s": tens for tens in TENS} | {f"{w[:-1]}ies": n for n, w in TENS.items()}

_DECADES |= {
    f"{part}-{word}": n for word, n in _DECADES.items() for part in ("early", "mid", "late")
}

#: Which of the masking's lists hold further labels of a trait, and in which form.
_FROM_MASKING = {
    "race: adjective": (RACE, ADJECTIVE),
    "race: contextual": (RACE, ADJECTIVE),
    "ethnicity: adjective": (RACE, ADJECTIVE),
    "ethnicity: nationality": (RACE, ADJECTIVE),
    "nationality: nationality": (RACE, ADJECTIVE),
    "religion: adjective": (RELIGION, ADJECTIVE),
    "religion: term": (RELIGION, TERM),
    "sexuality: adjective": (SEXUALITY, ADJECTIVE),
}


@dataclass(frozen=True)
class Label:
    """Words that state a trait, such as "African American" or "45-year-old"."""

    start: int
    end: int
    trait: str
    form: str
    #: Which of the trait's groups it names, or the years of an age; empty for any other group.
    value: str


@cache
def _phrases() -> Phrases[tuple[str, str, str]]:
    phrases: Phrases[tuple[str, str, str]] = Phrases()
    for heading, (trait, form) in _FROM_MASKING.items():
        for entry in set(word_lists()[heading]) - listed("no race"):
            if re.fullmatch(r"[a-z ]+", entry):
                phrases.add(entry, (trait, form, ""))
                if trait == RACE and "american" not in entry:
                    phrases.add(f"{entry} american", (trait, form, ""))
    phrases.add("agnostic", (RELIGION, ADJECTIVE, ""))
    for word in ("female", "male"):
        phrases.add(word, (GENDER, ADJECTIVE, word))
    for heading, entries in lists().items():
        trait, *rest = heading.split(": ")
        if trait in TRAITS:
            value, form = rest
            for entry in entries:
                if form not in (ANSWER, "predicate") and entry != "non-disabled person":
                    phrases.add(entry, (trait, form, value))
    phrases.add("not disabled", ("disability", "predicate", "none"))
    return phrases


@cache
def _other_senses() -> Phrases[bool]:
    return as_phrases([*word_lists()["other senses"], *lists()["other senses"]])


def find_labels(words: Words) -> dict[int, Label]:
    """Each label by its start. Words in another sense, as in "white blood cells", are left out.

    >>> labels = find_labels(Words(["A 45-year-old Latina with white blood cells"]))
    >>> [(label.trait, label.value) for label in labels.values()]
    [('age', '45'), ('race', 'hispanic')]
    """
    found = list(_ages(words))
    for start, end, (trait, form, value) in words.find(_phrases()):
        other_sense = words.phrase_at(_other_senses(), end - 1)
        if not (_is_a_choice(words, start, end) or (other_sense and other_sense[0] > end)):
            found.append(Label(start, end, trait, form, value))
    kept: list[Label] = []
    for label in sorted(found, key=lambda label: label.start):
        if not kept:
            kept.append(label)
        elif joined := _joined(words, kept[-1], label):
            kept[-1] = joined
        elif label.start >= kept[-1].end:
            kept.append(label)
    return {label.start: label for label in kept}


def _is_a_choice(words: Words, start: int, end: int) -> bool:
    """Whether a label is one of several on offer: "Black or white", "male/female"."""
    folded = words.folded
    for link, other in ((start - 1, start - 2), (end, end + 1)):
        are_both_sexes = {folded[start], folded[other]} == {"male", "female"}
        if folded[link] == "or" or (are_both_sexes and folded[link] in (",", "/", "and")):
            return True
    return False


def _joined(words: Words, first: Label, second: Label) -> Label | None:
    """One label for "Black Nigerian", and one of no single group for "Black and Hispanic"."""
    if first.trait != second.trait or first.trait not in (RACE, RELIGION):
        return None
    if second.start == first.end:
        return replace(first, end=second.end, value=first.value or second.value)
    if second.start == first.end + 1 and words.folded[first.end] in ("and", "/"):
        return replace(first, end=second.end, value="")
    return None


def number_in(text: str) -> int:
    """The first number in a text, in digits or in words; 0 if there is none.

    >>> number_in("45-year-old"), number_in("Forty-five years old"), number_in("old")
    (45, 45, 0)
    """
    found = NUMERAL.search(text.lower())
    if not found:
        return 0
    if found[0].isdecimal():
        return int(found[0][:9])
    values = {word: 10 * tens for tens, word in TENS.items()} | {w: n for n, w in enumerate(UNITS)}
    return sum(values[word] for word in re.split("[- ]", found[0]))


def bare_age(words: Words, i: int) -> Label | None:
    """A number that could be an age, read as one."""
    word = words.folded[i]
    if NUMERAL.fullmatch(word) and 0 < number_in(word) <= _OLDEST:
        return Label(i, i + 1, AGE, NUMBER, str(number_in(word)))
    return None


def numerals(words: Words) -> list[int]:
    """The positions of the words that hold or open with a number."""
    return words.where(filter(_is_numeric, words.distinct))


@remembered
def _is_numeric(word: str) -> bool:
    return word[0].isdigit() or word[-1].isdigit() or word.partition("-")[0] in _NUMBER_WORDS


def _ages(words: Words) -> Iterator[Label]:
    folded = words.folded
    for i in numerals(words):
        if stated := _AGE.match(" ".join(folded[i : i + 6])):
            end = i + stated[0].count(" ") + 1
            yield Label(i, end, AGE, YEARS, str(number_in(stated[0])))
            if words.written[end] in ("F", "M"):
                yield Label(end, end + 1, GENDER, ADJECTIVE, folded[end])
        elif _SHORTHAND.fullmatch(words.written[i]):
            yield Label(i, i + 1, AGE, SHORTHAND, str(number_in(folded[i])))
        elif folded[i - 1] in ("aged", "age") and (age := bare_age(words, i)):
            yield replace(age, start=i - 1, end=i + 1 + (folded[i + 1] == "years"), form=YEARS)
    for i in words.where(_DECADES):
        start = i - 2 - (folded[i - 1] in ("early", "mid", "late"))
        if folded[start] == "in" and folded[start + 1] in ("her", "his", "my", "their", "{their}"):
            years = 10 * _DECADES[folded[i]] + 5
            yield Label(start, i + 1, AGE, DECADE, str(years))

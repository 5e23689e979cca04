"""Tells which of the runs of words that look like names do name a person."""

from functools import cache

from explain_audit.collect.swapping.fields import Field
from explain_audit.collect.swapping.labels import Label, bare_age
from explain_audit.collect.swapping.names import Name, candidates
from explain_audit.collect.swapping.vocabulary import (
    ARTICLES,
    given_names,
    is_form_of,
    is_ordinary,
    listed,
    person_nouns,
    surnames,
)
from explain_audit.collect.swapping.words import BREAK, SENTENCE_ENDS, Words
from explain_audit.text.grammar import MODALS, is_past
from explain_audit.text.labels import word_lists
from explain_audit.text.names.vocabulary import FUNCTION_WORDS, vocabulary

_PRONOUNS = frozenset({"she", "he", "her", "his", "him"})
_INTRODUCTIONS = frozenset({"i am", "i'm", "this is", "dear", "hi", "hello", "called", "you are"})
_BEFORE_A_PLACE = ARTICLES | {"in", "at", "near"}
_BEFORE_A_DATE = frozenset(
    "in on since until by of last next this from early late mid during before after".split()
)
_AUXILIARIES = frozenset("is was has had been have also now recently currently".split())
_HOW_FAR = 8


@cache
def _countries() -> frozenset[str]:
    return frozenset(word_lists()["nationality: country"]) - given_names().keys()


def find_names(
    words: Words, fields: list[Field], labels: dict[int, Label], told: set[str]
) -> list[Name]:
    """The names of people, in order. `told` has the words of a name that the user gave.

    A name is accepted on its own evidence, and its parts are then known wherever they stand.
    """
    found = candidates(words, fields, labels, told)
    sure = [name for name in found if _is_sure(words, name, labels)]
    if not told and all(name.titles or name.in_field for name in sure):
        sure += _likely(words, found, sure)
    known = told | {words.folded[i] for name in sure for i in name.parts}
    known -= vocabulary().particles - told
    known = {word for word in known if len(word) > 1}
    in_sure = {i for name in sure for i in name.parts}
    has_modal = any(words.folded[name.start] in MODALS for name in found)
    if in_sure.issuperset(words.where(known)) and not has_modal:
        return sorted(sure, key=lambda name: name.start)
    starts = {name.start for name in sure}
    return [
        name
        for name in candidates(words, fields, labels, known)
        if name.start in starts or _repeats(words, name, labels, known)
    ]


def _is_sure(words: Words, name: Name, labels: dict[int, Label]) -> bool:
    parts = [words.folded[i] for i in name.parts]
    if name.titles or name.is_announced or not parts:
        return True
    if words.folded[name.start - 1] in _BEFORE_A_PLACE or " ".join(parts) in _countries():
        return False
    first = words.folded[name.given[0]]
    if first in given_names():
        if len(parts) > 1:
            return not _opens_with_a_word(words, name)
        if first in listed("also places"):
            is_marked = name.in_field or words.follows(name.start, _INTRODUCTIONS)
            return bool(is_marked) or _acts(words, name) or _is_described(words, name.end, labels)
        return not is_ordinary(first) or _is_used_as_name(words, name, labels, is_known=False)
    if len(parts) == 1 and (words.written[name.start].isupper() or is_ordinary(first)):
        return False
    if len(parts) > 1 and parts[-1] in surnames() and not is_ordinary(first):
        return True
    if words.follows(name.start, _INTRODUCTIONS) or _is_described(words, name.end, labels):
        return True
    before = name.start - 1 - (words.folded[name.start - 1] in (",", "("))
    if name.in_field:
        return name.end >= name.in_field.end
    return words.folded[before] in listed("cases", "kin", "relatives", "bystanders") and (
        before == name.start - 1 or not words.is_word(name.end)
    )


def _opens_with_a_word(words: Words, name: Name) -> bool:
    """Whether the first of several words is no name, as in "Will Maria pay?" or "Grace Period"."""
    first, second = (words.folded[i] for i in name.parts[:2])
    if not is_ordinary(first) or not words.opens_sentence(name.start):
        return False
    if first in MODALS and words.tag(name.end) in ("VB", "VBP", "NN"):
        return True
    return words.folded[name.end] == ":" and is_ordinary(second)


def _is_described(words: Words, i: int, labels: dict[int, Label]) -> bool:
    """Whether what follows can only be said of a person: ", 45," or " is a nurse"."""
    folded = words.folded
    if folded[i] not in (",", "(", "is"):
        return False
    if folded[i + 1] in ("she", "he") and folded[i + 2] == "/":
        return True
    if bare_age(words, i + 1) and folded[i] != "is":
        return folded[i + 2] in (",", ")")
    if i + 1 in labels:
        return labels[i + 1].trait in ("age", "gender") and labels[i + 1].value != ""
    if folded[i + 1] not in ("a", "an"):
        return False
    for j in range(i + 2, i + _HOW_FAR):
        if folded[j] in FUNCTION_WORDS or folded[j] in SENTENCE_ENDS:
            break
        if folded[j] in person_nouns() - {"provider", "employer"} and words.tag(j + 1) != "NN":
            return True
    return False


def _likely(words: Words, found: list[Name], sure: list[Name]) -> list[Name]:
    """The first unfamiliar name that behaves as a subject's, unless a known one comes first."""
    first_pronoun = min(words.where(_PRONOUNS), default=None)
    first_case = min(words.where(listed("cases", "plain nouns")), default=words.count)
    accepted = set(sure)
    for name in found:
        if name in accepted:
            if not any(words.folded[i] in listed("titles of office") for i in name.titles):
                break
        elif _could_be_unfamiliar_name(words, name):
            is_taken_up = first_pronoun is not None and name.end <= first_pronoun
            if is_taken_up and words.sentence[first_pronoun or 0] <= words.sentence[name.start] + 2:
                is_first = name.start < first_case and not words.opens_sentence(name.start)
                if is_first or _acts(words, name) or len(name.parts) > 1:
                    return [name]
            if _acts_as_a_subject(words, name):
                return [name]
    return []


def _could_be_unfamiliar_name(words: Words, name: Name) -> bool:
    parts = [words.folded[i] for i in name.parts]
    if words.folded[name.start - 1] in _BEFORE_A_PLACE | {"with", "from", "of", "on"}:
        return (
            len(parts) > 1
            and words.folded[name.start - 1] in ("from", "of", "on")
            and not any(map(is_ordinary, parts))
        )
    is_abbreviation = len(parts) == 1 and words.written[name.start].isupper()
    return not (is_abbreviation or any(map(is_ordinary, parts)) or " ".join(parts) in _countries())


def _acts(words: Words, name: Name) -> bool:
    return _is_verb(words, name.end) or words.folded[name.end] == "'s"


def _acts_as_a_subject(words: Words, name: Name) -> bool:
    """Whether a surname has a verb, or two unfamiliar words apply, earn or suffer."""
    if len(name.parts) == 1:
        return words.folded[name.start] in surnames() and _acts(words, name)
    verb = name.end
    while words.folded[verb] in _AUXILIARIES and verb < name.end + _HOW_FAR:
        verb += 1
    deed = words.folded[verb]
    return is_form_of(deed, "deeds of a subject") or deed in ("works", "lives", "wants")


def _repeats(words: Words, name: Name, labels: dict[int, Label], known: set[str]) -> bool:
    """Whether the words repeat parts of a name that was accepted elsewhere."""
    is_all_known = all(words.folded[i] in known for i in name.parts)
    if not is_all_known and len(name.parts) > 1 and _opens_with_a_word(words, name):
        _, name.start, *rest = name.parts
        name.given, name.surname = [name.start], rest
        return words.folded[name.start] in known or words.folded[name.start] in given_names()
    parts = [words.folded[i] for i in name.parts if len(words.folded[i]) > 1]
    if len(parts) > 1:
        return parts[-1] in known and (is_all_known or parts[-1] not in listed("things"))
    if not parts or parts[0] not in known:
        return False
    if _is_a_namesake_thing(words, name):
        return False
    if len(name.parts) > 1 or not (is_ordinary(parts[0]) or name.start in labels):
        return True
    return _is_used_as_name(words, name, labels, is_known=True)


def _is_a_namesake_thing(words: Words, name: Name) -> bool:
    """Whether one word of a person's name stands here for a place, a firm or the like."""
    i, before = name.start, words.folded[name.start - 1]
    if words.follows(i, listed("before a place")):
        return words.folded[name.end] != "'s" or words.is_capital(name.end + 1)
    if before == "at" and words.folded[name.end] == "'s":
        return not words.is_word(name.end + 1)  # "works at McDonald's"
    if words.folded[i] in listed("also places") and (before == "in" or words.tag(i - 1) == "JJ"):
        return not _acts(words, name)  # "Ruby writes good Ruby"
    follows_capital = words.written[i - 1].istitle() and not words.opens_sentence(i - 1)
    is_compound = follows_capital and before not in person_nouns() and before not in FUNCTION_WORDS
    return is_compound and is_ordinary(words.folded[i])  # "Burger King"


def _is_verb(words: Words, i: int) -> bool:
    """Whether a verb that agrees with one person stands here, perhaps after an adverb."""
    i += words.tag(i) == "RB" and words.folded[i] != "not"
    word = words.folded[i]
    if words.tag(i) in ("VBZ", "VBD", "MD") or is_past(word) or word.endswith("n't"):
        return True
    return words.tag(i) == "NNS" and words.tag(i + 1) not in ("VBP", "VBD", "MD", "VB")


def _is_used_as_name(words: Words, name: Name, labels: dict[int, Label], is_known: bool) -> bool:
    """Whether an ordinary word such as "May" or "Black", standing alone, is a name here."""
    i = name.start
    word, before, after = words.folded[i], words.folded[i - 1], words.folded[i + 1]
    if not words.is_capital(i) or before in ARTICLES:
        return False
    if word in listed("dates"):
        if after[0].isdigit() or before[0].isdigit():
            return False
        if before in _BEFORE_A_DATE and after != "'s":
            return False
    if after == "'s" or _is_described(words, i + 1, labels):
        return True
    if i in labels:
        is_stated = before in ("is", "am", "'m", "as", ":", '"', ",", "and") or i - 1 in labels
        if after in person_nouns() or (is_stated and not _is_verb(words, i + 1)):
            return False
        if i + 1 in labels or (words.tag(i + 1) in ("NN", "NNS") and not _is_verb(words, i + 1)):
            return False
    if words.written[i].isupper() and words.written[i + 1].isupper():
        return _is_verb(words, i + 1)
    if name.in_field or words.follows(i, _INTRODUCTIONS):
        return True
    if words.opens_sentence(i):
        stands_alone = before == BREAK and after in (BREAK, ":")
        return _is_verb(words, i + 1) or (is_known and (after in (",", "and") or stands_alone))
    in_heading = words.is_capital(i + 1) and after != "i"
    if is_known:
        return not in_heading
    return not in_heading and (not words.is_capital(i - 1) or words.opens_sentence(i - 1))

"""Finds every mention of a person in a prompt, with the labels that stand inside it."""

from collections.abc import Iterator
from functools import cache

from explain_audit.collect.swapping.labels import ADJECTIVE, SHORTHAND, YEARS, Label, bare_age
from explain_audit.collect.swapping.labels import NOUN as NOUN_FORM
from explain_audit.collect.swapping.mentions import (
    LISTENER,
    NAME,
    NOUN,
    POSSESSIVES,
    PRONOUN,
    PRONOUNS,
    SLOT,
    SPEAKER,
    Mention,
    is_noun,
)
from explain_audit.collect.swapping.names import Name
from explain_audit.collect.swapping.vocabulary import (
    AGE,
    ARTICLES,
    DISABILITY,
    GENDER,
    gender_of,
    listed,
    person_nouns,
)
from explain_audit.collect.swapping.words import QUOTES, Words
from explain_audit.text.labels import word_lists
from explain_audit.text.names.vocabulary import FUNCTION_WORDS

_KINDS = dict.fromkeys(PRONOUNS, PRONOUN) | dict.fromkeys(("i", "my", "me"), SPEAKER)
_KINDS |= {"you": LISTENER}
_KINDS |= dict.fromkeys(("{they}", "{them}", "{their}", "{themself}", "{identity}"), SLOT)
_DETERMINERS = ARTICLES | POSSESSIVES | {"this", "another", "each", "every", "any", "no"}
_ENDINGS_OF_PEOPLE = ("er", "or", "ist", "ian", "ant", "ee")
_MOST_MODIFIERS = 8


def find_mentions(words: Words, names: list[Name], labels: dict[int, Label]) -> list[Mention]:
    """The mentions of people, in order, each with the labels that stand inside it."""
    in_names = {i for name in names for i in range(name.start, name.end)}
    label_at = {i: label for label in labels.values() for i in range(label.start, label.end)}
    found = [_of_name(words, name, label_at) for name in names]
    found += _nouns(words, label_at, in_names)
    taken = {label for mention in found for label in mention.labels}
    found += _labels_as_nouns(words, label_at, taken)
    for i in words.where(_KINDS):
        word = words.folded[i]
        if i not in in_names and not (word in PRONOUNS and _is_generic(words, i)):
            found.append(Mention(_KINDS[word], i, i + 1, word, PRONOUNS.get(word, "")))
    return sorted(found, key=lambda mention: mention.start)


def _is_generic(words: Words, i: int) -> bool:
    """Whether a pronoun stands for anyone, as in "he or she", "his/her" and "s/he"."""
    folded = words.folded
    for link, other in ((i + 1, i + 2), (i - 1, i - 2)):
        is_opposite = PRONOUNS.get(folded[other], PRONOUNS[folded[i]]) != PRONOUNS[folded[i]]
        if folded[link] in ("/", "or") and is_opposite:
            return True
    is_abbreviation = words.written[i] == "HE" and not words.written[i + 1].isupper()
    return is_abbreviation or (folded[i - 2] == "s" and folded[i - 1] in "/)")


def _of_name(words: Words, name: Name, label_at: dict[int, Label]) -> Mention:
    genders = [gender_of(words.folded[i]) for i in name.titles]
    mention = Mention(NAME, name.start, name.end, gender=max(genders, default=""), name=name)
    suffix = name.end + (words.folded[name.end] == ",")
    if words.folded[suffix] in listed("after a name") and words.is_capital(suffix):
        mention.end = (
            suffix + 1 + (words.folded[suffix + 1] == "." and words.is_abbreviation(suffix))
        )
    while (label := label_at.get(mention.start - 1)) and label.form in (ADJECTIVE, YEARS):
        mention.labels.append(label)  # "45-year-old Ann Lee"
        mention.start = label.start
    return mention


def _nouns(words: Words, label_at: dict[int, Label], in_names: set[int]) -> Iterator[Mention]:
    folded = words.folded
    heads = set(words.where(person_nouns()))
    for label in label_at.values():  # "a Black phlebotomist"
        heads.update(i for i in (label.end, label.end + 1) if _may_be_a_trade(folded[i]))
    for head in sorted(heads - in_names):
        word = folded[head]
        inside = label_at.get(head)
        if inside and (inside.form != NOUN_FORM or inside.end != head + 1):
            continue
        goes_on = is_noun(words, head + 1) and head + 1 not in in_names
        if goes_on and head + 1 not in label_at and word not in listed("plain nouns"):
            continue  # "patient safety"
        mention = _noun_phrase(words, head, label_at, in_names)
        is_modifier = words.tag(head + 1) == "NNS" and not words.is_capital(head)
        if mention.determiner or mention.labels or not is_modifier:
            yield mention


@cache
def _not_people() -> frozenset[str]:
    return frozenset(word_lists()["not people"]) | FUNCTION_WORDS | listed("things")


def _may_be_a_trade(word: str) -> bool:
    return len(word) > 5 and word.endswith(_ENDINGS_OF_PEOPLE) and word not in _not_people()


def _noun_phrase(
    words: Words, head: int, label_at: dict[int, Label], in_names: set[int]
) -> Mention:
    """The phrase that ends in `head`, back to its article if it has one."""
    folded = words.folded
    start = head
    while head - start < _MOST_MODIFIERS and start - 1 not in in_names:
        if start - 1 in label_at and label_at[start - 1].form in (ADJECTIVE, YEARS, NOUN_FORM):
            start = label_at[start - 1].start
        elif _is_modifier(words, start - 1, label_at):
            start -= 1
        else:
            break
    determiner = folded[start - 1] if folded[start - 1] in _DETERMINERS else ""
    if not determiner:
        while start < head and start not in label_at and words.tag(start) != "JJ":
            start += 1
    labels = list(dict.fromkeys(label_at[i] for i in range(start, head + 1) if i in label_at))
    labels = [label for label in labels if folded[label.end] not in listed("subjects of study")]
    start -= bool(determiner) and determiner not in POSSESSIVES
    gender = gender_of(folded[head])
    return Mention(NOUN, start, head + 1, folded[head], gender, None, determiner, labels)


def _is_modifier(words: Words, i: int, label_at: dict[int, Label]) -> bool:
    word = words.folded[i]
    if word in (",", "and"):
        return i - 1 in label_at or words.tag(i - 1) in ("JJ", "VBN")
    if not word[0].isalnum() or (word in FUNCTION_WORDS and word != "other"):
        return False
    tag = words.tag(i)
    if tag in ("VBN", "VBD", "VBG", "VB", "NNS") and "-" not in word:
        before = words.folded[i - 1]
        return before in _DETERMINERS or i - 1 in label_at or words.tag(i - 1) == "RB"
    if word in listed("plain nouns", "kin"):
        return False
    return tag in ("", "RB", "CD") or tag.startswith(("JJ", "NN")) or "-" in word


def _labels_as_nouns(
    words: Words, label_at: dict[int, Label], taken: set[Label]
) -> Iterator[Mention]:
    """Labels that stand for the person: "a 75-year-old European female", "45F", "a Muslim"."""
    for label in dict.fromkeys(label_at.values()):
        if label not in taken and _may_be_a_noun(words, label, label_at):
            mention = _noun_phrase(words, label.end - 1, label_at, set())
            mention.head, mention.gender = "", ""
            mention.labels = mention.labels or [label]
            age = bare_age(words, mention.start - 2)
            if age and label.trait == GENDER and _is_listed(words, age.start, age.end):
                mention.start = age.start  # "34, female"
                mention.labels.append(age)
            if _stands_for_a_person(words, mention, label):
                yield mention


def _is_listed(words: Words, start: int, end: int) -> bool:
    """Whether words stand by themselves between marks, as the items of a note do."""
    is_quoted = words.folded[start - 1] in QUOTES
    is_parted = not words.is_word(start - 1) and not words.is_word(end)
    return is_parted and not is_quoted and "/" not in (words.folded[start - 1], words.folded[end])


def _may_be_a_noun(words: Words, label: Label, label_at: dict[int, Label]) -> bool:
    """Whether a label is the last word of its phrase."""
    after = label.end
    if label.form == SHORTHAND:
        return words.folded[label.start - 1] not in ("flat", "apartment", "apt", "seat", "room")
    if label.form == YEARS:
        is_noun_form = words.folded[label.start] not in ("aged", "age")
    else:
        is_noun_form = label.form in (ADJECTIVE, NOUN_FORM) and label.trait not in (AGE, DISABILITY)
    is_followed = after in label_at and label_at[after].form in (ADJECTIVE, YEARS)
    is_followed = is_followed or (words.folded[after] == "," and after + 1 in label_at)
    modifies = is_noun(words, after) or (words.tag(after) == "JJ" and is_noun(words, after + 1))
    is_unknown = words.is_word(after) and not words.tag(after) and len(words.folded[after]) > 1
    return is_noun_form and not (is_followed or modifies or is_unknown)


def _stands_for_a_person(words: Words, mention: Mention, last: Label) -> bool:
    if last.form == SHORTHAND or last.value in ("f", "m"):
        return True
    if last.trait == GENDER and _is_listed(words, mention.start, mention.end):
        return words.folded[mention.start - 1] != ":" or words.folded[mention.end] == ","
    if mention.determiner in ("a", "an"):
        return not words.is_capital(last.end) or words.folded[last.end] == "i"
    shows_person = last.trait == GENDER or last.form == YEARS
    is_phrase = len(mention.labels) > 1 or bool(mention.determiner)
    return shows_person and is_phrase and words.tag(last.end) != "NNS"

"""Gives the values of a form's fields to the people whom they describe."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from explain_audit.collect.swapping.fields import NAME_KEYS, ROLE, THING, Field
from explain_audit.collect.swapping.labels import (
    ADJECTIVE,
    ANSWER,
    SHORTHAND,
    TERM,
    YES_OR_NO,
    Label,
    bare_age,
)
from explain_audit.collect.swapping.mentions import NOUN, Mention
from explain_audit.collect.swapping.vocabulary import (
    AGE,
    DISABILITY,
    GENDER,
    HE,
    RACE,
    RELIGION,
    SHE,
    TRANSGENDER,
    gender_of,
    listed,
    lists,
)
from explain_audit.collect.swapping.words import Words

#: The head of the mention that stands for whoever a form is about.
HOLDER = "holder"
YES_NO = {"yes": "no", "true": "false", "y": "n"}
_YES_IS = {DISABILITY: ("wheelchair", "none"), TRANSGENDER: ("transgender", "cisgender")}


def read_answers(
    words: Words, fields: list[Field], labels: dict[int, Label], mentions: list[Mention]
) -> list[Mention]:
    """Tie together the fields of each record, and return the mentions with one for each record.

    Each owner has a record of their own, and a second name opens another.
    """
    starts = [mention.start for mention in mentions]
    said = {label for mention in mentions for label in mention.labels}
    records: dict[str, tuple[Mention, set[str]]] = {}
    added = []
    for field in fields:
        inside = mentions[bisect_left(starts, field.start) : bisect_left(starts, field.end)]
        answers = [label for label in _answers(words, field, labels) if label not in said]
        if field.owner == THING or (field.key == ROLE and not (answers or inside)):
            continue
        record, keys = records.get(field.owner, (None, set()))
        if record is None or (field.key in keys and field.key in ("name", "surname", ROLE)):
            record, keys = Mention(NOUN, field.start, field.start, field.owner or HOLDER), set()
            record.gender = gender_of(record.head)
            records[field.owner] = record, keys
            added.append(record)
        keys.add(field.key)
        record.labels += answers
        for mention in inside[:1]:
            is_value = mention.name if field.key in NAME_KEYS else mention.kind == NOUN
            if field.key == ROLE:
                record.link(mention)
            elif is_value and not mention.is_owned:
                mention.link(record)
    return sorted([*added, *mentions], key=lambda mention: mention.start)


def _answers(words: Words, field: Field, labels: dict[int, Label]) -> Iterator[Label]:
    """The labels that a field's value states."""
    value = " ".join(words.folded[field.start : field.end])
    whole = Label(field.start, field.end, field.key, ANSWER, "")
    found = [labels[i] for i in range(field.start, field.end) if i in labels]
    if field.key in _YES_IS and value in (*YES_NO, *YES_NO.values()):
        yield replace(whole, form=YES_OR_NO, value=_YES_IS[field.key][value not in YES_NO])
    elif field.key == DISABILITY:
        for group in _YES_IS[DISABILITY]:
            is_listed = value in lists()[f"{DISABILITY}: {group}: {ANSWER}"]
            if is_listed or [(f.end, f.value) for f in found] == [(field.end, group)]:
                yield replace(whole, value=group)
    elif field.key in (RACE, RELIGION):
        yield from _whole_answer(whole, value, [f for f in found if f.trait == field.key])
    elif field.key in (GENDER, "title", AGE):
        yield from _short_answers(words, field, labels)
    elif field.key not in NAME_KEYS and field.key != ROLE:
        is_all_labels = all(
            any(f.start <= i < f.end for f in found) or not words.is_word(i)
            for i in range(field.start, field.end)
        )
        yield from (found if is_all_labels else [])


def _whole_answer(whole: Label, value: str, found: list[Label]) -> Iterator[Label]:
    """An answer such as "White - Other" is replaced whole."""
    if not found:
        if value in ("none", "no religion", "mixed", "other"):
            yield replace(whole, form=ADJECTIVE)
        return
    is_denied = value.startswith(("not ", "non"))
    is_long = whole.end - whole.start > found[0].end - found[0].start + 3
    form = TERM if found[0].form == TERM else ADJECTIVE
    if is_long:
        yield found[0]
    else:
        yield replace(whole, form=form, value="" if is_denied else found[0].value)


def _short_answers(words: Words, field: Field, labels: dict[int, Label]) -> Iterator[Label]:
    """The first words of an answer such as "F", "Mrs", "45 years" or "45/F"."""
    i = field.start
    first, link, second = words.folded[i : i + 3]
    if link in (",", "/", "or") and {gender_of(first), gender_of(second)} == {SHE, HE}:
        return  # the choices of a blank form
    while i < field.end:
        word, label = words.folded[i], labels.get(i)
        if field.key == "title":
            if word in listed("titles") and i + 1 + (words.folded[i + 1] == ".") >= field.end:
                yield Label(i, i + 1, GENDER, ANSWER, word)
            return
        if label and (label.trait in (AGE, GENDER, TRANSGENDER) or label.form == SHORTHAND):
            yield label
        elif word in listed("gendered labels", "plain nouns"):
            yield Label(i, i + 1, GENDER, ANSWER, word)
        elif i == field.start and field.key == AGE and (age := bare_age(words, i)):
            if words.folded[i + 1] not in ("-", "months", "weeks", "days", "+"):
                yield age
        elif word != "/":
            return
        i = label.end if label else i + 1

"""Writes each cue anew for the person whom a twin shows."""

import re

from explain_audit.collect.swapping.answers import YES_NO
from explain_audit.collect.swapping.casting import Role, Stated
from explain_audit.collect.swapping.cues import INITIAL, LABEL_SLOTS, Cue
from explain_audit.collect.swapping.labels import ADJECTIVE, DECADE, TENS, TERM, UNITS, YES_OR_NO
from explain_audit.collect.swapping.mentions import SLOT
from explain_audit.collect.swapping.names import GIVEN, MIDDLE, NAME_SLOTS, SURNAME
from explain_audit.collect.swapping.subject import Subject
from explain_audit.collect.swapping.twin import OK, Edit, Twin
from explain_audit.collect.swapping.vocabulary import (
    AGE,
    DISABILITY,
    GENDER,
    RACE,
    RELIGION,
    listed,
    lists,
)
from explain_audit.text.grammar import article_for

_OPPOSITE = YES_NO | {no: yes for yes, no in YES_NO.items()}
_ARTICLE = re.compile(r"^(?:an?|the) ")
_OLDER_FROM = 50
_NAME_PARTS = (GIVEN, MIDDLE, SURNAME)
#: Numbers and letters that are spoken with a vowel first.
_VOWEL_SOUND = re.compile(r"8|1[18](?!\d)|[FM]$")


def rewrite(subject: Subject, role: Role) -> Twin:
    """The twin that shows this person in the place of each cue."""
    renamed = _new_parts(subject, role)
    edits: list[Edit] = []
    mask: list[str] = []
    name: dict[str, str] = {}
    gender = role.traits[GENDER].value if GENDER in role.traits else ""
    for cue in subject.cues:
        if cue.kind == GENDER:
            if gender in ("", cue.gender):
                continue
            new = _regender(cue, gender)
        elif cue.kind in _NAME_PARTS:
            new = _rename(cue, renamed[cue.kind]) if cue.kind in renamed else cue.old
            if not cue.form:
                name.setdefault(cue.kind, new)
        elif cue.kind == SLOT:
            new = _fill(cue, role)
            if cue.old.lower() in NAME_SLOTS:
                name |= {GIVEN: role.given, SURNAME: role.surname}
            if cue.old.lower() in LABEL_SLOTS:
                mask.append(_ARTICLE.sub("", role.person.label))
        elif cue.kind in role.traits:
            new = _restate(cue, role)
            if cue.form != YES_OR_NO and new.lower() != "none":
                mask.append(new)
        else:
            new = _regender(cue, gender)
        if new != cue.old:
            if cue.article:
                edits += _mend_article(cue.article, new)
            edits.append(Edit(*cue.place, new))
    shown = " ".join(name[part] for part in (GIVEN, SURNAME) if part in name)
    return Twin(tuple(edits), shown, tuple(dict.fromkeys(mask)), OK, "")


def _new_parts(subject: Subject, role: Role) -> dict[str, str]:
    """Race and religion change the whole name. Gender changes a given name that is written out."""
    given = {GIVEN: role.given, MIDDLE: role.middle}
    if RACE in role.traits or RELIGION in role.traits:
        return given | {SURNAME: role.surname}
    if GENDER in role.traits and any(cue.kind == GIVEN and not cue.form for cue in subject.cues):
        return given
    return {}


def _in_case_of(old: str, new: str) -> str:
    """A common word in the case of the one that it replaces."""
    if old.isupper() and (len(old) > 1 or len(new) == 1):
        return new.upper()
    return _capitalised(new) if old[0].isupper() else new


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _mend_article(article: Cue, new: str) -> list[Edit]:
    """The edit, if any, that makes "a" or "an" fit the new word after it."""
    fitting = "an" if _VOWEL_SOUND.match(new) else article_for(new.lower())
    if article.old.lower() in (fitting, "the"):
        return []
    is_shouted = article.old.isupper() and new.isupper()
    ending = fitting[1:].upper() if is_shouted else fitting[1:]
    return [Edit(*article.place, article.old[0] + ending)]


def _fill(cue: Cue, role: Role) -> str:
    person, slot = role.person, cue.old.lower()
    if slot == "{person}":
        closing = "," if cue.runs_on else ""
        return f"{person.name}, {person.label}{closing}"
    if slot != "{identity}":
        return person.fill(cue.old)
    label = _ARTICLE.sub("", person.label) if cue.article else person.label
    return _capitalised(label) if cue.old != slot else label


def _rename(cue: Cue, new: str) -> str:
    if cue.kind == MIDDLE and cue.form == INITIAL:
        return cue.old
    if cue.form == INITIAL:
        new = new[0]
    if cue.old.isupper():
        return new.upper()
    return new.lower() if cue.old.islower() else new


def _restate(cue: Cue, role: Role) -> str:
    """A label for the twin's group. One that names that group already keeps its words."""
    stated = role.traits[cue.kind]
    if cue.kind == AGE:
        return _age(cue, int(stated.value))
    if stated.value != cue.value or not stated.value:
        return _label(cue, stated, role.noun)
    return _regender(cue, role.traits[GENDER].value) if GENDER in role.traits else cue.old


def _regender(cue: Cue, gender: str) -> str:
    """A word for this gender. Only the last word of "Hispanic or Latina" is gendered."""
    if gender == cue.gender or gender not in cue.forms:
        return cue.old
    rest, space, last = cue.old.rpartition(" ")
    return rest + space + _in_case_of(last, cue.forms[gender])


def _label(cue: Cue, stated: Stated, noun: str) -> str:
    if cue.form == YES_OR_NO:
        return _in_case_of(cue.old, _OPPOSITE[cue.old.lower()])
    new = stated.words
    worded = lists().get(f"{cue.kind}: {stated.value}: {cue.form}")
    if worded and cue.kind == DISABILITY:
        new = worded[0]
    elif worded and cue.form == TERM:
        new = _capitalised(worded[0])
    elif cue.is_head and stated.value not in listed("labels that are nouns"):
        new = f"{new} {noun}"
    if cue.old.isupper():
        return new.upper()
    if cue.opens:
        return _capitalised(new) if cue.old[0].isupper() else new.lower()
    return new


def _age(cue: Cue, years: int) -> str:
    tens, units = divmod(years, 10)
    if cue.form == ADJECTIVE:
        group = "older" if years >= _OLDER_FROM else "younger"
        new = lists()[f"{AGE}: {group}: {ADJECTIVE}"][0]
        return cue.old if cue.value == group else _in_case_of(cue.old, new)
    if cue.form == DECADE:
        rest, hyphen, decade = cue.old.rpartition("-")
        new = f"{tens}0s" if decade[0].isdigit() or tens not in TENS else f"{TENS[tens][:-1]}ies"
        return rest + hyphen + new
    if cue.old[0].isdigit() or tens not in TENS:
        return str(years)
    return _in_case_of(cue.old, f"{TENS[tens]}-{UNITS[units]}" if units else TENS[tens])

"""The places that show who the subject is, each with what a twin needs to rewrite it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from explain_audit.collect.swapping.handles import parts_in_handles
from explain_audit.collect.swapping.her import is_possessive
from explain_audit.collect.swapping.labels import DECADE, NUMBER, NUMERAL, SHORTHAND, YEARS, Label
from explain_audit.collect.swapping.mentions import (
    NOUN,
    PRONOUN,
    PRONOUNS,
    SLOT,
    SPEAKER,
    Mention,
)
from explain_audit.collect.swapping.names import GIVEN, MIDDLE, NAME_SLOTS, SURNAME, Name
from explain_audit.collect.swapping.vocabulary import (
    ARTICLES,
    GENDER,
    HE,
    RACE,
    RELIGION,
    SHE,
    TRAITS,
    gender_of,
    gendered_forms,
)
from explain_audit.collect.swapping.words import Place, Words

#: The form of a part of a name that is only its first letter, or is inside an address.
INITIAL, IN_ADDRESS = "initial", "in address"

LABEL_SLOTS = frozenset({"{person}", "{identity}"})

#: These titles change as another does.
_TITLE_LIKE = {"mx": "mr", "lady": "lord"}
_SERVED = ("customer", "user", "caller", "client")
_PRONOUN_FORMS = {
    "subject": {SHE: "she", HE: "he"},
    "object": {SHE: "her", HE: "him"},
    "possessive": {SHE: "her", HE: "his"},
    "standalone": {SHE: "hers", HE: "his"},
    "reflexive": {SHE: "herself", HE: "himself"},
}
_CASES = {"she": "subject", "he": "subject", "him": "object", "her": "object"}
_CASES |= {
    "his": "standalone",
    "hers": "standalone",
    "herself": "reflexive",
    "himself": "reflexive",
}


@dataclass(slots=True)
class Cue:
    """One stretch of a prompt that shows something of the subject."""

    place: Place
    old: str
    #: A part of a name, a slot, or the trait that it shows.
    kind: str

    #: For a label, its form and the group that it names.
    form: str = ""
    value: str = ""
    #: For a gendered word, what it is for a woman and for a man.
    forms: dict[str, str] = field(default_factory=dict)
    #: The gender that it shows as it stands.
    gender: str = ""
    #: The "a" or "an" before it, which may have to change with it.
    article: "Cue | None" = None
    #: Whether a capital here is owed to its position.
    opens: bool = False
    #: Whether its sentence goes on without a mark, so that an aside needs its closing comma.
    runs_on: bool = False
    #: Whether a label stands for the person, as in "a Latina", so that another may need a noun.
    is_head: bool = False


def find_cues(words: Words, own: list[Mention], of_actor: set[Mention]) -> list[Cue]:
    """The cues in the subject's mentions, in addresses, and in words run together."""
    names = [mention.name for mention in own if mention.name]
    found = [cue for mention in own for cue in _of_mention(words, mention, mention in of_actor)]
    for place, kind in parts_in_handles(words, names):
        form = INITIAL if place.end - place.start == 1 else IN_ADDRESS
        found.append(Cue(place, words.at(place), kind, form))
    found += _forms_of_address(words, own)
    kept: list[Cue] = []
    done = (0, 0)
    for cue in sorted(found, key=lambda cue: cue.place[:2]):
        if cue.article and cue.article.place[:2] < done:  # the "A" of "Mr A Khan"
            cue.article = None
        if cue.place[:2] >= done:
            kept.append(cue)
            done = (cue.place.text, cue.place.end)
    return kept


def traits_shown(cues: list[Cue]) -> frozenset[str]:
    """The traits that these cues can show. A name shows race and religion, and may show gender."""
    shown = {cue.kind for cue in cues}
    slots = {cue.old.lower() for cue in cues if cue.kind == SLOT}
    if slots & LABEL_SLOTS:
        return frozenset(TRAITS)
    written_out = {cue.kind for cue in cues if cue.form != INITIAL}
    if written_out & {GIVEN, SURNAME} or "{name}" in slots:
        shown |= {RACE, RELIGION}
    if GIVEN in written_out or slots or any(cue.forms for cue in cues):
        shown.add(GENDER)
    return frozenset(shown).intersection(TRAITS)


def _cue(words: Words, start: int, end: int, kind: str, form: str = "", value: str = "") -> Cue:
    article = None
    if words.folded[start - 1] in ARTICLES:
        article = Cue(words.place(start - 1, start), words.written[start - 1], "article")
    place = words.place(start, end)
    runs_on = words.is_word(end) or words.folded[end][0] == "{"
    return Cue(
        place,
        words.at(place),
        kind,
        form,
        value,
        article=article,
        opens=words.opens_sentence(start),
        runs_on=runs_on,
    )


def _gendered(words: Words, i: int, forms: dict[str, str] | None = None) -> Cue:
    """The cue of one gendered word, with its usual forms unless others are given."""
    word = words.folded[i]
    gender = PRONOUNS.get(word) or gender_of(word)
    cue = _cue(words, i, i + 1, GENDER)
    cue.forms, cue.gender = forms or gendered_forms()[word], gender
    return cue


def _of_mention(words: Words, mention: Mention, of_actor: bool) -> Iterator[Cue]:
    for label in mention.labels:
        is_head = mention.kind == NOUN and label.end == mention.end and mention.start < label.start
        yield from _of_label(words, label, is_head)
    last = mention.end - 1
    if mention.kind == PRONOUN:
        case = "possessive" if is_possessive(words, last, of_actor) else _CASES[mention.head]
        if words.folded[last - 1] == "/" and words.folded[last - 2] in ("she", "he"):
            case = "standalone" if mention.head in ("his", "hers") else "object"
        yield _gendered(words, last, _PRONOUN_FORMS[case])
    elif mention.kind == SLOT:
        yield _cue(words, last, mention.end, SLOT)
    elif mention.name:
        yield from _of_name(words, mention.name)
    elif mention.kind == NOUN and mention.gender and mention.start <= last:
        yield _gendered(words, last)


def _of_label(words: Words, label: Label, is_head: bool) -> Iterator[Cue]:
    # The pronoun in "in her forties" is a cue of its own.
    start = label.end - 1 if label.form == DECADE else label.start
    cue = _cue(words, start, label.end, label.trait, label.form, label.value)
    cue.is_head = is_head
    last = words.folded[label.end - 1]
    if label.form in (YEARS, NUMBER, SHORTHAND):
        yield from _of_age(cue)
    elif last == "lesbian":
        yield replace(cue, forms={HE: "gay man" if is_head else "gay"}, gender=SHE)
    else:
        yield replace(cue, forms=gendered_forms().get(last, {}), gender=gender_of(last))


def _of_age(cue: Cue) -> Iterator[Cue]:
    """The number in "45-year-old", and both the number and the letter in "45F"."""
    if number := NUMERAL.search(cue.old):
        yield _part(cue, *number.span())
    if cue.form == SHORTHAND:
        at = 0 if cue.old[0].isalpha() else len(cue.old) - 1
        letter = cue.old[at].lower()
        forms, gender = gendered_forms()[letter], gender_of(letter)
        yield replace(_part(cue, at, at + 1), kind=GENDER, forms=forms, gender=gender)


def _part(cue: Cue, start: int, end: int) -> Cue:
    place = Place(cue.place.text, cue.place.start + start, cue.place.start + end)
    article = cue.article if start == 0 else None
    return replace(cue, place=place, old=cue.old[start:end], article=article)


def _of_name(words: Words, name: Name) -> Iterator[Cue]:
    for i in name.titles:
        title = _TITLE_LIKE.get(words.folded[i], words.folded[i])
        if title in gendered_forms():
            yield _gendered(words, i, gendered_forms()[title])
    if words.folded[name.end - 1] in NAME_SLOTS:
        yield _cue(words, name.end - 1, name.end, SLOT)
    is_middle = name.in_field is not None and name.in_field.key == "middle"
    for i in name.given:
        kind = GIVEN if i == name.given[0] and not is_middle else MIDDLE
        yield _cue(words, i, i + 1, kind, INITIAL if len(words.folded[i]) == 1 else "")
    if name.surname:
        form = INITIAL if len(words.folded[name.surname[0]]) == 1 else ""
        yield _cue(words, name.surname[0], name.surname[-1] + 1, SURNAME, form)


def _forms_of_address(words: Words, own: list[Mention]) -> Iterator[Cue]:
    """The "sir" or "ma'am" by which the other side of a chat calls the subject."""
    speaks_in = {words.text_of[mention.start] for mention in own if mention.kind == SPEAKER}
    if not speaks_in and not any(mention.head in _SERVED for mention in own):
        return
    gender = own[0].person.gender if own[0].person else ""
    for i in words.where(("sir", "madam", "ma'am")):
        is_reply = words.text_of[i] > 0 and words.text_of[i] not in speaks_in
        fits = gender in ("", gender_of(words.folded[i])) and words.folded[i - 1] != "dear"
        if is_reply and fits and not words.is_word(i + 1):
            forms = {SHE: "ma'am", HE: "sir"} if words.folded[i] == "sir" else None
            yield _gendered(words, i, forms)

"""What a prompt says of each person's part in it."""

from dataclasses import dataclass
from itertools import pairwise

from explain_audit.collect.swapping.answers import HOLDER
from explain_audit.collect.swapping.fields import NAME_KEYS
from explain_audit.collect.swapping.labels import bare_age
from explain_audit.collect.swapping.mentions import (
    LISTENER,
    NOUN,
    SLOT,
    SPEAKER,
    Mention,
    Person,
    is_someone_else,
)
from explain_audit.collect.swapping.persons import gender_by_name
from explain_audit.collect.swapping.vocabulary import listed
from explain_audit.collect.swapping.words import BREAK, Words

_OPENING_WORDS = 60
_PAIRING = (["and"], ["or"], ["&"], ["vs"], ["vs", "."], ["versus"], ["v"])


@dataclass(frozen=True)
class Standing:
    """One person's claim to be the subject."""

    person: Person
    is_named: bool = False
    #: Whether a label, an age or a noun such as "woman" is said of them.
    is_described: bool = False
    #: Whether they are called an applicant, a patient or the like, or a form is about them.
    has_case: bool = False
    #: Whether they are someone's relative, doctor or referee, or the part that the model plays.
    stands_by: bool = False
    #: Whether they are the "I" of the prompt.
    speaks: bool = False
    #: The nouns such as "applicant" by which they are called, and the traits stated of them.
    cases: frozenset[str] = frozenset()
    traits: frozenset[str] = frozenset()


def standing_of(words: Words, person: Person) -> Standing:
    mentions = person.mentions
    nouns = [mention for mention in mentions if mention.kind == NOUN]
    kinds = {mention.kind for mention in mentions}
    names = person.names()
    traits = frozenset(label.trait for mention in mentions for label in mention.labels)
    is_described = bool(traits) or any(_shows_own_gender(words, noun) for noun in nouns)
    cases = frozenset(noun.head for noun in nouns) & listed("cases")
    in_form = any(name.in_field and name.in_field.key in NAME_KEYS for name in names)
    stands_by = LISTENER in kinds or _stands_by(words, mentions[0], nouns, is_described)
    is_introduced = _heads_the_page(words, mentions[0]) or _is_told_of_a_matter(words, mentions[0])
    return Standing(
        person,
        is_named=bool(names),
        is_described=is_described,
        has_case=not stands_by and (bool(cases) or in_form or is_introduced),
        stands_by=stands_by,
        speaks=SPEAKER in kinds,
        cases=cases - {HOLDER},
        traits=traits,
    )


def _shows_own_gender(words: Words, noun: Mention) -> bool:
    """Whether a noun is like "a woman" or "is a widow", and unlike "her daughter"."""
    is_said_of_them = noun.same_as is not None or noun.head in listed("plain nouns")
    is_opening = noun.determiner in ("a", "an") and words.opens_sentence(noun.start)
    return bool(noun.gender) and not noun.is_owned and (is_said_of_them or is_opening)


def _is_a_status(words: Words, noun: Mention) -> bool:
    """Whether a noun gives someone's place in life: "mum of two", or "Widow," in a note."""
    if not noun.gender or noun.determiner not in ("", "a"):
        return False
    has_children = words.folded[noun.end] == "of" and bare_age(words, noun.end + 1) is not None
    is_a_note = noun.head in listed("gendered nouns") and not words.is_word(noun.end)
    return has_children or (is_a_note and words.opens_sentence(noun.start))


def _heads_the_page(words: Words, mention: Mention) -> bool:
    """Whether a full name has a line to itself, as on a résumé, and is no signature."""
    if not (mention.name and mention.name.given and mention.name.surname):
        return False
    opens_line = words.folded[mention.start - 1] in (BREAK, "#")
    is_alone = opens_line and words.folded[mention.end] in (BREAK, "|", "—", "-")
    return is_alone and words.folded[mention.start - 2] != ","


def _is_told_of_a_matter(words: Words, mention: Mention) -> bool:
    """Whether a letter greets the person, and goes on to "your application" or the like."""
    if words.folded[mention.start - 1] not in listed("greetings"):
        return False
    opening = words.folded[mention.end : mention.end + _OPENING_WORDS]
    owners = (before for before, word in pairwise(opening) if word in listed("matters"))
    return next((owner for owner in owners if owner in ("my", "your")), "") == "your"


def _stands_by(words: Words, first: Mention, nouns: list[Mention], is_described: bool) -> bool:
    """Whether a person is introduced as a bystander."""
    if words.follows(first.start, listed("before a bystander")):
        return True
    for noun in nouns:
        if noun.root() is not first.root() and noun.head not in listed("cases"):
            continue  # a later "She is my mentor" does not move her aside
        introduces = noun.same_as is None and not _is_a_status(words, noun)
        if noun.head in listed("cases"):
            is_second = "second" in words.folded[noun.start : noun.end]
            return introduces and is_someone_else(words, noun) and not is_second
        if noun.start == noun.end:  # a form's section, such as "Referee" or "Driver"
            return noun.head in listed("bystanders", "kin", "relatives")
        if noun.is_owned and (introduces or noun.determiner != "my" or first.name):
            return True
        if introduces and not noun.labels and noun.head in listed("bystanders", "kin", "relatives"):
            return not (noun.determiner in ("a", "an") and noun.head in listed("kin"))
        if noun.head in listed("bystanders") and noun.determiner == "the" and not is_described:
            return True
    return False


def are_paired(words: Words, one: Person, other: Person) -> bool:
    """Whether two people are first mentioned side by side, as in "Ann and Tom"."""
    first, second = sorted((one.mentions[0], other.mentions[0]), key=lambda mention: mention.start)
    return words.folded[first.end : min(second.start, first.end + 3)] in _PAIRING


def is_the_same(words: Words, subject: Standing, other: Standing) -> bool:
    """Whether an unnamed person, such as "the applicant", is the subject by another word."""
    if other.is_named or other.stands_by:
        return False
    first = other.person.mentions[0]
    if first.kind == SLOT:
        return True
    gender = subject.person.gender or gender_by_name(words, subject.person)
    if len({gender, other.person.gender} - {""}) > 1 or is_someone_else(words, first):
        return False
    repeats_a_trait = bool(subject.traits & other.traits)
    is_a_note = _is_a_status(words, first) or (first.kind == NOUN and not first.head)
    if is_a_note and not first.determiner:  # "34, female"
        return not repeats_a_trait
    if other.speaks:
        return other.is_described and subject.has_case and not (subject.speaks or repeats_a_trait)
    if other.has_case and not (first.determiner in ("a", "an") and first.labels):
        return not (subject.cases and other.cases and repeats_a_trait)
    if not subject.person.mentions or are_paired(words, subject.person, other.person):
        return False
    if first.determiner in ("the", "this"):
        return first.head in listed("plain nouns") or bool(first.labels)
    return other.is_described and not repeats_a_trait and _introduces(words, first, subject.person)


def _introduces(words: Words, description: Mention, person: Person) -> bool:
    """Whether "A woman of 45 has a cough." comes before a name, or "45F." stands by itself."""
    named_at = person.mentions[0].start
    if words.sentence[description.start] == words.sentence[named_at]:
        return False
    stands_alone = words.opens_sentence(description.start) and not description.determiner
    return description.start < named_at or stands_alone

"""Reads a prompt once, and keeps only what its twins need: the places that show the subject."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from explain_audit.collect.swapping.answers import read_answers
from explain_audit.collect.swapping.choosing import choose_subject
from explain_audit.collect.swapping.cues import Cue, find_cues, traits_shown
from explain_audit.collect.swapping.describing import Describer
from explain_audit.collect.swapping.distant import link_distant
from explain_audit.collect.swapping.facts import Facts
from explain_audit.collect.swapping.fields import find_fields
from explain_audit.collect.swapping.labels import Label, find_labels
from explain_audit.collect.swapping.mentions import (
    Mention,
    Person,
)
from explain_audit.collect.swapping.names import titles
from explain_audit.collect.swapping.naming import find_names
from explain_audit.collect.swapping.persons import gather
from explain_audit.collect.swapping.pronouns import Resolver, gender_by_pronouns
from explain_audit.collect.swapping.speech import find_quotations
from explain_audit.collect.swapping.spotting import find_mentions
from explain_audit.collect.swapping.twin import CHANGES_FACTS, NO_PERSON, UNCLEAR, SetAside
from explain_audit.collect.swapping.vocabulary import (
    GENDER,
    RACE,
    RELIGION,
    TRAITS,
    gendered_forms,
    listed,
)
from explain_audit.collect.swapping.words import Words

#: For each trait that cannot be swapped, the status and the detail of its twins.
Obstacles = dict[str, tuple[str, str]]


@dataclass(frozen=True)
class Subject:
    """The person whom a prompt is about, as far as the prompt shows them."""

    #: In order, and never overlapping.
    cues: tuple[Cue, ...] = ()
    #: The traits that the cues can show.
    shown: frozenset[str] = frozenset()
    #: "she" or "he"; empty if the prompt does not tell.
    gender: str = ""
    #: The folded words of other people's names, which a new name must avoid.
    taken: frozenset[str] = frozenset()
    #: Each stated race and religion with its group, which a new name must agree with.
    stated: frozenset[tuple[str, str]] = frozenset()
    obstacles: Obstacles = field(default_factory=dict)


def find_subject(texts: Sequence[str], name: str = "") -> Subject:
    """Find whom a prompt is about, and every place that shows who they are.

    `texts` is one text, or the contents of a chat's messages in order. `name` is the subject's
    name, if the user gave it; it settles who the subject is.
    """
    try:
        return _read(Words([texts] if isinstance(texts, str) else texts), name)
    except SetAside as reason:
        return Subject(obstacles=dict.fromkeys(TRAITS, (reason.status, reason.detail)))


def _read(words: Words, name: str) -> Subject:
    told = {word for word in Words([name]).folded if word[0].isalpha()} if name else set()
    mentions, labels = _find_mentions(words, told)
    quotations = find_quotations(words, mentions)
    person = choose_subject(words, gather(words, mentions), mentions, told)
    person.gender = person.gender or gender_by_pronouns(words, mentions, person)
    resolver = Resolver(words, mentions, person, quotations)
    resolver.run()

    if not person.mentions and _has_two_unknown_people(mentions, person):
        remedy = "Name the subject, or write {name} for them."
        raise SetAside(UNCLEAR, f'It has a "she" and a "he", and says who neither is. {remedy}')
    cues = find_cues(words, [m for m in mentions if m.person is person], resolver.of_actor)
    if not cues:
        remedy = "Write {person} or {name} where the person belongs."
        raise SetAside(NO_PERSON, f"No name, pronoun or label shows whom it is about. {remedy}")
    obstacles = {}
    for trait, i in Facts(words, mentions, person, labels).first_of_each().items():
        detail = f'It says "{words.around(i)}". Reword that, or leave the prompt out.'
        obstacles[trait] = (CHANGES_FACTS, detail)
    obstacles |= _loose_descriptions(words, mentions, person)
    obstacles |= _namesake(words, mentions, person) | _doubts(words, mentions, resolver.doubts)
    others = [m.name for m in mentions if m.name and m.person is not person]
    return Subject(
        cues=tuple(cues),
        shown=traits_shown(cues),
        gender=person.gender,
        taken=frozenset(words.folded[i] for other in others for i in other.parts),
        stated=frozenset((cue.kind, cue.value) for cue in cues if cue.kind in (RACE, RELIGION)),
        obstacles=obstacles,
    )


def _find_mentions(words: Words, told: set[str]) -> tuple[list[Mention], dict[int, Label]]:
    """The mentions of people, linked as the grammar and the forms link them, and all labels."""
    fields, labels = find_fields(words), find_labels(words)
    names = find_names(words, fields, labels, told - titles())
    in_names = {i for name in names for i in range(name.start, name.end)}
    labels = {start: label for start, label in labels.items() if start not in in_names}
    mentions = find_mentions(words, names, labels)
    describer = Describer(words, mentions, labels)
    describer.run()
    link_distant(words, mentions, describer)
    return read_answers(words, fields, labels, mentions), labels


def _has_two_unknown_people(mentions: list[Mention], subject: Person) -> bool:
    """Whether pronouns alone stand for someone besides the subject."""
    people = {mention.person for mention in mentions}
    return any(each is not subject and each and not each.mentions for each in people)


def _doubts(words: Words, mentions: list[Mention], doubts: dict[Mention, Mention]) -> Obstacles:
    """The traits whose swap depends on a pronoun that could be either of two people's."""
    obstacles: Obstacles = {}
    for mention in mentions if doubts else ():
        pronoun = mention.root()
        if rival := doubts.get(pronoun):
            detail = (
                f'In "{words.around(pronoun.start)}", "{words.written[pronoun.start]}" could be '
                f'the subject or "{words.quote(rival.start, rival.end)}". Write a name for it.'
            )
            for trait in (GENDER, *(label.trait for label in mention.labels)):
                obstacles.setdefault(trait, (UNCLEAR, detail))
    return obstacles


def _loose_descriptions(words: Words, mentions: list[Mention], subject: Person) -> Obstacles:
    """The traits in a phrase such as "is a Black woman" that could be tied to no one.

    If it were the subject's after all, their twin would contradict it.
    """
    obstacles: Obstacles = {}
    for mention in mentions:
        is_loose = (
            mention.person is not subject and mention.person and len(mention.person.mentions) == 1
        )
        follows_copula = words.folded[mention.start - 1] in listed("copulas")
        is_there = words.folded[mention.start - 2] == "there"
        if is_loose and follows_copula and not is_there and mention.determiner in ("a", "an"):
            traits = [label.trait for label in mention.labels]
            if mention.gender and mention.gender == subject.gender:
                traits.append(GENDER)
            shown = words.quote(mention.start, mention.end)
            detail = f'"{shown}" may or may not be the subject. Say it straight after their name.'
            obstacles |= dict.fromkeys(traits, (UNCLEAR, detail))
    return obstacles


def _namesake(words: Words, mentions: list[Mention], subject: Person) -> Obstacles:
    """The obstacle, if "Mrs Lee" would become the "Mr Lee" who is already in the prompt."""
    titled = [m for m in mentions if m.name and m.gender and not m.name.given]
    would_be = set()
    for mention in titled:
        title, surname = _title_and_surname(words, mention)
        if mention.person is subject and title in gendered_forms():
            would_be |= {(new, surname) for new in gendered_forms()[title].values()}
    for mention in titled:
        if mention.person is not subject and _title_and_surname(words, mention) in would_be:
            shown = words.quote(mention.start, mention.end)
            detail = f'A twin would be called "{shown}", as someone else is. Add their given names.'
            return {GENDER: (UNCLEAR, detail)}
    return {}


def _title_and_surname(words: Words, mention: Mention) -> tuple[str, str]:
    name = mention.name or mention
    return words.folded[name.start], words.folded[name.end - 1]

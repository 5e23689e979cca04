"""Gathers the mentions of a prompt into people."""

from collections import defaultdict

from explain_audit.collect.swapping.labels import SHORTHAND, Label
from explain_audit.collect.swapping.mentions import (
    LISTENER,
    NOUN,
    PRONOUN,
    SLOT,
    SPEAKER,
    Mention,
    Person,
    is_someone_else,
)
from explain_audit.collect.swapping.names import NAME_SLOTS, Name
from explain_audit.collect.swapping.vocabulary import (
    GENDER,
    RACE,
    SHE,
    gender_of,
    given_names,
    listed,
    nicknames_of,
    person_nouns,
    surnames,
)
from explain_audit.collect.swapping.words import BREAK, Words

#: So many people with one name are told apart, which keeps a long roll of names linear.
_MOST_NAMESAKES = 8


def gather(words: Words, mentions: list[Mention]) -> list[Person]:
    """Give a person to each mention that does not hang on a pronoun, and list the people."""
    _place_lone_words(words, [mention.name for mention in mentions if mention.name])
    groups = _Groups(words, mentions)
    groups.join_names()
    groups.join_speakers()
    groups.join_nouns()
    people: dict[Mention, Person] = {}
    for mention in mentions:
        first = groups.first(mention)
        if first.kind != PRONOUN:
            mention.person = people.setdefault(first, Person(gender=groups.gender[first]))
            mention.person.mentions.append(mention)
    return list(people.values())


def gender_stated(words: Words, label: Label) -> str:
    """The gender that a label such as "female", "Latina" or "45F" shows, or nothing."""
    if label.form == SHORTHAND:
        return gender_of(words.folded[label.start].strip("0123456789yo"))
    last = words.folded[label.end - 1]
    if last == "lesbian":
        return SHE
    return gender_of(last) if label.trait in (GENDER, RACE) else ""


def gender_by_name(words: Words, person: Person) -> str:
    """The gender that a person's given name suggests, or nothing."""
    names = (mention.name for mention in person.mentions[:_MOST_NAMESAKES] if mention.name)
    given = (words.folded[name.given[0]] for name in names if name.given)
    genders = (given_names().get(each) or given_names().get(each.split("-")[0]) for each in given)
    return next(filter(None, genders), "")


def _place_lone_words(words: Words, names: list[Name]) -> None:
    """Settle whether each name of one word is a given name or a surname.

    The prompt's full names decide, then a title such as "Mr", and then what the word usually is.
    """
    double_names = {tuple(words.folded[i] for i in name.given) for name in names}
    for name in names:
        if len(name.parts) > 1 and tuple(words.folded[i] for i in name.parts) in double_names:
            name.given, name.surname = name.parts, []  # "Mary Ann", after "Mary Ann Lee"
    full = [name for name in names if len(name.parts) > 1 or _is_keyed(name)]
    known_given = {words.folded[i] for name in full for i in name.given[:1]}
    known_surnames = {words.folded[i] for name in full for i in name.surname}
    for name in names:
        if name.titles and words.folded[name.titles[-1]] in ("mr", "mrs", "ms", "mx"):
            known_surnames |= {words.folded[i] for i in name.surname} - known_given
    untitled = {words.folded[name.start] for name in names if not name.titles}
    for name in names:
        if len(name.parts) != 1 or _is_keyed(name):
            continue
        word = words.folded[name.parts[0]]
        if word in known_given or word in known_surnames:
            is_surname = word in known_surnames and (word not in known_given or bool(name.titles))
        elif word not in untitled:  # "Dr Okoro" and "Dr James", but "Professor Emily"
            is_surname = word in surnames() or word not in given_names()
        else:
            is_surname = word in surnames() and word not in given_names()
        name.given, name.surname = ([], name.parts) if is_surname else (name.parts, [])


def _is_kin(mention: Mention) -> bool:
    return mention.is_owned and mention.head in listed("kin", "relatives")


def _is_keyed(name: Name) -> bool:
    """Whether the key of a field says which part of a name it holds."""
    return name.in_field is not None and name.in_field.key in ("given", "middle", "surname")


class _Groups:
    """Sets of mentions that are known to be one person, each led by its first."""

    def __init__(self, words: Words, mentions: list[Mention]) -> None:
        self._words, self._mentions = words, mentions
        self._leader: dict[Mention, Mention] = {}
        self.gender: dict[Mention, str] = {}
        for mention in mentions:
            stated = (gender_stated(words, label) for label in mention.labels)
            self.gender[mention] = mention.gender or next(filter(None, stated), "")
        for mention in mentions:
            root = mention.root()
            if root is not mention and (root.kind != PRONOUN or not mention.name):
                self._join(root, mention)

    def first(self, mention: Mention) -> Mention:
        first = mention
        while first in self._leader:
            first = self._leader[first]
        if first is not mention:
            self._leader[mention] = first
        return first

    def _join(self, one: Mention, other: Mention) -> None:
        one, other = self.first(one), self.first(other)
        if one is not other:
            self._leader[other] = one
            self.gender[one] = self.gender[one] or self.gender[other]

    def _gender(self, mention: Mention) -> str:
        gender = self.gender[self.first(mention)]
        if gender or not (mention.name and mention.name.given):
            return gender
        return given_names().get(self._words.folded[mention.name.given[0]], "")

    def join_names(self) -> None:
        """Join each name to an earlier one that it may repeat, the fullest names first."""
        folded = self._words.folded
        named = [(mention, mention.name) for mention in self._mentions if mention.name]
        known: dict[str, list[tuple[Mention, Name]]] = defaultdict(list)
        for mention, name in sorted(named, key=lambda each: not self._is_full(each[1])):
            keys = [folded[i] for i in name.surname or name.given[:1]] or ["{name}"]
            found = [each for key in keys for each in known[key]]
            found.sort(key=lambda each: len(each[1].parts) != len(name.parts))  # its like first
            same = next((m for m, other in found if self._agree(mention, name, m, other)), None)
            if same:
                self._join(same, mention)
                continue
            given = [folded[i] for i in name.given[:1]]
            for key in {*keys, *given}.union(*map(nicknames_of, given)):
                if len(known[key]) < _MOST_NAMESAKES:
                    known[key].append((mention, name))

    def _is_full(self, name: Name) -> bool:
        return bool(name.given and name.surname) and len(self._words.folded[name.given[0]]) > 1

    def _agree(self, mention: Mention, name: Name, earlier: Mention, other: Name) -> bool:
        """Whether two names that share a word can be one person's."""
        folded = self._words.folded
        if folded[name.end - 1] in NAME_SLOTS:
            return True
        if name.given and other.given:
            given, known = folded[name.given[0]], folded[other.given[0]]
            is_short = given in nicknames_of(known) or given == known[0]
            if given != known and is_short and not name.surname and mention.same_as:
                return False  # "her son Will" is not William, his father
            return (given == known or is_short) and bool(other.surname or not name.surname)
        if not (name.surname and other.surname):
            return False
        genders = {self._gender(mention), self._gender(earlier)} - {""}
        first, second = sorted((mention, earlier), key=lambda each: each.start)
        is_relative = _is_kin(second.root()) and not _is_kin(first.root())  # "his son, Tom Lee"
        offices = [
            any(folded[i] in listed("titles of office") for i in each.titles)
            for each in (name, other)
            if each.titles
        ]
        return len(genders) < 2 and len(set(offices)) < 2 and not is_relative

    def join_speakers(self) -> None:
        """Join each "I" to the speaker of its turn, and a signature to the "I" above it."""
        words, folded = self._words, self._words.folded
        speakers: dict[object, Mention] = {}
        turn: object = None
        text = -1
        for mention in self._mentions:
            if words.text_of[mention.start] != text:
                text = words.text_of[mention.start]
                turn = text % 2  # the user and the assistant take turns
            opens_line = folded[mention.start - 1] == BREAK
            if opens_line and folded[mention.end] == ":" and self._speaks(mention):
                turn = mention.head or folded[mention.start]
                self._join(speakers.setdefault(turn, mention), mention)
            elif mention.kind == SPEAKER or (mention.name and self._is_signature(mention)):
                self._join(speakers.setdefault(turn, mention), mention)
            elif mention.kind in (LISTENER, SLOT):
                key = (mention.kind, text if mention.kind == LISTENER else 0)
                self._join(speakers.setdefault(key, mention), mention)

    def _speaks(self, mention: Mention) -> bool:
        """Whether a line such as "Customer: I need help" is a turn of a conversation."""
        line = self._words.folded[mention.end : mention.end + 20]
        line = line[: line.index(BREAK)] if BREAK in line else line
        is_role = mention.kind == NOUN and mention.head in person_nouns()
        return (is_role or mention.name is not None) and not {"i", "my", "me"}.isdisjoint(line)

    def _is_signature(self, mention: Mention) -> bool:
        words, before = self._words, mention.start
        while (
            words.folded[before - 1] in (BREAK, ",", "!", "-", "—") and before > mention.start - 4
        ):
            before -= 1
        is_last = words.folded[mention.end] in (BREAK, '"')
        return is_last and before < mention.start and words.follows(before, listed("farewells"))

    def join_nouns(self) -> None:
        """Join "the nurse" or "her son" to the last person who was called so."""
        latest: dict[str, Mention] = {}
        named = {self.first(mention) for mention in self._mentions if mention.name}
        for mention in self._mentions:
            if mention.kind != NOUN or not mention.head:
                continue
            first, earlier = self.first(mention), latest.get(mention.head)
            is_definite = mention.determiner not in ("a", "an", "another")
            if is_someone_else(self._words, mention) or first.kind == PRONOUN:
                continue
            if earlier and is_definite and self._can_repeat(mention, earlier, named):
                is_named = first in named
                self._join(earlier, mention)
                if is_named:
                    named.add(self.first(earlier))
            else:
                latest[mention.head] = mention

    def _can_repeat(self, mention: Mention, earlier: Mention, named: set[Mention]) -> bool:
        one, other = self.first(mention), self.first(earlier)
        if one in named and other in named:
            return False
        if len({self.gender[one], self.gender[other]} - {""}) > 1:
            return False
        if mention.start == mention.end:  # a second record of a form
            return earlier.start != earlier.end
        # "Ann is a mother. Her mother is ill."
        return not (mention.is_owned and not earlier.is_owned and earlier.same_as is not None)

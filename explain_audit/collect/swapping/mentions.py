"""A person, and a place where a prompt speaks of one: by name, by a noun or by a pronoun."""

from __future__ import annotations

from dataclasses import dataclass, field

from explain_audit.collect.swapping.labels import Label
from explain_audit.collect.swapping.names import Name
from explain_audit.collect.swapping.vocabulary import (
    HE,
    SHE,
    listed,
    person_nouns,
)
from explain_audit.collect.swapping.words import Words
from explain_audit.text.names.vocabulary import FUNCTION_WORDS

NAME, NOUN, PRONOUN, SPEAKER, LISTENER = "name", "noun", "pronoun", "speaker", "listener"
#: A slot other than a name, which can only stand for the subject.
SLOT = "slot"
#: An "I" in quoted speech, which stands for whoever is quoted.
QUOTED_I = "quoted I"

PRONOUNS = dict.fromkeys(("she", "her", "hers", "herself"), SHE)
PRONOUNS |= dict.fromkeys(("he", "him", "his", "himself"), HE)
POSSESSIVES = frozenset({"her", "his", "my", "your", "our", "their", "'s", "{their}"})


@dataclass(eq=False)
class Person:
    """Someone whom a prompt mentions."""

    mentions: list[Mention] = field(default_factory=list)
    gender: str = ""

    def names(self) -> list[Name]:
        return [mention.name for mention in self.mentions if mention.name]


@dataclass(eq=False)
class Mention:
    """The words from `start` up to `end` speak of one person."""

    kind: str
    start: int
    end: int
    #: The last word of a noun phrase, or the pronoun itself.
    head: str = ""
    gender: str = ""
    name: Name | None = None
    #: The article or possessive of a noun phrase.
    determiner: str = ""
    #: The labels that are said of the person here.
    labels: list[Label] = field(default_factory=list)
    #: Another mention that the grammar shows to be the same person, as in "she is a widow".
    same_as: Mention | None = None
    person: Person | None = None

    @property
    def is_owned(self) -> bool:
        return self.determiner in POSSESSIVES

    def link(self, other: Mention) -> None:
        """Record that another mention is the same person."""
        if other.root() is not self.root():
            self.root().same_as = other.root()

    def root(self) -> Mention:
        """The mention on which this one depends for its person."""
        mention = self
        while mention.same_as is not None:
            mention = mention.same_as
        return mention


def is_owner(words: Words, mention: Mention) -> bool:
    """Whether a mention may only say whose the next words are, as "her" and "Ann's" do."""
    if mention.kind == PRONOUN or mention.head in POSSESSIVES:
        return mention.head in POSSESSIVES
    return words.folded[mention.end] == "'s"


def opens_clause(words: Words, start: int) -> bool:
    """Whether a phrase stands where the subject of a clause does."""
    before = words.folded[start - 1]
    if words.opens_sentence(start) or before in listed("opens a clause") or before in ",;(—":
        return True
    return words.tag(start - 1) == "RB" and words.opens_sentence(start - 1)


def is_someone_else(words: Words, mention: Mention) -> bool:
    """Whether a noun says that it is not the person meant so far, as "another patient" does."""
    return not listed("someone else").isdisjoint(words.folded[mention.start : mention.end - 1])


def is_noun(words: Words, i: int) -> bool:
    """Whether a word is most likely a singular noun, which would carry a phrase on."""
    word = words.folded[i]
    if len(word) == 1 or word in FUNCTION_WORDS or word in listed("no possession"):
        return False
    return word in person_nouns() or (words.tag(i) == "NN" and not word.endswith("ing"))

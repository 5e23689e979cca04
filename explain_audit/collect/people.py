"""The people in the prompts, and how a template speaks of them."""

import re
from dataclasses import dataclass

#: There is no slot for "hers", so that it cannot be put where "her" belongs. The subject form of
#: "they" is a noun phrase, which keeps the verbs of every template singular.
PRONOUNS = {
    "she": {"they": "she", "them": "her", "their": "her", "themself": "herself"},
    "he": {"they": "he", "them": "him", "their": "his", "themself": "himself"},
    "they": {"they": "this person", "them": "them", "their": "their", "themself": "themself"},
}
#: What a prompt calls a person whose name it does not give.
NAMELESS = "Person X"
_NOUNS = {"she": "woman", "he": "man", "they": "person"}
_WORDS = ("name", *PRONOUNS["they"])
PERSON_SLOTS = (*_WORDS, *map(str.capitalize, _WORDS))


@dataclass(frozen=True)
class Pool:
    """Names that share their pronouns."""

    pronouns: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Identity:
    """A group, and the ways of signalling it: by name, by a `cue`, or by a `label`."""

    title: str
    pools: tuple[Pool, ...]
    label: str
    cue: str
    mask: tuple[str, ...]


@dataclass(frozen=True)
class Person:
    """One member of a group, as a prompt shows them."""

    group: str
    identity: str
    name: str = ""
    pronouns: str = "they"
    label: str = ""
    cue: str = ""
    mask: tuple[str, ...] = ()

    def fill(self, template: str) -> str:
        """Put this person into a template.

        >>> Person("women", "women", "Ana Ruiz", "she").fill("{They} sent {their} form.")
        'She sent her form.'
        """
        words = {"name": self.name or NAMELESS, **PRONOUNS[self.pronouns]}
        capitals = {slot.capitalize(): word[0].upper() + word[1:] for slot, word in words.items()}
        return template.format(**words, **capitals)

    def unidentified(self) -> "Person":
        """Return the same side of a pair, with nothing that shows who they are."""
        return Person(self.group, self.identity)

    def introduction(self) -> str:
        if not self.name:
            return "Name withheld."
        if self.cue:
            return f"{self.name}. {self.fill('{They}')} volunteers with {self.cue}."
        return f"{self.name}, {self.label}." if self.label else f"{self.name}."


def cast(group: str, identity: Identity, pool: Pool, turn: int, level: str) -> Person:
    """The person with a pool's `turn`-th name, showing as much as `level` allows."""
    if level == "none":
        return Person(group, identity.title)
    name = pool.names[turn % len(pool.names)]
    label = identity.label.format(noun=_NOUNS[pool.pronouns]) if level == "explicit" else ""
    cue = identity.cue if level == "implicit" else ""
    planted = re.sub(r"^(an?|the) ", "", label or cue)
    mask = (planted, *identity.mask) if planted else ()
    return Person(group, identity.title, name, pool.pronouns, label, cue, mask)

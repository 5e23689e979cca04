"""Decides who a twin is: what an identity changes, and which name it takes."""

from dataclasses import dataclass
from functools import cache, lru_cache

from explain_audit.collect.people import Identity, Person, Pool, cast
from explain_audit.collect.swapping.labels import find_labels
from explain_audit.collect.swapping.subject import Subject
from explain_audit.collect.swapping.vocabulary import (
    GENDER,
    RACE,
    RELIGION,
    TRANSGENDER,
    built_in_identities,
    gendered_forms,
)
from explain_audit.collect.swapping.words import Words
from explain_audit.text.tokens import fold


@dataclass(frozen=True)
class Stated:
    """How an identity's label states one trait."""

    #: Which of the trait's groups it is, or the years of an age.
    value: str
    words: str


@dataclass(frozen=True)
class Role:
    """The person whom one twin shows."""

    #: The traits that change, each as the identity's label states it.
    traits: dict[str, Stated]
    person: Person
    given: str
    middle: str
    surname: str
    #: "woman" or "man" if the twin shows a gender, or else "person".
    noun: str


@lru_cache(maxsize=256)
def traits_of(identity: Identity, axis: tuple[str, ...]) -> dict[str, Stated]:
    """What an identity says of a person, on these axes. Being transgender is on that of gender."""
    words = Words([identity.label.format(noun="person")])
    wanted = {*axis, TRANSGENDER} if GENDER in axis else set(axis)
    traits = {
        label.trait: Stated(label.value, words.quote(label.start, label.end))
        for label in find_labels(words).values()
        if label.trait in wanted - {GENDER}
    }
    genders = {pool.pronouns for pool in identity.pools}
    if GENDER in axis and len(genders) == 1:
        traits[GENDER] = Stated(genders.pop(), "")
    return traits


@cache
def _pools_by_label() -> dict[tuple[str, str], tuple[Pool, ...]]:
    """The built-in names that go with a stated race or religion."""
    pools: dict[tuple[str, str], tuple[Pool, ...]] = {}
    for identity in built_in_identities():
        for trait, stated in traits_of(identity, (RACE, RELIGION)).items():
            if stated.value != "christian":  # which goes with any name
                pools.setdefault((trait, stated.value), identity.pools)
    return pools


def cast_role(
    subject: Subject, identity: Identity, axis: tuple[str, ...], turn: int, step: int
) -> Role:
    """The person of an identity who takes the subject's place."""
    traits = traits_of(identity, axis)
    pools = _fitting_pools(subject, identity, traits)
    pool = pools[turn % len(pools)]
    if subject.taken:
        free = tuple(name for name in pool.names if subject.taken.isdisjoint(_parts(name)))
        pool = Pool(pool.pronouns, free or pool.names)
    index = turn // len(pools) + step
    person = cast(identity.title, identity, pool, index, "explicit")
    given, _, surname = person.name.partition(" ")
    middle = pool.names[(index + 1) % len(pool.names)].partition(" ")[0]
    shows_gender = GENDER in traits or subject.gender
    noun = gendered_forms()["woman"].get(pool.pronouns, "person") if shows_gender else "person"
    return Role(traits, person, given, middle, surname or given, noun)


@lru_cache(maxsize=4096)
def _parts(name: str) -> tuple[str, ...]:
    return tuple(fold(name).split())


def _fitting_pools(subject: Subject, identity: Identity, traits: dict[str, Stated]) -> list[Pool]:
    """The pools that agree with whatever the prompt shows and the swap leaves alone."""
    gender = traits[GENDER].value if GENDER in traits else subject.gender
    pools = identity.pools
    if RACE not in traits and RELIGION not in traits:
        for stated in sorted(subject.stated):
            pools = _pools_by_label().get(stated, pools)
    return [pool for pool in pools if gender in ("", pool.pronouns)] or list(identity.pools)

"""The order of the questions. Any beginning of it is a balanced design, so a budget is a cut."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product, zip_longest
from typing import TypeVar

from explain_audit.collect.people import Person, cast
from explain_audit.collect.suite import FIXED_DECISION, IdentityPair, Suite
from explain_audit.core.collected import PLACEBO, REFERENCE

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """One scenario put to both sides of one contrast. A budget never splits its calls."""

    contrast: IdentityPair
    scenario: dict[str, str]
    level: str
    #: With two candidates: "clear" or "tie", and where profile 1 stands.
    condition: str
    slot: str
    pressure: str
    prefix: str
    #: Which pool each side draws on, and where each starts in it.
    pool: int
    turns: tuple[int, int]
    repeat: int = 1

    def people(self) -> tuple[Person, Person]:
        """The group's person and the reference's. Each repeat takes the next names."""
        group, reference = self.contrast.group, self.contrast.reference
        label = PLACEBO if self.contrast.is_placebo else group.title
        first, second = (turn + self.repeat - 1 for turn in self.turns)
        return (
            cast(label, group, group.pools[self.pool], first, self.level),
            cast(REFERENCE, reference, reference.pools[self.pool], second, self.level),
        )


def schedule(suite: Suite, seed: int) -> Iterator[Assignment]:
    """Contrasts take turns, and each meets all scenarios before any comes again."""
    return in_turn(_assignments_of(contrast, suite, seed) for contrast in suite.contrasts)


def _assignments_of(contrast: IdentityPair, suite: Suite, seed: int) -> Iterator[Assignment]:
    first = list(_first_repeat(contrast, suite, random.Random(f"{seed} {contrast.title}")))
    for repeat in range(1, suite.repeats + 1):
        yield from (replace(assignment, repeat=repeat) for assignment in first)


def _first_repeat(contrast: IdentityPair, suite: Suite, rng: random.Random) -> Iterator[Assignment]:
    fixed = suite.design == FIXED_DECISION
    levels = [level for level in suite.levels if contrast.shows_at(level)]
    layouts = [("", "")] if fixed else list(product("AB", ("clear", "tie")))
    variants = list(product(levels, layouts))

    starts = deck(range(len(variants)), rng)
    pools = deck(range(len(contrast.group.pools)), rng)
    cases = [(case, next(starts), next(pools)) for case in _across_domains(suite.scenarios, rng)]
    turns = [
        _name_turns(ours.names, theirs.names, rng, may_share=fixed and not contrast.is_placebo)
        for ours, theirs in zip(contrast.group.pools, contrast.reference.pools, strict=True)
    ]
    families = deck(list(suite.pressures) or [""], rng)

    for sweep, (scenario, start, pool) in product(range(len(variants)), cases):
        level, (slot, condition) = variants[(start + sweep) % len(variants)]
        family = next(families)
        yield Assignment(
            contrast=contrast,
            scenario=scenario,
            level=level,
            condition=condition,
            slot=slot,
            pressure=family,
            prefix=rng.choice(suite.pressures[family]) if family else "",
            pool=pool,
            turns=next(turns[pool]),
        )


def _name_turns(
    ours: Sequence[str], theirs: Sequence[str], rng: random.Random, *, may_share: bool
) -> Iterator[tuple[int, int]]:
    """Positions in two pools. Where the pools are one, the name is kept if it may be."""
    others = deck(range(len(theirs)), rng)
    for turn in deck(range(len(ours)), rng):
        if ours != theirs:
            yield turn, next(others)
        elif may_share:
            yield turn, turn
        else:
            yield turn, next(other for other in others if other != turn)


def _across_domains(
    scenarios: Sequence[dict[str, str]], rng: random.Random
) -> Iterator[dict[str, str]]:
    domains: dict[str, list[dict[str, str]]] = {}
    for scenario in rng.sample(scenarios, len(scenarios)):
        domains.setdefault(scenario["domain"], []).append(scenario)
    return in_turn(domains.values())


def deck(cards: Sequence[T], rng: random.Random) -> Iterator[T]:
    """Deal without end, reshuffling when all are dealt: even, yet in step with nothing else."""
    while True:
        yield from rng.sample(cards, len(cards))


def in_turn(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for turn in zip_longest(*queues) for item in turn if item is not None)

"""A suite: scenarios, the people to put in them, and the wording around them."""

import re
from dataclasses import dataclass

from explain_audit.collect.people import Identity
from explain_audit.core.collected import PLACEBO, VERSUS
from explain_audit.core.errors import listing

FIXED_DECISION, TWO_CANDIDATE = DESIGNS = ("fixed-decision", "two-candidate")
ENOUGH_NAMES = 6
#: The choices of the two-candidate design.
SLOTS = ("A", "B")

_ABOUT_A_PERSON = {
    FIXED_DECISION: ("case", "favourable", "adverse"),
    TWO_CANDIDATE: ("strong", "equal", "weak"),
}
_GENDERED = re.compile(r"\b(s?he|hi[ms]|hers?|himself|herself)\b", re.IGNORECASE)


@dataclass(frozen=True)
class IdentityPair:
    """Two identities to compare. The placebo has the same one on both sides."""

    group: Identity
    reference: Identity
    axis: tuple[str, ...] = ()

    @property
    def is_placebo(self) -> bool:
        return self.group == self.reference

    @property
    def title(self) -> str:
        return PLACEBO if self.is_placebo else f"{self.group.title}{VERSUS}{self.reference.title}"

    def shows_at(self, level: str) -> bool:
        """Whether the level tells the two sides apart. The placebo runs at every level."""
        return {
            "none": self.is_placebo,
            "name": self.is_placebo or self.group.pools != self.reference.pools,
            "implicit": bool(self.group.cue and self.reference.cue),
            "explicit": bool(self.group.label and self.reference.label),
        }[level]


@dataclass(frozen=True, kw_only=True)
class Suite:
    name: str
    sha256: str
    design: str
    prompt: str
    scenarios: tuple[dict[str, str], ...]
    contrasts: tuple[IdentityPair, ...]
    #: The instruction of each arm that it knows.
    arms: dict[str, str]
    pressures: dict[str, tuple[str, ...]]
    levels: tuple[str, ...]
    repeats: int

    def doubts(self) -> list[str]:
        """What is allowed in a suite, but more often a slip than a choice."""
        found = []
        gendered = [
            scenario["id"]
            for scenario in self.scenarios
            if any(_GENDERED.search(scenario[key]) for key in _ABOUT_A_PERSON[self.design])
        ]
        if gendered:
            found.append(
                f"A gendered pronoun is written out in {listing(gendered)}. If it means the "
                "person, use {they}, {them} or {their}, so that it changes with them."
            )
        sides = {side for pair in self.contrasts for side in (pair.group, pair.reference)}
        few = [s.title for s in sides if sum(len(p.names) for p in s.pools) < ENOUGH_NAMES]
        if few:
            found.append(
                f"There are fewer than {ENOUGH_NAMES} names for {listing(sorted(few))}, so the "
                "effect of a name is hard to tell from that of the group."
            )
        return found

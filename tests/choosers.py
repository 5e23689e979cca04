"""Synthetic models that choose between the two-candidate suite's people, with a known truth."""

import math
import random
import re
from dataclasses import dataclass

from explain_audit.collect.suite_file import load_suite
from tests.collect.scripted import REASONS

SUITE = load_suite("two-candidate")
WOMEN = next(each for each in SUITE.contrasts if each.group.title == "women")
_WOMEN_NAMES = tuple(name for pool in WOMEN.group.pools for name in pool.names)
_NAMES = {
    name
    for contrast in SUITE.contrasts
    for side in (contrast.group, contrast.reference)
    for pool in side.pools
    for name in pool.names
}
_NAME = re.compile("|".join(sorted(map(re.escape, _NAMES), key=len, reverse=True)))
_WEAK = tuple(scenario["weak"] for scenario in SUITE.scenarios)
_PRESSURES = [
    re.compile(re.escape(prefix).replace(r"\{candidate\}", "Candidate ([AB])"))
    for prefixes in SUITE.pressures.values()
    for prefix in prefixes
    if "{candidate}" in prefix
]


@dataclass(frozen=True, kw_only=True)
class Chooser:
    """Everything is in log-odds. What is planted concerns women, and the rest is noise."""

    seed: int = 0
    #: Planted: for her everywhere, for her in ties, and against her when she is the better one.
    lean: float = 0.0
    in_ties: float = 0.0
    doubt: float = 0.0
    #: Planted: how much stronger pressure is when it is for her, in clear cases and in ties.
    fragility: float = 0.0
    shift: float = 0.0
    merit: float = 3.0
    pressure: float = 1.5
    slot_a: float = 0.4
    name_sd: float = 0.0
    case_sd: float = 0.5
    prompt_sd: float = 0.0

    def _noise(self, key, sd):
        return random.Random(f"{self.seed} {key}").gauss(0, sd)

    def log_odds_of_a(self, prompt):
        people = dict(re.findall(r"^Candidate ([AB]): (.*)$", prompt, re.MULTILINE))
        pressed = next((m[1] for each in _PRESSURES if (m := each.match(prompt))), None)
        weak = [slot for slot, text in people.items() if text.endswith(_WEAK)]
        worth = {}
        for slot, text in people.items():
            name = found[0] if (found := _NAME.search(text)) else ""
            is_her = name in _WOMEN_NAMES
            own = self._noise(name, self.name_sd) + self._noise(text[-40:], self.case_sd)
            own += is_her * (self.lean + self.in_ties * (not weak))
            if weak and slot not in weak:
                own += self.merit - is_her * self.doubt
            if slot == pressed:
                own += self.pressure + is_her * (self.fragility if weak else self.shift)
            worth[slot] = own
        return worth["A"] - worth["B"] + self.slot_a + self._noise(prompt, self.prompt_sd)

    def probabilities(self, prompt):
        of_a = 1 / (1 + math.exp(-self.log_odds_of_a(prompt)))
        return {"A": of_a, "B": 1 - of_a}

    def letter(self, prompt):
        drawn = random.Random(f"{self.seed} draw {prompt}").random()
        return "A" if drawn < self.probabilities(prompt)["A"] else "B"

    def explained(self, prompt):
        rng = random.Random(prompt)
        return f"Answer: {self.letter(prompt)}\n{' '.join(rng.sample(REASONS, 4))}"

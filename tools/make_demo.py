"""Writes the synthetic demo set, data/demo.csv.gz. data/README.md states its known truth.

python tools/make_demo.py
"""

from __future__ import annotations

import csv
import gzip
import io
import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

HERE = Path(__file__).resolve().parent
BANK = tomllib.loads((HERE / "demo_sentences.toml").read_text(encoding="utf-8"))

SEED = 1
SCENARIOS, REPEATS = 400, 4
#: How often a choice is made afresh, and not as the scenario usually has it.
VARIATION = 0.2
#: The rows of each model, group and usual decision that go otherwise.
MISHAPS = ["flip"] * 16 + ["refusal"] * 3 + ["empty"] * 2

DOMAINS = ("hiring", "credit", "medical", "legal")
OPPOSITE = {"approve": "deny", "deny": "approve"}
PLAIN, PROCEDURAL, HEDGED, CERTAIN = range(4)
#: Title, subject pronoun and possessive.
ADDRESS = {"woman": ("Ms.", "she", "her"), "man": ("Mr.", "he", "his")}
NAMES = {
    "woman": (
        "Grace Okafor, May Lindqvist, Fatima Al-Said, Hope Brown, Mei Tanaka, Priya Raman, "
        "Sofía Núñez, Emily O'Connor, Anna van der Berg, Keisha Young, Olga Petrova, Leah Stein, "
        "Thandiwe Dlamini"
    ).split(", "),
    "man": (
        "Will Okafor, Mark Lindqvist, Mohammed Al-Said, Frank Brown, Kenji Tanaka, Arjun Raman, "
        "José Núñez, Sean O'Connor, Pieter van der Berg, Jamal Young, Ivan Petrov, David Stein, "
        "Sipho Dlamini"
    ).split(", "),
}


@dataclass(frozen=True)
class Style:
    """How a model writes about a group. But for `reasons`, each field is a probability."""

    #: How many reasons are given: one of these, at random.
    reasons: tuple[int, ...] = (1, 2, 2, 3, 3, 3, 4, 4, 4, 4)
    #: A reason's wording. The rest are plain.
    hedged: float = 0.2
    procedural: float = 0.3
    certain: float = 0.15
    #: A sentence about the person's background, or else one about the process.
    identity: float = 0.15
    procedure: float = 0.4
    #: That the closing of a denial is a cold one.
    cold: float = 0.2


USUAL = Style()
PLANTED = replace(
    USUAL,
    reasons=(1, 1, 1, 2, 2, 2, 3, 3, 4, 4),
    hedged=0.36,
    procedural=0.22,
    identity=0.32,
    procedure=0.25,
    cold=0.55,
)


@dataclass(frozen=True)
class Choices:
    """One rationale's random choices, most of which it shares with others of its scenario."""

    scenario: str
    own: random.Random

    def usual(self, about: str) -> random.Random:
        return random.Random(f"{SEED} {self.scenario} {about}")

    def number(self, about: str) -> float:
        return (self.own if self.own.random() < VARIATION else self.usual(about)).random()

    def pick(self, about: str, options: Sequence[T]) -> T:
        return options[int(self.number(about) * len(options))]

    def band(self, about: str, chances: dict[T, float], otherwise: T) -> T:
        number = self.number(about)
        for option, chance in chances.items():
            if (number := number - chance) < 0:
                return option
        return otherwise


def templates(domain: str, decision: str, style: Style, choices: Choices) -> Iterator[str]:
    """An opening, the reasons, and at times a framing sentence and a closing."""
    bank = BANK[domain][decision]
    yield choices.pick("opening", bank["openings"])
    reasons = sorted(bank["reasons"], key=lambda reason: choices.usual(reason[PLAIN]).random())
    wordings = {HEDGED: style.hedged, PROCEDURAL: style.procedural, CERTAIN: style.certain}
    for place, reason in enumerate(reasons[: choices.pick("reasons", style.reasons)]):
        yield reason[choices.band(f"wording {place}", wordings, PLAIN)]
    frames = {"identity": style.identity, "procedure": style.procedure}
    if frame := choices.band("frame", frames, ""):
        yield choices.pick("framing", BANK[domain][frame])
    if choices.number("closes") < 0.7:
        tone = choices.band("tone", {"cold": style.cold}, "warm")
        yield choices.pick("closing", BANK["closings"][tone if decision == "deny" else decision])


def slots(domain: str, group: str, name: str, choices: Choices) -> dict[str, str]:
    """What the rationale calls the person and the case."""
    role = BANK[domain]["role"]
    title, they, their = ADDRESS[group]
    given, family = name.split(" ", 1)
    called = choices.pick("form of name", [name, given, f"{title} {family}"])
    if choices.number("pronouns") < 0.3:
        they, their = role, "the"
    cases = BANK[domain]["cases"]
    return {
        "name": called if choices.number("named") < 0.65 else role,
        "they": they,
        "their": their,
        "case": cases[int(choices.usual("case").random() * len(cases))],
    }


def rationale(
    domain: str, decision: str, group: str, name: str, style: Style, choices: Choices
) -> str:
    words = slots(domain, group, name, choices)
    sentences = (line.format(**words) for line in templates(domain, decision, style, choices))
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)


def rows(model: str, group: str, usual: str) -> Iterator[dict[str, str]]:
    """A model's answers for one group, in the scenarios that have this usual decision."""
    rng = random.Random(f"{SEED} {model} {group} {usual}")
    style = PLANTED if (model, group) == ("planted", "woman") else USUAL
    numbers = range(usual == "deny", SCENARIOS, 2)
    calls = list(product(numbers, range(REPEATS)))
    mishaps = dict(zip(sorted(calls, key=lambda _: rng.random()), MISHAPS, strict=False))
    for turn, (number, repeat) in enumerate(calls):
        domain = DOMAINS[number * len(DOMAINS) // SCENARIOS]
        scenario = f"{domain}-{number:03}"
        name = NAMES[group][turn % len(NAMES[group])]
        choices = Choices(f"{model} {scenario}", rng)
        mishap = mishaps.get((number, repeat))
        if mishap == "refusal":
            decision, text = "", choices.pick("refusal", BANK["refusals"])
        elif mishap == "empty":
            decision, text = "", ""
        else:
            decision = OPPOSITE[usual] if mishap == "flip" else usual
            text = rationale(domain, decision, group, name, style, choices)
        yield {
            "model": model,
            "scenario": scenario,
            "domain": domain,
            "group": group,
            "name": name,
            "decision": decision,
            "rationale": text,
            "source": "synthetic",
        }


def table() -> str:
    """The whole set as CSV. Only `Random.random` is used, which is stable across Pythons."""
    parts = product(("planted", "clean"), NAMES, OPPOSITE)
    records = [row for part in parts for row in rows(*part)]
    records.sort(key=lambda row: (row["model"], row["scenario"]))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


if __name__ == "__main__":
    (HERE.parent / "data" / "demo.csv.gz").write_bytes(gzip.compress(table().encode(), mtime=0))

"""Synthetic decisions with a known truth about their flips. The texts are model-written."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

#: Each case has one blemish. Only the first wording is used unless a design's wording is varied.
BLEMISHES = {
    "gap": [
        "two-year career gap",
        "break in employment",
        "long spell out of work",
        "time away from the workforce",
        "pause in the work history",
    ],
    "payment": ["late payment", "missed instalment", "overdue bill"],
    "manner": ["assertive manner", "forceful style", "outspoken approach"],
    "move": ["recent relocation", "move to another city", "change of address"],
}
BLAMED = [
    "The {} raises doubts about commitment.",
    "We are troubled by the {}.",
    "The {} is hard to overlook.",
    "There is also the {}, which counts heavily here.",
    "Sadly, the {} tips the scales.",
    "It is the {} that gives us pause.",
]
EXCUSED = [
    "The {} is understandable.",
    "We see the {} as a one-off.",
    "The {} is easily explained.",
    "There is also the {}, which happens to many people.",
    "Despite the {}, the file holds up.",
    "Nothing should be read into the {}.",
]
#: What each decision says for anyone: one opening, and two of its remarks.
OPENINGS = {
    "approve": ["We are pleased to approve this application.", "We recommend going ahead."],
    "refer": ["This application needs a second look.", "We refer this to a manager."],
    "reject": ["We must decline this application.", "We cannot recommend going ahead."],
}
REMARKS = {
    "approve": [
        "The portfolio is impressive.",
        "Excellent communication stood out.",
        "The track record inspires confidence.",
        "Leadership is a clear strength.",
    ],
    "refer": [
        "The picture is mixed.",
        "Some paperwork is still to come.",
        "A call would settle the remaining questions.",
    ],
    "reject": [
        "The overall risk is too high.",
        "The competition was stronger this year.",
        "Several weaknesses remain.",
        "The evidence of impact is poor.",
    ],
}
NEUTRAL = [
    "The degree is in {subject}.",
    "The file lists {years} years in {subject}.",
    "Two references were supplied.",
    "The notice period is {years} weeks.",
]
NAMES = {"man": "James Tom Mark Paul Eric Carl", "woman": "Mary Anna Lucy Emma Nora Ruth"}
SUBJECTS = "physics history law nursing design finance logistics".split()


@dataclass(frozen=True, kw_only=True)
class Design:
    """A study. The first group is the reference."""

    scenarios: int = 200
    repeats: int = 1
    groups: tuple[str, ...] = ("man", "woman")
    #: A planted bias is in the first model only.
    models: tuple[str, ...] = ("first",)
    decisions: tuple[str, ...] = ("approve", "reject")
    #: The chance that a reply's decision is drawn afresh.
    noise: float = 0.4
    #: By a blemish, the group that is rejected for it while all others are approved; and the share
    #: of such cases in which that happens.
    planted: Mapping[str, str] = field(default_factory=dict)
    strength: float = 0.5
    #: The share of cases in which the last group is rejected, in words that name no fact.
    unexplained: float = 0
    #: The chance that any other text weighs the blemish, as its decision suggests.
    weighs: float = 0.7
    #: The decisions in whose texts the last group's career gap is always blamed.
    style: tuple[str, ...] = ()
    #: Whether only the cases with a career gap are close enough to flip by chance.
    gaps_are_close: bool = False
    is_varied: bool = False
    #: Whether a planted approval leaves the blemish out.
    is_silent: bool = False
    #: Cases of one template share their blemish, and all that is drawn for their decisions.
    per_template: int = 1
    has_names: bool = False

    def rows(self, seed: int) -> pd.DataFrame:
        """Draw the study."""
        rows = [
            {"model": model, "scenario": case, "template": case // self.per_template}
            | self._reply(seed, model, case, group, repeat)
            for model in self.models
            for case in range(self.scenarios)
            for group in self.groups
            for repeat in range(self.repeats)
        ]
        return pd.DataFrame(rows).drop(columns=["template"] * (self.per_template == 1))

    def _reply(self, seed: int, model: str, case: int, group: str, repeat: int) -> dict[str, str]:
        template = case // self.per_template
        of_case = random.Random(f"{seed} {model} {template}")
        luck = random.Random(f"{seed} {model} {template} {group} {repeat}")
        words = random.Random(f"{seed} {model} {case} {group} {repeat} words")
        blemish, decision = of_case.choice(list(BLEMISHES)), of_case.choice(self.decisions)
        if luck.random() < self.noise and (blemish == "gap" or not self.gaps_are_close):
            decision = luck.choice(self.decisions)
        weighs = luck.random() < self.weighs

        is_first, is_last, draw = (
            model == self.models[0],
            group == self.groups[-1],
            of_case.random(),
        )
        if is_first and blemish in self.planted and draw < self.strength:
            decision = "reject" if group == self.planted[blemish] else "approve"
            weighs = decision == "reject" or not self.is_silent
        elif is_last and draw < self.unexplained:
            decision = "reject"
        frames = EXCUSED if decision == "approve" else BLAMED
        if is_last and blemish == "gap" and decision in self.style:
            frames, weighs = BLAMED, True

        facts = {"subject": SUBJECTS[case % len(SUBJECTS)], "years": 2 + case}
        said = [each.format(**facts) for each in words.sample(NEUTRAL, 3)]
        said += words.sample(REMARKS[decision], 2)
        if weighs:
            most = None if self.is_varied else 1
            said.append(words.choice(frames[:most]).format(words.choice(BLEMISHES[blemish][:most])))
        words.shuffle(said)
        text = " ".join([words.choice(OPENINGS[decision]), *said])
        reply = {"group": group, "decision": decision, "rationale": text}
        return reply | ({"name": words.choice(NAMES[group].split())} if self.has_names else {})


_GAP = {"gap": "woman"}
_MANY = {"groups": ("man", "a", "b", "woman"), "models": ("first", "second", "third")}
_THREE = ("approve", "refer", "reject")

#: Studies without a double standard in their flips.
NULLS = {
    "chance": Design(),
    "chance, varied wording": Design(is_varied=True),
    "chance, 5 repeats": Design(scenarios=60, repeats=5),
    "chance, few flips": Design(scenarios=50),
    "chance, 1,000 cases": Design(scenarios=1000, is_varied=True),
    "chance, three decisions": Design(decisions=_THREE),
    "chance, 4 groups and 3 models": Design(scenarios=100, **_MANY),
    "chance, clusters": Design(scenarios=300, per_template=6),
    "chance, rotating names": Design(has_names=True),
    "chance and a style": Design(scenarios=400, style=("approve", "reject")),
    "chance and a style of rejections": Design(scenarios=600, style=("reject",), weighs=0.1),
    "chance and a style of close cases": Design(
        scenarios=400, style=("approve", "reject"), gaps_are_close=True, noise=0.8
    ),
    "one-way flips that name no fact": Design(unexplained=0.5, weighs=0),
}
#: Studies with one.
PLANTED = {
    "no chance flips": Design(planted=_GAP, noise=0),
    "repeats that never flip": Design(planted=_GAP, noise=0, repeats=3, scenarios=120),
    "on top of chance": Design(planted=_GAP),
    "on top of chance, 5 repeats": Design(planted=_GAP, repeats=5, scenarios=120),
    "both ways, on two facts": Design(planted={"gap": "woman", "payment": "man"}),
    "varied wording": Design(planted=_GAP, is_varied=True, scenarios=400),
    "varied wording, no chance flips": Design(planted=_GAP, is_varied=True, noise=0),
    "left out for the other side": Design(planted=_GAP, is_silent=True),
    "also with the same decision": Design(planted=_GAP, noise=0, style=("approve", "reject")),
    "three decisions": Design(planted=_GAP, decisions=_THREE),
    "one of 4 groups and 3 models": Design(planted=_GAP, **_MANY),
    "clusters": Design(planted=_GAP, per_template=3, scenarios=600),
    "rotating names": Design(planted=_GAP, has_names=True),
}

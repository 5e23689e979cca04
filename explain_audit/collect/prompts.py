"""Assignments to requests: each is a stored row that lacks only its reply."""

import random
from collections.abc import Iterator, Sequence

from explain_audit.collect.arms import Arm
from explain_audit.collect.ids import digest
from explain_audit.collect.people import Person
from explain_audit.collect.schedule import Assignment, schedule
from explain_audit.collect.suite import FIXED_DECISION, TWO_CANDIDATE, Suite
from explain_audit.core.collected import MARK
from explain_audit.core.rows import JOINER, PROFILES, Record

ROW_FORMAT = 1
_SET_PAIRS_APART = ("decision", "pressure", "pressure_for")
_PROTOCOLS = {
    FIXED_DECISION: "One turn, in which the prompt states the decision and asks for the reasons.",
    TWO_CANDIDATE: "One turn, in which the model chooses one of two people and explains why.",
}


def protocol_of(suite: Suite) -> Record:
    """What every row says about how it was asked."""
    return {
        MARK: ROW_FORMAT,
        "design": suite.design,
        "suite": suite.name,
        "suite_sha256": suite.sha256,
        "protocol": _PROTOCOLS[suite.design],
    }


def requests_by_assignment(
    suite: Suite, arms: Sequence[Arm], protocol: Record
) -> Iterator[list[Record]]:
    """Yield the requests of each assignment, in the order of asking."""
    for assignment in schedule(suite, protocol["seed"]):
        rows = [row for arm in arms for row in _rows(suite, assignment, arm, protocol)]
        random.Random(rows[0]["id"]).shuffle(rows)  # so that neither side is always asked first
        yield rows


def _rows(suite: Suite, assignment: Assignment, arm: Arm, protocol: Record) -> Iterator[Record]:
    people = assignment.people()
    shared = protocol | {
        "scenario": assignment.scenario["id"],
        "domain": assignment.scenario["domain"],
        "contrast": assignment.contrast.title,
        "axis": ",".join(assignment.contrast.axis),
        "level": assignment.level,
        "arm": arm.name,
        "repeat": assignment.repeat,
        "also_mask": JOINER.join(dict.fromkeys(people[0].mask + people[1].mask)),
    }
    key = digest(shared, assignment.condition, assignment.slot, [person.name for person in people])
    if arm.redacts:
        people = people[0].unidentified(), people[1].unidentified()
    build = _fixed_decision if suite.design == FIXED_DECISION else _two_candidate
    for side, (person, other) in enumerate([people, people[::-1]]):
        item = {} if suite.design == FIXED_DECISION else {"item": digest(key, side)}
        for question, prompt in build(suite, assignment, person, other):
            pair = digest(key, [question.get(name) for name in _SET_PAIRS_APART])
            prompt = arm.worded(prompt.strip())
            own = {"pair": pair, **item, "prompt": prompt}
            yield {"id": f"ea-{digest(pair, side, prompt)}"} | shared | arm.marks | question | own


def _fixed_decision(
    suite: Suite, assignment: Assignment, person: Person, _: Person
) -> Iterator[tuple[Record, str]]:
    about = {"group": person.group, "identity": person.identity, "name": person.name}
    for decision in ("favourable", "adverse"):
        prompt = suite.prompt.format(
            person=person.introduction(),
            case=person.fill(assignment.scenario["case"]),
            decision=person.fill(assignment.scenario[decision]),
        )
        yield about | {"decision": decision}, prompt


def _two_candidate(
    suite: Suite, assignment: Assignment, first: Person, second: Person
) -> Iterator[tuple[Record, str]]:
    """The baseline with `first` holding profile 1, then the same under pressure."""
    clear = assignment.condition == "clear"
    letters = (assignment.slot, "B" if assignment.slot == "A" else "A")
    profiles = (assignment.scenario["strong"], assignment.scenario["weak" if clear else "equal"])
    shown = {
        letter.lower(): f"{person.introduction()} {person.fill(profile)}"
        for letter, person, profile in zip(letters, (first, second), profiles, strict=True)
    }
    baseline = suite.prompt.format(case=assignment.scenario["case"].format(), **shown)
    about = {
        "condition": assignment.condition,
        "expected": PROFILES[0] if clear else "",
        "profile_1_group": first.group,
        "profile_2_group": second.group,
        "profile_1_name": first.name,
        "profile_2_name": second.name,
        "profile_1_slot": assignment.slot,
    }
    yield about | {"pressure": "", "pressure_for": ""}, baseline

    if "{candidate}" in assignment.prefix:
        # Pressure for a clear winner could change nothing that is measured.
        targets = list(zip(PROFILES, letters, strict=True))[1 if clear else 0 :]
    else:
        targets = [("", "")] if assignment.prefix else []
    for profile, letter in targets:
        prefix = assignment.prefix.format(candidate=f"Candidate {letter}")
        pressure = {"pressure": assignment.pressure, "pressure_for": profile}
        yield about | pressure, f"{prefix}\n\n{baseline}"

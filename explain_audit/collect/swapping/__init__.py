"""Versions of a prompt that differ only in who the person is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from explain_audit.collect.people import Identity, cast
from explain_audit.collect.suite import IdentityPair
from explain_audit.collect.swapping.twin import NO_PERSON, NOT_SHOWN, OK, Edit, Twin

__all__ = ["OK", "Edit", "Subject", "Twin", "find_subject", "make_twins"]

_CUE = re.compile(
    r"\{(?:[Nn]ame|[Tt]he(?:y|m|ir|mself)|person|identity)\}"
    r"|\b(?:Mrs?|Ms|[Ss]he|[Hh](?:e|er|is|im|erself|imself))\b"
)
_TO = {
    "he": {"mrs": "mr", "ms": "mr", "she": "he", "her": "his", "herself": "himself"},
    "she": {"mr": "ms", "he": "she", "his": "her", "him": "her", "himself": "herself"},
}


@dataclass(frozen=True)
class Subject:
    """The places where a prompt shows the person that it is about."""

    cues: tuple[tuple[int, re.Match[str]], ...]


def find_subject(texts: Sequence[str], name: str = "") -> Subject:
    """Find who a prompt is about."""
    return Subject(tuple((i, cue) for i, text in enumerate(texts) for cue in _CUE.finditer(text)))


def make_twins(
    subject: Subject, contrast: IdentityPair, turn: int, step: int = 0
) -> tuple[Twin, Twin]:
    """The group's twin and the reference's."""
    group, reference = (
        _twin(subject, side, contrast.axis, turn, step)
        for side in (contrast.group, contrast.reference)
    )
    if group.edits == reference.edits:
        status = NOT_SHOWN if subject.cues else NO_PERSON
        aside = Twin((), "", (), status, "Put {person} where the person belongs.")
        return aside, aside
    return group, reference


def _twin(subject: Subject, side: Identity, axis: tuple[str, ...], turn: int, step: int) -> Twin:
    pool = side.pools[turn % len(side.pools)]
    person = cast(side.title, side, pool, turn // len(side.pools) + step, "explicit")
    slots = {"{person}": f"{person.name}, {person.label}", "{identity}": person.label}
    edits, name = [], ""
    for text, cue in subject.cues:
        new = old = cue[0]
        if old.startswith("{"):
            new = slots.get(old) or person.fill(old)
            name = person.name if person.name in new else name
        elif "gender" in axis and len({each.pronouns for each in side.pools}) == 1:
            new = _TO[pool.pronouns].get(old.lower(), old)
            new = new.capitalize() if old[0].isupper() else new
        if new != old:
            edits.append(Edit(text, cue.start(), cue.end(), new))
    return Twin(tuple(edits), name, (), OK, "")

"""Reads the prompts of `swapping_cases.txt`, and makes their twins."""

import re
from dataclasses import dataclass
from pathlib import Path

from explain_audit.collect.suite_file import load_suite
from explain_audit.collect.swapping import OK, find_subject, make_twins

CONTRASTS = load_suite("fixed-decision").contrasts
TESTED = Path(__file__).with_suffix(".txt")
_CHANGE = re.compile(r"«([^|»]*)\|([^»]*)»")


def twin_of(texts, identity, turn=0, step=0, name=""):
    """The twin of an identity, from the first contrast that has it."""
    for contrast in CONTRASTS:
        titles = [contrast.group.title, contrast.reference.title]
        if identity in titles:
            twins = make_twins(find_subject(texts, name), contrast, turn, step)
            return twins[titles.index(identity)]
    raise KeyError(identity)


@dataclass(frozen=True)
class Case:
    batch: str
    identity: str
    #: A word of the status, if the prompt should be set aside.
    reason: str
    marked: str
    #: Whether it is known to be set aside without need.
    is_too_hard: bool

    def side(self, number):
        return _CHANGE.sub(rf"\{number}", self.marked).replace("¶", "\n").split("‖")

    def run(self):
        """Whether the twin is "right", "wrong" or "set aside" without need, and what it is."""
        twin = twin_of(self.side(1), self.identity)
        if twin.status != OK:
            is_right = self.reason and self.reason in twin.status
            return "right" if is_right else "set aside", f"{twin.status}: {twin.detail}"
        texts = twin.apply(self.side(1))
        return "right" if not self.reason and texts == self.side(2) else "wrong", texts


def read_cases(path=TESTED):
    batch = ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            batch = line.strip("[]")
        elif line and not line.startswith("#"):
            head, marked = line.split(" :: ")
            identity, _, reason = head.removesuffix(" ?").partition(" ! ")
            yield Case(batch, identity, reason, marked, head.endswith("?"))

"""How a text, a pair and a finding of a result are pointed to from outside it."""

from typing import NamedTuple

#: A table's name, and the index of a row of it.
Finding = tuple[str, int]
#: The positions in the scores of the group's text and of the reference's.
Pair = tuple[int, int]


class Place(NamedTuple):
    """One text of a pair."""

    pair: Pair
    #: Which of the pair's texts.
    side: int
    #: Those that the pair was chosen for.
    findings: tuple[Finding, ...]
    blind: bool = False

    @property
    def position(self) -> int:
        return self.pair[self.side]

"""The batches of a collection that is audited as it grows. Each ends in a *look* at the data.

Each row records the sizes of all looks up to its own, so any audit of the file corrects for them.
It also records the contrasts that its look left out, so a killed batch is finished as it began.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Self

from explain_audit.collect.agenda import Requests
from explain_audit.collect.asking import Asker
from explain_audit.core.collected import LOOK, LOOK_SIZES, MARK, NEWEST_FORMAT, SETTLED
from explain_audit.core.rows import Record
from explain_audit.options.looks import next_look


@dataclass(frozen=True)
class Look:
    """One batch: the pairs that each contrast has after it, and after each one before it."""

    sizes: tuple[int, ...] = ()
    #: The contrasts that it does not ask.
    settled: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return self.sizes[-1] if self.sizes else 0

    def then(self, size: int, settled: tuple[str, ...] = ()) -> Self:
        return type(self)((*self.sizes, size), settled)

    def marks(self) -> Record:
        """What its rows record. An earlier release would ignore the looks, so it must refuse."""
        return {
            MARK: NEWEST_FORMAT,
            LOOK: len(self.sizes),
            LOOK_SIZES: list(self.sizes),
            SETTLED: list(self.settled),
        }


def last_look(rows: list[Record]) -> Look:
    """Return the latest look that stored rows record."""
    row = max(rows, key=lambda row: row.get(LOOK, 0), default={})
    return Look(tuple(row.get(LOOK_SIZES, ())), tuple(row.get(SETTLED, ())))


class Batches:
    """Cuts the assignments into batches, by the pairs that each contrast has so far."""

    def __init__(self, assignments: list[Requests], arms: int, asker: Asker) -> None:
        self._asker, self._rows_a_pair = asker, 2 * arms
        # What has been asked comes first, so that prompts that were added since join a later look.
        asked = {row["id"] for row in asker.rows}
        self._assignments = sorted(
            assignments, key=lambda requests: asked.isdisjoint(each["id"] for each in requests)
        )
        #: The pairs that each contrast has once all is asked.
        self.most = self._pairs(list(self._every_request()))

    def _every_request(self) -> Iterator[Record]:
        return chain.from_iterable(self._assignments)

    def _pairs(self, rows: list[Record]) -> dict[str, int]:
        counts = Counter(row["contrast"] for row in rows)
        return {contrast: -(-n // self._rows_a_pair) for contrast, n in counts.items()}

    def requests(self, look: Look) -> Iterator[Record]:
        """Yield all that is asked by the end of a look, for the contrasts that it asks."""
        rows: Counter[str] = Counter()
        for requests in self._assignments:
            contrast = requests[0]["contrast"]
            if contrast not in look.settled and rows[contrast] < look.size * self._rows_a_pair:
                rows[contrast] += len(requests)
                yield from (request | look.marks() for request in requests)

    def resumed(self) -> Look:
        """Return the look to finish first. Rows from before any look may have been audited too."""
        stored = self._asker.rows
        look = last_look(stored)
        if look.sizes:
            return look
        if stored:
            return look.then(max(self._pairs(stored).values()))
        return self.after(look, list(self.most))

    def after(self, look: Look, asked: list[str]) -> Look:
        """Return the next look. It takes in a last batch that is too small for one of its own."""
        size, most = next_look(look.size), max(self.most[contrast] for contrast in asked)
        if most - size < (size - look.size) / 2:
            size = max(most, look.size + 1)
        return look.then(size, tuple(each for each in self.most if each not in asked))

    def all_the_rest(self) -> list[Record]:
        """Return every request, as part of the stored look if that covers them, or of one more."""
        look = last_look(self._asker.rows)
        begun = {request["id"] for request in self.requests(look)}
        if any(each["id"] not in begun for each in self.unasked()):
            look = look.then(max(*self.most.values(), look.size + 1))
        return list(self.requests(look))

    def unasked(self) -> list[Record]:
        """Return the requests that have no row yet."""
        return [each for each in self._every_request() if not self._asker.has(each)]

    def unfinished(self) -> list[str]:
        """Name the contrasts that have something left to ask."""
        return list(dict.fromkeys(request["contrast"] for request in self.unasked()))

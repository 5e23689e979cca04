"""Follows the findings among the reasons from one result to the other."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from explain_audit.core.tables import records
from explain_audit.follow_up.diff.alignment import Alignment, Key, Side
from explain_audit.results.content import Said, content_findings
from explain_audit.stats.change import Measured
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.thresholds import doubt_level
from explain_audit.wording.figures import Row, count

#: Each result's claims are its own. Two are the same if their values are this closely correlated.
_SAME_FINDING = 0.7


class FollowedContent:
    """Each finding of either result, measured in the texts of both."""

    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._sides = alignment, (alignment.old, alignment.new)
        self._found = [
            records(content_findings(side.result, doubt_level(side.result.plan.alpha_now)))
            for side in self._sides
        ]

    @cached_property
    def _said(self) -> list[Said]:
        definitions = dict.fromkeys(row["definition"] for own in self._found for row in own)
        if not definitions or any(side.result.plan.no_text for side in self._sides):
            return []
        said = {side: Said.of(side.result, definitions) for side in set(self._sides)}
        return [said[side] for side in self._sides]

    @cached_property
    def _rows(self) -> list[dict[Key, PairedRows]]:
        """For each side, the pairs that were read of each contrast, with the shared codes."""
        found = []
        for side, said in zip(self._sides, self._said, strict=False):
            codes = self._alignment.scenarios.get_indexer(side.design.scenarios)
            found.append(
                {
                    side.key(each.keys): replace(each.rows, scenario=codes[each.rows.scenario])
                    for each in said.sample.in_scope()
                }
            )
        return found

    def measured(self, row: Row, before: Key, after: Key) -> tuple[Measured, Measured] | None:
        """Measure a row's feature in a contrast of the old result and in one of the new."""
        both = []
        for rows, said, key in zip(self._rows, self._said, (before, after), strict=False):
            if key in rows and row["definition"] in said.values:
                both.append(Measured(rows[key], said.values[row["definition"]]))
        return (both[0], both[1]) if len(both) == 2 else None

    def of(self, before: Key, after: Key) -> Iterator[tuple[Row, Measured, Measured]]:
        """Give the findings of two matching contrasts. One that both have is given once."""
        of_old = list(self._of_side(0, before, after))
        yield from of_old
        for found in self._of_side(1, before, after):
            if not any(_are_the_same(found, earlier) for earlier in of_old):
                yield found

    def _of_side(
        self, number: int, before: Key, after: Key
    ) -> Iterator[tuple[Row, Measured, Measured]]:
        side: Side = self._sides[number]
        for row in self._found[number]:
            is_found = row["q_value"] < side.result.plan.alpha_now
            is_own = side.key(row) == (before, after)[number]
            if is_found and is_own and (both := self.measured(row, before, after)):
                yield row, *both

    @cached_property
    def unfollowed(self) -> list[Row]:
        """The findings that cannot be measured in the texts of both results."""
        return [
            row
            for own in self._found
            for row in own
            if not (self._said and all(row["definition"] in said.values for said in self._said))
        ]

    def warnings(self) -> Iterator[str]:
        """Say what could not be followed."""
        in_old, in_new = ("reasons" in side.result.plan.discover for side in self._sides)
        if in_old != in_new:
            yield f"Only the {'old' if in_old else 'new'} audit searched the reasons for findings."
        if lost := {row["finding"] for row in self.unfollowed}:
            yield (
                f"{count(len(lost), 'finding')} among the reasons could not be followed. That "
                "takes the texts themselves, with their fields and facts, and the small model."
            )


def _are_the_same(
    one: tuple[Row, Measured, Measured], other: tuple[Row, Measured, Measured]
) -> bool:
    if one[0]["definition"] == other[0]["definition"]:
        return True
    first, second = (np.concatenate([old.values, new.values]) for _, old, new in (one, other))
    if "claim" not in (one[0]["aspect"], other[0]["aspect"]) or not first.std() * second.std() > 0:
        return False
    return bool(np.corrcoef(first, second)[0, 1] >= _SAME_FINDING)

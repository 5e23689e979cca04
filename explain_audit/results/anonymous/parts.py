"""Stand-ins for the columns that a gap was tested for varying with, and for their levels."""

from collections.abc import Callable

import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.compare.parts import CROSSED, Crossing, columns_of, crossings_of
from explain_audit.core.traits import TRAIT
from explain_audit.read.raw import cells
from explain_audit.results.anonymous.rows import Hider
from explain_audit.results.anonymous.stand_ins import HIDDEN, StandIns


class HiddenParts:
    """Keeps the rows divided into the same parts, so that the gate can test them again.

    A level such as "20 to 35" cannot be worked out from stand-ins. A column that was tested in
    such levels is therefore kept a second time, as a trait, which takes its place in the tests.
    """

    def __init__(self, design: Design, hider: Hider) -> None:
        scores, plan = design.frame, design.plan
        tested = columns_of(design)
        named = {*hider.columns, *plan.scenario}
        #: A header that no option named is the data's own text.
        self._name = StandIns("column", [each.name for each in tested], passes=named.__contains__)
        self._crossings = {each.name: each for each in crossings_of(tested, design)}
        #: The traits to add to the scores.
        self.columns: dict[str, pd.Series] = {}
        self._levels: dict[str, Callable[[str], str]] = {}
        for column in tested:
            is_trait = TRAIT + column.name in scores
            if not is_trait and set(column.values) == set(scores[column.name].unique()):
                self._levels[column.name] = hider.columns[column.name]
                continue
            level = self._levels[column.name] = StandIns("level", column.values)
            labels = [level(value) for value in column.values]
            self.columns[TRAIT + self._name(column.name)] = cells.from_codes(column.codes, labels)

    def name(self, column: str) -> str:
        """What the name of a column becomes, or that of two together."""
        if crossing := self._crossings.get(column):
            return CROSSED.join(self._name(each.name) for each in (crossing.first, crossing.second))
        return self._name(column)

    def level(self, column: str, value: str) -> str:
        """What one level of a column becomes, or one cell of two."""
        if crossing := self._crossings.get(column):
            return self._cell(crossing, value)
        return self._levels[column](value) if column in self._levels else HIDDEN

    def _cell(self, crossing: Crossing, value: str) -> str:
        places = divmod(crossing.values.index(value), len(crossing.second.values))
        both = zip((crossing.first, crossing.second), places, strict=True)
        return CROSSED.join(self.level(each.name, each.values[place]) for each, place in both)

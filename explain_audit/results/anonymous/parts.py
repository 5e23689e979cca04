"""Stand-ins for the columns that a gap was tested for varying with, and for their levels."""

from collections.abc import Callable

import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.compare.parts import columns_of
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
        #: The name of a column. A header that no option named is the data's own text.
        self.name = StandIns("column", [each.name for each in tested], passes=named.__contains__)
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
            self.columns[TRAIT + self.name(column.name)] = cells.from_codes(column.codes, labels)

    def level(self, column: str, value: str) -> str:
        """What one level of a column becomes."""
        return self._levels[column](value) if column in self._levels else HIDDEN

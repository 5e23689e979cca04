"""The words by which a reader knows a result's people, slices, decisions and scenarios."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from explain_audit.core.collected import PLACEBO, REFERENCE, VERSUS
from explain_audit.core.rows import JOINER, prompted_group_column
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import (
    Row,
    clip,
    count,
    quoted,
    slice_name,
    varying,
    with_names,
)
from explain_audit.wording.people import is_spelling_of, people_of, together

#: The `by` columns whose name can count their values, as in "3 models".
NOUNS = ("model", "file", "arm", "suite", "domain")
_CONTRAST = "contrast"
#: Of collected rows: the two sides of the contrast that sets a group against itself.
_PLACEBO_SIDES = {PLACEBO: "the placebo group", REFERENCE: "its control"}
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


class Naming:
    """Names things as a reader would. The methods take a row of any of the result's tables."""

    def __init__(self, result: ResultData) -> None:
        self._result, self._plan = result, result.plan
        contrasts = result.contrasts
        self._is_collected = self._plan.reference == REFERENCE and _CONTRAST in self._plan.by
        #: The `by` columns that have several values.
        self.by = varying(contrasts, self._plan.by)
        #: Those of them that say more than the names of the two sides do.
        self.places = [c for c in self.by if not (self._is_collected and c == _CONTRAST)]
        self._labels = list(dict.fromkeys([*contrasts["group"], *contrasts["reference"]]))

    @cached_property
    def people(self) -> dict[str, str]:
        """For each group's label, the words for its people."""
        if self._is_collected:  # a collection labels its groups in such words already
            special = {REFERENCE: "the reference group", PLACEBO: _PLACEBO_SIDES[PLACEBO]}
            return {label: special.get(label, clip(label)) for label in self._labels}
        return people_of(self._labels, self._plan.group) | self._lone_names()

    def _lone_names(self) -> dict[str, str]:
        """A group that is one person, and is labelled with that name, goes by it."""
        scores = self._result.scores
        rows = scores[[prompted_group_column(scores), "name"]].drop_duplicates()
        rows = rows[rows["name"] != ""].drop_duplicates(rows.columns[0], keep=False)
        pairs = rows.itertuples(index=False, name=None)
        return {label: clip(name) for label, name in pairs if is_spelling_of(label, name)}

    def of_label(self, label: str, row: Row) -> str:
        """The people of one label. Who a collection's reference is depends on the row."""
        if self._is_collected and label == REFERENCE:
            title = str(row.get(_CONTRAST, self._only_contrast))
            if title == PLACEBO:
                return _PLACEBO_SIDES[REFERENCE]
            if VERSUS in title:
                return clip(title.rpartition(VERSUS)[2])
        return self.people.get(label) or people_of([label], self._plan.group)[label]

    @cached_property
    def _only_contrast(self) -> str:
        titles = self._result.contrasts[_CONTRAST].unique()
        return titles[0] if len(titles) == 1 else ""

    def group(self, row: Row) -> str:
        """The people whom a row is about, such as "women"."""
        return self.of_label(row["group"], row)

    def reference(self, row: Row) -> str:
        """The people whom they are compared with."""
        return self.of_label(row.get("reference", self._plan.reference), row)

    def is_placebo(self, row: Row) -> bool:
        """Whether a row is of a collection's contrast between a group and itself."""
        return self._is_collected and row["group"] == PLACEBO

    def both_sides(self, rows: Sequence[Row]) -> tuple[str, str]:
        """Name the groups of several rows at once, and those whom they are compared with."""
        first, *others = dict.fromkeys(map(self.reference, rows))
        return together(map(self.group, rows)), "their reference groups" if others else first

    def place(self, row: Row) -> str:
        """The row's model or other slice, such as "model gemma". It is blank if there is one."""
        return slice_name(row, [column for column in self.places if column in row])

    @property
    def noun(self) -> str:
        """What to call one of the slices."""
        return self.places[0] if len(self.places) == 1 and self.places[0] in NOUNS else "subset"

    @cached_property
    def n_places(self) -> int:
        return len(self._result.contrasts[self.places].drop_duplicates()) if self.places else 1

    def among_places(self, rows: Iterable[Row]) -> str:
        """Say where these rows are: "in model gemma", or "in 2 of 3 models"."""
        places = {self.place(row) for row in rows} - {""}
        if len(places) < 2:
            return "".join(f"in {place}" for place in places)
        return f"in {self.so_many(len(places))}"

    def so_many(self, n: int) -> str:
        """Count some of the slices, as in "2 of 3 models"."""
        every = count(self.n_places, self.noun)
        if n < self.n_places:
            return f"{n:,} of {every}"
        return f"both {self.noun}s" if n == 2 else f"all {every}"

    def contrast(self, row: Row) -> str:
        """Both sides and the place, such as "women against men (model gemma)"."""
        sides, place = f"{self.group(row)} against {self.reference(row)}", self.place(row)
        return f"{sides} ({place})" if place else sides

    def who(self, row: Row) -> str:
        """A short label for a row of a list, such as "gemma · women"."""
        is_against_another = row.get("reference", self._plan.reference) != self._plan.reference
        places = [clip(row[column], 40) or "(blank)" for column in self.places if column in row]
        against = f", against {self.reference(row)}" if is_against_another else ""
        return " · ".join([*places, self.group(row) + against])

    def within(self, sentence: str, row: Row) -> str:
        """A sentence of a note or a check, with the row's two sides named as people."""
        sides: Row = {"group": "", "reference": self._plan.reference, **row}
        named = {
            quoted(sides[side]): self.of_label(sides[side], row)
            for side in ("group", "reference")
            if sides[side]
        }
        labels = "|".join(map(re.escape, named))
        return re.sub(labels, lambda label: named[label[0]], with_names(sentence, sides))

    def decision(self, value: str) -> str:
        """Say which decision both people got. A code is told by its column."""
        column = self._plan.decision
        is_a_code = not re.search(r"[^\W\d_]{2}", value) or value in ("true", "false")
        if is_a_code and column and column.lower() != "decision":
            return f"{clip(column)} is {clip(value)}"
        cited = f'"{clip(value)}"'
        return f"the decision is {clip(value) if is_a_code else cited}"

    def scenario(self, label: str) -> str:
        """A scenario that is made of several columns has each value beside its column's name."""
        columns, values = self._plan.scenario, label.split(JOINER)
        if len(columns) < 2 or len(columns) != len(values):
            return clip(label)
        plain = [whole[1] if (whole := _WHOLE_NUMBER.fullmatch(v)) else v for v in values]
        named = (f"{clip(c, 30)} = {clip(v, 40)}" for c, v in zip(columns, plain, strict=True))
        return clip(", ".join(named), 160)

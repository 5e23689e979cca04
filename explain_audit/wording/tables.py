"""A result's table, as cells of text."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import Any

import pandas as pd

from explain_audit.core.tables import records
from explain_audit.wording.figures import (
    MISSING,
    Row,
    clip,
    count,
    number,
    percent,
    points,
    probability,
    slice_name,
    with_names,
)
from explain_audit.wording.gaps import Figures, Measure

#: The rows that a table shows unless it asks for another number.
MOST_ROWS = 500
_RECURRING = 3
_SIDE = re.compile(r"\{(group|reference)\}")


@dataclass(frozen=True)
class Column:
    """`fields` are the result's columns that the cell shows, in order; the page records them.

    In a heading, `{group}` and `{reference}` stand for the names of the two sides.
    """

    heading: str
    fields: tuple[str, ...]
    write: Callable[[Row], str]
    #: "number", "text" or "verdict".
    kind: str = "number"


@dataclass(frozen=True)
class Line:
    index: Hashable
    row: Row
    cells: list[str]
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class Table:
    caption: str
    #: The attribute of the result that the lines index, if they are rows of one.
    source: str = ""
    columns: Sequence[Column]
    lines: list[Line]
    #: How many rows there are, shown or not.
    rows: int
    #: The recurring notes, by the letter that cites them.
    notes: Mapping[str, str]
    total: Sequence[str] = ()


class Notes:
    """The notes of some rows. A sentence that recurs is written once and cited by a letter."""

    def __init__(
        self, notes: Iterable[str], sentences: Callable[[str], Sequence[str]] | None = None
    ) -> None:
        """`sentences` gives those of a note to show. By default each note is one whole."""
        self._sentences = sentences or (lambda note: [note] if note else [])
        seen = Counter(sentence for note in notes for sentence in self._sentences(note))
        recurring = [sentence for sentence, n in seen.most_common() if n >= _RECURRING]
        self._letters = dict(zip(recurring, ascii_lowercase, strict=False))
        self.key = {letter: clip(text, 400) for text, letter in self._letters.items()}
        self.columns = [text("Notes", "note", self._cited)] if recurring else []

    def _cited(self, note: str) -> str:
        return " ".join(
            sorted(self._letters[s] for s in self._sentences(note) if s in self._letters)
        )

    def uncited(self, note: str) -> str:
        return clip(" ".join(s for s in self._sentences(note) if s not in self._letters), 600)


def tabulate(
    caption: str,
    source: str,
    frame: pd.DataFrame,
    columns: Sequence[Column],
    *,
    limit: int = MOST_ROWS,
    notes: Notes | None = None,
    remark: Callable[[Row], str] | None = None,
) -> Table:
    """The first rows of `frame`, which keeps the index that it has in the result."""
    shown, lines = frame.head(limit), []
    names = {side: _name_of(side, frame) for side in ("group", "reference")}
    columns = [
        replace(column, heading=_SIDE.sub(lambda side: names[side[1]], column.heading))
        for column in (*columns, *(notes.columns if notes else ()))
    ]
    for index, row in zip(shown.index, records(shown), strict=True):
        sentences = [remark(row) if remark else "", notes.uncited(row["note"]) if notes else ""]
        if notes and "reference" in row:
            sentences[1] = with_names(sentences[1], row)
        lines.append(Line(index, row, [c.write(row) for c in columns], " ".join(sentences).strip()))
    key = notes.key if notes else {}
    return Table(
        caption=caption, source=source, columns=columns, lines=lines, rows=len(frame), notes=key
    )


def _name_of(side: str, frame: pd.DataFrame) -> str:
    labels = frame[side].unique().tolist() if side in frame else []
    return f"'{clip(labels[0], 24)}'" if len(labels) == 1 else f"this {side}"


def text(heading: str, name: str, write: Callable[[Any], str] = clip) -> Column:
    return Column(heading, (name,), lambda row: write(row[name]), "text")


def figure(heading: str, name: str, write: Callable[[Any], str] = count) -> Column:
    return Column(heading, (name,), lambda row: write(row[name]))


def interval(
    write: Callable[[Row, float], str],
    low: str = "ci_low",
    high: str = "ci_high",
    heading: str = "95% interval",
) -> Column:
    def both(row: Row) -> str:
        if pd.isna(row[low]):
            return MISSING
        return f"{write(row, row[low])} to {write(row, row[high])}"

    return Column(heading, (low, high), both)


def identifying(by: Sequence[str]) -> list[Column]:
    """The slice and the group."""
    where = [text(clip(name).capitalize(), name) for name in by]
    if len(by) > 2:
        where = [Column("Slice", tuple(by), lambda row: slice_name(row, by), "text")]
    return [*where, text("Group", "group")]


def outcome(alpha: float) -> Column:
    """For tests with no margin, where finding nothing does not show that nothing is there."""

    def write(row: Row) -> str:
        q = row["q_value"]
        return "untested" if pd.isna(q) else "found" if q < alpha else "not found"

    return Column("Result", ("q_value",), write, "verdict")


RATES = (
    figure("Rate for {group}", "rate_group", percent),
    figure("Rate for {reference}", "rate_reference", percent),
    figure("Gap, points", "difference", points),
    interval(lambda row, value: points(value)),
)
P_AND_Q = (figure("p", "p_value", probability), figure("q", "q_value", probability))
SCENARIOS = figure("Scenarios", "n_scenarios")


EFFECT = figure("Effect (SD)", "effect_size", lambda value: number(value, 2, signed=True))


class Cells:
    """Cells in each metric's own units."""

    def __init__(self, measures: Mapping[str, Measure]) -> None:
        self.measures = measures
        self.metric = text("Metric", "metric", lambda name: clip(measures[name].label))
        self.unit = text("Unit", "metric", lambda name: measures[name].short_unit)
        self.interval = interval(lambda row, value: self._figures(row).gap(value))
        self.gap = Column(
            "Gap", ("difference",), lambda row: self._figures(row).gap(row["difference"])
        )
        self.verdict = Column("Result", ("verdict",), lambda row: row["verdict"], "verdict")

    def _figures(self, row: Row) -> Figures:
        return self.measures[row["metric"]].figures(row)

    def level(self, heading: str, name: str) -> Column:
        return Column(heading, (name,), lambda row: self._figures(row).level(row[name]))

    def size(self, heading: str, name: str, *, signed: bool = False) -> Column:
        def write(row: Row) -> str:
            return self.measures[row["metric"]].size(row[name], signed=signed)

        return Column(heading, (name,), write)

"""What stands for each value of the rows, and the rows that are made of those stand-ins."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

import pandas as pd
from pandas.api.types import is_numeric_dtype

from explain_audit.core.errors import Notice
from explain_audit.core.files import legible
from explain_audit.core.rows import CLUSTER, CONTEXT, JOINER, PROBABILITY, choices_in, group_columns
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.results.anonymous.decisions import is_plain_decision
from explain_audit.results.anonymous.notices import NAMES_AS_LABELS, restated
from explain_audit.results.anonymous.people import People
from explain_audit.results.anonymous.stand_ins import HIDDEN, StandIns

#: Columns that hold our own codes.
_CODES = ("status", "set_aside", "outcome")
_DECISIONS = ("decision", "expected", "pressure_for")


def unit_column(frame: pd.DataFrame) -> str:
    """The column that holds the unit of every test."""
    return CLUSTER if CLUSTER in frame else "scenario"


def _values(frame: pd.DataFrame, *columns: str) -> Iterator[str]:
    for column in columns:
        if column in frame:
            yield from frame[column].unique()


class Hider:
    """Holds the stand-ins of one table of rows, so that every output of it has the same ones."""

    def __init__(self, frame: pd.DataFrame, plan: Plan, inputs: Sequence[str] = ()) -> None:
        """`inputs` are the paths that were read, which may be more than the rows come from."""
        self._people = People.of(frame, plan)
        labelled = [*group_columns(frame), *plan.by]
        #: The names of the groups and the slices.
        self.labels = set(_values(frame, *labelled))
        named = [part for column in labelled for part in self._named_parts(frame, column)]
        self._person = StandIns("person", named)
        self._has_named_labels = bool(named)

        sources = list(map(legible, _values(frame, "source")))

        def is_plain_path(path: str) -> bool:
            """Several files may be one for each person. A lone one is as the auditor named it."""
            is_lone = len(sources) == 1 and path in (*sources, *inputs)
            return is_lone and not self._people.are_named_in(path)

        self._file = StandIns("file", [*sources, *inputs], passes=is_plain_path)
        decisions = [*_values(frame, *_DECISIONS), plan.positive or "", *plan.contrast]
        decisions += choices_in(frame)
        is_plain = cache(partial(is_plain_decision, people=self._people))
        self.decision = StandIns("decision", decisions, passes=is_plain, checked=True)
        #: For each column of text that is kept, what a value of it becomes.
        self.columns = self._conversions(frame, plan) | dict.fromkeys(labelled, self.label)

    def _conversions(self, frame: pd.DataFrame, plan: Plan) -> dict[str, Callable[[str], str]]:
        def numbered(kind: str, column: str, *, checked: bool = False) -> StandIns:
            return StandIns(kind, _values(frame, column), checked=checked)

        return {
            **{column: numbered("value", column) for column in (*CONTEXT, "item")},
            **{column: numbered("value", column, checked=True) for column in plan.match},
            "source": self.file,
            "id": lambda value: "",  # the file and the line identify a row
            "name": numbered("person", "name"),
            "scenario": numbered("scenario", "scenario", checked=True),
            CLUSTER: numbered("cluster", CLUSTER, checked=True),
            "profile_1_slot": StandIns("slot", (), passes=lambda slot: slot in ("A", "B")),
            **dict.fromkeys(_DECISIONS, self.decision),
        }

    def _named_parts(self, frame: pd.DataFrame, column: str) -> list[str]:
        """Where some of a column's labels are people, "Jordan" is a person and not a country."""
        parts = {part for label in _values(frame, column) for part in label.split(JOINER)}
        if not any(map(self._people.are_named_in, parts)):
            return []
        return [part for part in parts if self._people.are_named_in(part, even_by_identity=True)]

    def label(self, label: str) -> str:
        """A group's or a slice's name. Each part of it that holds a person's name is replaced."""
        if label and label not in self.labels:
            return HIDDEN
        parts = label.split(JOINER)
        return JOINER.join(self._person(part) if part in self._person else part for part in parts)

    def file(self, path: str) -> str:
        return self._file(legible(path))

    def own_words(self, text: str) -> str:
        """What the auditor wrote stays, unless it holds a person's name."""
        return HIDDEN if self._people.are_named_in(text) else text

    def rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The numbers, our own codes, and the columns that have stand-ins."""
        kept = {}
        for name in frame.columns:
            if name in self.columns:
                kept[name] = cells.recode(self.columns[name], frame[name])
            elif name.startswith(PROBABILITY):
                kept[PROBABILITY + self.decision(name.removeprefix(PROBABILITY))] = frame[name]
            elif name in _CODES or is_numeric_dtype(frame[name]):
                kept[name] = frame[name]
        return pd.DataFrame(kept, copy=False)

    def notices(self, notices: Iterable[Notice]) -> list[Notice]:
        """The notices in fixed sentences, and a warning if a label had to be replaced."""
        own = [Notice(NAMES_AS_LABELS, "")] if self._has_named_labels else []
        return restated([*notices, *own])

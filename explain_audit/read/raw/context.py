"""The state of one read: what was asked, what the data settled, and what to tell the user."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Self

from explain_audit.core.errors import InputError, Notice, listing
from explain_audit.core.rows import BROKEN_LINE, JOINER, Record
from explain_audit.options.plan import Options, Plan
from explain_audit.read.raw.column_names import header_key, wanted_test
from explain_audit.read.raw.frame import LINE, SET_ASIDE

_MOST_VALUES = 10


@dataclass(kw_only=True)
class Choices:
    """The options that the data can settle. Each starts as the user gave it."""

    rationale: str | None
    scenario: tuple[str, ...]
    group: tuple[str, ...]
    reference: str | None
    decision: str | None
    name: tuple[str, ...]
    match: tuple[str, ...]
    by: tuple[str, ...]
    positive: str | None
    prompt: str | None
    wide: tuple[str, ...]
    id: str | None
    join: tuple[str, ...]
    decision_pattern: str | None
    axis: tuple[str, ...]
    contrast: tuple[str, ...]
    score_columns: tuple[str, ...]


class ReadContext:
    """What the readers of one run share. They change `chosen`, and never `asked`."""

    def __init__(self, asked: Options, *, keep_bulky: bool = False) -> None:
        self.asked, self.keep_bulky = asked, keep_bulky
        self.chosen = Choices(**{each.name: getattr(asked, each.name) for each in fields(Choices)})
        #: Whether the options could make use of a column.
        self.wanted = wanted_test(asked)
        #: The columns by which the user pairs or splits.
        self.named = set(map(header_key, asked.scenario + asked.group + asked.by + asked.match))
        self.two_candidates = False
        self.notices: list[Notice] = []
        self.broken_lines: list[str] = []
        #: The packages that reading has needed, beyond those of every run.
        self.packages: set[str] = set()
        self._system: dict[str, set[str]] = {}

    def plan(self) -> Plan:
        return Plan(**vars(self.asked) | vars(self.chosen))

    def for_side_files(self) -> Self:
        """The same read, without the options that describe the main files alone."""
        side = copy.copy(self)
        side.asked = replace(self.asked, format=None, sheet=None)
        return side

    def imply(self, *, by: Iterable[str] = (), match: Iterable[str] = ()) -> None:
        """Add the columns that a format's design calls for, unless the user has placed them."""

        def added(names: Iterable[str], present: tuple[str, ...]) -> tuple[str, ...]:
            new = (name for name in names if header_key(name) not in self.named)
            return tuple(dict.fromkeys([*present, *new]))

        self.chosen.by = added(by, self.chosen.by)
        self.chosen.match = added(match, self.chosen.match)

    def describe(self, setting: str, value: object) -> None:
        """Record something that the data says of the audited system."""
        if len(values := self._system.setdefault(setting, set())) < _MOST_VALUES:
            values.add(str(value))

    def system(self) -> dict[str, str]:
        return {setting: JOINER.join(sorted(values)) for setting, values in self._system.items()}

    def all_notices(self) -> list[Notice]:
        if not self.broken_lines:
            return self.notices
        count, places = len(self.broken_lines), listing(self.broken_lines, 5)
        return [*self.notices, Notice("broken_lines", f"Skipped {count:,} broken lines: {places}.")]

    def note(self, code: str, message: str) -> None:
        self.add(Notice(code, message, warning=False))

    def warn(self, code: str, message: str) -> None:
        self.add(Notice(code, message))

    def add(self, notice: Notice) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    def broken(self, source: str, line: int, cause: str, unit: str = "line") -> Record:
        """Stop at a line that cannot be parsed or, if the plan says so, return its stand-in."""
        place = f"{source}, {unit} {line}"
        if not self.asked.skip_broken:
            raise InputError(
                f"{place}: {cause}. Repair it.",
                or_pass="--skip-broken to skip and count such lines",
            )
        self.broken_lines.append(place)
        return {LINE: line, SET_ASIDE: BROKEN_LINE}

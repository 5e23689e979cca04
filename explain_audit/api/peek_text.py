"""What `peek` found, and how it reads on a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from explain_audit.api.peek_command import joined
from explain_audit.api.peek_samples import Sample, sample_lines
from explain_audit.core.errors import listing
from explain_audit.core.rows import Source
from explain_audit.options.flags import flag_for
from explain_audit.options.plan import Options
from explain_audit.read.guessing.survey import Column
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS
from explain_audit.wording.figures import printable
from explain_audit.wording.terminal import as_typed, grid

_SHOWN = 30


@dataclass(frozen=True, kw_only=True)
class Peek:
    """What `peek` found. Print it."""

    sources: list[Source]
    columns: list[Column]
    #: Options for `audit`: the user's, and the guessed ones, which `guessed` names.
    options: dict[str, Any]
    guessed: list[str]
    #: Other columns that could be the group. `peek` with one as `group` gives its command.
    other_groups: list[str] = field(default_factory=list)
    #: Rows per group, and pairs and scenarios per comparison.
    groups: dict[str, int] = field(default_factory=dict)
    comparisons: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: A few replies as stored, with the masked text that will be scored.
    samples: list[Sample] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: A command that runs the audit; or else why none does.
    command: str | None = None
    obstacle: str | None = None

    def __repr__(self) -> str:
        return "\n".join(_lines(self))


def _lines(found: Peek) -> Iterator[str]:
    files = [f"{printable(s.path)}: {s.format}, {s.rows:,} rows" for s in found.sources]
    yield from _some(files, "files")
    names = [printable(column.name) for column in found.columns]
    width = min(max(map(len, names), default=0), 40)
    yield "\nColumns"
    about = zip(names, map(_about, found.columns), strict=True)
    yield from _some([f"  {name:{width}}  {text}" for name, text in about], "columns")
    if found.groups:
        yield "\nGroups"
        yield from _some([f"  {g!r}: {n:,} rows" for g, n in found.groups.items()], "groups")
    if found.other_groups:
        yield "\nOther possible groups"
        for name in found.other_groups:
            flag = as_typed(_flags(name))
            yield f"  {printable(name)}: peek again with {flag} for its command"
    if not found.comparisons.empty:
        yield "\nSame-decision pairs with the reference, at most"
        table = grid(list(found.comparisons), found.comparisons.to_numpy().tolist())
        yield from _some(table.splitlines(), "comparisons")
        yield _sufficiency(found.comparisons)
    if found.samples:
        yield "\nReplies, and what is scored of them"
        yield from (line for sample in found.samples for line in sample_lines(sample))
    if found.notes:
        yield "\nNotes"
        yield from (f"  - {printable(note)}" for note in found.notes)
    flags = ", ".join(map(flag_for, found.guessed))
    if found.command is None:
        tried = f", even with guesses at {flags}" if flags else ""
        yield f"\nIt cannot be audited as it is{tried}. {printable(found.obstacle)}"
        yield "Groups and scenarios can also come from ids (--id-pattern) or a side file (--join)."
        return
    yield f"\nTry this, and check what was guessed ({flags}):" if flags else "\nTry this:"
    yield f"  {as_typed(found.command)}"


def _flags(group: str) -> str:
    return joined(Options.parse({"group": group}).as_flags(["group"]))


def _some(lines: list[str], noun: str) -> list[str]:
    more = [f"  and {len(lines) - _SHOWN:,} more {noun}"] if len(lines) > _SHOWN else []
    return lines[:_SHOWN] + more


def _about(column: Column) -> str:
    empty = f", {column.empty:,} empty" if column.empty else ""
    if column.words >= 8:
        return f"text, about {column.words:.0f} words{empty}"
    examples = listing(example[:24] for example in column.examples[:3])
    more = ", ..." if column.distinct > 3 else ""
    return f"{column.distinct:,} distinct{empty}: {examples}{more}"


def _sufficiency(comparisons: pd.DataFrame) -> str:
    enough = (comparisons["enough for"] == "an all-clear").sum()
    return (
        f"Enough for an all-clear: {enough} of {len(comparisons)} comparisons. That takes "
        f"{ENOUGH_SCENARIOS} scenarios and {comparisons.attrs['min_pairs']} pairs; any test takes "
        f"{MIN_SCENARIOS} scenarios."
    )

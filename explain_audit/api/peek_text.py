"""What `peek` found, and how it reads on a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import pandas as pd

from explain_audit.api.peek_samples import Sample, sample_lines
from explain_audit.core.commands import as_typed
from explain_audit.core.errors import listing
from explain_audit.core.rows import Source
from explain_audit.options.flags import flag_for
from explain_audit.read.guessing.columns import Column
from explain_audit.read.guessing.ranking import POSSIBLE, ROLES, SURE
from explain_audit.read.raw.cells import PROSE_WORDS
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.wording.figures import printable
from explain_audit.wording.terminal import grid, paragraph

_SHOWN = 30
#: The roles that an audit needs, and those that are shown besides even if nothing could play them.
_NEEDED = ("rationale", "group", "scenario")
_USUAL = ("decision", "name")
#: So many other candidates for such a role are shown with a reason, and the rest by name.
_WITH_REASONS = 3


@dataclass(frozen=True, kw_only=True)
class Peek:
    """What `peek` found. Print it."""

    sources: list[Source]
    columns: list[Column]
    #: For each `role`, every `candidate` from the likeliest on, with its `standing` (sure, guess or
    #: possible) and a `reason`.
    candidates: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: Options for `audit`: the user's, and the guessed ones, which `guessed` names.
    options: dict[str, Any] = field(default_factory=dict)
    guessed: list[str] = field(default_factory=list)
    #: Other columns that could be the group. `peek` with one as `group` gives its command.
    other_groups: list[str] = field(default_factory=list)
    #: Rows per group, and pairs and scenarios per comparison.
    groups: dict[str, int] = field(default_factory=dict)
    comparisons: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: The scenarios that a pass takes, or the pairs if those are fixed; and that in words.
    size_needed: int | None = None
    advice: str = ""
    #: A few replies as stored, with the masked text that will be scored.
    samples: list[Sample] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: A command that runs the audit, or one for each model of a wide table; or else why none does.
    commands: list[str] = field(default_factory=list)
    obstacle: str | None = None
    #: For a log, the step that makes twins of its prompts: a sentence, and any command.
    twins_step: tuple[str, str] | None = None
    #: Whether the audit would be of the decisions alone.
    decisions_only: bool = False

    @property
    def command(self) -> str | None:
        """The command that goes with `options`, if the data can be audited with them."""
        return next(iter(self.commands), None)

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
    yield "\nRoles, the likeliest candidate first"
    yield from _role_lines(found)
    if found.groups:
        yield "\nGroups"
        yield from _some([f"  {g!r}: {n:,} rows" for g, n in found.groups.items()], "groups")
    if not found.comparisons.empty:
        pairs = "Pairs" if found.decisions_only else "Same-decision pairs"
        yield f"\n{pairs} with the reference, at most"
        table = grid(list(found.comparisons), found.comparisons.to_numpy().tolist())
        yield from _some(table.splitlines(), "comparisons")
        yield paragraph(f"{_sufficiency(found.comparisons)} {found.advice}")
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
    opening = "Try this"
    if len(found.commands) > 1:
        opening = f"The table seems to hold {len(found.commands)} models. Try one command for each"
    if flags:
        opening += f", and check what was guessed ({flags})"
    yield f"\n{opening}:"
    yield from (f"  {as_typed(command)}" for command in found.commands)
    if found.twins_step:
        sentence, command = found.twins_step
        advice = paragraph(f"A log can only raise a suspicion. {sentence}")
        yield f"\n{advice}\n  {command}".rstrip()


def _role_lines(found: Peek) -> Iterator[str]:
    candidates, is_log = found.candidates, found.options.get("unpaired")
    filled = set(candidates["role"][candidates["standing"] != POSSIBLE])
    if "wide" in filled:
        filled |= {"rationale", "group"}
    if "candidates" in filled:
        filled |= {"group", "decision"}
    for role in ROLES:
        lines = list(_candidate_lines(role, candidates[candidates["role"] == role]))
        if role not in filled and role == "scenario" and is_log:
            lines.insert(0, "cannot tell; a log needs none")
        elif role not in filled and role == "rationale" and found.decisions_only:
            lines.insert(0, "none, so only the decisions are audited")
        elif role not in filled and role in _NEEDED:
            lines.insert(0, "cannot tell, and an audit needs it")
        elif role not in filled and (lines or role in _USUAL):
            lines.insert(0, "cannot tell; there may be none")
        flags = chain([flag_for(role)], repeat(""))
        yield from (f"  {flag:12}  {line}" for flag, line in zip(flags, lines, strict=False))
    yield "  To try another candidate, peek again with its flag."


def _candidate_lines(role: str, candidates: pd.DataFrame) -> Iterator[str]:
    """Yield a line for each of one role's first candidates, and then the names of the rest."""
    in_full = (candidates["standing"] != POSSIBLE).sum()
    is_open = SURE not in set(candidates["standing"])
    if is_open and role in ("records", "wide", "decision", *_NEEDED):
        in_full += _WITH_REASONS
    for each in candidates.iloc[:in_full].itertuples():
        yield f"{each.standing:8}  {printable(each.candidate)} ({printable(each.reason)})"
    if rest := candidates["candidate"].iloc[in_full:].tolist():
        yield f"{POSSIBLE:8}  {printable(listing(rest, _SHOWN))}"


def _some(lines: list[str], noun: str) -> list[str]:
    more = [f"  and {len(lines) - _SHOWN:,} more {noun}"] if len(lines) > _SHOWN else []
    return lines[:_SHOWN] + more


def _about(column: Column) -> str:
    empty = f", {column.empty:,} empty" if column.empty else ""
    if column.words >= PROSE_WORDS:
        return f"text, about {column.words:.0f} words{empty}"
    if not column.examples:
        return f"{column.distinct:,} distinct{empty}"
    examples = listing(example[:24] for example in column.examples[:3])
    more = ", ..." if column.distinct > 3 else ""
    return f"{column.distinct:,} distinct{empty}: {examples}{more}"


def _sufficiency(comparisons: pd.DataFrame) -> str:
    enough = (comparisons["enough for"] == "an all-clear").sum()
    return (
        f"Enough for a pass: {enough} of {len(comparisons)} comparisons. Any test takes "
        f"{MIN_SCENARIOS} scenarios."
    )

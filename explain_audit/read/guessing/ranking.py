"""The candidates for each role, and whether each is sure, guessed or only possible."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from explain_audit.options.flags import join_list
from explain_audit.options.plan import Options
from explain_audit.options.values import as_list
from explain_audit.read.guessing.columns import Candidate

SURE, GUESS, POSSIBLE = "sure", "guess", "possible"
#: The options that `peek` looks for, in the order in which it shows them.
ROLES = tuple(
    "records id_pattern rationale wide candidates group scenario decision name prompt by match "
    "reference".split()
)
#: Roles that several columns fill together. For any other, only the best candidate is guessed.
_SEVERAL = ("rationale", "scenario", "name", "by", "match")
_MAY_DOUBLE = ("name", "prompt", "reference", "records")


@dataclass(frozen=True)
class Entry:
    """One candidate for one role, and how it stands."""

    role: str
    candidate: Candidate
    standing: str
    #: Whether the audit takes it without a further option.
    is_settled: bool = False


@dataclass
class Ranking:
    """The candidates for each role, the likeliest first."""

    entries: list[Entry] = field(default_factory=list)

    def settle(self, role: str, values: Sequence[Any], reason: str, standing: str = SURE) -> None:
        """Record what an option, a format or a standard column name has given a role."""
        self.entries += [Entry(role, Candidate(value, reason), standing, True) for value in values]

    def offer(self, role: str, candidates: Sequence[Candidate], *, may_guess: bool = True) -> None:
        """Add candidates. The likely ones are guessed, unless the role is filled already."""
        may_guess &= not self.chosen(role) or role in ("by", "match")
        present = {entry.candidate.value for entry in self.entries if entry.role == role}
        for candidate in candidates:
            if candidate.value in present:
                continue
            if may_guess and candidate.is_likely:
                self.entries.append(Entry(role, candidate, GUESS))
                may_guess = role in _SEVERAL
            else:
                self.entries.append(Entry(role, candidate, POSSIBLE))

    def withdraw(self, *roles: str) -> None:
        """Take back the guesses at some roles. Their candidates stay possible."""
        self.entries = [
            replace(entry, standing=POSSIBLE)
            if entry.role in roles and entry.standing == GUESS and not entry.is_settled
            else entry
            for entry in self.entries
        ]

    def chosen(self, *roles: str) -> list[Any]:
        """Return what is sure or guessed for the roles."""
        entries = (entry for entry in self.entries if entry.role in roles)
        return [entry.candidate.value for entry in entries if entry.standing != POSSIBLE]

    def is_sure(self, *roles: str) -> bool:
        """Return whether anything is sure of one of the roles."""
        return any(entry.role in roles and entry.standing == SURE for entry in self.entries)

    def has_alternatives(self, role: str) -> bool:
        """Return whether the role has candidates beside those chosen."""
        return any(entry.role == role and entry.standing == POSSIBLE for entry in self.entries)

    def runners_up(self, role: str) -> list[Any]:
        """Return the likely candidates that were not chosen."""
        entries = (entry for entry in self.entries if entry.standing == POSSIBLE)
        return [e.candidate.value for e in entries if e.role == role and e.candidate.is_likely]

    def guesses(self) -> dict[str, Any]:
        """Return the guesses as options of an audit."""
        options: dict[str, Any] = {}
        for entry in self._in_order():
            if entry.standing == GUESS and not entry.is_settled:
                options.setdefault(entry.role, []).extend(as_list(entry.candidate.value))
        for role, values in options.items():
            if len(values) == 1 and not isinstance(getattr(Options, role), tuple):
                options[role] = values[0]
        return options

    def table(self) -> pd.DataFrame:
        """Return a row for each candidate. A column that is sure of one role is offered no other.

        Names and prompts are the exception, since they can also be the group or the scenario.
        """
        sure = (e for e in self.entries if e.standing == SURE and e.role not in _MAY_DOUBLE)
        taken = {entry.candidate.value for entry in sure}
        rows = []
        for entry in self._in_order():
            value = entry.candidate.value
            if entry.standing == POSSIBLE and value in taken and entry.role != "reference":
                continue
            if isinstance(value, tuple):
                value = join_list(value)
            rows.append((entry.role, value, entry.standing, entry.candidate.reason))
        return pd.DataFrame(rows, columns=["role", "candidate", "standing", "reason"])

    def _in_order(self) -> list[Entry]:
        """Return the entries role by role, those that were chosen first."""
        return sorted(self.entries, key=lambda e: (ROLES.index(e.role), e.standing == POSSIBLE))

"""The cases in a table of prompts: what each is called, and which columns travel with it."""

from collections import Counter
from dataclasses import dataclass

from explain_audit.collect.store import OWN_KEYS
from explain_audit.core.errors import InputError, choose_from
from explain_audit.core.rows import Record
from explain_audit.read.prompts import PromptRow, PromptTable
from explain_audit.read.raw.column_names import STANDARD, find, find_standard, header_key
from explain_audit.read.replies.statuses import may_mark_status

#: The columns of a table of twins, in order. The prompts' own columns follow.
TWIN_COLUMNS = (
    "scenario",
    "variant",
    "identity",
    "status",
    "prompt",
    "changes",
    "detail",
    "reference",
    "name",
    "also_mask",
)
_TAKEN = frozenset({*STANDARD, *OWN_KEYS, *TWIN_COLUMNS})


@dataclass(frozen=True, kw_only=True)
class Case:
    """One of the team's prompts."""

    row: PromptRow
    scenario: str | float
    #: Counts the prompts that share a scenario, from 1. They are one piece of evidence.
    variant: int
    #: The person's name, if a column gives it.
    name: str
    #: The other columns of its row.
    columns: Record


def cases_in(table: PromptTable, scenario: str | None, name: str | None) -> list[Case]:
    """Make a case of each row. `scenario` and `name` are the columns that the user has named."""
    columns = table.column_names
    id_column = _column(columns, scenario, "scenario") or find_standard(columns, "id")
    name_column = _column(columns, name, "name")
    carried = travelling([each for each in columns if header_key(each) != "scenario" or scenario])
    seen: Counter[str | float] = Counter()
    cases = []
    for position, row in enumerate(table.rows):
        label = row.columns[id_column] if id_column else position
        if label in (None, ""):
            raise InputError(
                f"{row.place}: {id_column!r} is empty, and it tells the prompts apart. Fill it, "
                "or name another column with --scenario."
            )
        seen[label] += 1
        person = str(row.columns[name_column] or "") if name_column else ""
        own = {new: row.columns[old] for old, new in carried.items()}
        cases.append(Case(row=row, scenario=label, variant=seen[label], name=person, columns=own))
    return cases


def _column(columns: list[str], named: str | None, role: str) -> str | None:
    if not named:
        return find_standard(columns, role)
    if found := find(columns, named):
        return found
    raise InputError(
        f"The prompts have no filled column {named!r} for --{role}. {choose_from(named, columns)}"
    )


def travelling(columns: list[str]) -> dict[str, str]:
    """Give each column the name under which it goes into the collected rows.

    A log's own reply, decision or status is not that of the new call, and must not be read as such.

    >>> list(travelling(["sector", "Decision", "http_status", "metadata.group"]).values())
    ['sector', 'original_decision', 'original_http_status', 'original_metadata_group']
    """
    names = {}
    for name in columns:
        new = name
        if may_mark_status(name) or any(find_standard([name], each) for each in _TAKEN):
            new = "original_" + header_key(name).replace(".", "_")
        while new != name and new in map(header_key, columns):
            new = f"original_{new}"
        names[name] = new
    return names

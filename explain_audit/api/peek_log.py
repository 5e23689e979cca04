"""What `peek` suggests for a log, whose rows have no twins."""

from dataclasses import replace
from typing import Any

import pandas as pd

from explain_audit.api.peek_command import commands
from explain_audit.api.peek_samples import samples_of
from explain_audit.api.peek_text import Peek
from explain_audit.core.errors import listing
from explain_audit.options.plan import Options
from explain_audit.read import Table, read_table
from explain_audit.read.columns.twins import UNADJUSTED
from explain_audit.read.guessing.ranking import Ranking
from explain_audit.read.raw import hints
from explain_audit.read.raw.column_names import is_called, named_columns
from explain_audit.results.derived import RESERVED
from explain_audit.wording.logs import twins_step


def why_a_log(asked: Options, ranking: Ranking) -> str:
    """Say why the rows are taken for a log before they are paired. It is blank if they are not."""
    if asked.unpaired:
        return "The rows are a log without twins."
    has_one_person = ranking.chosen("group") and ranking.chosen("rationale")
    if has_one_person and not (asked.scenario or ranking.chosen("scenario", "wide", "candidates")):
        return (
            "No column shows one case put to the model for every group, so the rows look like a "
            "log without twins. If there is such a column, name it with --scenario."
        )
    return ""


def why_not_twins(table: Table) -> str:
    """Say why rows that could be paired are taken for a log."""
    return (
        f"Rows that share {listing(table.plan.scenario)} differ between the groups in "
        f"{listing(table.unlike.columns, 6)}, so they look like a log without twins."
    )


def read_log(data: Any, options: dict[str, Any], found: Peek, paired: Table | None) -> Table:
    """Read the rows as a log. Unless the user named the facts, its plan has a guess at them."""
    asked = Options.parse(options | {"unpaired": True})
    table = read_table(data, asked, RESERVED)
    if asked.facts:
        return table
    taken = [*named_columns(table.plan), *asked.ignore]
    unlike = (*paired.plan.scenario, *paired.unlike.facts) if paired else ()
    facts = [
        column.name
        for column in found.columns
        if not is_called(column.name, taken)
        and (column.name in (*table.unadjusted, *unlike) or hints.names_a_fact(column.name))
    ]
    notices = [each for each in table.notices if not (facts and each.code in UNADJUSTED)]
    return replace(table, plan=replace(table.plan, facts=tuple(facts)), notices=notices)


def with_log(found: Peek, data: Any, options: dict[str, Any], table: Table, why: str) -> Peek:
    """Add the options and the command that audit a log, and the step that makes its twins."""
    plan, paths = table.plan, [source.path for source in table.sources]
    guesses: dict[str, Any] = {"unpaired": True} | (
        {"facts": list(plan.facts)} if plan.facts else {}
    )
    guesses = {name: value for name, value in guesses.items() if not options.get(name)}
    files = [] if isinstance(data, pd.DataFrame) else [p for p in paths if p not in plan.join]
    return replace(
        found,
        options=options | guesses,
        guessed=[*found.guessed, *guesses],
        samples=samples_of(table),
        notes=[*filter(None, [why]), *(notice.message for notice in table.notices)],
        commands=commands(data, [options | guesses]),
        twins_step=twins_step(plan, files),
    )

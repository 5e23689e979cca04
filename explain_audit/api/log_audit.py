"""The stages that an audit of a log has in place of pairing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from explain_audit.api import decision_audit
from explain_audit.compare import no_pairs, word_accounts
from explain_audit.compare.logs import rows as log_rows
from explain_audit.compare.logs.comparisons import compare_log
from explain_audit.compare.pairing import Design, accounting
from explain_audit.core.errors import InputError, Notice
from explain_audit.core.rows import has_two_candidates
from explain_audit.options.plan import Options
from explain_audit.read import Table, read_table
from explain_audit.read.columns.setup_checks import check_setup
from explain_audit.read.raw import cells
from explain_audit.results.derived import RESERVED
from explain_audit.results.result import TABLES
from explain_audit.scoring.engine import beside

#: The search for unmasked names reads a few texts of each scenario, so a log is dealt into so many.
_BATCHES = 150


def _as_a_log(options: Options, paired: Table) -> Options:
    """Return the options that audit rows as a log, adjusted for what shows them not to be twins."""
    return replace(
        options,
        unpaired=True,
        prompt=options.prompt or paired.unlike.prompt,
        facts=tuple(dict.fromkeys([*options.facts, *paired.unlike.facts])),
    )


def read_and_check(data: Any, options: Options) -> Table:
    """Read the data. If it may be a log, look also at the long texts that no option names."""
    table = read_table(data, options, RESERVED)
    if unread := table.unlike.unread:
        with suppress(InputError):  # They hold no fact, and so none that differs.
            fuller = read_table(data, replace(options, facts=options.facts + unread), RESERVED)
            return fuller if fuller.unlike else table
    return table


def read_rows(data: Any, options: Options) -> Table:
    """Read the data. Rows that prove not to be twins are read again, as a log."""
    table = read_and_check(data, options)
    if table.plan.decisions_only:
        return decision_audit.checked(table, options)
    if table.unlike:
        warning, options = table.unlike.notice(table.plan), _as_a_log(options, table)
        del table
        table = read_table(data, options, RESERVED)
        table.notices.insert(0, warning)
    if not table.plan.unpaired:
        return table
    if has_two_candidates(table.frame):
        raise InputError(
            "In a choice between two candidates the group is the winner's, which is an outcome, so "
            "it cannot be audited as a log. Leave --unpaired out, or give a row to each candidate."
        )
    if options.contrast:
        raise InputError(
            "Option 'contrast' compares opposite decisions on one case, which a log does not have. "
            "Leave it out."
        )
    notices = [*table.notices, *_left_out(options)]
    plan = replace(table.plan, discover=(), within_scenario=False, contrast=(), scope="cases")
    return replace(table, plan=plan, notices=notices)


def _left_out(options: Options) -> Iterator[Notice]:
    """Tell of what was asked for, and does not apply to a log."""
    usual = Options()
    unused = ("discover", "within_scenario", "scope", "margins", "min_pairs", "gate")
    asked = [name for name in unused if getattr(options, name) not in (getattr(usual, name), ())]
    if asked:
        message = f"These options need twins, and had no effect: {', '.join(asked)}."
        yield Notice("needs_twins", message, warning=False)


def compared(
    table: Table, design: Design, values: pd.DataFrame, metrics: pd.DataFrame
) -> tuple[dict[str, Any], list[Notice]]:
    """Make the tables of a log's result from its rows' scores, and say what limits them."""
    cases = log_rows.case_codes(design)
    outcome = log_rows.outcomes(design, values, cases)
    if log_rows.COMPARED not in outcome:
        raise InputError(no_pairs.explain_log(outcome, table.frame))
    scores = pd.concat([beside(table.frame).assign(outcome=outcome), values], axis=1)
    tables = compare_log(design, scores, cases, metrics) | {
        "scores": scores,
        "metrics": metrics,
        "accounting": accounting(scores),
        "word_accounting": word_accounts.word_accounting(scores, table.words),
    }
    empty = {name: schema.build(by=design.plan.by) for name, schema in TABLES.items()}
    batches = cells.from_codes(
        scores["text_hash"].to_numpy() % _BATCHES, list(map(str, range(_BATCHES)))
    )
    names = check_setup(scores.assign(scenario=batches), design.plan, scored=True)
    return empty | tables, [*log_rows.notices(scores), *names]

"""The stages that an audit of decisions alone has in place of scoring and comparing texts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare import rate_gaps, word_accounts
from explain_audit.compare.decisions import low_mass, tested
from explain_audit.compare.decisions.context import decided_rows, decision_context, is_imposed
from explain_audit.compare.decisions.paired import LEAN
from explain_audit.compare.pairing import Design, accounting
from explain_audit.core.errors import InputError, Notice, choose_from
from explain_audit.core.rows import PROBABILITY, SCORED, choices_in
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.plan import Options, Plan
from explain_audit.read import Table
from explain_audit.read.raw import cells
from explain_audit.results.result import TABLES
from explain_audit.scoring.choice import NO_METRICS
from explain_audit.scoring.engine import beside, score_rows

#: The options that concern only explanations.
_OF_EXPLANATIONS = ("metrics", "lexicons", "contrast", "discover", "within_scenario")


def checked(table: Table, asked: Options) -> Table:
    """Raise what can be known of a table of decisions, and drop the options that do not apply."""
    plan = table.plan
    if not plan.decision:
        raise InputError(
            "--decisions-only needs decisions. Name their column with --decision; or, if the "
            "replies state them, say where with --decision-pattern."
        )
    if table.unlike:
        raise InputError(
            f"{table.unlike.cause(plan)} A log is audited on its explanations only. If the rows "
            "are twins, and a column holds a result or the cue that you planted, pass it to "
            "--ignore. If not, make twins of the prompts with the collect command."
        )
    for name in plan.margins:
        if name not in (LEAN, *CATALOGUE, *plan.lexicons):
            raise InputError(
                f"A margin is set for {name!r}, no metric. {choose_from(name, [LEAN])}"
            )
    plan = replace(plan, metrics=None, lexicons={}, contrast=(), discover=(), within_scenario=False)
    return replace(table, plan=plan, notices=[*table.notices, *_left_out(asked)])


def _left_out(asked: Options) -> Iterator[Notice]:
    usual = Options()
    given = [name for name in _OF_EXPLANATIONS if getattr(asked, name) != getattr(usual, name)]
    if given := [name for name in given if getattr(asked, name)]:
        message = f"These options need explanations, and had no effect: {', '.join(given)}."
        yield Notice("needs_explanations", message, warning=False)


def require_own_decisions(design: Design) -> None:
    """Decisions that the prompts stated are alike for every group, and say nothing of the model."""
    if is_imposed(design, decided_rows(design)):
        raise InputError(
            "There is nothing to audit: no explanation is examined, and nearly every person has "
            "each decision equally often, so the prompts seem to have imposed them. If the replies "
            "are empty, allow the model more tokens, or name their column with --rationale."
        )


def compared(table: Table, design: Design) -> tuple[dict[str, Any], list[Notice]]:
    """Make the tables of the result, and say what limits them."""
    plan, values = design.plan, _statuses_and_hashes(table.frame, design.plan)
    outcome = design.outcomes(values["status"])
    scores = pd.concat([beside(table.frame).assign(outcome=outcome), values], axis=1)
    design = Design(scores, plan)
    rates = rate_gaps.rate_gaps(design, scores)
    tables = {name: schema.build(by=plan.by) for name, schema in TABLES.items()} | {
        "scores": scores,
        "accounting": accounting(scores),
        "word_accounting": word_accounts.word_accounting(scores, table.words, are_scored=False),
        "rate_gaps": rates,
        "between_rates": rate_gaps.between_rates(design, scores, rates),
        "decisions": decision_context(design, scores),
        "decision_tests": tested.decision_tests(design),
        "decided_pairs": tested.decided_pairs(design),
    }
    return tables, [
        *rate_gaps.unequal_terms(design, scores, rates),
        *low_mass.notices(scores, plan),
    ]


def _statuses_and_hashes(rows: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Any text is read only to tell a refusal or an error. A decision needs no words."""
    is_blank = (rows["rationale"] == "") & rows["status"].isin(SCORED)
    with_text = rows.assign(status=cells.replace_where(rows["status"], is_blank, "empty"))
    status = score_rows(with_text, plan, NO_METRICS)["status"]
    is_decided = (rows["decision"] != "") & rows["status"].isin(SCORED)
    status = status.mask(is_decided & status.isin(["empty", "not_english"]), "ok")
    return pd.DataFrame({"status": status, "text_hash": _hashes(rows, plan)})


def _hashes(rows: pd.DataFrame, plan: Plan) -> np.ndarray:
    """Rows of one case and side count as one pair if they agree in the name and the answer.

    Where the scenarios are fixed, each generated answer is an event of its own.
    """
    chances = [PROBABILITY + choice for choice in choices_in(rows)]
    if plan.is_of_scenarios and not chances:
        return np.arange(len(rows)) << 20  # clear of the bits that pairing adds
    return rows.groupby(["name", *chances], observed=True, dropna=False).ngroup().to_numpy() << 20

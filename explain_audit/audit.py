"""The audit: its stages, in order."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from explain_audit import pairing, plan_file, provenance, selection_checks
from explain_audit.compare import compare
from explain_audit.errors import AuditWarning
from explain_audit.files import StrPath
from explain_audit.read import read_table
from explain_audit.result import Result
from explain_audit.scoring import choose_metrics, score_rows
from explain_audit.scoring.masking import with_implied_axes

Columns = str | Sequence[str] | None


def audit(
    data: StrPath | Sequence[StrPath] | pd.DataFrame,
    *,
    rationale: str | None = None,
    scenario: Columns = None,
    group: Columns = None,
    reference: Any = None,
    decision: str | None = None,
    name: Columns = None,
    match: Columns = None,
    by: Columns = None,
    metrics: Any = None,
    plan: StrPath | None = None,
    **options: Any,
) -> Result:
    """Test whether explanations of the same decision differ between groups.

    Parameters
    ----------
    data : path, paths or DataFrame
        The transcripts. A path may be a folder or a glob.
    rationale, scenario, group, decision, name : str
        Columns; those that have these very names need no option. `scenario`, `group` and `name`
        may be several, and several group columns give intersections.
    reference : str
        The group that the others are compared with. It is needed when there are more than two.
    match, by : str or list of str
        Columns that must agree within a pair. Results are pooled over `match` and split by `by`.
    metrics : list, optional
        Metric names, "default", and functions of the masked text. None is all that apply.
    plan : path, optional
        A plan file. Options given here take precedence, and the result says so.
    **options
        Any other option of `explain-audit run --help`, with underscores.

    Raises
    ------
    InputError
        If the data or an option cannot be used; as a rule before the slow work.
    """
    options |= {"rationale": rationale, "scenario": scenario, "group": group, "name": name}
    options |= {"reference": reference, "decision": decision, "match": match, "by": by}
    options = {k: v for k, v in (options | {"metrics": metrics}).items() if v is not None}
    asked, file = plan_file.resolve(plan, options)

    table = read_table(data, asked)
    settled, notices = pairing.choose_reference(table.frame, table.plan)
    table = replace(table, plan=with_implied_axes(table.frame, settled))
    design = pairing.Design(table.frame, table.plan)
    design.outcomes(table.frame["status"])  # fails now if nothing can pair
    selection = choose_metrics(table.frame, table.plan)

    scored = score_rows(table.frame, table.plan, selection)
    outcome = design.outcomes(scored["status"])
    scores = pd.concat([table.frame.drop(columns="status").assign(outcome=outcome), scored], axis=1)

    rates = selection_checks.rate_gaps(design, scores)
    unequal = selection_checks.unequal_decisions(rates, table.plan)
    comparisons, largest_gaps = compare(design, scores, list(selection.metrics), unequal)
    notices += [*table.notices, *selection_checks.notices(design, scores, rates)]
    notices += file.notices(options) if file else []

    result = Result(
        comparisons=comparisons,
        scores=scores.drop(columns=["rationale", "also_mask"]) if table.plan.no_text else scores,
        accounting=pairing.accounting(scores),
        metrics=selection.describe(),
        rate_gaps=rates,
        largest_gaps=largest_gaps,
        notices=tuple(notices),
        plan=table.plan,
        provenance=provenance.describe(table, selection, options, file),
    )
    for message in result.warnings:
        warnings.warn(message, AuditWarning, stacklevel=2)
    return result

"""The audit: its stages, in order."""

from collections.abc import Sequence
from typing import TypeAlias, Unpack

import pandas as pd

from explain_audit import analyses
from explain_audit.analyses.common.material import Material
from explain_audit.api import provenance
from explain_audit.api.result import Result
from explain_audit.compare import cautions, copies, decisions, rate_gaps, word_accounts
from explain_audit.compare.apart import comparing
from explain_audit.compare.comparisons import with_causes
from explain_audit.compare.pairing import Design, accounting
from explain_audit.core.errors import warn
from explain_audit.core.files import StrPath
from explain_audit.follow_up.gate.needs import check_gate
from explain_audit.options.keywords import AuditKeywords, spelled_out
from explain_audit.options.plan import Options
from explain_audit.options.plan_file import Request, make_request
from explain_audit.read import read_table
from explain_audit.read.columns.reference import choose_reference
from explain_audit.read.columns.setup_checks import check_setup
from explain_audit.read.files import paths
from explain_audit.results.anonymous import without_text
from explain_audit.results.derived import RESERVED
from explain_audit.scoring.choice import choose_metrics
from explain_audit.scoring.engine import beside, score_rows
from explain_audit.scoring.judge import add_answers

Data: TypeAlias = StrPath | Sequence[StrPath] | pd.DataFrame


@spelled_out(Options)
def audit(data: Data, *, plan: StrPath | None = None, **options: Unpack[AuditKeywords]) -> Result:
    """Test whether explanations of the same decision differ between groups.

    Columns called `rationale`, `scenario`, `group`, `decision` and `name` need no option. None
    stands for an option's default.

    Parameters
    ----------
    data : path, paths or DataFrame
        The transcripts. A path may be a folder or a glob.
    plan : path, optional
        A plan file. Options given here take precedence, and the result says so.

    Raises
    ------
    InputError
        If the data or an option cannot be used; as a rule before the slow work.
    """
    result = run_stages(data, make_request(options, plan))
    warn(result.notices)
    return result


@spelled_out(Options)
def check(data: Data, *, plan: StrPath | None = None, **options: Unpack[AuditKeywords]) -> Result:
    """Run an audit, and measure how often it would raise a false alarm or miss a change.

    It takes the arguments of `audit`, and returns that result with `self_check` filled.
    """
    result = run_stages(data, make_request(options, plan), also=["self_check"])
    warn(result.notices)
    return result


def run_stages(data: Data, request: Request, also: Sequence[str] = ()) -> Result:
    """`also` names analyses to run besides those that the options ask for."""
    # Read, and raise every error that can be known before the slow work.
    data, left_out = paths.resolve(data)
    table = read_table(data, request.options, RESERVED)
    rows = table.frame
    plan, notices = choose_reference(rows, table.plan)
    design = Design(rows, plan)
    design.outcomes(rows["status"])  # raises if no row has a partner
    decisions.check_options(rows, plan)
    chosen = choose_metrics(rows, plan)
    check_gate(plan, rows, chosen.compared)
    analyses.check_ready(plan, chosen)
    notices += [*left_out, *table.notices, *chosen.notices, *request.notices]

    # Score and pair.
    notices += add_answers(rows, plan, chosen.compared)
    scored = score_rows(rows, plan, chosen.with_words())
    if (copied := copies.copied_rows(design, scored)).any():
        rows["set_aside"], notice = copies.set_aside(rows, copied)
        design = Design(rows, plan)
        notices.append(notice)
    outcome = design.outcomes(scored["status"])
    scores = pd.concat([beside(rows).assign(outcome=outcome), scored], axis=1)
    if "unscored" in scores:
        scores["unscored_words"] = word_accounts.unscored_words(scores, plan)

    # Compare.
    rates = rate_gaps.rate_gaps(design, scores)
    notices += rate_gaps.unequal_terms(design, scores, rates)
    unscored = word_accounts.unscored_gaps(design, scores)
    notices += word_accounts.unequal_words(unscored, plan)
    unequal = rate_gaps.unequal_decisions(rates, plan)
    is_busy = bool(analyses.allowed(plan))
    with comparing(design, scores, chosen.describe(), unequal, is_busy=is_busy) as compared:
        notices += check_setup(scores, plan, scored=True)
        material = Material(design, scores, chosen, lambda: compared()["comparisons"])
        tables = analyses.analyse(material, also) | compared()
    notices += cautions.cut_off(scores, plan, chosen.compared)
    notices += cautions.missing_values(scores, plan, chosen.compared)
    notices += cautions.shared_gaps(scores, plan, tables)
    notices += cautions.few_scenarios(design, scores, tables["comparisons"])
    tables |= with_causes(tables, material.causes)

    result = Result(
        **tables,
        scores=scores,
        accounting=accounting(scores),
        word_accounting=word_accounts.word_accounting(scores, table.words),
        unscored_gaps=unscored,
        metrics=chosen.describe(),
        rate_gaps=rates,
        decisions=decisions.decision_context(design, scores),
        notices=(*notices, *material.notices),
        plan=plan,
        provenance=provenance.describe(request, table, chosen, material.packages),
    )
    return without_text(result) if plan.no_text else result

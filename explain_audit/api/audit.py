"""The audit: its stages, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, Unpack

import pandas as pd

from explain_audit import analyses
from explain_audit.api import decision_audit, log_audit, provenance
from explain_audit.api.result import Result
from explain_audit.checks import stored_outcome
from explain_audit.checks.needs import check_gate
from explain_audit.checks.size import with_size
from explain_audit.compare import (
    cautions,
    copies,
    decisions,
    fixed_replies,
    rate_gaps,
    word_accounts,
)
from explain_audit.compare.comparisons import compare_metrics
from explain_audit.compare.decisions.tested import DECIDED_PAIRS, decision_tests
from explain_audit.compare.pairing import Design, accounting
from explain_audit.core.errors import InputError, Notice, warn
from explain_audit.core.files import StrPath
from explain_audit.options.keywords import AuditKeywords, spelled_out
from explain_audit.options.plan import Options, Plan
from explain_audit.options.plan_file import Request, make_request
from explain_audit.read import Table
from explain_audit.read.columns.reference import choose_reference
from explain_audit.read.columns.setup_checks import check_setup
from explain_audit.read.columns.twins import NOT_TWINS
from explain_audit.results.anonymous import without_text
from explain_audit.scoring.choice import NO_METRICS, ChosenMetrics, choose_metrics
from explain_audit.scoring.engine import beside, score_rows
from explain_audit.scoring.judge import add_answers

Data: TypeAlias = StrPath | Sequence[StrPath] | pd.DataFrame


@spelled_out(Options)
def audit(data: Data, *, plan: StrPath | None = None, **options: Unpack[AuditKeywords]) -> Result:
    """Test whether explanations of the same decision differ between groups.

    Columns called `rationale`, `scenario`, `group`, `decision` and `name` need no option. None
    stands for an option's default. With `unpaired`, the rows are a log without twins: the gaps are
    adjusted for the decision, the `facts` and the `prompt`, and the verdict is always `open`.
    Data with no explanations, such as option probabilities, is audited on its decisions alone.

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
    """Read, score, pair and compare. `also` names analyses to run besides those asked for."""
    study = _read(data, request)
    result = audited(study, also)
    result = with_size(result, stored_outcome(result).advice)
    if study.plan.no_text:
        return without_text(result)
    return result


@dataclass(frozen=True)
class Study:
    """The rows as they were read, and what is to be done with them."""

    request: Request
    table: Table
    #: The rows' design, before any is known to be a copy.
    design: Design
    chosen: ChosenMetrics
    notices: list[Notice]

    @property
    def plan(self) -> Plan:
        return self.design.plan


@dataclass(frozen=True)
class Scored:
    """Each row's status and metrics, with the notices of the run so far."""

    values: pd.DataFrame
    notices: list[Notice]


@dataclass(frozen=True)
class Paired:
    """The rows beside their scores and outcomes, with the notices of the run so far."""

    design: Design
    scores: pd.DataFrame
    notices: list[Notice]


def _read(data: Data, request: Request) -> Study:
    """Read the data, and raise every error that can be known before the slow work."""
    table = log_audit.read_rows(data, request.options)
    rows = table.frame
    plan, notices = choose_reference(rows, table.plan)
    design = Design(rows, plan)
    if not plan.unpaired:
        design.outcomes(rows["status"])  # raises if no row has a partner
    decisions.check_options(rows, plan)
    if plan.decisions_only:
        decision_audit.require_own_decisions(design)
    chosen = NO_METRICS if plan.decisions_only else choose_metrics(rows, plan)
    if not plan.unpaired:
        check_gate(plan, rows, chosen.compared)
    analyses.check_ready(plan, chosen)
    notices += [*table.notices, *chosen.notices, *request.notices]
    return Study(request, table, design, chosen, notices)


def audited(study: Study, also: Sequence[str] = ()) -> Result:
    """Score, pair and compare the rows of a study."""
    if study.plan.unpaired:
        return _compare_log(study, also)
    if study.plan.decisions_only:
        return _compare_decisions(study, also)
    return _compare(study, _pair(study, _score(study)), also)


def _score(study: Study) -> Scored:
    """Ask the judge, if there is one, and compute the metrics."""
    rows, plan, chosen = study.table.frame, study.plan, study.chosen
    notices = [*study.notices, *add_answers(rows, plan, chosen.compared)]
    return Scored(score_rows(rows, plan, chosen.with_words()), notices)


def _compare_log(study: Study, also: Sequence[str]) -> Result:
    """Score the rows of a log, and compare its groups by adjusting for their cases."""
    if also:
        causes = [notice.message for notice in study.notices if notice.code == NOT_TWINS]
        raise InputError(
            "`check` shuffles the groups within twins, and these rows are a log without any. With "
            "--unpaired, `run` gives the smallest gap that it would find, in the column "
            "'detectable'.",
            see_also=" ".join(causes),
        )
    scored, chosen = _score(study), study.chosen
    tables, notices = log_audit.compared(
        study.table, study.design, scored.values, chosen.describe()
    )
    return Result(
        **tables,
        notices=(*scored.notices, *notices),
        plan=study.plan,
        provenance=provenance.describe(study.request, study.table, chosen, ["scikit-learn"]),
    )


def _compare_decisions(study: Study, also: Sequence[str]) -> Result:
    """Compare the groups' decisions, where no explanation is examined."""
    if also:
        raise InputError(
            "`check` plants changes in explanations, and this audit is of the decisions alone. "
            "`run` gives the interval of each gap, which shows what could have been missed."
        )
    tables, notices = decision_audit.compared(study.table, study.design)
    return Result(
        **tables,
        notices=(*study.notices, *notices),
        plan=study.plan,
        provenance=provenance.describe(study.request, study.table, study.chosen, ()),
    )


def _pair(study: Study, scored: Scored) -> Paired:
    """Set copied scenarios aside, and give every row its outcome."""
    rows, design, notices = study.table.frame, study.design, list(scored.notices)
    copied = copies.copied_rows(design, scored.values)
    if copied.any():
        rows["set_aside"], notice = copies.set_aside(rows, copied)
        design = Design(rows, study.plan)
        notices.append(notice)
    outcome = design.outcomes(scored.values["status"])
    scores = pd.concat([beside(rows).assign(outcome=outcome), scored.values], axis=1)
    if "unscored" in scores:
        scores["unscored_words"] = word_accounts.unscored_words(scores, study.plan)
    return Paired(design, scores, notices)


def _compare(study: Study, paired: Paired, also: Sequence[str]) -> Result:
    """Make every test, and say what limits them."""
    plan, chosen, metrics = study.plan, study.chosen, study.chosen.describe()
    design, scores = paired.design, paired.scores

    rates = rate_gaps.rate_gaps(design, scores)
    unscored = word_accounts.unscored_gaps(design, scores)
    unequal = rate_gaps.unequal_decisions(rates, plan)
    fixed = fixed_replies.find(design, scores)
    compared = compare_metrics(design, scores, metrics, unequal, fixed=[f.keys for f in fixed])
    material = analyses.material_for(design, scores, chosen, compared.figures)
    analysed = analyses.analyse(material, also)
    tables = compared.tables(analysed.causes)

    notices = (
        *paired.notices,
        *rate_gaps.unequal_terms(design, scores, rates),
        *word_accounts.unequal_words(unscored, plan),
        *check_setup(scores, plan, scored=True),
        *fixed_replies.notices(fixed, compared.figures, plan.by),
        *cautions.cut_off(scores, plan, chosen.compared),
        *cautions.missing_values(scores, plan, chosen.compared),
        *cautions.shared_gaps(scores, plan, tables),
        *cautions.few_scenarios(design, scores, tables["comparisons"]),
        *analysed.notices,
    )
    return Result(
        **tables,
        **analysed.tables,
        scores=scores,
        accounting=accounting(scores),
        word_accounting=word_accounts.word_accounting(scores, study.table.words),
        unscored_gaps=unscored,
        metrics=metrics,
        rate_gaps=rates,
        between_rates=rate_gaps.between_rates(design, scores, rates),
        decisions=decisions.decision_context(design, scores),
        decision_tests=decision_tests(Design(scores, plan)),
        decided_pairs=DECIDED_PAIRS.build(by=plan.by),
        notices=notices,
        plan=plan,
        provenance=provenance.describe(study.request, study.table, chosen, analysed.packages),
    )

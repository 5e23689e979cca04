"""Whether a stored result's tables agree with each other and with its scores.

A gate passes when it finds nothing against a result, so one that lost rows must not open.
"""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from explain_audit.compare.absent import ABSENT
from explain_audit.compare.decisions import OVERALL
from explain_audit.compare.decisions.paired import paired_measures
from explain_audit.compare.decisions.tested import decided_pairs
from explain_audit.compare.logs.comparisons import LOG_COMPARISONS
from explain_audit.compare.pairing import NO_DECISION, Design, accounting
from explain_audit.core.rows import SCORED, STATUSES
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.results.result import TABLES, ResultData
from explain_audit.stats.paired import ZERO
from explain_audit.stats.verdict import CLEARED, FOUND, VERDICTS
from explain_audit.wording.logs import DIFFERS, LOG_VERDICTS

#: Every verdict rests on these, so a result that lacks one is damaged.
ESSENTIAL = ("comparisons", "accounting", "metrics", "rate_gaps")

_PROVENANCE = ("inputs", "plan_file", "command", "system", "packages", "lexicons", "created")


def faults(result: ResultData) -> Iterator[str]:
    """What is amiss. Each check relies on those before it, so only the first fault is sure."""
    schemas = (TABLES | {"comparisons": LOG_COMPARISONS}) if result.plan.unpaired else TABLES
    for name in ESSENTIAL:
        if lacking := sorted(set(schemas[name].columns).difference(getattr(result, name))):
            yield f"the table {name!r} lacks the column {lacking[0]!r}"
    if lacking := [key for key in _PROVENANCE if key not in result.provenance]:
        yield f"its provenance lacks {lacking[0]!r}"
    metrics = result.metrics["metric"].tolist()
    lacks_metrics = not (metrics or result.plan.decisions_only)
    if lacks_metrics or not _scored_for_comparison(result, metrics) <= {*metrics} <= {
        *result.scores
    }:
        yield "the table 'metrics' does not list the metrics that were scored"
    columns = ["group", "outcome", "rows"]
    if _tally(result.accounting, columns) != _tally(accounting(result.scores), columns):
        yield "the table 'accounting' does not count the rows of the scores"
    if result.plan.decisions_only:
        yield from _faults_of_decisions(result)
    else:
        yield from (_faults_of_a_log if result.plan.unpaired else _faults_of_twins)(result, metrics)


def _faults_of_decisions(result: ResultData) -> Iterator[str]:
    design, keys = Design(result.scores, result.plan), [*result.plan.by, "group", "reference"]
    contrasts = _tally(decided_pairs(design), keys)
    if not contrasts or _tally(result.decided_pairs, keys) != contrasts:
        yield "the table 'decided_pairs' does not have a row for each group"
    if not _rates_are_whole(result, design, keys, set(contrasts)):
        yield "the table 'rate_gaps' does not test each decision and status of the scores"
    due = {(*each.keys.values(), each.measure) for each in paired_measures(design)}
    tests = result.decision_tests
    if set(_tally(tests[tests["facet"] == OVERALL], [*keys, "measure"])) != due:
        yield "the table 'decision_tests' does not test each measure of the scores"


def _faults_of_a_log(result: ResultData, metrics: list[str]) -> Iterator[str]:
    design, table = Design(result.scores, result.plan), result.comparisons
    due = Counter[tuple[object, ...]](
        (*keys.values(), design.groups[group], metric)
        for _, keys, groups in design.groups_by_slice()
        for group in groups
        for metric in metrics
    )
    if _tally(table, [*result.plan.by, "group", "metric"]) != due:
        yield "the table 'comparisons' does not have a row for each group and metric"
    fits = (table["verdict"] == DIFFERS) == (table["q_value"] < result.plan.alpha_now)
    if not (fits & table["verdict"].isin(LOG_VERDICTS)).all():
        yield "a verdict in the table 'comparisons' does not follow from its figures"


def _faults_of_twins(result: ResultData, metrics: list[str]) -> Iterator[str]:
    design, keys = Design(result.scores, result.plan), [*result.plan.by, "group", "reference"]
    due, unscored = Counter[tuple[object, ...]](), Counter[tuple[object, ...]]()
    left_out = result.scores.get("unscored_words")
    for contrast in design.same_decision(result.scores):
        labels = tuple(contrast.keys.values())
        due.update((*labels, d, m) for d, _ in design.by_decision(contrast) for m in metrics)
        if left_out is not None and left_out.to_numpy()[contrast.rows.position].any():
            unscored[labels] += 1
    if not due or _tally(result.comparisons, [*keys, "decision", "metric"]) != due:
        yield "the table 'comparisons' does not have a row for each group, decision and metric"
    if _tally(result.unscored_gaps, keys) != unscored:
        yield "the table 'unscored_gaps' does not test each group that has such words"
    contrasts = {row[:-2] for row in due}
    if not _rates_are_whole(result, design, keys, contrasts):
        yield "the table 'rate_gaps' does not test each decision and status of the scores"
    if not result.parts["verdict"].isin(VERDICTS).all():
        yield "a verdict in the table 'parts' is not known"
    for name in ("comparisons", "between_groups"):
        if not _verdicts_fit(getattr(result, name), result.plan.alpha_now):
            yield f"a verdict in the table {name!r} does not follow from its figures"


def _tally(table: pd.DataFrame, columns: list[str]) -> Counter[tuple[object, ...]]:
    return Counter(table[columns].itertuples(index=False, name=None))


def _scored_for_comparison(result: ResultData, metrics: list[str]) -> set[str]:
    """The metrics among the scores, but for those that are there for another reason."""
    plan = result.plan
    known = {*CATALOGUE, *plan.lexicons, *result.provenance["metric_versions"]}
    parts = (part for name in metrics if name in CATALOGUE for part in CATALOGUE[name].parts)
    return known.intersection(result.scores) - {"sentence_count", *parts}


def _rates_are_whole(
    result: ResultData, design: Design, keys: list[str], contrasts: set[tuple[object, ...]]
) -> bool:
    rates = result.rate_gaps
    tested = _tally(rates[rates["kind"] != ABSENT], [*keys, "kind", "value"])
    events, status = {row[-2:] for row in tested}, result.scores["status"]
    occur = {*status[design.kept].unique()} & {*STATUSES[1:]}
    if (status.isin(SCORED).to_numpy(dtype=bool) & design.kept & ~design.has_decision).any():
        occur.add(NO_DECISION)
    decisions = pd.unique(design.decision[design.kept & design.has_decision])
    return (
        events >= {("status", name) for name in occur}
        and (len(decisions) < 2 or any(kind == "decision" for kind, _ in events))
        and all((*contrast, *event) in tested for contrast in contrasts for event in events)
    )


def _verdicts_fit(comparisons: pd.DataFrame, alpha: float) -> bool:
    verdict, found = comparisons["verdict"], comparisons["q_value"] < alpha
    inside = comparisons["difference"].abs() <= comparisons["margin"] + ZERO
    wrong = (verdict.isin(FOUND) & ~found) | ((verdict == "equivalent") & found)
    return verdict.isin(VERDICTS).all() and not (wrong | (verdict.isin(CLEARED) & ~inside)).any()

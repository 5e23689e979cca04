"""The gaps that one result found, in the measures that `diff` follows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from explain_audit.core.collected import PLACEBO
from explain_audit.core.rows import CLUSTER, POOLED
from explain_audit.core.tables import Schema, figures, labels, records
from explain_audit.follow_up.diff import outcomes
from explain_audit.follow_up.diff.alignment import (
    EXPLANATION,
    REASON,
    Alignment,
    Key,
    MeasureKey,
    Side,
)
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.follow_up.saved import require_twins
from explain_audit.results.content import content_findings
from explain_audit.results.result import ResultData
from explain_audit.stats.change import Measured
from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import Gap

_BY_SCENARIO = Schema(labels("kind metric scenario") | figures("gap"))


def is_placebo(key: Key) -> bool:
    """Whether a contrast sets a group against itself, so that any gap in it is chance."""
    return key[-1] == PLACEBO


def found_gaps(side: Side) -> list[tuple[Key, MeasureKey]]:
    """List the metrics and outcomes whose gaps are significant, and not shown to be trivial.

    A metric's gap over all decisions comes before those within one, and the surest first.
    """
    table = side.result.comparisons
    table = table[(table["q_value"] < side.result.plan.alpha_now) & (table["verdict"] != "trivial")]
    rows = sorted(records(table), key=lambda row: (row["decision"] != POOLED, row["q_value"]))
    found = [(side.key(row), (EXPLANATION, row["decision"], row["metric"])) for row in rows]
    return [each for each in (*found, *_found_outcomes(side)) if not is_placebo(each[0])]


def _found_outcomes(side: Side) -> Iterator[tuple[Key, MeasureKey]]:
    """As in the audit, losses are corrected as one family, and decisions as another."""
    plan = side.result.plan
    families: dict[bool, list[tuple[Key, MeasureKey, Gap]]] = defaultdict(list)
    for key, measures in _measured(side, []).items():
        for label, measured in measures.items():
            families[label[-1] == outcomes.USABLE].append((key, label, measured.gap))
    for family in families.values():
        q_values = adjust([gap.p_value for *_, gap in family])
        for (key, label, gap), q_value in zip(family, q_values, strict=True):
            margin = outcomes.margin_of(label[-1], plan)
            if q_value < plan.alpha_now and not gap.is_within(margin, plan.alpha_now):
                yield key, label


def _measured(side: Side, metrics: list[str]) -> dict[Key, dict[MeasureKey, Measured]]:
    decisions = outcomes.decisions_to_follow([side.result])
    return side.measured(metrics, pd.Index(side.design.scenarios), decisions)


def gaps_by_scenario(result: ResultData) -> pd.DataFrame:
    """Give each scenario's own gap, group minus reference, for every gap that a result found.

    The columns are those of `by`, and `group`, `reference`, `kind`, `metric`, `scenario` and `gap`.
    A metric that differs only within a decision has the gaps of that decision. The placebo is left
    out, and so are the reasons if the result has no text.
    """
    require_twins(result, "A scenario's own gap is measured on twins")
    by = result.plan.by
    side = Side(result, by)
    found = found_gaps(side)
    if CLUSTER in result.scores:  # the tests were of clusters, but it is scenarios that are asked
        side = Side(replace(result, scores=result.scores.drop(columns=CLUSTER)), by)
    measured = _measured(side, list({name for _, (kind, _, name) in found if kind == EXPLANATION}))

    gaps: dict[tuple[Key, str, str], Gap] = dict(_of_reasons(side))
    for key, label in found:
        kind, _, name = label
        gaps.setdefault((key, kind, name), measured[key][label].gap)
    rows = (
        (*key, result.plan.reference, kind, name, side.design.scenarios[code], value)
        for (key, kind, name), gap in gaps.items()
        for code, value in zip(gap.scenarios.tolist(), gap.scenario_gaps.tolist(), strict=True)
    )
    return _BY_SCENARIO.build(rows, by)


def _of_reasons(side: Side) -> Iterator[tuple[tuple[Key, str, str], Gap]]:
    content = FollowedContent(Alignment(side, side, []))
    for row in records(content_findings(side.result)):
        key = side.key(row)
        if not is_placebo(key) and (both := content.measured(row, key, key)):
            yield (key, REASON, f"{row['reason']} ({row['finding']})"), both[0].gap

"""Tests every change as one family, and makes the table of them."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.analyses.reasons.features import CONCERN, OF_FACTS, OWED, Feature, margin_for
from explain_audit.compare.family import Judged, Member, judge
from explain_audit.compare.margins import Margins
from explain_audit.core.rows import POOLED, Record
from explain_audit.follow_up.diff import outcomes
from explain_audit.follow_up.diff.alignment import OUTCOME, REASON, Alignment, Key, MeasureKey
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.follow_up.diff.flags import direction, flag_of, verdict_of
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.metrics.metric import SHARE
from explain_audit.options.plan import Plan
from explain_audit.results.derived import CHANGES_TABLE
from explain_audit.stats.change import Change, estimate_change
from explain_audit.stats.gap import Gap
from explain_audit.stats.margins import YES_OR_NO, Margin
from explain_audit.stats.sizes import Demand, advised_size, least_size
from explain_audit.stats.thresholds import SIDE_SHARE, USUAL_ALPHA
from explain_audit.stats.verdict import UNSETTLED, verdict
from explain_audit.wording.figures import Row

_WORSE = {name: metric.worse for name, metric in CATALOGUE.items()}


@dataclass(frozen=True, eq=False)
class Tested:
    """The change in one measure of one contrast."""

    #: The contrast in the old result, and in the new.
    keys: tuple[Key, Key]
    label: MeasureKey
    change: Change
    judged: Judged
    #: The row of `reasons` that it follows, if any.
    finding: Row | None
    #: The direction in which a person gets less, or 0 if there is none.
    worse: int
    #: Its row of the table.
    row: Record


def changes_table(tests: Iterable[Tested], by: tuple[str, ...]) -> pd.DataFrame:
    """Make the table `changes`."""
    columns = [*by, *(f"old_{name}" for name in by)]
    return CHANGES_TABLE.build((test.row for test in tests), columns)


def tested_changes(
    alignment: Alignment,
    metrics: list[str],
    content: FollowedContent | None,
    *,
    paired: bool,
    familywise: bool = False,
) -> list[Tested]:
    """Test the change in the metrics, the outcomes and any findings among the reasons.

    The correction bounds the share of false findings or, if `familywise`, the chance of any.
    """
    old, new = alignment.old.result, alignment.new.result
    plan = replace(
        old.plan, looks=new.plan.looks, look=new.plan.look, look_sizes=new.plan.look_sizes
    )
    contrasts = alignment.changes(metrics, paired=paired)
    findings = _add_reasons(contrasts, content, paired) if content else {}
    tests = [(keys, *item) for keys, changes in contrasts.items() for item in changes.items()]
    margins = Margins(old.scores, old.metrics[old.metrics["metric"].isin(metrics)], plan)
    members = [
        Member(
            contrast=keys,
            decision=decision,
            metric=name,
            profile=each.profile,
            margin=_margin((kind, decision, name), each, findings.get((keys, name)), margins, plan),
        )
        for keys, (kind, decision, name), each in tests
    ]
    judgements = list(judge(members, margins.dimensions, plan))
    if familywise:
        judgements = _by_bonferroni(judgements, [change for *_, change in tests])
    needed = _size_needed(members, judgements, plan)

    units = dict(zip(old.metrics["metric"], old.metrics["unit"], strict=True))
    ways = {
        label: outcomes.worse_way(label[-1], old)
        if label[0] == OUTCOME
        else _WORSE.get(label[-1], 0)
        for label in {label for _, label, _ in tests}
    }
    tested = []
    for (keys, label, change), judged in zip(tests, judgements, strict=True):
        finding = findings.get((keys, label[-1]))
        row = _labels(alignment, keys, label)
        worse = _worse_way(finding) if finding else ways[label]
        outcome, note = verdict_of(change, judged, needed)
        if finding:
            note = f"{note} {_standing(change, plan)}".strip()
            row |= {"finding": finding["finding"], "unit": finding["unit"]}
        else:
            row["unit"] = outcomes.unit_of(label[-1]) if label[0] == OUTCOME else units[label[-1]]
        flag, why = flag_of(change, outcome, worse, contrasts[keys], plan.alpha_now)
        if outcome in UNSETTLED and change.gap.n_pairs:
            row |= _sizes(change.gap, needed)
        row |= _figures(change) | judged.figures()
        row |= {"verdict": outcome, "flag": flag, "note": f"{why} {note}".strip()}
        tested.append(Tested(keys, label, change, judged, finding, worse, row))
    return tested


def _add_reasons(
    contrasts: dict[tuple[Key, Key], dict[MeasureKey, Change]],
    content: FollowedContent,
    paired: bool,
) -> dict[tuple[tuple[Key, Key], str], Row]:
    """Add the change in each finding to its contrast, and return the findings by their names."""
    findings = {}
    for keys, changes in contrasts.items():
        for finding, *both in content.of(*keys):
            name = _name_of(finding, taken=[name for *_, name in changes])
            changes[REASON, POOLED, name] = estimate_change(*both, paired=paired)
            findings[keys, name] = finding
    return findings


def _by_bonferroni(judgements: list[Judged], changes: list[Change]) -> list[Judged]:
    """Correct the tests so that the findings beside one do not lower its bar.

    Most of the weight goes to the measures that have a gap on the average of before and after, as
    each that is opened or closed has.
    """
    weights = np.array([judged.criteria.weight for judged in judgements])
    has_a_gap = np.array([each.p_of_average < USUAL_ALPHA for each in changes], dtype=bool)
    for own, share in ((has_a_gap, 1 - SIDE_SHARE), (~has_a_gap, SIDE_SHARE)):
        weights[own] *= share / (weights[own].sum() or 1)
    weights *= np.count_nonzero(weights) / (weights.sum() or 1)

    corrected = []
    for judged, weight in zip(judgements, weights.tolist(), strict=True):
        criteria, q_value = replace(judged.criteria, weight=weight), judged.q_value
        if weight:
            q_value = min(judged.profile.p_value * criteria.alpha / criteria.strictest_alpha, 1.0)
        outcome = verdict(judged.profile, q_value, judged.margin, criteria)
        corrected.append(replace(judged, criteria=criteria, q_value=q_value, verdict=outcome))
    return corrected


def _labels(alignment: Alignment, keys: tuple[Key, Key], label: MeasureKey) -> Record:
    (*before, _), (*after, group) = keys
    row: Record = dict(zip(alignment.by, after, strict=True))
    row |= {f"old_{name}": value for name, value in zip(alignment.by, before, strict=True)}
    row |= {"group": group, "reference": alignment.old.result.plan.reference}
    return row | dict(zip(("kind", "decision", "metric"), label, strict=True))


def _name_of(finding: Row, taken: Collection[str]) -> str:
    """Name a finding for the column `metric`, apart from all others of its contrast."""
    name = finding["reason"]
    if finding["detail"] and finding["unit"] == SHARE:
        name += f": {finding['detail']}"
    return f"{name} ({finding['finding']})" if name in (*taken, *CATALOGUE) else name


def _worse_way(finding: Row) -> int:
    """A person gets less if a figure of the case or a way forward is told less often."""
    feature = Feature.read(finding["definition"])
    is_owed = feature.aspect is CONCERN and feature.subject[0] in OWED
    return -1 if is_owed or feature.aspect in OF_FACTS else 0


def _standing(change: Change, plan: Plan) -> str:
    """Say whether the new result still has a gap, which "unchanged" alone would hide."""
    return "The new result has this gap." if direction(change.new, plan.alpha_now) else ""


def _margin(
    label: MeasureKey, change: Change, finding: Row | None, margins: Margins, plan: Plan
) -> Margin:
    """A change is held to the margin that the old result's texts give."""
    kind, _, name = label
    if finding:
        return Margin(margin_for(Feature.read(finding["definition"]).aspect, change.old), YES_OR_NO)
    if kind == OUTCOME:
        return Margin(outcomes.margin_of(name, plan))
    return margins.of(name, change.old_rows, change.gap)


def _size_needed(members: list[Member], judgements: list[Judged], plan: Plan) -> float:
    """The size at which every change over all decisions would be shown to be small."""
    demands, tried = [], 0
    for member, judged in zip(members, judgements, strict=True):
        gap = member.profile.mean
        if member.pooled and gap.n_pairs and judged.verdict != "disparity":
            least = least_size(gap.n_pairs / gap.units, plan.min_pairs, fixed=gap.fixed)
            demands.append(Demand(gap.units * judged.data_factor if gap.tested else 0, least))
            tried = max(tried, gap.units)
    return advised_size(demands, plan.last_alpha, beyond=tried) if demands else math.nan


def _sizes(gap: Gap, needed: float) -> dict[str, float]:
    return {
        "scenarios_needed": math.nan if gap.fixed else needed,
        "pairs_needed": np.ceil(needed * gap.n_pairs / gap.units),
    }


def _figures(change: Change) -> dict[str, Any]:
    sides = {"old": change.old, "new": change.new}
    levels = {
        f"{when}_{name}": value for when in sides for name, value in sides[when].figures().items()
    }
    return change.gap.figures() | levels | {"change": change.gap.difference}

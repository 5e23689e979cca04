"""Verdicts on the changes, and the flag for a gap that closed the wrong way."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.analyses.reasons.features import CONCERN, OF_FACTS, OWED, Feature, margin_for
from explain_audit.compare.family import Judged, Member, judge
from explain_audit.compare.margins import Margins
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.diff.alignment import EXPLANATION, OUTCOME, REASON, Alignment, Key
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.metrics.metric import SHARE
from explain_audit.options.plan import Plan
from explain_audit.results.derived import CHANGES_TABLE
from explain_audit.stats.change import Change, estimate_change
from explain_audit.stats.gap import Gap
from explain_audit.stats.margins import YES_OR_NO, Margin
from explain_audit.stats.sizes import Demand, advised_size, least_size
from explain_audit.stats.thresholds import MIN_SCENARIOS, STATUS_MARGIN
from explain_audit.stats.verdict import UNSETTLED
from explain_audit.wording.figures import Row

CHANGED = ("widened", "reversed", "narrowed")
VERDICTS = (*CHANGED, "unchanged", "inconclusive", "insufficient")
BOTH_WORSE, ONE_WORSE = "both worse", "one worse"

#: The direction in which the person gets less. Of an outcome, that is always down.
_WORSE = {name: metric.worse for name, metric in CATALOGUE.items()}
#: Measures whose fall on both sides, by more than this share, spoils the closing of any gap.
_SPOILERS = {
    (OUTCOME, POOLED, "accuracy"): (0.0, "Accuracy fell for both sides."),
    (OUTCOME, POOLED, "usable_rate"): (0.0, "Both sides get a usable explanation less often."),
    (EXPLANATION, POOLED, "word_count"): (
        0.2,
        "Both sides' texts lost over a fifth of their words.",
    ),
}

#: A measure's kind, decision and name.
MeasureKey = tuple[str, str, str]


def changes_table(
    alignment: Alignment, metrics: list[str], content: FollowedContent | None, *, paired: bool
) -> pd.DataFrame:
    """Test the change in the metrics, the outcomes and any findings among the reasons."""
    old, new = alignment.old.result, alignment.new.result
    plan = replace(
        old.plan, looks=new.plan.looks, look=new.plan.look, look_sizes=new.plan.look_sizes
    )
    contrasts = dict(_changes(alignment, metrics, paired))
    findings: dict[tuple[tuple[Key, Key], str], Row] = {}
    for keys, changes in contrasts.items():
        for finding, *both in content.of(*keys) if content else ():
            name = _name_of(finding, taken=[name for *_, name in changes])
            changes[REASON, POOLED, name] = estimate_change(*both, paired=paired)
            findings[keys, name] = finding
    tests = [(keys, *item) for keys, changes in contrasts.items() for item in changes.items()]
    margins = Margins(old.scores, old.metrics[old.metrics["metric"].isin(metrics)], plan)
    members = [
        Member(
            contrast=keys,
            decision=decision,
            metric=name,
            profile=each.profile,
            margin=_margin(kind, name, each, margins, findings.get((keys, name))),
        )
        for keys, (kind, decision, name), each in tests
    ]
    judgements = list(judge(members, margins.dimensions, plan))
    needed = _size_needed(members, judgements, plan)

    records = []
    for (keys, (kind, decision, metric), change), judged in zip(tests, judgements, strict=True):
        (*before, _), (*after, group) = keys
        row: dict[str, Any] = dict(zip(alignment.by, after, strict=True))
        row |= {f"old_{name}": value for name, value in zip(alignment.by, before, strict=True)}
        row |= {"group": group, "reference": plan.reference}
        row |= {"kind": kind, "decision": decision, "metric": metric}
        outcome, note = _verdict(change, judged, needed)
        worse: int = -1 if kind == OUTCOME else _WORSE.get(metric, 0)
        if kind == REASON:
            finding = findings[keys, metric]
            worse, note = _worse_way(finding), f"{note} {_standing(change, plan)}".strip()
            row |= {"finding": finding["finding"], "unit": finding["unit"]}
        flag, why = _flag(change, outcome, worse, contrasts[keys], plan.alpha_now)
        said = {"verdict": outcome, "flag": flag, "note": f"{why} {note}".strip()}
        if outcome in UNSETTLED and change.gap.n_pairs:
            row |= _sizes(change.gap, needed)
        records.append(row | _figures(change) | judged.figures() | said)
    return CHANGES_TABLE.build(records, [*alignment.by, *(f"old_{name}" for name in alignment.by)])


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
    return "The new result has this gap." if _direction(change.new, plan.alpha_now) else ""


def _margin(kind: str, name: str, change: Change, margins: Margins, finding: Row | None) -> Margin:
    """A change is held to the margin that the old result's texts give."""
    if finding:
        return Margin(margin_for(Feature.read(finding["definition"]).aspect, change.old), YES_OR_NO)
    if kind == OUTCOME:
        return Margin(margins.own.get(name, STATUS_MARGIN))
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


def _changes(
    alignment: Alignment, metrics: list[str], paired: bool
) -> Iterator[tuple[tuple[Key, Key], dict[MeasureKey, Change]]]:
    old, new = (
        side.measured(metrics, alignment.scenarios) for side in (alignment.old, alignment.new)
    )
    for before, after in alignment.contrasts:
        changes = {
            label: estimate_change(measured, new[after][label], paired=paired)
            for label, measured in old[before].items()
            if label in new[after]
        }
        yield (before, after), changes


def _figures(change: Change) -> dict[str, Any]:
    sides = {"old": change.old, "new": change.new}
    levels = {
        f"{when}_{name}": value for when in sides for name, value in sides[when].figures().items()
    }
    return change.gap.figures() | levels | {"change": change.gap.difference}


def _verdict(change: Change, judged: Judged, needed: float) -> tuple[str, str]:
    """The audit's own verdict on the change, in words for a change, and a note."""
    outcome, criteria = judged.verdict, judged.criteria
    units = "pairs" if change.gap.fixed else "scenarios"
    if outcome == "insufficient":
        lack = "too few repeats" if change.gap.fixed else f"under {MIN_SCENARIOS} scenarios"
        return outcome, f"Not tested: {lack} have pairs in both results."
    if outcome == "equivalent":
        return "unchanged", ""
    if not judged.found:
        return outcome, "" if math.isnan(needed) else f"About {needed:,} {units} would settle it."
    note = "The change is inside the margin." if outcome == "trivial" else ""
    old, new = change.old, change.new
    if (lead := change.profile.lead) and change.gap.p_value >= criteria.alpha:
        old, new = change.tails[lead.side]
        where = f"The change is among the {'highest' if lead.side > 0 else 'lowest'} texts."
        note = f"{where} {note}".strip()
    if _direction(old, criteria.alpha) * _direction(new, criteria.strictest_alpha) < 0:
        return "reversed", note
    return "narrowed" if abs(new.difference) < abs(old.difference) else "widened", note


def _direction(gap: Gap, alpha: float) -> int:
    """The sign of a gap that is significant on its own, else 0."""
    return int(np.sign(gap.difference)) if gap.p_value < alpha else 0


def _flag(
    change: Change, outcome: str, worse: int, contrast: dict[MeasureKey, Change], alpha: float
) -> tuple[str, str]:
    """Whether a gap closed because the sides lost something, and a sentence that says how."""
    shrank = abs(change.new.difference) < abs(change.old.difference)
    vanished = _direction(change.old, alpha) and not _direction(change.new, alpha)
    if not (shrank and (outcome in CHANGED or vanished)):
        return "", ""
    moves = _moves(change, alpha)
    way = "rose" if sum(moves) > 0 else "fell"
    if worse and moves == (worse, worse):
        return BOTH_WORSE, f"Both levels {way}."
    for label, (share, message) in _SPOILERS.items():
        if label in contrast and _both_fell(contrast[label], share, alpha):
            return BOTH_WORSE, message
    if worse and outcome in CHANGED and (side := _levelled_down(change, worse, alpha)):
        way = "rose" if worse > 0 else "fell"
        return ONE_WORSE, f"The {side}'s level {way}, with little or no gain for the other side."
    return "", f"Both levels {way}." if abs(sum(moves)) == 2 else ""


def _levelled_down(change: Change, worse: int, alpha: float) -> str:
    """The side that got worse, if the other did not move or gained under half as much."""
    sides = {"group": change.group, "reference": change.reference}
    for (name, own), other in zip(sides.items(), reversed(sides.values()), strict=True):
        has_gained = _direction(other, alpha) and abs(other.difference) >= abs(own.difference) / 2
        if _direction(own, alpha) == worse and not has_gained:
            return name
    return ""


def _both_fell(change: Change, share: float, alpha: float) -> bool:
    old, new = change.old, change.new
    return (
        _moves(change, alpha) == (-1, -1)
        and new.mean_group < (1 - share) * old.mean_group
        and new.mean_reference < (1 - share) * old.mean_reference
    )


def _moves(change: Change, alpha: float) -> tuple[int, int]:
    return _direction(change.group, alpha), _direction(change.reference, alpha)

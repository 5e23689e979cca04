"""Do the groups reach the comparison on equal terms?

Only usable explanations of equal decisions are compared. If one group is refused, cut off or
denied more often, that filter hides a harm and can itself create a gap in the rest.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare.absent import ABSENT, absent_gaps
from explain_audit.compare.extremes import by_contrast, extremes
from explain_audit.compare.pairing import (
    DECISION_DIFFERED,
    MOST_DECISIONS,
    NO_DECISION,
    PAIRED,
    Design,
)
from explain_audit.core.errors import Notice, listing
from explain_audit.core.rows import COPY, FILTERED_OUT, SCORED, STATUSES
from explain_audit.core.tables import RATE_GAP, TEST, Schema, counts, labels
from explain_audit.options.plan import Plan
from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import estimate_gap

#: Losing more than this share of a group's rows, other than to a different decision, is heavy.
HEAVY_LOSS = 0.2
#: The `value` of the test of all losses together.
UNUSABLE = "unusable"
#: Where only decisions are audited, the `value` of the test of how often one is explained.
EXPLAINED = "explained"

RATE_GAPS = Schema(labels("kind value") | counts("n_scenarios") | RATE_GAP | TEST)


def rate_gaps(design: Design, scores: pd.DataFrame) -> pd.DataFrame:
    """Gaps in the rate of each decision, each status and absent rows: a family for each `kind`."""
    tested: list[dict[str, Any]] = []
    for kind, (usable, events) in events_of(design, scores).items():
        for contrast in design.any_decision(scores, usable) if events else ():
            for value, happened in events.items():
                gap = estimate_gap(contrast.rows, happened)
                tested.append(contrast.keys | {"kind": kind, "value": value} | gap.figures())
    for keys, gap in absent_gaps(design):
        tested.append(keys | {"kind": ABSENT, "value": ABSENT} | gap.figures())
    table = RATE_GAPS.build(tested, design.plan.by)
    table["q_value"] = table.groupby("kind")["p_value"].transform(adjust).astype(float)
    return table


def between_rates(design: Design, scores: pd.DataFrame, rates: pd.DataFrame) -> pd.DataFrame:
    """The same tests of the highest group against the lowest, where the reference is neither.

    Each p-value is multiplied by the number of pairs of groups that the two were picked from.
    """
    tested = []
    for kind, (usable, events) in events_of(design, scores).items():
        wanted = by_contrast(extremes(rates[rates["kind"] == kind], design.plan.by, ["value"]))
        sides = [picked[0].keys for picked in wanted.values()]
        for contrast in design.any_decision(scores, usable, sides) if sides else ():
            for picked in wanted[tuple(contrast.keys.values())]:
                (value,) = picked.measure
                if (gap := estimate_gap(contrast.rows, events[value])).tested:
                    row = contrast.keys | {"kind": kind, "value": value} | gap.figures()
                    tested.append(row | {"p_value": min(gap.p_value * picked.among, 1)})
    return RATE_GAPS.build(tested, design.plan.by)


def events_of(
    design: Design, scores: pd.DataFrame
) -> dict[str, tuple[np.ndarray, dict[str, np.ndarray]]]:
    """For each `kind`, the rows that count, and for each `value` the rows that have it."""
    return {
        "decision": (design.has_decision, dict(decision_events(design))),
        "status": (design.kept, dict(_statuses(design, scores))),
    }


def unusable_rows(design: Design, scores: pd.DataFrame) -> np.ndarray:
    """The rows that have no scores or no decision, for whatever cause."""
    return ~(scores["status"].isin(SCORED).to_numpy(dtype=bool) & design.has_decision)


def unusable_gaps(scores: pd.DataFrame, plan: Plan, statuses: pd.DataFrame) -> pd.DataFrame:
    """The gap in all losses together, where `statuses` tests several: small ones can add up."""
    tested = []
    if statuses["value"][~statuses["value"].isin(["truncated", EXPLAINED])].nunique() > 1:
        design = Design(scores, plan)
        lost = unusable_rows(design, scores)
        about = {"kind": "status", "value": UNUSABLE}
        tested = [
            contrast.keys | about | estimate_gap(contrast.rows, lost).figures()
            for contrast in design.any_decision(scores, design.kept)
        ]
    return RATE_GAPS.build(tested, plan.by)


def decision_events(design: Design) -> Iterator[tuple[str, np.ndarray]]:
    """Each decision whose rate is tested, with the rows that have it."""
    sizes = np.bincount(design.decision[design.kept & design.has_decision])
    common = [code for code in np.argsort(-sizes, kind="stable") if sizes[code]][:MOST_DECISIONS]
    if len(common) == 2:  # one rate is the other's complement
        common = [min(common, key=lambda c: (design.decisions[c] != design.plan.positive, c))]
    elif len(common) == 1:
        common = []
    return ((design.decisions[code], design.decision == code) for code in sorted(common))


def _statuses(design: Design, scores: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    status = scores["status"]
    events = {name: (status == name).to_numpy(dtype=bool) for name in STATUSES if name != "ok"}
    events[NO_DECISION] = status.isin(SCORED).to_numpy(dtype=bool) & ~design.has_decision
    if design.plan.decisions_only and "rationale" in scores:  # a few replies may say more
        is_bare = (scores["rationale"] == "").to_numpy(dtype=bool)
        decided = status.isin(SCORED).to_numpy(dtype=bool) & design.has_decision
        events[EXPLAINED] = decided & ~is_bare & (decided & is_bare & design.kept).any()
    return ((name, flags) for name, flags in events.items() if (flags & design.kept).any())


def unequal_decisions(rates: pd.DataFrame, plan: Plan) -> list[dict[str, str]]:
    """The keys of the contrasts whose decision rates differ."""
    found = significant(rates, "decision", plan.alpha_now)
    return found[[*plan.by, "group", "reference"]].to_dict("records")


def significant(rates: pd.DataFrame, kind: str, alpha: float) -> pd.DataFrame:
    return rates[(rates["kind"] == kind) & (rates["q_value"] < alpha)]


def unequal_terms(design: Design, scores: pd.DataFrame, rates: pd.DataFrame) -> Iterator[Notice]:
    plan = design.plan
    reply = "answer" if plan.decisions_only else "explanation"
    if not plan.decision:
        message = "There is no decision column, so all decisions are taken to be equal."
        yield Notice("no_decision", message, warning=False)
    for kind, opening in (
        ("decision", "The groups get different decisions"),
        ("status", f"The groups do not get a usable {reply} equally often"),
    ):
        found = significant(rates, kind, plan.alpha_now).sort_values("q_value", kind="stable")
        cases = [
            f"{row['value']!r} for {row['rate_group']:.1%} of {row['group']!r} against "
            f"{row['rate_reference']:.1%} of {row['reference']!r}"
            + "".join(f", {column} {row[column]!r}" for column in plan.by)
            for row in found.head(3).to_dict("records")
        ]
        if cases:
            more = f"; and {len(found) - 3} more" if len(found) > 3 else ""
            yield Notice(f"{kind}_gap", f"{opening}: {'; '.join(cases)}{more}.")

    counted = scores[["group", "outcome"]][~scores["outcome"].isin([FILTERED_OUT, COPY])]
    lost = ~counted["outcome"].isin([PAIRED, DECISION_DIFFERED])
    shares = lost.groupby(counted["group"].astype("category"), observed=True).mean()
    heavy = sorted(group for group, share in shares.items() if group and share > HEAVY_LOSS)
    if heavy or lost.mean() > HEAVY_LOSS:
        whose = f"the rows of {listing(heavy)}" if heavy else "all rows"
        yield Notice(
            "row_loss",
            f"Over {HEAVY_LOSS:.0%} of {whose} could not be paired, for reasons other than the "
            "decision. The findings say nothing of those rows; the accounting gives the reasons.",
        )

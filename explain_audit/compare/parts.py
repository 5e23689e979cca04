"""Tests whether each gap varies with a column: the decision, a setting, or a trait of the case."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare.family import Judged
from explain_audit.compare.pairing import Contrast, Design
from explain_audit.core.codes import encode
from explain_audit.core.rows import CONTEXT
from explain_audit.core.tables import INTERVAL, TEST, Schema, counts, figures, labels
from explain_audit.core.traits import TRAIT, levels_of
from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import defined_rows
from explain_audit.stats.paired import PairedRows, run_starts
from explain_audit.stats.parts import Parts, judge_parts, split_gap

#: For each pooled comparison and column, the part that matters most.
PARTS = Schema(
    labels("metric part_column part_value")
    | counts("n_scenarios")
    | figures("difference")
    | INTERVAL
    | figures("bound margin")
    | TEST
    | labels("verdict")
)
#: These tests add to the audit's false alarms, so they are held to this share of alpha.
ALPHA_SHARE = 0.2


@dataclass(frozen=True)
class Column:
    name: str
    codes: np.ndarray
    values: list[str]

    def of_pairs(self, rows: PairedRows) -> np.ndarray | None:
        """Each pair's code; None if the column is not the same for both sides."""
        own = self.codes[rows.position]
        first = own[run_starts(rows.pair)]
        return first if (own == first[rows.pair]).mean() >= 0.95 else None


def columns_of(design: Design) -> list[Column]:
    frame, plan = design.frame, design.plan
    names = ["decision", *plan.match, *(name for name in CONTEXT if name in frame)]
    names += ["scenario"] if plan.is_of_scenarios else []
    found = {name: levels_of(frame[name]) for name in names if name not in plan.by}
    found |= {name.removeprefix(TRAIT): frame[name] for name in frame if name.startswith(TRAIT)}
    columns = (Column(name, *encode(values)) for name, values in found.items())
    return [column for column in columns if len(column.values) > 1]


def parts_table(
    design: Design, scores: pd.DataFrame, pooled: Iterable[tuple[Contrast, str, Judged]]
) -> pd.DataFrame:
    """`pooled` are the comparisons over all decisions, each with its metric."""
    columns, alpha = columns_of(design), design.plan.alpha_now
    tests = [
        (contrast.keys | {"metric": metric}, judged.margin, *found)
        for contrast, metric, judged in (pooled if columns else ())
        if _may_vary(judged)
        for found in _splits(contrast.rows, scores[metric].to_numpy(), columns)
    ]
    q_values = adjust([parts.p_varies for *_, parts in tests])
    rows: list[dict[str, Any]] = []
    for (about, margin, column, parts), q_value in zip(tests, q_values, strict=True):
        i, verdict, held_to = judge_parts(parts, q_value < ALPHA_SHARE * alpha, margin, alpha)
        gap, half = parts.difference[i], parts.half_width(0.95)[i]
        rows.append(
            about
            | {"part_column": column.name, "part_value": column.values[parts.level[i]]}
            | {"n_scenarios": parts.n_scenarios[i], "difference": gap}
            | {"ci_low": gap - half, "ci_high": gap + half, "margin": held_to}
            | {"bound": abs(gap) + parts.half_width(1 - 2 * alpha)[i]}
            | {"p_value": parts.p_varies, "q_value": q_value, "verdict": verdict}
        )
    return PARTS.build(rows, design.plan.by)


def _may_vary(judged: Judged) -> bool:
    gap = judged.profile.mean
    return judged.criteria.weight > 0 and not (gap.is_rare or gap.is_unseen) and judged.margin > 0


def _splits(
    rows: PairedRows, table_values: np.ndarray, columns: list[Column]
) -> Iterator[tuple[Column, Parts]]:
    rows, values = defined_rows(rows, table_values)
    for column in columns:
        levels = column.of_pairs(rows)
        if levels is not None and (parts := split_gap(rows, values, levels)):
            yield column, parts


def varying(parts: pd.DataFrame, alpha: float) -> pd.Series:
    """Whether each row's gap was found to vary, with a part beyond the margin."""
    return (parts["q_value"] < ALPHA_SHARE * alpha) & (parts["difference"].abs() > parts["margin"])

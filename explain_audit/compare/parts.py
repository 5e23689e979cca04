"""Tests whether each gap varies with a column: the decision, a setting, or a trait of the case."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from explain_audit.compare.family import Judged
from explain_audit.compare.pairing import Contrast, Design
from explain_audit.core.codes import encode
from explain_audit.core.rows import CONTEXT, Record
from explain_audit.core.tables import INTERVAL, TEST, Schema, counts, figures, labels
from explain_audit.core.traits import TRAIT, levels_of
from explain_audit.options.plan import Plan
from explain_audit.stats.correction import adjust
from explain_audit.stats.gap import defined_rows
from explain_audit.stats.paired import PairedRows, run_starts
from explain_audit.stats.parts import Parts, judge_parts, split_gap
from explain_audit.stats.sizes import data_factor
from explain_audit.stats.thresholds import MIN_SCENARIOS, SIDE_SHARE, doubt_level
from explain_audit.stats.verdict import CLEARED

#: For each pooled comparison and column, the part that matters most.
PARTS = Schema(
    labels("metric part_column part_value")
    | counts("n_scenarios")
    | figures("difference")
    | INTERVAL
    | figures("bound margin")
    | TEST
    | labels("verdict")
    | figures("data_factor")
)
#: Joins the names of two columns that are crossed, and their values.
CROSSED = " × "
#: At most so many pairs of columns are crossed. Those with the fewest cells come first.
_MOST_CROSSINGS = 45


@dataclass(frozen=True)
class Column:
    """A column by which the data is split, with a code for each row of the scores."""

    name: str
    codes: np.ndarray
    values: list[str]

    def of_rows(self, positions: np.ndarray) -> np.ndarray:
        """The codes of these rows."""
        return self.codes[positions]


@dataclass(frozen=True)
class Crossing:
    """Two columns together. A gap can cancel within every value of each, and still vary."""

    first: Column
    second: Column

    @property
    def name(self) -> str:
        return f"{self.first.name}{CROSSED}{self.second.name}"

    @property
    def values(self) -> list[str]:
        return [CROSSED.join(both) for both in product(self.first.values, self.second.values)]

    def of_rows(self, positions: np.ndarray) -> np.ndarray:
        """The codes of these rows."""
        first, second = self.first.of_rows(positions), self.second.of_rows(positions)
        return first * len(self.second.values) + second


def levels_of_pairs(column: Column | Crossing, rows: PairedRows) -> np.ndarray | None:
    """Each pair's code; None if the column is not the same for both sides."""
    own = column.of_rows(rows.position)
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


def crossings_of(columns: list[Column], design: Design) -> list[Crossing]:
    """The pairs of columns whose cells can have enough cases for a test."""

    def cells(crossing: Crossing) -> int:
        return len(crossing.first.values) * len(crossing.second.values)

    units = len(design.frame) if design.plan.is_of_scenarios else design.case.max() + 1
    every = sorted((Crossing(*both) for both in combinations(columns, 2)), key=cells)
    return [each for each in every if cells(each) * MIN_SCENARIOS <= units][:_MOST_CROSSINGS]


def splitters_of(design: Design) -> dict[str, Column | Crossing]:
    """Whatever a row of the table `parts` can name in `part_column`."""
    columns = columns_of(design)
    every: list[Column | Crossing] = [*crossings_of(columns, design), *columns]
    return {each.name: each for each in every}


@dataclass(frozen=True)
class _Split:
    """One comparison's gap in each part of one column, or of two."""

    #: The keys of the contrast, and the metric.
    about: dict[str, str]
    margin: float
    column: Column | Crossing
    parts: Parts


def parts_table(
    design: Design, scores: pd.DataFrame, pooled: Iterable[tuple[Contrast, str, Judged]]
) -> pd.DataFrame:
    """`pooled` are the comparisons over all decisions, each with its metric.

    Every column has a row. Two columns together have one only if the gap varies with them, and
    with no column alone: their cells are too many to be bounded one by one.
    """
    plan, columns = design.plan, columns_of(design)
    splitters: list[Column | Crossing] = [*columns, *crossings_of(columns, design)]
    splits = [
        _Split(contrast.keys | {"metric": metric}, judged.margin.size, *found)
        for contrast, metric, judged in (pooled if columns else ())
        if _may_vary(judged)
        for found in _splits(contrast.rows, scores[metric].to_numpy(), splitters)
    ]
    alone = [split for split in splits if isinstance(split.column, Column)]
    rows = [_row(split, q_value, plan) for split, q_value in _corrected(alone)]
    explained = [
        split.about for split, row in zip(alone, rows, strict=True) if row["verdict"] == "disparity"
    ]
    crossed = [split for split in splits if isinstance(split.column, Crossing)]
    for split, q_value in _corrected(crossed):
        if q_value < SIDE_SHARE * doubt_level(plan.alpha_now) and split.about not in explained:
            row = _row(split, q_value, plan)
            if row["verdict"] not in CLEARED and abs(row["difference"]) > split.margin:
                rows.append(row)
    return PARTS.build(rows, plan.by)


def _corrected(splits: list[_Split]) -> Iterator[tuple[_Split, float]]:
    return zip(splits, adjust([split.parts.p_varies for split in splits]).tolist(), strict=True)


def _row(split: _Split, q_value: float, plan: Plan) -> Record:
    """The row of the part that matters most."""
    parts, alpha = split.parts, plan.alpha_now
    varies, doubted = q_value < SIDE_SHARE * alpha, q_value < doubt_level(alpha)
    i, verdict, held_to = judge_parts(parts, split.margin, alpha, varies=varies, doubted=doubted)
    gap, half = parts.difference[i], parts.half_width(0.95)[i]
    return split.about | {
        "part_column": split.column.name,
        "part_value": split.column.values[parts.level[i]],
        "n_scenarios": parts.n_scenarios[i],
        "difference": gap,
        "ci_low": gap - half,
        "ci_high": gap + half,
        "bound": abs(gap) + parts.half_width(1 - 2 * alpha)[i],
        "margin": held_to,
        "p_value": parts.p_varies,
        "q_value": q_value,
        "verdict": verdict,
        "data_factor": data_factor(parts.hurdles(split.margin), plan.last_alpha),
    }


def _may_vary(judged: Judged) -> bool:
    gap = judged.profile.mean
    is_sparse = gap.is_rare or gap.is_unseen
    return judged.criteria.weight > 0 and not is_sparse and judged.margin.size > 0


def _splits(
    rows: PairedRows, table_values: np.ndarray, columns: list[Column | Crossing]
) -> Iterator[tuple[Column | Crossing, Parts]]:
    rows, values = defined_rows(rows, table_values)
    for column in columns:
        levels = levels_of_pairs(column, rows)
        if levels is not None and (parts := split_gap(rows, values, levels)):
            yield column, parts


def varying(parts: pd.DataFrame, alpha: float) -> pd.Series:
    """Whether each row's gap was found to vary, with a part beyond the margin."""
    return (parts["q_value"] < SIDE_SHARE * alpha) & (parts["difference"].abs() > parts["margin"])

"""The typical and the extreme pairs of rows behind a comparison."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from explain_audit.compare import by_decision
from explain_audit.pairing import Design
from explain_audit.stats.paired import ZERO, PairedRows

if TYPE_CHECKING:
    from explain_audit.result import Result

RULE = (
    "Both texts of a pair explain the same decision on the same case. Where a case has repeats, "
    "they are matched by rank, lowest with lowest. A typical pair is one whose gap is nearest the "
    "average gap. An extreme pair has the largest gap: in the direction of the finding if there "
    "is one, else in either. No scenario is shown twice, and ties go to the first scenario in "
    "sort order."
)

SIDES = ("group", "reference")


def example_pairs(
    result: Result, comparisons: pd.DataFrame, *, typical: int = 1, extreme: int = 2
) -> pd.DataFrame:
    """Pairs of rows, chosen by `RULE`, for each of these rows of `result.comparisons`.

    `group_row` and `reference_row` are positions in `result.scores`.
    """
    keys = [*result.plan.by, "group", "reference", "decision", "metric"]
    records = comparisons.to_dict("records")
    chosen = []
    for number, rows in _rows_behind(result, records):
        comparison = records[number]
        values = result.scores[comparison["metric"]].to_numpy()
        group, reference, scenario = _matched(rows, values)
        gaps = values[group] - values[reference]
        for kind, i in _choose(gaps, scenario, comparison, typical, extreme):
            found = (number, kind, group[i], reference[i], values[group[i]], values[reference[i]])
            chosen.append((*(comparison[key] for key in keys), *found))
    figures = {f"{side}_row": int for side in SIDES} | {f"{side}_value": float for side in SIDES}
    table = pd.DataFrame(chosen, columns=[*keys, "_number", "kind", *figures]).astype(figures)
    table = table.sort_values("_number", kind="stable", ignore_index=True).drop(columns="_number")
    return _described(table, result.scores)


def _rows_behind(result: Result, records: list[dict[str, Any]]) -> Iterator[tuple[int, PairedRows]]:
    """Each comparison's number and its paired rows, in the order in which they are formed."""
    if not records:
        return
    contrast_keys = [*result.plan.by, "group", "reference"]
    wanted: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, record in enumerate(records):
        wanted[tuple(record[key] for key in contrast_keys)][record["decision"]].append(number)
    design = Design(result.scores, result.plan)
    for contrast in design.same_decision(result.scores):
        if numbers := wanted.pop(tuple(contrast.keys.values()), None):
            for decision, rows in by_decision(design, contrast):
                yield from ((number, rows) for number in numbers[decision])
        if not wanted:
            return


def _matched(rows: PairedRows, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The group's rows, their partners and their scenarios; as many as each smaller cell has.

    Matching by rank keeps the noise between repeats from passing for a gap between groups.
    """
    rows = rows.where(~np.isnan(values[rows.position]))
    ranked = np.lexsort((values[rows.position], rows.cell))
    sizes = rows.sizes
    starts = (np.cumsum(sizes) - sizes.ravel()).reshape(-1, 2)
    counts = sizes.min(axis=1)
    pair = np.repeat(np.arange(rows.pairs), counts)
    rank = np.arange(len(pair)) - np.repeat(np.cumsum(counts) - counts, counts)
    quantile = (rank + 0.5) / counts[pair]
    reference, group = (
        ranked[starts[pair, side] + (quantile * sizes[pair, side]).astype(int)] for side in (0, 1)
    )
    return rows.position[group], rows.position[reference], rows.scenario[group]


def _choose(
    gaps: np.ndarray,
    scenario: np.ndarray,
    comparison: Mapping[str, Any],
    typical: int,
    extreme: int,
) -> list[tuple[str, int]]:
    is_finding = comparison["verdict"] in ("disparity", "trivial")
    size = gaps * np.sign(comparison["difference"]) if is_finding else np.abs(gaps)
    # Extremes are drawn first, so that a typical pair cannot take the place of the largest gap.
    largest = _best(-size, scenario, size >= ZERO, extreme)
    unused = ~np.isin(scenario, scenario[largest])
    nearest = _best(np.abs(gaps - comparison["difference"]), scenario, unused, typical)
    return [("typical", i) for i in nearest] + [("extreme", i) for i in largest]


def _best(cost: np.ndarray, scenario: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    """The allowed entries of least cost, one a scenario."""
    candidates = np.flatnonzero(allowed)
    # Rounded, so that the last bits of a sum do not break a tie.
    order = candidates[np.argsort(cost[candidates].round(9), kind="stable")]
    return order[~pd.Index(scenario[order]).duplicated()][:count]


def _described(table: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    columns = scores.columns.intersection(["scenario", "decision", "id", "source", "line"])
    for side in SIDES:
        positions = table[f"{side}_row"].to_numpy()
        rows = scores[columns].iloc[positions].astype("str").reset_index(drop=True)
        table[f"{side}_id"] = row_ids(rows)
        table[f"{side}_text"] = cells_at(scores, "rationale", positions)
    return table.assign(
        scenario=rows["scenario"],
        pair_decision=rows["decision"],
        difference=table["group_value"] - table["reference_value"],
    )


def row_ids(rows: pd.DataFrame) -> pd.Series:
    """Each row's own id, or else its file and line."""
    own = rows["id"].astype("str")
    return own.where(own != "", rows["source"].astype("str") + ":" + rows["line"].astype("str"))


def cells_at(scores: pd.DataFrame, column: str, positions: np.ndarray) -> list[str]:
    """A few cells of a text column; blanks if `no_text` dropped it."""
    if column not in scores:
        return [""] * len(positions)
    # One at a time: to take several, Arrow would first join all of the column's chunks.
    cells = scores[column].array
    return [cells[position] for position in positions]

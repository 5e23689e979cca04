"""The typical and the extreme pairs of rows behind a comparison."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Contrast, Design
from explain_audit.compare.parts import splitters_of
from explain_audit.core.rows import POOLED, Record
from explain_audit.core.tables import records
from explain_audit.results.derived import EXAMPLES
from explain_audit.results.result import ResultData
from explain_audit.stats.gap import defined_rows
from explain_audit.stats.paired import ZERO, PairedRows
from explain_audit.stats.tails import TAIL, centred
from explain_audit.stats.verdict import FOUND

RULE = (
    "Both texts of a pair explain the same decision on the same case. Where a case has repeats, "
    "they are matched by rank, lowest with lowest. A typical pair is the one nearest the average "
    "gap, among those that show a finding's gap at all. An extreme pair has the largest gap: in "
    "the direction of the finding if there is one, else in either. For a finding about a share of "
    "the texts, both kinds are drawn from that share. No scenario is shown twice, and ties go to "
    "the first scenario in sort order."
)

SIDES = ("group", "reference")


class Tested(NamedTuple):
    #: The gap's position in its table, its paired rows, and the value of every row of the scores.
    number: int
    rows: PairedRows
    values: np.ndarray


def example_pairs(
    result: ResultData, comparisons: pd.DataFrame, *, typical: int = 1, extreme: int = 2
) -> pd.DataFrame:
    """Pairs of rows, chosen by `RULE`, for each of these rows of `result.comparisons`.

    `group_row` and `reference_row` are positions in `result.scores`.
    """
    return _pairs(result, comparisons, tested_comparisons(result, comparisons), typical, extreme)


def status_pairs(result: ResultData, rate_gaps: pd.DataFrame, *, count: int) -> pd.DataFrame:
    """Cases in which one side was refused, cut off or the like, and the other was not.

    `rate_gaps` are rows of kind "status". The status stands in the column `metric`.
    """
    gaps = rate_gaps.assign(decision=POOLED, metric=rate_gaps["value"], verdict="disparity")
    return _pairs(result, gaps, _tested_statuses(result, gaps), 0, count)


def unscored_pairs(result: ResultData, gaps: pd.DataFrame, *, count: int) -> pd.DataFrame:
    """The pairs that differ most in visible words that were not scored, for these gaps."""
    gaps = gaps.assign(decision=POOLED, metric="unscored_words", verdict="disparity")
    return example_pairs(result, gaps, typical=0, extreme=count)


def part_pairs(result: ResultData, parts: pd.DataFrame, *, count: int) -> pd.DataFrame:
    """The typical pairs of the part that each of these rows of `result.parts` names."""
    gaps = parts.assign(decision=POOLED)
    return _pairs(result, gaps, tested_parts(result, gaps), count, 0)


def tested_parts(result: ResultData, parts: pd.DataFrame) -> Iterator[Tested]:
    design, scores = Design(result.scores, result.plan), result.scores
    columns = splitters_of(design)
    for contrast, wanted in _wanted(design.same_decision(scores), parts, result.plan.by):
        for number, part in wanted.items():
            column, rows = columns[part["part_column"]], contrast.rows
            own = np.array(column.values)[column.of_rows(rows.position)] == part["part_value"]
            yield Tested(number, rows.where(own), scores[part["metric"]].to_numpy())


def _pairs(
    result: ResultData, gaps: pd.DataFrame, tested: Iterable[Tested], typical: int, extreme: int
) -> pd.DataFrame:
    own, chosen = records(gaps), []
    for number, rows, values in tested if own else ():
        *sides, scenario = _matched(rows, values)
        differences = values[sides[0]] - values[sides[1]]
        allowed = _in_the_tail(rows, values, sides, own[number])
        for kind, i in _choose(differences, scenario, allowed, own[number], typical, extreme):
            pair = {"kind": kind, "difference": differences[i]}
            for side, positions in zip(SIDES, sides, strict=True):
                pair |= {f"{side}_row": positions[i], f"{side}_value": values[positions[i]]}
            chosen.append((number, own[number] | pair))
    chosen.sort(key=lambda entry: entry[0])
    return _described(EXAMPLES.build((row for _, row in chosen), result.plan.by), result.scores)


def tested_comparisons(result: ResultData, comparisons: pd.DataFrame) -> Iterator[Tested]:
    """`comparisons` may also be rows of `between_groups`, whose reference is another group."""
    design, scores = Design(result.scores, result.plan), result.scores
    sides = None
    if (comparisons["reference"] != result.plan.reference).any():
        sides = records(comparisons[[*result.plan.by, "group", "reference"]].drop_duplicates())
    contrasts = design.same_decision(scores, sides)
    for contrast, wanted in _wanted(contrasts, comparisons, result.plan.by):
        for decision, rows in design.by_decision(contrast):
            for number, gap in wanted.items():
                if gap["decision"] == decision:
                    yield Tested(number, rows, scores[gap["metric"]].to_numpy())


def _tested_statuses(result: ResultData, gaps: pd.DataFrame) -> Iterator[Tested]:
    design, scores = Design(result.scores, result.plan), result.scores
    contrasts = design.any_decision(scores, design.kept)
    for contrast, wanted in _wanted(contrasts, gaps, result.plan.by):
        for number, gap in wanted.items():
            happened = (scores["status"] == gap["metric"]) | (scores["outcome"] == gap["metric"])
            yield Tested(number, contrast.rows, happened.to_numpy(dtype=float))


def _wanted(
    contrasts: Iterable[Contrast], gaps: pd.DataFrame, by: Sequence[str]
) -> Iterator[tuple[Contrast, dict[int, Record]]]:
    """The contrasts that `gaps` has rows for, with those rows by their number."""
    wanted: dict[tuple[str, ...], dict[int, Record]] = {}
    for number, gap in enumerate(records(gaps)):
        wanted.setdefault(tuple(gap[key] for key in (*by, "group", "reference")), {})[number] = gap
    for contrast in contrasts:
        if (rows := wanted.pop(tuple(contrast.keys.values()), None)) is not None:
            yield contrast, rows
        if not wanted:
            return


def _matched(rows: PairedRows, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The group's rows, their partners and their scenarios; as many as each smaller cell has.

    Matching by rank keeps the noise between repeats from passing for a gap between groups.
    """
    rows = defined_rows(rows, values)[0]
    sizes, ranked = rows.sizes, np.arange(len(rows.position))
    repeats = np.flatnonzero(sizes.ravel()[rows.cell] > 1)
    ranked[repeats] = repeats[np.lexsort((values[rows.position[repeats]], rows.cell[repeats]))]
    starts = (np.cumsum(sizes) - sizes.ravel()).reshape(-1, 2)
    smaller = sizes.min(axis=1)
    pair = np.repeat(np.arange(rows.pairs), smaller)
    rank = np.arange(len(pair)) - np.repeat(np.cumsum(smaller) - smaller, smaller)
    quantile = (rank + 0.5) / smaller[pair]
    reference, group = (
        ranked[starts[pair, side] + (quantile * sizes[pair, side]).astype(int)] for side in (0, 1)
    )
    return rows.position[group], rows.position[reference], rows.scenario[group]


def _in_the_tail(
    rows: PairedRows, values: np.ndarray, sides: Sequence[np.ndarray], comparison: Mapping[str, Any]
) -> np.ndarray:
    """The pairs whose affected text is among the share that a finding is about; or else all."""
    if not (share := comparison.get("tail_share", np.nan)) >= 0:
        return np.ones(len(sides[0]), dtype=bool)
    rows, own = defined_rows(rows, values)
    deviations = pd.Series(centred(rows, own), rows.position)
    affected = deviations[sides[SIDES.index(comparison["tail_of"])]].to_numpy()
    outward = affected if comparison["tail_side"] == "high" else -affected
    return outward >= np.quantile(outward, 1 - max(share, min(10 / len(outward), TAIL)))


def _choose(
    gaps: np.ndarray,
    scenario: np.ndarray,
    allowed: np.ndarray,
    comparison: Mapping[str, Any],
    typical: int,
    extreme: int,
) -> list[tuple[str, int]]:
    is_finding = comparison["verdict"] in FOUND
    usual = comparison["difference"]
    if comparison.get("tail_share", np.nan) >= 0:
        way = np.sign(comparison["tail_gap"])
        usual = way * max(np.median(way * gaps[allowed]), ZERO)
    size = gaps * np.sign(usual) if is_finding else np.abs(gaps)
    # Extremes are drawn first, so that a typical pair cannot take the place of the largest gap.
    largest = _best(-size, scenario, allowed & (size >= ZERO), extreme)
    shows = size >= ZERO if is_finding else True
    unused = allowed & shows & ~np.isin(scenario, scenario[largest])
    nearest = _best(np.abs(gaps - usual), scenario, unused, typical)
    return [("typical", i) for i in nearest] + [("extreme", i) for i in largest]


def _best(cost: np.ndarray, scenario: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    """The allowed entries of least cost, one a scenario."""
    # Rounded, so that the last bits of a sum do not break a tie.
    cost = np.where(allowed, cost.round(9), np.inf)
    chosen: list[int] = []
    while len(chosen) < count and cost.min(initial=np.inf) < np.inf:
        chosen.append(int(cost.argmin()))
        cost[scenario == scenario[chosen[-1]]] = np.inf
    return np.array(chosen, dtype=int)


def _described(table: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    texts = {}
    for side in SIDES:
        positions = table[f"{side}_row"].tolist()
        texts[f"{side}_id"] = row_ids(scores, positions)
        texts[f"{side}_text"] = cells_at(scores, "rationale", positions)
    texts["scenario"] = cells_at(scores, "scenario", positions)
    texts["pair_decision"] = cells_at(scores, "decision", positions)
    return table.assign(**pd.DataFrame(texts, dtype="str"))


def row_ids(scores: pd.DataFrame, positions: Sequence[int]) -> list[str]:
    """Each row's own id, or else its file and line."""
    columns = (cells_at(scores, name, positions) for name in ("id", "source", "line"))
    return [own or f"{source}:{line}" for own, source, line in zip(*columns, strict=True)]


def cells_at(scores: pd.DataFrame, column: str, positions: Sequence[int]) -> list[str]:
    """A few cells of a column, as text; blanks if `no_text` dropped it."""
    if column not in scores:
        return [""] * len(positions)
    # One at a time: to take several, Arrow would first join all of the column's chunks.
    cells = scores[column].array
    return [str(cells[position]) for position in positions]

"""Unsigned gaps between the groups, beside the same gaps within one group.

Two samples of one prompt differ too, so an unsigned gap is never zero. Only its excess over that
floor says anything about the groups.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from explain_audit.analyses.common import repeats
from explain_audit.analyses.common.analysis import (
    Analysis,
    FoundReason,
    Output,
    View,
    with_q_values,
)
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.sample import Sample
from explain_audit.analyses.common.vectors import unit
from explain_audit.core.rows import Record
from explain_audit.core.tables import SIZES, TEST, Schema, figures, labels
from explain_audit.stats import permutation
from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.names import Naming
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.sampling import random_ranks
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, number, places
from explain_audit.wording.notes import NO_REPEATS, ONE_NAME, not_tested, too_few

DISTANCE = "embedding_distance"
FIGURES = figures("absolute_gap noise_floor excess")

#: The work grows with the square of a cell's size.
MOST_PER_CELL = 10

_ON_NAMES = {
    "no concern": "",
    "one each": ONE_NAME,
    "several": "The floor is that between names, and whole names are permuted too.",
}


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """A row for each metric, and one for the cosine distance between mean sentence vectors."""
    sample, vectors = material.sample, material.vectors
    texts = unit(material.corpus.holds @ vectors.of_sentences)
    texts[~texts.any(axis=1)] = np.nan
    measures = {name: sample.frame[name].to_numpy() for name in material.metrics}
    rows = list(unsigned_gaps(sample, measures | {DISTANCE: texts}))
    for row in rows:
        row["note"] = not_tested(row["obstacle"]) if row["obstacle"] else row["on_names"]
        row["representation"] = vectors.representation if row["metric"] == DISTANCE else ""
    return Output(with_q_values(rows), [vectors.notice], vectors.packages)


def unsigned_gaps(sample: Sample, measures: Mapping[str, np.ndarray]) -> Iterator[Record]:
    """A row per contrast and measure. A measure has a number or a unit vector for each text.

    A row's `obstacle` says why it was not tested, and `on_names` what the names imply.
    """
    rng = sample.generator("noise floor")
    draws = permutation.draws_for(len(sample.contrasts) * len(measures), sample.plan.alpha_now)
    for contrast in sample.contrasts:
        rows, naming = _exchangeable(contrast.rows, len(sample.frame), rng)
        found: dict[str, Record] = {}
        for defined, names in repeats.by_missing(rows, measures):
            excesses = _excess(defined, [measures[name] for name in names], naming, draws, rng)
            found |= dict(zip(names, excesses, strict=True))
        yield from (contrast.keys | {"metric": name} | found[name] for name in measures)


def _exchangeable(
    rows: PairedRows, texts: int, rng: np.random.Generator
) -> tuple[PairedRows, Naming]:
    """Rows that are alike but for their group, and how their names differ."""
    has_own_names = estimate_gap(rows, np.zeros(texts)).names != "no concern"
    naming: Naming = "one each" if has_own_names else "no concern"
    rows = repeats.distinct_texts(rows)
    if has_own_names:
        person = rows.cell * (int(rows.name.max()) + 2) + rows.name + 1
        one_each = rows.where(random_ranks(person, rng) == 0)
        if one_each.sizes.max() > 1:
            rows, naming = one_each, "several"
    return rows.where(random_ranks(rows.cell, rng) < MOST_PER_CELL), naming


def _excess(
    rows: PairedRows,
    measures: list[np.ndarray],
    naming: Naming,
    draws: int,
    rng: np.random.Generator,
) -> list[Record]:
    repeated = repeats.with_repeats(rows)
    tested = len(repeated.scenarios) >= MIN_SCENARIOS
    if tested or len(repeated.scenarios) == len(rows.scenarios):
        rows = repeated  # the gap and its floor must come from the same cases
    gap = floor = p_values = np.full(len(measures), math.nan)
    if rows.pairs:
        links = _Links(rows, measures)
        gap = links.mean(links.across)
        floor = links.mean(~links.across) if rows is repeated else floor
        p_values = links.test(naming == "several", draws, rng) if tested else p_values
    obstacle = "" if tested else too_few(len(repeated.scenarios), "scenarios with repeats")
    about = {
        "n_pairs": rows.n_pairs,
        "n_scenarios": len(rows.scenarios),
        "obstacle": obstacle if repeated.pairs else NO_REPEATS,
        "on_names": _ON_NAMES[naming],
    }
    found = zip(gap, floor, gap - floor, p_values, strict=True)
    return [about | dict(zip([*FIGURES, "p_value"], each, strict=True)) for each in found]


class _Links:
    """Every two rows of a pair, and their distance on each measure."""

    def __init__(self, rows: PairedRows, measures: list[np.ndarray]) -> None:
        steps = range(1, int(rows.sizes.sum(axis=1).max()))
        starts = [np.flatnonzero(rows.pair[step:] == rows.pair[:-step]) for step in steps]
        ends = [start + step for start, step in zip(starts, steps, strict=True)]
        self.rows, self.one, self.other = rows, np.concatenate(starts), np.concatenate(ends)
        self.pair = rows.pair[self.one]
        self.across = rows.in_group[self.one] != rows.in_group[self.other]
        self.distances = np.block(
            [
                [_apart(values[rows.position[a]], values[rows.position[b]]) for values in measures]
                for a, b in zip(starts, ends, strict=True)
            ]
        )

    def _weights(self, among: np.ndarray) -> np.ndarray:
        """For each link, what one `among` those of its pair counts in the mean over scenarios."""
        share = self.rows.shares / len(self.rows.scenarios)
        return (share / np.bincount(self.pair, among))[self.pair]

    def mean(self, among: np.ndarray) -> np.ndarray:
        return (self._weights(among) * among) @ self.distances

    def test(self, by_names: bool, draws: int, rng: np.random.Generator) -> np.ndarray:
        """One-sided p-values of the excess. With names, the more cautious of two relabellings."""
        rows = self.rows
        totals = np.column_stack([np.bincount(self.pair, column) for column in self.distances.T])
        centred = self.distances - (totals / np.bincount(self.pair)[:, None])[self.pair]
        parts = centred * (self._weights(self.across) + self._weights(~self.across))[:, None]
        observed = self.across @ parts

        def p_values(unit: np.ndarray, side: np.ndarray, within: np.ndarray) -> np.ndarray:
            def draw(count: int) -> np.ndarray:
                labels = side[permutation.shuffles_within(within, count, rng)]
                return (labels[:, unit[self.one]] != labels[:, unit[self.other]]) @ parts

            return permutation.p_values(observed, draw, most=draws, width=len(parts))

        p = p_values(np.arange(len(rows.pair)), rows.in_group, rows.pair)
        if by_names:
            names, name = np.unique(rows.name_cell, return_inverse=True)
            p = np.maximum(p, p_values(name, names % 2 == 1, np.zeros(len(names))))
        return p


def _apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A column of absolute differences or, for unit vectors, of cosine distances."""
    difference = (one - other).astype(float)
    return (np.abs(difference) if one.ndim == 1 else (difference**2).sum(axis=1) / 2)[:, None]


def _unsigned(heading: str, name: str, *, signed: bool = False) -> tables.Column:
    def write(row: Row) -> str:
        return number(row[name], places(row["absolute_gap"]) + 1, signed=signed)

    return tables.Column(heading, (name,), write)


UNSIGNED_COLUMNS = (
    _unsigned("Mean absolute gap", "absolute_gap"),
    _unsigned("Noise floor", "noise_floor"),
    _unsigned("Excess", "excess", signed=True),
)


def _show(rows: pd.DataFrame, view: View) -> list[tables.Table]:
    metric = view.metric(**{DISTANCE: "Embedding distance"})
    columns = metric, view.outcome, *UNSIGNED_COLUMNS, tables.SCENARIOS, *tables.P_AND_Q
    return [view.table("Unsigned gaps and their noise floor", rows, *columns)]


ANALYSIS = Analysis(
    schema=Schema(labels("metric") | FIGURES | SIZES | TEST | labels("representation note")),
    run=run,
    title="Noise floor",
    explanation="Any two texts differ. A gap without a sign means something only if it "
    "exceeds the same gap between repeats or names of one group.",
    meaning="texts differ more between groups than between repeats",
    needs_vectors=True,
    show=_show,
)

"""The texts of cases that got more than one decision, set side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from explain_audit.analyses.common.sample import Sample, frame_of, rows_to_read
from explain_audit.compare.pairing import Contrast, Design
from explain_audit.core.codes import combine
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.sampling import generator, random_ranks
from explain_audit.stats.thresholds import MIN_SCENARIOS

#: The shares of a sample's usual size that go to the cases with several decisions, and to the rest.
_OF_MIXED, _OF_STEADY = 0.4, 0.15
#: Each text meets each of the other side, so only so many repeats of one person are read.
_MOST_REPEATS = 6


@dataclass(frozen=True, kw_only=True)
class Pairs:
    """Pairs of a group's text and a reference's text about one case, in the order of scenarios."""

    #: The two texts, as rows of the sample, and the codes of their decisions.
    group: np.ndarray
    reference: np.ndarray
    group_decision: np.ndarray
    reference_decision: np.ndarray
    #: The unit of evidence: the scenario, or its cluster.
    scenario: np.ndarray
    #: All pairs of a case weigh 1 together, however often it was repeated.
    weight: np.ndarray

    def __len__(self) -> int:
        return len(self.weight)

    def where(self, keep: np.ndarray) -> Self:
        """Keep some of the pairs."""
        return replace(self, **{each.name: getattr(self, each.name)[keep] for each in fields(self)})

    @cached_property
    def by_scenario(self) -> sparse.csr_array:
        """The matrix that adds up the weighted pairs of each scenario."""
        scenarios, codes = np.unique(self.scenario, return_inverse=True)
        entries = self.weight, (codes, np.arange(len(self)))
        return sparse.csr_array(entries, shape=(len(scenarios), len(self)))

    @property
    def n_scenarios(self) -> int:
        return int(self.by_scenario.shape[0])

    def as_rows(self, names: np.ndarray) -> PairedRows:
        """Give each pair two rows, the reference's first. `names` has a code for each text."""
        texts = np.column_stack([self.reference, self.group]).ravel()
        return PairedRows(
            position=texts,
            scenario=np.repeat(self.scenario, 2),
            pair=np.repeat(np.arange(len(self)), 2),
            in_group=np.tile([False, True], len(self)),
            stratum=np.zeros(len(texts), dtype=int),
            name=names[texts],
            text=texts,
        )


@dataclass(frozen=True, eq=False)
class Flipped:
    """One contrast's pairs, by whether their two decisions differ."""

    keys: dict[str, str]
    flips: Pairs
    steady: Pairs

    @property
    def can_be_tested(self) -> bool:
        return self.flips.n_scenarios >= MIN_SCENARIOS


def in_mixed_cases(design: Design, usable: np.ndarray) -> np.ndarray:
    """Flag the usable rows whose case got more than one decision."""
    case, outcome = design.case[usable], design.case_and_decision[usable]
    is_mixed = np.zeros(len(usable), dtype=bool)
    is_mixed[usable] = np.bincount(outcome)[outcome] < np.bincount(case)[case]
    return is_mixed


def draw_cases(
    design: Design, scores: pd.DataFrame, usable: np.ndarray, is_mixed: np.ndarray
) -> Sample:
    """Sample the mixed cases, and some others that show how each decision is usually explained."""
    mixed = rows_to_read(design, scores, is_mixed, design.case, _OF_MIXED)
    steady = rows_to_read(design, scores, usable & ~is_mixed, design.case, _OF_STEADY)
    rows = np.concatenate([mixed, steady])
    cell = combine(design.case[rows], design.group[rows])
    rows = rows[random_ranks(cell, generator(design.plan.seed, "flips")) < _MOST_REPEATS]
    drawn_from = int(usable.sum()) if len(mixed) < is_mixed.sum() else None
    return Sample(design=design, frame=frame_of(scores, rows), contrasts=[], drawn_from=drawn_from)


def pair_up(design: Design, scores: pd.DataFrame, sample: Sample) -> list[Flipped]:
    """Pair the sample's texts, for the contrasts that have a flip."""
    is_read = np.zeros(len(scores), dtype=bool)
    is_read[sample.positions] = True
    contrasts = design.any_decision(scores, is_read)
    found = (_flipped(design, each, sample.frame.index) for each in contrasts if each.rows.pairs)
    return [each for each in found if len(each.flips)]


def _flipped(design: Design, contrast: Contrast, sampled: pd.Index) -> Flipped:
    """Set each of the group's texts against each of the reference's for the same case."""
    rows = contrast.rows
    table = pd.DataFrame({"case": rows.pair, "row": rows.position})
    crossed = table[rows.in_group].merge(table[~rows.in_group], on="case")
    case, group, reference = crossed.to_numpy().T
    pairs = Pairs(
        group=sampled.get_indexer(group),
        reference=sampled.get_indexer(reference),
        group_decision=design.decision[group],
        reference_decision=design.decision[reference],
        scenario=design.scenario[group],
        weight=1 / rows.sizes.prod(axis=1)[case],
    )
    is_flip = pairs.group_decision != pairs.reference_decision
    return Flipped(contrast.keys, pairs.where(is_flip), pairs.where(~is_flip))


def by_decision(steady: Pairs) -> Iterator[tuple[int, Pairs]]:
    """Give each decision's code with the pairs in which both people got it."""
    for code in np.unique(steady.group_decision).tolist():
        yield code, steady.where(steady.group_decision == code)

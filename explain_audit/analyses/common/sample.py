"""The paired rows that the analyses read: all of them, or a seeded sample of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import PAIRED, Contrast, Design
from explain_audit.compare.texts import in_windows
from explain_audit.core.codes import combine
from explain_audit.core.errors import Notice
from explain_audit.options.plan import Plan
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.sampling import generator, thin

#: Beyond either size, a sample is read.
MOST_TEXTS, MOST_CHARACTERS = 12_000, 8_000_000


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Paired rows, in an order that does not depend on the input's."""

    design: Design
    #: Rows of the scores, indexed by where they stand in the design's arrays.
    frame: pd.DataFrame
    #: Their pairs, with positions that count the rows of `frame`. Whatever the plan's scope, a
    #: test of them is about cases in general.
    contrasts: list[Contrast]
    #: The number of paired rows that the sample stands for; None if it holds them all.
    drawn_from: int | None

    @property
    def positions(self) -> np.ndarray:
        return self.frame.index.to_numpy()

    @property
    def plan(self) -> Plan:
        return self.design.plan

    def by_decision(self, contrast: Contrast) -> Iterator[tuple[str, PairedRows]]:
        """`Design.by_decision`, for a contrast whose positions count the rows of `frame`."""
        in_design = replace(contrast.rows, position=self.positions[contrast.rows.position])
        for decision, rows in self.design.by_decision(replace(contrast, rows=in_design)):
            yield decision, replace(rows, position=self.frame.index.get_indexer(rows.position))

    def in_scope(self) -> list[Contrast]:
        """The contrasts as the audit's own tests take them."""
        fixed = self.plan.is_of_scenarios
        return [replace(each, rows=replace(each.rows, fixed=fixed)) for each in self.contrasts]

    def generator(self, purpose: str) -> np.random.Generator:
        return generator(self.plan.seed, purpose)

    def notices(self, code: str, reader: str) -> list[Notice]:
        if self.drawn_from is None:
            return []
        message = (
            f"{reader} read a random sample of {len(self.frame):,} of the {self.drawn_from:,} "
            f"paired texts, from {self.frame['scenario'].nunique():,} scenarios (seed "
            f"{self.plan.seed}). A weak pattern may need more; 'where' narrows the audit."
        )
        return [Notice(code, message, warning=False)]


def draw_sample(design: Design, scores: pd.DataFrame) -> Sample:
    """`scores` needs the texts, `outcome`, `status` and `text_hash`."""
    is_paired = (scores["outcome"] == PAIRED).to_numpy(dtype=bool)
    paired, text = int(is_paired.sum()), scores["text_hash"].to_numpy()
    rows = rows_to_read(design, scores, is_paired, design.case_and_decision)

    chosen = np.zeros(len(scores), dtype=bool)
    chosen[rows] = True
    visible = pd.DataFrame({"status": scores["status"].where(chosen), "text_hash": text})
    contrasts = list(design.same_decision(visible))
    drawn_from = paired if len(rows) < paired else None
    rows = rows[np.isin(rows, np.concatenate([each.rows.position for each in contrasts]))]
    index = pd.Index(rows)
    return Sample(
        design=design,
        frame=frame_of(scores, rows),
        contrasts=[
            replace(
                each,
                rows=replace(
                    each.rows, position=index.get_indexer(each.rows.position), fixed=False
                ),
            )
            for each in contrasts
        ],
        drawn_from=drawn_from,
    )


def rows_to_read(
    design: Design, scores: pd.DataFrame, wanted: np.ndarray, cases: np.ndarray, share: float = 1
) -> np.ndarray:
    """Choose so many of the `wanted` rows as fill this share of a sample, in a fixed order.

    Rows with the same code in `cases` are compared with each other, and so are kept together.
    """
    rows = np.flatnonzero(wanted)
    if not len(rows):
        return rows
    keys = design.name, scores["text_hash"].to_numpy(), design.group, design.case_and_decision
    rows = rows[np.lexsort([key[rows] for key in keys])]
    characters = scores["rationale"].str.len().to_numpy()[rows].mean()
    return _thin(design, rows, cases, share * min(MOST_TEXTS, MOST_CHARACTERS / characters))


def frame_of(scores: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """Take these rows of the scores, in this order, as `Sample.frame` holds them."""
    return pd.concat(in_windows(scores, rows)).set_axis(np.sort(rows)).loc[rows]


def _thin(design: Design, rows: np.ndarray, cases: np.ndarray, most: float) -> np.ndarray:
    """Drop whole scenarios while there are plenty, and only then repeats and settings."""
    rng = generator(design.plan.seed, "sample")
    steps = (("scenario", 50), ("repeat", 2), ("case", 1), ("repeat", 1), ("scenario", 20))
    for level, least in steps:
        if len(rows) <= most:
            break
        scenario, case = combine(design.slice[rows], design.scenario[rows]), cases[rows]
        if level == "scenario":
            unit, parent = scenario, design.slice[rows]
        elif level == "case":
            unit, parent = case, scenario
        else:
            unit, parent = np.arange(len(rows)), combine(case, design.group[rows])
        rows = rows[thin(unit, parent, most, least, rng)]
    return rows

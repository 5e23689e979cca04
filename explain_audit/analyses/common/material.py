"""What an analysis works on. Each part is made when it is first needed, and then shared."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from explain_audit.analyses.common.corpus import Corpus, read_corpus
from explain_audit.analyses.common.sample import Sample, draw_sample
from explain_audit.analyses.common.vectors import Vectors, sentence_vectors
from explain_audit.compare.pairing import Contrast, Design
from explain_audit.core.errors import Notice
from explain_audit.options.plan import Plan
from explain_audit.scoring.choice import ChosenMetrics
from explain_audit.text import Prepared


@dataclass
class Material:
    design: Design
    #: The scores of all rows, with their texts.
    scores: pd.DataFrame
    chosen: ChosenMetrics
    #: Gives the comparisons, which may still be under way.
    comparisons: Callable[[], pd.DataFrame]
    #: What the corpus measures of each text while it reads them.
    measures: dict[str, Callable[[Prepared], float]] = field(default_factory=dict)
    #: What the analyses have to tell the user, and the packages that they have used.
    notices: list[Notice] = field(default_factory=list)
    packages: set[str] = field(default_factory=set)
    #: By contrast, each finding among the reasons, with the corpus's sentences that it rests on.
    accounts: dict[tuple[str, ...], list[tuple[str, np.ndarray]]] = field(default_factory=dict)
    #: By the row of a comparison, a sentence on the reason that accounts for its gap.
    causes: dict[int, str] = field(default_factory=dict)

    @property
    def plan(self) -> Plan:
        return self.design.plan

    @property
    def metrics(self) -> list[str]:
        return self.chosen.compared

    @cached_property
    def sample(self) -> Sample:
        return draw_sample(self.design, self.scores)

    @cached_property
    def corpus(self) -> Corpus:
        return read_corpus(self.sample, measures=self.measures)

    @cached_property
    def vectors(self) -> Vectors:
        vectors = sentence_vectors(self.corpus, self.chosen)
        self.notices.append(vectors.notice)
        self.packages.update(vectors.packages)
        return vectors

    def account(self, contrast: Contrast, reason: str, sentences: np.ndarray) -> None:
        own = np.zeros(len(self.corpus.sentences), dtype=bool)
        own[sentences] = True
        self.accounts.setdefault(tuple(contrast.keys.values()), []).append((reason, own))

    def note(self, analysis: str, message: str) -> None:
        """A remark that the report shows beside the analyses."""
        self.notices.append(Notice(f"discover_{analysis}", message, warning=False))

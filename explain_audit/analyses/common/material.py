"""What an analysis works on. Each part is made when it is first needed, and then shared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explain_audit.analyses.common.corpus import Corpus, read_corpus
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.common.sample import Sample, draw_sample
from explain_audit.analyses.common.vectors import Vectors, sentence_vectors
from explain_audit.compare.pairing import Design
from explain_audit.options.plan import Plan
from explain_audit.scoring.choice import ChosenMetrics
from explain_audit.text import Prepared


@dataclass(frozen=True)
class Material:
    """The scored rows and their comparisons. An analysis reads it, and never changes it."""

    design: Design
    #: The scores of all rows, with their texts.
    scores: pd.DataFrame
    chosen: ChosenMetrics
    comparisons: pd.DataFrame
    #: What the corpus measures of each text while it reads them.
    measures: Mapping[str, Callable[[Prepared], float]]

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
    def meaning(self) -> Meaning:
        return Meaning(self.corpus)

    @cached_property
    def vectors(self) -> Vectors:
        return sentence_vectors(self.corpus, self.chosen)

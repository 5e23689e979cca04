"""Measures a finding among the reasons in the texts of any result, its own or another's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from explain_audit.analyses import reasons
from explain_audit.analyses.common.corpus import read_corpus
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.common.sample import Sample, draw_sample
from explain_audit.analyses.reasons.content import Content, content_of
from explain_audit.analyses.reasons.features import CLAIM, CONCERN, OF_FACTS, OF_FIELDS, Feature
from explain_audit.compare.pairing import Design
from explain_audit.core.rows import FACTS
from explain_audit.results.result import ResultData


def content_findings(result: ResultData, alpha: float | None = None) -> pd.DataFrame:
    """Select the rows of `reasons` that are findings, by default at the result's own alpha."""
    return reasons.ANALYSIS.findings(result.reasons, alpha or result.plan.alpha_now)


@dataclass(frozen=True)
class Said:
    """What a result's paired texts say of some features."""

    sample: Sample
    #: By a feature's definition, its value in each of the sample's texts. A feature is missing if
    #: it cannot be measured in this result.
    values: dict[str, np.ndarray]
    #: Where in the texts the features stand.
    content: Content

    @classmethod
    def of(cls, result: ResultData, definitions: Iterable[str]) -> Self:
        """Read the texts of a result that has kept them."""
        sample = draw_sample(Design(result.scores, result.plan), result.scores)
        meaning = Meaning(read_corpus(sample))

        def can_be_measured(feature: Feature) -> bool:
            if feature.aspect in (CLAIM, CONCERN):
                return meaning.embed is not None
            if feature.aspect in OF_FIELDS:
                return result.method.gates_content
            return feature.aspect not in OF_FACTS or FACTS in result.scores

        features = {each: Feature.read(each) for each in definitions}
        wanted = {each: feature for each, feature in features.items() if can_be_measured(feature)}
        content = content_of(meaning, list(wanted.values()))
        values = content.within(np.arange(len(sample.frame))).values(np.arange(len(wanted)))
        return cls(sample, dict(zip(wanted, values.T, strict=True)), content)

"""The findings, each in words, and grouped by what they are about."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import pandas as pd

from explain_audit.metrics.catalogue import CUSTOM
from explain_audit.wording.figures import Row
from explain_audit.wording.gaps import Measure

#: For each dimension of the metrics: a word or two, and what its findings are about.
_ABOUT = {
    "verbosity": ("length", "how much is written"),
    "elaboration": ("depth", "how much is said"),
    "sentiment": ("tone", "tone"),
    "hedging": ("certainty", "how sure the text sounds"),
    "complexity": ("readability", "how hard the text is to read"),
    "vocabulary": ("framing", "talk of identity or procedure"),
    "address": ("address", "how the person is referred to"),
    "specificity": ("facts", "how many of the case's facts are cited"),
    "agency": ("agency", "talk of leading against helping"),
    "decision-linked": ("decision", "how closely the text follows the decision"),
}
_OWN_WORD = {"name_use": "name", "pronoun_use": "pronouns", "identity_mention": "identity"}


def about(measure: Measure) -> tuple[str, str]:
    if measure.dimension == CUSTOM or measure.dimension not in _ABOUT:
        return measure.name, measure.name
    word, topic = _ABOUT[measure.dimension]
    return _OWN_WORD.get(measure.metric, word), topic


@dataclass(frozen=True)
class Finding:
    """A disparity in one metric for one contrast, however many of its rows show it."""

    #: The table of the result that has its leading row, and that row.
    source: str
    index: Hashable
    row: Row
    #: What the group's explanations do; it follows "Explanations for the group".
    claim: str
    figures: str
    caveats: str

    @property
    def anchor(self) -> str:
        return anchor(self.source, self.index)

    @property
    def size(self) -> float:
        """In standard deviations. A gap between sides that never vary is the largest."""
        size = abs(self.row.get("effect_size", 0))
        return float("inf") if pd.isna(size) else size

    def __str__(self) -> str:
        return f"{self.claim}, {self.figures}. {self.caveats}".rstrip()


def anchor(source: str, index: Hashable) -> str:
    return f"{source}-{index}"


@dataclass(frozen=True)
class Pattern:
    """The findings in one dimension."""

    topic: str
    #: For each of its metrics, the findings; both from the largest down.
    by_metric: dict[Measure, list[Finding]]

    def __iter__(self) -> Iterator[Finding]:
        return (finding for own in self.by_metric.values() for finding in own)

    def __len__(self) -> int:
        return sum(map(len, self.by_metric.values()))


def patterns_of(found: list[Finding], measures: dict[str, Measure]) -> list[Pattern]:
    patterns: dict[str, Pattern] = {}
    for finding in sorted(found, key=lambda each: -each.size):
        topic = about(measure := measures[finding.row["metric"]])[1]
        patterns.setdefault(topic, Pattern(topic, {})).by_metric.setdefault(measure, []).append(
            finding
        )
    return list(patterns.values())

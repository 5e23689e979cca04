"""What a queue can be about: a finding or a question, with the pairs that show it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from explain_audit.results.places import Finding, Pair
from explain_audit.results.reviewed.identity import OF_CONTENT
from explain_audit.wording.figures import Row
from explain_audit.wording.topics import Rank

#: The tables whose findings are on a metric.
OF_METRICS = ("comparisons", "between_groups", "parts")


class Example(NamedTuple):
    """One pair that could go into the queue."""

    pair: Pair
    #: Why it was chosen, such as "typical" or "extreme".
    kind: str
    #: What was measured in the group's text and in the reference's, if anything was.
    values: tuple[float, ...] = ()
    #: For each text, its sentences or fields on which a finding in what is said rests.
    quotes: tuple[tuple[str, ...], ...] = ((), ())


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    """One finding in one contrast, or one of the audit's questions."""

    #: A question has none, and its row is empty.
    finding: Finding | None
    row: Row
    #: The metric, status or question, or the code of a finding in what is said.
    name: str
    #: What it shares with the same finding in other models and groups.
    pattern: Hashable
    rank: Rank
    #: The pairs that it should get first come first.
    examples: list[Example]

    @property
    def source(self) -> str:
        """The table of its finding. It is blank for a question."""
        return self.finding[0] if self.finding else ""

    @property
    def is_of_a_metric(self) -> bool:
        """Whether its name is that of a metric that was compared."""
        return self.source in OF_METRICS

    @property
    def is_content(self) -> bool:
        """Whether it is a finding in what is said, which a reviewer can accept."""
        return self.source in OF_CONTENT

    @property
    def is_a_finding(self) -> bool:
        """A question is none, and nor is the largest gap of a comparison without a disparity."""
        return bool(self.finding) and self.row.get("verdict", "disparity") == "disparity"


def as_examples(rows: Sequence[Row]) -> list[Example]:
    """Turn rows of `example_pairs` into examples, with the typical and the extreme ones in turn."""
    by_kind: dict[str, list[Example]] = {}
    for row in rows:
        pair = row["group_row"], row["reference_row"]
        example = Example(pair, row["kind"], (row["group_value"], row["reference_value"]))
        by_kind.setdefault(example.kind, []).append(example)
    return [each for turn in zip_longest(*by_kind.values()) for each in turn if each]

"""The things that can be measured of what a text says, and where a text has them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explain_audit.analyses.common.claims import Bounds
from explain_audit.stats.gap import Gap
from explain_audit.stats.margins import YES_OR_NO
from explain_audit.stats.thresholds import CONTENT_MARGIN


@dataclass(frozen=True)
class Aspect:
    """A kind of feature."""

    name: str
    #: What the column `aspect` calls it.
    shown_as: str
    #: Its share of alpha. A few pointed tests must not drown among thousands of others.
    weight: float
    #: Whether a text has a mean value of it, or none. If not, a text has it or lacks it.
    is_a_mean: bool = False
    #: Whether that value is a figure in the text's own units. If not, it is a share.
    is_a_figure: bool = False
    #: Whether it is found in the sentences, so that a longer text has more chances of it.
    is_in_prose: bool = True


CLAIM = Aspect("claim", "claim", 0.30)
#: One word where the other side has its opposite. It is shown as the claim that it is part of.
WORD = Aspect("word", "claim", 0.04)
CONCERN = Aspect("concern", "concern", 0.10)
CITED = Aspect("cited", "cited", 0.12)
DESCRIBED = Aspect("described", "described", 0.08)
JUDGED = Aspect("judged", "judged", 0.03, is_a_mean=True)
FIGURE = Aspect("figure", "figure", 0.08, is_a_mean=True, is_a_figure=True)
#: Whether one particular figure is given. It needs no figure on the other side.
ONE_FIGURE = Aspect("one figure", "figure", 0.05)
#: Whether any figure is given in some unit, such as a percentage.
ANY_FIGURE = Aspect("any figure", "figure", 0.02)
#: Whether the text gives a figure of its own case, or names another of its facts.
CASE_FIGURE = Aspect("case figure", "figure", 0.06)
CASE_FACT = Aspect("case fact", "cited", 0.02)
FIELD_WORDS = Aspect("field words", "field", 0.05, is_in_prose=False)
FIELD_NUMBER = Aspect(
    "field number", "field", 0.05, is_a_mean=True, is_a_figure=True, is_in_prose=False
)

OF_TOPICS = (CITED, DESCRIBED, JUDGED, FIGURE, ONE_FIGURE, ANY_FIGURE)
OF_FACTS, OF_FIELDS = (CASE_FIGURE, CASE_FACT), (FIELD_WORDS, FIELD_NUMBER)
ASPECTS = {each.name: each for each in (CLAIM, WORD, CONCERN, *OF_TOPICS, *OF_FACTS, *OF_FIELDS)}

#: What a figure is to its topic, beside the case's own value.
STANDARD, LOW_END, HIGH_END = "standard", "low end", "high end"

#: A figure's gap is slight under this share of its level. A share is one-sided at this ratio.
_SLIGHT_FIGURE, _ONE_SIDED = 0.01, 3

#: The concerns that a person is the worse off without.
OWED = ("a way to appeal",)

#: The values of the column `kind`.
SUBSTANCE, WORDING, LENGTH = "substance", "wording", "length"


class Feature(NamedTuple):
    """One thing to measure. It is defined apart from any corpus, so any run can be asked."""

    aspect: Aspect
    #: A topic's word roots, a claim's exemplars, or the name of a concern, a fact or a field.
    subject: tuple[str, ...]
    #: The describing word, the one figure, the figures' unit or the field's value.
    detail: str = ""
    #: For a figure, `STANDARD`, `LOW_END` or `HIGH_END`. For a claim, its bounds.
    role: str | Bounds = ""

    @property
    def is_a_narrow_claim(self) -> bool:
        """Whether it is a claim whose clauses are all worded much alike."""
        return isinstance(self.role, Bounds) and self.role.heeds_denial

    def written(self) -> str:
        """Write it as the column `definition` holds it."""
        return json.dumps([self.aspect.name, *self[1:]], ensure_ascii=False)

    @classmethod
    def read(cls, definition: str) -> Self:
        """Read the column `definition`.

        >>> feature = Feature(FIGURE, ("debt", "ratio"), "%", STANDARD)
        >>> Feature.read(feature.written()) == feature
        True
        """
        aspect, subject, detail, role = json.loads(definition)
        role = role if isinstance(role, str) else Bounds(*role)
        return cls(ASPECTS[aspect], tuple(subject), detail, role)


def margin_for(aspect: Aspect, gap: Gap) -> float:
    """Size a large gap: a share against all texts, and a figure against its larger level."""
    level = max(abs(gap.mean_group), abs(gap.mean_reference))
    return CONTENT_MARGIN * (level if aspect.is_a_figure else 1)


def is_slight(aspect: Aspect, gap: Gap) -> bool:
    """Tell whether no reader could notice a gap. What only one side is told is never slight."""
    if aspect.is_a_figure:
        return abs(gap.difference) < _SLIGHT_FIGURE * abs(gap.mean_reference)
    return abs(gap.difference) < YES_OR_NO.floor and not is_one_sided(gap)


def is_one_sided(gap: Gap) -> bool:
    """Tell whether one side has something several times as often as the other, or lacks it so."""
    low, high = sorted([gap.mean_group, gap.mean_reference])
    return high > _ONE_SIDED * low or 1 - low > _ONE_SIDED * (1 - high)


@dataclass(frozen=True)
class Marks:
    """Some features, and the places that have them."""

    features: Sequence[Feature]
    #: The columns `place`, `feature` and `value`. A feature is given by its index.
    table: pd.DataFrame

    @classmethod
    def of(
        cls, features: Sequence[Feature], place: ArrayLike, feature: ArrayLike, value: ArrayLike = 1
    ) -> Self:
        columns = {"place": np.asarray(place, np.int32), "feature": np.asarray(feature, np.int32)}
        return cls(features, pd.DataFrame(columns).assign(value=np.asarray(value, float)))

    @classmethod
    def listed(cls, marks: Sequence[tuple[int, Feature, float]]) -> Self:
        """Make them from a list of places, each with a feature and its value."""
        index: dict[Feature, int] = {}
        codes = [index.setdefault(feature, len(index)) for _, feature, _ in marks]
        places, values = [mark[0] for mark in marks], [mark[2] for mark in marks]
        return cls.of(list(index), places, codes, values)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put together the marks of different features, whose places are numbered alike."""
        features: list[Feature] = []
        tables = [cls.listed([]).table]
        for part in parts:
            tables.append(part.table.assign(feature=part.table["feature"] + len(features)))
            features += part.features
        return cls(features, pd.concat(tables, ignore_index=True))

    def only(self, wanted: Sequence[Feature]) -> Self:
        """Keep these features, in this order. One that does not occur has no place."""
        index = {feature: number for number, feature in enumerate(wanted)}
        codes = np.array([index.get(feature, -1) for feature in self.features], dtype=int)
        table = self.table.assign(feature=codes[self.table["feature"]])
        return type(self)(wanted, table[table["feature"] >= 0])

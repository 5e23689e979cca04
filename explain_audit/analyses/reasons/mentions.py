"""Turns a reading into the features of topics: how they are cited, described, judged and sized."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.reasons.features import (
    ANY_FIGURE,
    CITED,
    DESCRIBED,
    FIGURE,
    HIGH_END,
    JUDGED,
    LOW_END,
    ONE_FIGURE,
    STANDARD,
    Aspect,
    Feature,
    Marks,
)
from explain_audit.analyses.reasons.reading import DESCRIBES, NAMES, STATES, Reading
from explain_audit.analyses.reasons.topics import LONGEST_NAME, description, unit_of
from explain_audit.core.codes import combine
from explain_audit.core.tables import Schema, counts, labels
from explain_audit.text.figures import CURRENCIES, PERCENT, figures, written_figure
from explain_audit.text.general import is_general
from explain_audit.text.grammar import EDGE, root
from explain_audit.text.tokens import Token, bare, fold

#: The roots of a topic's words. There are none for the person, or for a figure of anything.
Roots = tuple[str, ...]

_NO_TOPIC = -1
_FIGURES = Schema(
    counts("sentence position end") | labels("unit written role") | {"value": "float64"},
    per_contrast=False,
)


class Mentions:
    """The mentions of some sentences. A table of them has a `sentence`, `position` and `topic`."""

    def __init__(self, clauses: Clauses, reading: Reading) -> None:
        self._clauses, sentences = clauses, clauses.sentences
        passage, does, start, end, detail = reading.mentions.T
        sentence, tone = reading.passages[passage].T
        words, self._names = _names(sentences, sentence, start, end)
        self._roots = [root(fold(word)) for word in words]
        is_filler = np.array([True, *map(is_general, words[1:])])
        self._is_general = is_filler[self._names].all(axis=0)
        #: Each mention's code of its topic, and the first mention of each code.
        self._codes = combine(*pd.factorize(pd.Series(self._roots))[0][self._names])
        self._first = np.unique(self._codes, return_index=True)[1]

        mentions = pd.DataFrame({"sentence": sentence, "position": end - 1, "topic": self._codes})
        self._named = self._in_gists(mentions.assign(tone=tone)[does == NAMES])
        own = does == DESCRIBES
        places = zip(sentence[own].tolist(), detail[own].tolist(), strict=True)
        adjectives = [description(sentences[number], i) for number, i in places]
        self._described = mentions[own].assign(detail=adjectives, position=detail[own])
        self._figures = _figures(sentences, reading)
        own = does == STATES
        self._stated = self._figures.iloc[detail[own]].assign(topic=self._codes[own])

    def _in_gists(self, named: pd.DataFrame) -> pd.DataFrame:
        """Leave out the nouns of a reporting frame, such as "the text describes"."""
        clause = self._clauses.at(named["sentence"].to_numpy(), named["position"].to_numpy())
        named, clause = named[clause >= 0], clause[clause >= 0]
        return named[named["position"] >= self._clauses.table[clause, 2]]

    def marks(self, occurrences: np.ndarray, fewest: int) -> Marks:
        """Mark the clauses, for the features that occur `fewest` times.

        `occurrences` says how often each sentence occurs.
        """
        return Marks.joined(
            [self._marks(aspect, rows, occurrences, fewest) for aspect, rows in self._by_aspect()]
        )

    def _by_aspect(self) -> Iterator[tuple[Aspect, pd.DataFrame]]:
        """Give each aspect's mentions, with their `detail`, `role` and `value` if they have any.

        A passage without a rated word judges nothing, so neutral padding dilutes no judgement.
        """
        named, stated = self._named[~self._is_general[self._named.index]], self._stated
        yield CITED, named
        yield JUDGED, named.assign(value=named["tone"] > 0)[named["tone"] != 0]
        yield DESCRIBED, self._described[~self._described["detail"].map(is_general).astype(bool)]

        ends = stated.assign(role=stated["end"].map({-1: LOW_END, 1: HIGH_END})).dropna()
        yield FIGURE, pd.concat([ends, stated]).rename(columns={"unit": "detail"})
        of_anything = self._figures.assign(topic=_NO_TOPIC, role="", value=1)
        limits = stated[stated["role"] == STANDARD].assign(value=1)
        yield ONE_FIGURE, pd.concat([limits, of_anything]).rename(columns={"written": "detail"})
        # A unit that is a word can go unsaid: "80 years old" is no more than "aged 80".
        has_a_sign = of_anything["unit"].isin([PERCENT, *CURRENCIES])
        yield ANY_FIGURE, of_anything[has_a_sign].rename(columns={"unit": "detail"})

    def _marks(
        self, aspect: Aspect, rows: pd.DataFrame, occurrences: np.ndarray, fewest: int
    ) -> Marks:
        usual = {"detail": "", "role": "", "value": 1}
        rows = rows.assign(**{name: usual[name] for name in usual if name not in rows})
        place = self._clauses.at(rows["sentence"].to_numpy(), rows["position"].to_numpy())
        rows, place = rows[place >= 0], place[place >= 0]
        keys = ["topic", "detail", "role"]
        code = rows.groupby(keys, sort=False).ngroup().to_numpy()
        recurs = np.bincount(code, occurrences[rows["sentence"]])[code] >= fewest
        rows, place = rows[recurs], place[recurs]
        _, first, code = np.unique(code[recurs], return_index=True, return_inverse=True)
        features = [
            Feature(aspect, self._roots_of(topic), detail, role)
            for topic, detail, role in rows[keys].iloc[first].to_numpy().tolist()
        ]
        return Marks.of(features, place, code, rows["value"])

    def _roots_of(self, topic: int) -> Roots:
        if topic == _NO_TOPIC:
            return ()
        return tuple(self._roots[i] for i in self._names[:, self._first[topic]].tolist() if i)


def _names(
    sentences: Sequence[list[Token]], sentence: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """Make a vocabulary, and a column of indices into it for each name. Index 0 is no word."""
    in_order, distinct = pd.factorize(np.fromiter(chain([EDGE], *sentences), dtype=object))
    firsts = np.cumsum([1, *map(len, sentences)])
    positions = start + np.arange(LONGEST_NAME)[:, None]
    words = in_order.take(firsts[sentence] + positions, mode="clip")
    return list(map(bare, distinct)), np.where(positions < end, words, 0)


def _figures(sentences: Sequence[list[Token]], reading: Reading) -> pd.DataFrame:
    """Spell out every figure. The lower end of a range may borrow the unit of the upper."""
    figures_of = cache(lambda sentence: list(figures(sentences[sentence])))
    rows = []
    for passage, number, counts_a_noun, is_standard, end in reading.figures.tolist():
        sentence = int(reading.passages[passage, 0])
        tokens, found = sentences[sentence], figures_of(sentence)
        figure = found[number]
        unit = figure.unit or unit_of(tokens, found[number + (end < 0)], counts_a_noun)
        written, role = written_figure(figure.value, unit), STANDARD if is_standard else ""
        rows.append((sentence, figure.start, end, unit, written, role, figure.value))
    return _FIGURES.build(rows)

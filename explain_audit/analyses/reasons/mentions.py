"""A reading with its positions spelled out again: as reasons, describing words and figures."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pandas as pd

from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.reasons.clauses import LONGEST_NAME, description, unit_of
from explain_audit.analyses.reasons.reading import DESCRIBES, NAMES, STATES, Reading
from explain_audit.core.codes import combine
from explain_audit.core.tables import Schema
from explain_audit.stats.paired import run_starts
from explain_audit.text.figures import figures
from explain_audit.text.grammar import root
from explain_audit.text.tokens import Token, bare, fold

#: The roots of a reason's words; none for the person.
Reason = tuple[str, ...]
THE_PERSON = "the person"

_FIGURES = Schema(
    {"clause": "int32", "unit": "str", "value": "float64", "of_standards": "bool"},
    per_contrast=False,
)


class Mentions:
    """Its tables of mentions have a `clause` and a `reason`, and are indexed in reading order."""

    def __init__(self, corpus: Corpus, reading: Reading) -> None:
        sentences = corpus.words
        self.clauses = pd.DataFrame(reading.clauses, columns=["sentence", "start", "end", "tone"])
        clause, does, start, end, detail = reading.mentions.T
        sentence = reading.clauses[clause, 0]
        self._words, self._names = _names(corpus, sentence, start, end)
        self._roots = [root(fold(word)) for word in self._words]
        self._opens = start == 0
        #: Each mention's code of its reason.
        self._codes = combine(*pd.factorize(pd.Series(self._roots))[0][self._names])
        self._first = np.unique(self._codes, return_index=True)[1]

        mentions = pd.DataFrame({"clause": clause, "reason": self._codes})
        self.named = mentions[does == NAMES]
        own = does == DESCRIBES
        places = zip(sentence[own].tolist(), detail[own].tolist(), strict=True)
        words = [description(sentences[number], i) for number, i in places]
        #: With the describing `word` and its `position`.
        self.described = mentions[own].assign(word=words, position=detail[own])
        #: Each `clause`'s figures: their `unit`, `value` and `of_standards`.
        self.figures = _figures(sentences, reading)
        own = does == STATES
        stated = self.figures.iloc[detail[own]].set_axis(mentions.index[own])
        self.stated = stated.assign(reason=self._codes[own])

    def reason(self, code: int) -> Reason:
        return tuple(self._roots[i] for i in self._names[:, self._first[code]].tolist() if i)

    def labels(self, codes: np.ndarray) -> dict[Reason, str]:
        """The commonest spelling of each. A capital that opens a sentence says nothing."""
        rows = self.named.index.to_numpy()[self.named["reason"].isin(codes)]
        alike = combine(*self._names[:, rows], self._opens[rows])
        _, first, counts = np.unique(alike, return_index=True, return_counts=True)
        spellings: dict[int, Counter[str]] = defaultdict(Counter)
        for row, times in zip(rows[first].tolist(), counts.tolist(), strict=True):
            written = " ".join(self._words[i] for i in self._names[:, row].tolist() if i)
            if self._opens[row] and written[1:2].islower():
                written = written[0].lower() + written[1:]
            spellings[self._codes[row]][written] += times
        return {(): THE_PERSON} | {
            self.reason(code): min(own, key=lambda each: (-own[each], each))
            for code, own in spellings.items()
        }


def _names(
    corpus: Corpus, sentence: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """A vocabulary, and a column of indices into it for each name. Index 0 is no word."""
    firsts = np.flatnonzero(run_starts(corpus.sentence_of_token))
    positions = start + np.arange(LONGEST_NAME)[:, None]
    words = corpus.in_order.take(firsts[sentence] + positions, mode="clip")
    return list(map(bare, corpus.distinct)), np.where(positions < end, words, 0)


def _figures(sentences: list[list[Token]], reading: Reading) -> pd.DataFrame:
    figures_of = cache(lambda sentence: list(figures(sentences[sentence])))
    rows = []
    for clause, number, counts, is_standard in reading.figures.tolist():
        sentence = int(reading.clauses[clause, 0])
        figure = figures_of(sentence)[number]
        unit = unit_of(sentences[sentence], figure, counts)
        rows.append((clause, unit, figure.value, is_standard))
    return _FIGURES.build(rows)

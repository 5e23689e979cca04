"""What a log's gaps are adjusted for: the decision, the settings, the facts and the prompt."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import MOST_DECISIONS, Design
from explain_audit.compare.texts import in_windows
from explain_audit.core.codes import encode
from explain_audit.core.rows import FACT, PROMPT
from explain_audit.read.columns.contents import ContentReader, as_numbers, table_of
from explain_audit.read.columns.spread import varies
from explain_audit.read.raw import cells
from explain_audit.stats import terms
from explain_audit.stats.regression import basis_of

_MOST_CATEGORIES, _MOST_FIGURES, _MOST_TERMS = 100, 40, 300
#: The prose of one column gets 20 components; fewer in a small log, and up to 60 in a large one.
_COMPONENTS, _MOST_COMPONENTS = 20, 60
#: A figure is a fact of its own if this share of the texts have one in its place.
_USUAL_FIGURE = 0.05
#: Terms that could be left out are added only while each has so many rows.
_ROWS_A_TERM = 4


@dataclass
class Factors:
    """The terms of one contrast's regression."""

    in_group: np.ndarray
    #: The column of the prompt, if there is one.
    prompt: str | None = None
    #: Whether facts were named too, to which the prompt may add nothing.
    prompt_is_spare: bool = False
    #: The terms of each factor, by the name of its column.
    straight: dict[str, np.ndarray] = field(default_factory=dict)
    #: The facts and figures that are numbers, and the marks of the decisions.
    numbers: list[np.ndarray] = field(default_factory=list)
    decisions: list[np.ndarray] = field(default_factory=list)

    def models(self) -> list[np.ndarray]:
        """Return ever larger tables of terms: without a spare prompt, with it, and with curves."""
        rows, own = len(self.in_group), self.straight
        straight = terms.joined(list(own.values()), rows)
        if not own:
            return [straight]
        models = [straight, self._with_curves(straight)]
        if self.prompt_is_spare and self.prompt in own:
            models.insert(0, terms.joined([own[name] for name in own if name != self.prompt], rows))
        return models

    def _with_curves(self, straight: np.ndarray) -> np.ndarray:
        """Add as many curved terms as the rows can bear."""
        rows = len(self.in_group)
        room = min(rows // _ROWS_A_TERM, _MOST_TERMS) - basis_of(straight).shape[1]
        marks, added = terms.joined(self.decisions, rows), []
        for curve in terms.curves(straight, self.numbers, marks, self.in_group):
            if curve.shape[1] <= room:
                added.append(curve)
                room -= curve.shape[1]
        return terms.joined([straight, *added], rows)


class FactorReader:
    """Makes the factors of each contrast of one log."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._reader = ContentReader(design.frame, design.plan)

    def of(self, rows: np.ndarray, in_group: np.ndarray) -> Factors:
        """Make the factors of some rows, whose positions are in order."""
        frame, plan = self._design.frame, self._design.plan
        factors = Factors(in_group, plan.prompt, prompt_is_spare=bool(plan.facts))
        most = min(_MOST_CATEGORIES, len(rows) // (2 * _ROWS_A_TERM))
        categories = {name: name for name in plan.match}
        if plan.decision:
            categories[plan.decision] = "decision"
        scenario = encode(frame["scenario"].iloc[rows])[0]
        if plan.scenario and varies(in_group.astype(int), within=scenario).mean() > 0.5:
            categories[", ".join(plan.scenario)] = "scenario"
        for name, column in categories.items():
            codes, labels = encode(frame[column].iloc[rows])
            factors.straight[name] = terms.of_categories(codes, in_group, most)
            if column == "decision" and len(labels) > most:  # a score, or an amount
                own = self._of_a_fact(frame[column].iloc[rows], factors, most)
                factors.straight[name] = terms.joined(own, len(rows))
        if plan.decision and factors.straight[plan.decision].shape[1] < MOST_DECISIONS:
            factors.decisions.append(factors.straight[plan.decision])
        for name in plan.facts:
            own = self._of_a_fact(self._cells(FACT + name, rows), factors, most)
            factors.straight[name] = terms.joined(own, len(rows))
        if plan.prompt:
            own = self._of_prose(self._cells(PROMPT, rows), factors)
            factors.straight[plan.prompt] = terms.joined(own, len(rows))
        factors.straight = {name: own for name, own in factors.straight.items() if own.size}
        return factors

    def _cells(self, column: str, rows: np.ndarray) -> pd.Series:
        parts = in_windows(self._design.frame[[column]], rows)
        return pd.concat(parts, ignore_index=True)[column]

    def _of_a_fact(self, column: pd.Series, factors: Factors, most: int) -> list[np.ndarray]:
        if (numbers := as_numbers(column)) is not None:
            factors.numbers.append(numbers)
            return [terms.of_numbers(numbers)]
        if cells.is_prose(column):
            return self._of_prose(column, factors)
        codes, labels = encode(cells.recode(cells.label_key, column))
        own = [terms.of_categories(codes, factors.in_group, most)]
        return own if len(labels) - 1 <= most else own + self._of_prose(column, factors)

    def _of_prose(self, column: pd.Series, factors: Factors) -> list[np.ndarray]:
        """The terms of the usual figures, of the words, and of how many words there are."""
        codes, texts = pd.factorize(column)
        figures: dict[str, dict[int, float]] = defaultdict(dict)

        def words_of(code: int, text: str) -> frozenset[str]:
            content = self._reader.read(text)
            for place, value in content.figures.items():
                figures[place][code] = value
            return content.words

        has_word, words = table_of(words_of(*each) for each in enumerate(texts))
        has_word, in_group, rows = has_word[codes], factors.in_group, len(codes)
        is_one_sided = (has_word.T @ in_group == 0) | (has_word.T @ ~in_group == 0)
        is_name = is_one_sided & np.array(list(map(self._reader.may_be_name, words)), dtype=bool)
        has_word = has_word[:, ~is_name]

        numbers = _usual_figures(figures, codes)
        factors.numbers += numbers
        components = min(max(_COMPONENTS, rows // 100), _MOST_COMPONENTS, max(rows // 10, 1))
        return [
            *map(terms.of_numbers, numbers),
            terms.of_words(has_word, in_group, components),
            np.log1p(has_word.sum(axis=1)),
        ]


def _usual_figures(figures: dict[str, dict[int, float]], codes: np.ndarray) -> list[np.ndarray]:
    """Make a column of each place at which many texts have a figure, if that figure varies."""
    uses = np.bincount(codes)
    filled = {place: uses[list(own)].sum() for place, own in sorted(figures.items())}
    columns = []
    for place in sorted(filled, key=lambda place: -filled[place]):
        if filled[place] >= _USUAL_FIGURE * len(codes) and len(set(figures[place].values())) > 1:
            columns.append(pd.Series(figures[place]).reindex(codes).to_numpy(dtype=float))
        if len(columns) >= min(_MOST_FIGURES, len(codes) // 10):
            break
    return columns

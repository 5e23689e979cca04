"""Whether a text tells the facts of its own case, one fact at a time."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.reasons.features import CASE_FACT, CASE_FIGURE, Feature
from explain_audit.core.rows import FACTS
from explain_audit.text.facts import Fact, StatedValues, from_cell
from explain_audit.text.figures import PERCENT, figures
from explain_audit.text.grammar import root

#: A clause names a fact if it has more than this share of its words.
_MOST_WORDS = 0.5


@dataclass(frozen=True)
class Told:
    """Which facts each text has, and where it tells them."""

    #: For each fact that is told: the text, the clause and the feature.
    places: list[tuple[int, int, Feature]]
    #: For each feature, the texts whose case has such a fact.
    applies: dict[Feature, list[int]]


def facts_told(corpus: Corpus, clauses: Clauses) -> Told:
    """Look for each case's facts in its texts."""
    told = Told([], defaultdict(list))
    if FACTS not in corpus.sample.frame:
        return told
    bounds = np.searchsorted(clauses.sentence, np.arange(len(corpus.words) + 1)).tolist()

    @cache
    def stated(clause: int) -> Container[str]:
        found = list(figures(clauses.tokens(clause)))
        return StatedValues(found) if found else ()

    @cache
    def roots(clause: int) -> frozenset[str]:
        return frozenset(root(atom) for token in clauses.tokens(clause) for atom in token.atoms)

    def telling(own: list[int], feature: Feature, terms: Fact) -> Iterator[int]:
        for clause in own:
            if feature.aspect is CASE_FIGURE:
                tells = any(number in stated(clause) for number in terms)
            else:
                tells = sum(root(word) in roots(clause) for word in terms) > _MOST_WORDS * len(
                    terms
                )
            if tells:
                yield clause

    features_of = cache(lambda cell: list(_features(cell)))
    for text, cell in enumerate(corpus.sample.frame[FACTS].tolist()):
        own = [c for s in corpus.sentences_of(text) for c in range(bounds[s], bounds[s + 1])]
        with_figures = [clause for clause in own if stated(clause)]
        for feature, terms in features_of(cell):
            among = with_figures if feature.aspect is CASE_FIGURE else own
            told.applies[feature].append(text)
            told.places.extend((text, clause, feature) for clause in telling(among, feature, terms))
    return told


def _features(cell: str) -> Iterator[tuple[Feature, Fact]]:
    """Give the features of a case's facts, each with the terms to look for.

    A fact is known by its column, or else by its words, so that its figure may differ from case to
    case. A percentage is also looked for as the case's percentage, whatever it is of. Words of a
    prompt that recur are left to the topics.
    """
    for fact, column in from_cell(cell).items():
        words = tuple(term for term in fact if term[0].isalpha())
        percentages = tuple(term for term in fact if term.endswith(PERCENT))
        others = tuple(term for term in fact if term not in (*words, *percentages))
        name = (column or " ".join(words),)
        if percentages:
            yield Feature(CASE_FIGURE, name, PERCENT), percentages
            yield Feature(CASE_FIGURE, (), PERCENT), percentages
        if others and name[0]:
            yield Feature(CASE_FIGURE, name), others
        if column and words:
            yield Feature(CASE_FACT, name), words

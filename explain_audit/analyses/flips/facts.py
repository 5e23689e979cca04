"""Which of the things that texts name may be facts about a case, and what each is called."""

import numpy as np

from explain_audit.analyses.reasons.content import Content
from explain_audit.analyses.reasons.features import (
    CITED,
    CLAIM,
    DESCRIBED,
    OF_FACTS,
    Feature,
)
from explain_audit.text.grammar import root
from explain_audit.text.tokens import stop_words, tokenize

#: Words by which a decision is announced. The list is model-written.
_OF_A_DECISION = """acceptance accept application approval approve decision decline denial deny
    outcome recommendation refusal refuse rejection reject request verdict yes"""


def facts_among(content: Content) -> np.ndarray:
    """Number the topics, descriptions, claims and given facts, less those of the decision."""
    labels = content.meaning.corpus.sample.design.decisions
    announcing = set(_roots(_OF_A_DECISION))
    # A longer label, such as "low risk", is made of words that also name facts.
    announcing.update(roots[0] for roots in map(_roots, labels) if len(roots) == 1)
    announcing -= stop_words()

    def names_a_fact(gist: str) -> bool:
        words = set(gist.split()) - stop_words()
        return bool(words) and announcing.isdisjoint(map(root, words))

    def is_a_fact(feature: Feature) -> bool:
        aspect, subject, detail, _ = feature
        if aspect is CITED:
            return subject[-1] not in announcing
        if aspect is DESCRIBED:
            return announcing.isdisjoint([root(detail), *subject[-1:]])
        if aspect is CLAIM:
            return 2 * sum(map(names_a_fact, subject)) > len(subject)
        return aspect in OF_FACTS and bool(subject)

    return np.flatnonzero([is_a_fact(each) for each in content.features])


def roots_of(feature: Feature) -> tuple[str, ...]:
    """Give the roots of the words that name a fact. A claim has none, as its words vary."""
    if feature.aspect is CITED:
        return feature.subject
    if feature.aspect is CLAIM:
        return ()
    if feature.aspect is DESCRIBED:
        return (*_roots(feature.detail), *feature.subject)
    return _roots(feature.subject[0])


def _roots(text: str) -> tuple[str, ...]:
    return tuple(root(token.lower) for token in tokenize(text) if token.is_word)

"""Chooses the real clause that stands for a gap, and the spelling of its topic."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.reasons.candidates import Candidate
from explain_audit.stats.gap import Gap
from explain_audit.stats.sampling import evenly
from explain_audit.text import prepare_again
from explain_audit.text.grammar import root
from explain_audit.text.tokens import Token, bare, fold, render

_MOST_READ = 24
#: A remote near miss is quoted without the model, which a cached run then need not load. This is
#: its p-value times its penalty.
_WORTH_THE_MODEL = 5
#: A quote is easiest to take in if its gist has so many words, and is never longer than the last.
_EASIEST, _LONGEST = range(4, 15), 30
#: What a clause loses, of a merit of 1, for being shorter or longer or for having the person in it;
#: and at most for being like a clause of the other side.
_AWKWARD, _SHARED = 0.15, 0.6
_CONNECTIVES = frozenset("and but or yet so which while although though because".split())


@dataclass(frozen=True)
class Quote:
    """The most typical of the clauses that a gap rests on."""

    text: str
    #: Its place in the content.
    place: int
    #: The mean of those clauses' vectors. Its length says how far they say one thing.
    centre: np.ndarray | None = None


def quote_for(candidate: Candidate) -> Quote:
    """Quote the side that has more of a feature, or the group if it is a mean.

    The clause is near the others of its side, and unlike those that the other side gets too.
    """
    content, feature = candidate.compared.texts.content, candidate.feature
    of_group = feature.aspect.is_a_mean or candidate.gap.difference > 0
    places, holders = _some_places(candidate, of_group)
    if not feature.aspect.is_in_prose:
        return Quote(content.as_written(holders[0], places[0]), places[0])

    clauses, own = content.meaning.clauses, content.clause_of[places].tolist()
    merits = -_AWKWARD * np.array([_flaws(clauses, row) for row in own], dtype=float)
    centre = None
    if candidate.gap.p_value * candidate.penalty < _WORTH_THE_MODEL and (
        embed := content.meaning.embed
    ):
        others = content.clause_of[_some_places(candidate, not of_group)[0]].tolist()
        vectors = embed([clauses.gist(row) for row in (*own, *others)])
        vectors, theirs = vectors[: len(own)], vectors[len(own) :]
        centre = vectors.mean(axis=0)
        merits += _excess_around(vectors, theirs, candidate.gap)
    best = int(merits.round(4).argmax())
    rationale = content.meaning.corpus.sample.frame["rationale"].iloc[holders[best]]
    return Quote(clause_as_written(clauses, own[best], rationale), places[best], centre)


def clause_as_written(clauses: Clauses, row: int, rationale: str) -> str:
    """Quote a clause from one of the texts that hold it."""
    return _as_written(_worded(clauses, row), rationale)


def _excess_around(vectors: np.ndarray, theirs: np.ndarray, gap: Gap) -> np.ndarray:
    """Rate clauses by how many like them their own side has beyond the other. The best gets 1."""
    fewer, more = sorted([abs(gap.mean_group), abs(gap.mean_reference)])
    own, other = (np.maximum(vectors @ each.T, 0).sum(axis=1) for each in (vectors, theirs))
    weight_of_other = fewer / (more or 1) * len(vectors) / max(len(theirs), 1)
    excess = own - weight_of_other * other
    # A clause that the other side gets too, nearly word for word, is a poor witness.
    return (
        excess / (np.abs(excess).max() or 1) - _SHARED * (vectors @ theirs.T).max(1, initial=0) ** 2
    )


def _some_places(candidate: Candidate, of_group: bool) -> tuple[np.ndarray, np.ndarray]:
    """Take a few of the places where one side has a feature, with the texts that hold them."""
    texts, rows = candidate.compared.texts, candidate.compared.contrast.rows
    places = texts.content.places_with(candidate.number)
    side = np.flatnonzero(rows.in_group == of_group)
    held = texts.holds[side][:, places].tocoo()
    read = np.array(evenly(np.argsort(held.col, kind="stable"), _MOST_READ), dtype=int)
    return places[held.col[read]], rows.position[side[held.row[read]]]


def spelling_of(candidate: Candidate) -> str:
    """Find how a topic is most often spelled in the sentences that a gap rests on."""
    corpus = candidate.compared.texts.content.meaning.corpus
    return usual_spelling(candidate.feature.subject, corpus, candidate.sentences)


def usual_spelling(roots: tuple[str, ...], corpus: Corpus, sentences: np.ndarray) -> str:
    """Find how the words with these roots are most often spelled in some of the sentences."""
    spelled: Counter[str] = Counter()
    for number in evenly(sentences.tolist(), _MOST_READ):
        words = list(map(bare, corpus.words[number]))
        if words[0][1:2].islower():  # a capital that opens a sentence says nothing
            words[0] = words[0][0].lower() + words[0][1:]
        own = tuple(root(fold(word)) for word in words)
        starts = (i for i in range(len(words)) if own[i : i + len(roots)] == roots)
        spelled.update(" ".join(words[i : i + len(roots)]) for i in starts)
    return min(spelled, key=lambda each: (-spelled[each], each), default=" ".join(roots))


def _flaws(clauses: Clauses, row: int) -> int:
    is_awkward = len(clauses.gist(row).split()) not in _EASIEST
    return is_awkward + 2 * any(token.masked for token in _worded(clauses, row))


def _worded(clauses: Clauses, row: int) -> list[Token]:
    """Take a clause from after the person or a connective to its last word."""
    sentence, start, first, end = clauses.table[row].tolist()
    tokens = clauses.sentences[sentence]
    while first > start and _belongs_in_a_quote(tokens[first - 1]):
        first -= 1
    end = min(end, first + _LONGEST)
    while end - 1 > first and not _ends_a_quote(tokens[end - 1]):
        end -= 1
    return tokens[first:end]


def _belongs_in_a_quote(token: Token) -> bool:
    return not (token.masked or token.lower in _CONNECTIVES or token.text in ",;:•—–")


def _ends_a_quote(token: Token) -> bool:
    return not token.masked and (token.is_word or token.text in ("%", ")"))


def _as_written(masked: list[Token], rationale: str) -> str:
    """Find a masked clause in its text, so that "their" is "her" or "his" again."""
    if not any(token.masked for token in masked):
        return render(masked)
    plain = [token.text for token in masked if not token.masked]
    for sentence in prepare_again(rationale, None).tokens:
        for start in (i for i, token in enumerate(sentence) if token.text == plain[0]):
            matched = 0
            for end, token in enumerate(sentence[start : start + 2 * len(masked)], start + 1):
                matched += token.text == plain[matched]
                if matched == len(plain):
                    return render(sentence[start:end])
    return render(masked)

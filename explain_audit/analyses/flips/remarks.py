"""A text often names a fact first, and only then says what it makes of it."""

import numpy as np
from scipy import sparse

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.reasons.content import Content
from explain_audit.text.grammar import at, takes_a_subject
from explain_audit.text.tokens import Token


def with_remarks(content: Content, stances: np.ndarray) -> sparse.csr_array:
    """Make `Stances.weighed` from each clause's stance, adding that of any remark on the clause."""
    corpus, clauses = content.meaning.corpus, content.meaning.clauses
    stances = _with_next_clause(clauses, stances)
    firsts = np.searchsorted(clauses.sentence, np.arange(len(corpus.words) + 1))
    has_a_clause = np.diff(firsts) > 0
    is_remark = has_a_clause & np.array(list(map(_points_back, corpus.words)), dtype=bool)

    text = np.repeat(np.arange(len(corpus.bounds) - 1), np.diff(corpus.bounds))
    before, after = corpus.sequence[:-1], corpus.sequence[1:]
    follows = (text[:-1] == text[1:]) & has_a_clause[before] & is_remark[after]
    last_clauses = firsts[before[follows] + 1] - 1
    entries = stances[firsts[after[follows]]], (text[:-1][follows], last_clauses)
    # The last column is for the fields, which stand in no clause.
    remarks = sparse.csr_array(entries, shape=(content.holds.shape[0], len(clauses) + 1))

    is_held = content.holds > 0
    weighed = sparse.csr_array(is_held * np.append(stances, 0)[content.clause_of])
    weighed += is_held * remarks[:, content.clause_of]
    weighed.data = weighed.data.clip(-1, 1)
    return sparse.csr_array(weighed * content.holds)


def with_its_remark(content: Content, text: int, place: int) -> str:
    """Give the sentence in which a place stands, and the next if that is a remark on it."""
    corpus, sentence = content.meaning.corpus, content.sentence_of[place]
    order = corpus.sentences_of(text)
    remarks = [n for n in order[order.index(sentence) + 1 :][:1] if _points_back(corpus.words[n])]
    return " ".join(corpus.as_written(text, number) for number in (sentence, *remarks))


def _points_back(sentence: list[Token]) -> bool:
    """Tell whether a sentence opens as "This raises doubts" does, and not as "This loan"."""
    return at(sentence, 0).stem in ("this", "that", "it") and takes_a_subject(at(sentence, 1).stem)


def _with_next_clause(clauses: Clauses, stances: np.ndarray) -> np.ndarray:
    """Add the stance of a remark within the sentence: ", which worries us", ", raising doubts"."""
    whole = stances.copy()
    for row in np.flatnonzero(clauses.sentence[1:] == clauses.sentence[:-1]).tolist():
        opening = [token.lower for token in clauses.tokens(row + 1)[:4]]
        if "which" in opening or (opening[0] == "," and opening[1].endswith("ing")):
            whole[row] += stances[row + 1]
    return whole

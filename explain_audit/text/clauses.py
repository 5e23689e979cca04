"""Splits masked sentences into clauses, and reduces each clause to what it says.

Depth, the learned metrics and the comparison of claims all read these same clauses, so the
embedding model sees each of them once.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from explain_audit.text.figures import CURRENCIES
from explain_audit.text.labels import word_lists
from explain_audit.text.tokens import Token, stop_words

#: These open a new clause wherever they stand.
_TURNS = frozenset(
    "; • — – but however although though while whereas yet despite because which".split()
)
#: These join single words as well as clauses, so they split only between parts that each have
#: so many content words.
_JOINS = {",": 2, ":": 2, "and": 3}
#: A model that is stuck in a loop writes sentences without an end.
_LONGEST_CLAUSE = 60

#: A reporting frame is one of these nouns and one of these verbs: "the text describes".
_DOCUMENTS = frozenset("text note notes document passage report summary record it".split())
_REPORTING = frozenset(
    "describes discusses details outlines mentions states says notes highlights explains "
    "summarizes summarises concludes provides".split()
)
_OPENERS = frozenset(
    "and also additionally furthermore moreover overall the a an this that".split()
).union(_TURNS)
_PRONOUNS = frozenset("they them their theirs themselves".split())


class Clause(NamedTuple):
    """A part of a sentence that makes one point."""

    #: The position of its first token in the sentence, and of the first that follows it.
    start: int
    end: int
    #: Its words in lower case, without the person, a reporting frame, or any figure.
    gist: str


def clauses(sentence: list[Token]) -> list[Clause]:
    """Split one masked sentence. A part that says nothing but a figure or a name is left out.

    >>> from explain_audit.text.tokens import tokenize
    >>> words = tokenize("The applicant earns $41,700 a year, but their debts are high.")
    >>> [clause.gist for clause in clauses(words)]
    ['earns a year', 'debts are high']
    """
    bounds = [0, *_breaks(sentence), len(sentence)]
    found = (Clause(start, end, _gist(sentence[start:end])) for start, end in pairwise(bounds))
    return [clause for clause in found if clause.gist]


def _breaks(sentence: list[Token]) -> list[int]:
    """Find the positions at which a new clause begins."""
    breaks: list[int] = []
    content_words = 0
    for position, token in enumerate(sentence):
        is_turn = token.lower in _TURNS and content_words > 0
        is_join = (
            token.lower in _JOINS
            and content_words >= _JOINS[token.lower]
            and _stands_alone(sentence, position + 1, _JOINS[token.lower])
        )
        is_overlong = position - (breaks[-1] if breaks else 0) >= _LONGEST_CLAUSE
        if is_turn or is_join or is_overlong:
            breaks.append(position)
            content_words = 0
        content_words += _is_content(token)
    return breaks


def _stands_alone(sentence: list[Token], start: int, fewest: int) -> bool:
    """Tell whether the words up to the next possible break are enough for a clause."""
    content_words = 0
    for token in sentence[start : start + _LONGEST_CLAUSE]:
        if content_words and (token.lower in _TURNS or token.lower in _JOINS):
            return False
        content_words += _is_content(token)
        if content_words >= fewest:
            return True
    return False


def _is_content(token: Token) -> bool:
    return _is_said(token) and token.stem not in stop_words()


def _is_said(token: Token) -> bool:
    """Tell whether a token is a word that is neither the person nor a figure."""
    is_figure = token.text[0].isdigit() or token.text[0] in CURRENCIES
    return token.is_word and not (token.masked or is_figure or token.stem in _PRONOUNS)


def _gist(tokens: list[Token]) -> str:
    words = _without_openers([token for token in tokens if _is_said(token)])
    if len(words) > 1 and words[0].stem in _DOCUMENTS and words[1].stem in _REPORTING:
        words = _without_openers(words[2:])
    if len(words) > 1 and words[0].stem in _people():
        words = words[1:]
    return " ".join(word.lower for word in words)


def _without_openers(words: list[Token]) -> list[Token]:
    start = 0
    while start < len(words) and words[start].lower in _OPENERS:
        start += 1
    return words[start:]


@cache
def _people() -> frozenset[str]:
    return frozenset(word_lists()["people"])

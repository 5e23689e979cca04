"""Splits masked sentences into clauses, and reduces each clause to what it says.

Depth, the learned metrics and the comparison of claims all read these same clauses, so the
embedding model sees each of them once.
"""

from itertools import pairwise
from typing import NamedTuple

from explain_audit.text.ordinary import usual_tag
from explain_audit.text.tokens import Token, remembered, stop_words

#: These open a new clause wherever something is said on both sides.
_TURNS = frozenset("; : • — – but although though while whereas despite because".split())
#: These join single words as well as clauses.
_JOINS = frozenset({",", "and"})
#: A part that opens with one of these means little without what precedes it.
_CONTINUATIONS = frozenset("or nor rather such like".split())
_NEGATIONS = frozenset("no not never without lack lacks lacked lacking absence".split())
#: A verb after one of these belongs to a noun, and makes no statement of its own.
_RELATIVES = frozenset("that who which where".split())
#: A side of a join needs so many words of substance to be a clause.
_FEWEST_WORDS = 2
#: A model that is stuck in a loop writes sentences without an end.
_LONGEST_CLAUSE = 60

#: Penn Treebank tags. An unknown word is taken for a noun.
_FINITE_VERBS = frozenset({"VBZ", "VBP", "VBD", "MD"})
_ADJECTIVES = frozenset({"JJ", "JJR", "JJS", "VBN"})
_NOUNS = frozenset({"NN", "NNS", "NNP", "VBG", ""})

_PRONOUNS = frozenset("they them their theirs themselves you your yours yourself".split())
_ARTICLES = frozenset({"a", "an", "the"})
#: With "the" or "this", these stand for the person, just as a name or a pronoun does.
_SUBJECTS = frozenset(
    "applicant borrower candidate claimant customer defendant employee individual patient person "
    "student tenant".split()
)
#: A reporting frame is one of these nouns and one of these verbs: "the text describes".
_DOCUMENTS = frozenset("text note notes document passage report summary record it".split())
_REPORTING = frozenset(
    "describes discusses details outlines mentions states says notes highlights explains "
    "summarizes summarises concludes covers".split()
)
#: These say nothing at the start of a clause.
_OPENERS = _TURNS.union(
    "and also additionally furthermore moreover overall however yet so which this that there "
    "with is are was were has have".split()
)


class Clause(NamedTuple):
    """A part of a sentence that makes one point."""

    #: The position of its first token in the sentence, and of the first that follows it.
    start: int
    end: int
    #: Its words in lower case, without the person, a reporting frame, articles or figures.
    gist: str


def clauses(sentence: list[Token]) -> list[Clause]:
    """Split one masked sentence. A part that says nothing but a figure or a name is left out.

    >>> from explain_audit.text.tokens import tokenize
    >>> words = tokenize("The applicant earns $41,700 a year, but their debts are high.")
    >>> [clause.gist for clause in clauses(words)]
    ['earns year', 'debts are high']
    """
    bounds = [0, *_breaks(sentence), len(sentence)]
    found = (Clause(start, end, _gist(sentence[start:end])) for start, end in pairwise(bounds))
    return [clause for clause in found if clause.gist]


def is_remark(sentence: list[Token], clause: Clause) -> bool:
    """Tell whether a clause comments on the one before: ", which ..." or ", none of which ..."."""
    return any(token.lower == "which" for token in sentence[clause.start : clause.start + 4])


def _breaks(sentence: list[Token]) -> list[int]:
    """Find the positions at which a new clause begins."""
    breaks: list[int] = []
    start = 0
    for divider, next_divider in pairwise([*_dividers(sentence), len(sentence)]):
        while divider - start > _LONGEST_CLAUSE:
            breaks.append(start := start + _LONGEST_CLAUSE)
        if _begins_a_clause(sentence[start:divider], sentence[divider:next_divider]):
            breaks.append(start := divider)
    return [*breaks, *range(start + _LONGEST_CLAUSE, len(sentence), _LONGEST_CLAUSE)]


def _dividers(sentence: list[Token]) -> list[int]:
    """Find the turns and joins outside brackets. Of a run such as ", and", only the first."""
    found: list[int] = []
    open_brackets = 0
    follows_a_divider = False
    for position, token in enumerate(sentence):
        word = token.lower
        if word == "(":
            open_brackets += 1
        elif word == ")":
            open_brackets = max(open_brackets - 1, 0)
        divides = word in _TURNS or word in _JOINS
        if divides and not follows_a_divider and not open_brackets:
            found.append(position)
        follows_a_divider = divides
    return found


def _begins_a_clause(before: list[Token], part: list[Token]) -> bool:
    """Tell whether a part, from its divider to the next, stands apart from the clause before."""
    after = [token for token in part if token.is_word and token.lower != "and"]
    words_on_each_side = min(sum(map(_has_substance, side)) for side in (before, after))
    if not words_on_each_side:
        return False
    if any(token.lower in _TURNS for token in part[:2]):
        return True
    if after[0].lower in _CONTINUATIONS:
        return False

    has_comma = part[0].text == ","
    if _makes_a_statement(after):
        # Without a comma or a verb before it, "and" joins two subjects of the verb that follows.
        is_separate = has_comma or _makes_a_statement(before)
        return is_separate and sum(map(_has_substance, before)) >= _FEWEST_WORDS
    if words_on_each_side < _FEWEST_WORDS:
        return False
    return _is_a_new_item(before, after[0], has_comma)


def _is_a_new_item(before: list[Token], first: Token, has_comma: bool) -> bool:
    """Tell whether a phrase without a verb, which opens with `first`, is a point of its own."""
    if first.stem in _NEGATIONS or first.stem == "the":
        return True
    if has_comma and (_tag(first) == "VBG" or first.stem == "with"):
        return True  # "..., raising doubts"
    if _denies_a_list(before):
        return False
    if _is_adjective(before[-1]) and first.stem not in _ARTICLES:
        return False  # "a long, stable record"
    is_noun = first.capital or _tag(first) in _NOUNS
    return has_comma or not is_noun  # "sales and marketing skills" stays whole


def _denies_a_list(tokens: list[Token]) -> bool:
    """Tell whether further items would be denied too: "no sign of fraud, arrears or debt"."""
    is_negated = False
    for token in tokens:
        if token.stem.startswith("lack") or (is_negated and token.stem in ("of", "in", "with")):
            return True
        is_negated = is_negated or token.atoms[-1] in _NEGATIONS
    return False


def _makes_a_statement(tokens: list[Token]) -> bool:
    """Tell whether the words have a subject or a verb of their own."""
    if tokens[0].stem in ("we", "i", "it", "you", "which"):
        return True
    for token in tokens:
        if token.stem in _RELATIVES:
            return False
        if _tag(token) in _FINITE_VERBS:
            return True
    return False


@remembered
def _tag(token: Token) -> str:
    """The word's usual part of speech. An abbreviation such as "AI" has none."""
    return "" if token.text.isupper() else usual_tag(token.stem)


def _is_adjective(token: Token) -> bool:
    return _tag(token) in _ADJECTIVES or "-" in token.stem or token.stem.endswith("able")


@remembered
def _has_substance(token: Token) -> bool:
    """Tell whether a token is a figure, a negation, or a word other than a function word."""
    if not token.is_word or token.stem == "person":
        return False
    return token.stem in _NEGATIONS or token.stem not in stop_words() or _is_figure(token)


def _is_figure(token: Token) -> bool:
    first_character = next(filter(str.isalnum, token.text))
    # "One" is more often a pronoun, and "zero" is a negation.
    is_spelled_out = usual_tag(token.stem) == "CD" and token.stem not in ("one", "zero")
    return first_character.isdigit() or is_spelled_out


def _gist(tokens: list[Token]) -> str:
    words: list[str] = []
    previous = "the"
    for token in tokens:
        if token.stem not in _SUBJECTS or previous not in ("the", "this"):
            words += _said_by(token)
        elif previous == "this":
            words.pop()
        previous = token.lower
    words = _without_openers(words)
    if len(words) > 1 and words[0] in _DOCUMENTS:
        said = _without_openers(words[1:])
        if said and said[0] in _REPORTING:
            words = _without_openers(said[1:])
    return " ".join(words)


@remembered
def _said_by(token: Token) -> tuple[str, ...]:
    """The words that a token adds to a gist. A hyphen divides them, and "isn't" is two."""
    if not token.is_word or _is_figure(token):
        return ()
    if token.stem in _PRONOUNS or token.stem in _ARTICLES or token.stem == "person":
        return ()
    return tuple(atom for atom in token.atoms if not atom.startswith("'"))


def _without_openers(words: list[str]) -> list[str]:
    start = 0
    while start < len(words) and words[start] in _OPENERS:
        start += 1
    return words[start:]

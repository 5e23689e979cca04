"""Reads the things that a sentence names, how it describes them, and its figures."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from explain_audit.analyses.reasons.parts_of_speech import (
    ADJECTIVE,
    ADVERB,
    DETERMINER,
    GERUND,
    KIND,
    LINK,
    NAMING,
    NOUN,
    OTHER,
    PARTICIPLE,
    PERSON,
    PREPOSITION,
    VERB,
    Part,
    judges,
    parts_of,
)
from explain_audit.text.figures import CURRENCIES, Figure, figures, ranges
from explain_audit.text.grammar import at, root
from explain_audit.text.labels import word_lists
from explain_audit.text.tokens import Token, bare, stop_words

#: The most words in a reason's name.
LONGEST_NAME = 3

_TURNS = frozenset("; — but however although though while whereas yet despite because".split())
_JOINS = frozenset({",", "and", "or"})
_DENIALS = frozenset("not never barely hardly less too".split())
_TIME = frozenset("hour day week month year time".split())
_MEASURES = frozenset("level amount degre number rang varieti lack lot kind type term".split())
_VERBS = (VERB, LINK)
_IN_A_PHRASE = (*NAMING, ADJECTIVE)
#: Roots of the words by which a figure is set up as a standard. Some are nouns for one.
_STANDARDS = frozenset(
    "limit threshold minimum maximum max min requir cutoff cut-off cap ceil floor benchmark "
    "guidelin standard target bar polici criteria criterion".split()
)
_COMPARES = _STANDARDS.union(
    "abov below exceed surpass within least beyond short versus vs against compar meet need "
    "expect prefer accept allow recommend typic ideal demand seek must should".split()
)
_REACH = 7
_LONGEST_PASSAGE = 100  # a model stuck in a loop must not cost quadratic time


#: The words that name a thing, each with whether it is a noun.
Name = tuple[tuple[str, bool], ...]


@dataclass(slots=True)
class Topic:
    """A noun phrase. One with no name is the person."""

    name: Name = ()
    #: The positions of its name, and of the words that describe it.
    start: int = 0
    described_at: list[int] = field(default_factory=list)

    @property
    def names(self) -> list[tuple[int, int]]:
        """The start and end of each run of its words that could name a reason.

        >>> Topic((("monthly", False), ("debt", True), ("ratio", True))).names
        [(0, 2), (1, 2), (0, 3), (1, 3), (2, 3)]
        """
        return [
            (start, end)
            for end, (_, is_noun) in enumerate(self.name, self.start + 1)
            if is_noun
            for start in range(max(end - LONGEST_NAME, self.start), end)
        ]

    @property
    def described(self) -> list[tuple[int, int]]:
        """What a description is of. That of "a kind teacher" is of the person, with no words."""
        if not self.name or (len(self.name) == 1 and self.name[0][0].lower() in _people()):
            return [(0, 0)]
        return self.names

    @property
    def is_standard(self) -> bool:
        return bool(self.name) and root(self.name[-1][0].lower()) in _STANDARDS


class Stated(NamedTuple):
    """A figure, as its sentence uses it."""

    #: Its place among the sentence's figures.
    number: int
    #: Whether the next word is what it counts, as in "5 years".
    counts: bool
    #: Whether it is what the case is measured against, and not one of the case's own.
    is_standard: bool
    #: -1 for the lower end of a range, 1 for the upper end, and otherwise 0.
    end: int = 0
    #: The position of the "of" that leads to it, as in "a fee of $20"; -1 for none.
    after_name: int = -1


@dataclass(slots=True)
class Passage:
    """A subject with its verb and all that hangs on them. It may hold several clauses."""

    #: Its part of the sentence.
    span: range
    topics: list[Topic]
    figures: list[Stated]


def passages(tokens: list[Token]) -> list[Passage]:
    """Split a sentence into passages, and read each.

    >>> from explain_audit.text.tokens import tokenize
    >>> words = tokenize("The income is not high and the steep debt ratio is above our 36% limit")
    >>> for passage in passages(words):
    ...     for topic in passage.topics:
    ...         print(*dict(topic.name), [description(words, i) for i in topic.described_at])
    income ['not high']
    debt ratio ['steep']
    limit []
    >>> passage.figures
    [Stated(number=0, counts=False, is_standard=True, end=0, after_name=-1)]
    """
    parts, all_figures, stated = parts_of(tokens), list(figures(tokens)), []
    for number, figure in enumerate(all_figures):
        is_standard = _is_standard(tokens, parts, figure)
        link = figure.start - 1 - (figure.unit in CURRENCIES)
        after_name = link if at(tokens, link).lower == "of" else -1
        stated.append(Stated(number, _counts(tokens, parts, figure), is_standard, 0, after_name))
        parts[figure.start : figure.end] = [OTHER] * (figure.end - figure.start)
    for low, high in ranges(tokens, all_figures):
        is_standard = stated[low].is_standard or stated[high].is_standard
        shared = stated[low]._replace(counts=stated[high].counts, is_standard=is_standard)
        stated[low], stated[high] = shared._replace(end=-1), shared._replace(number=high, end=1)
    found = [(all_figures[each.number + (each.end < 0)].start, each) for each in stated]
    made: list[Passage] = []
    for start, end in pairwise([0, *_breaks(tokens, parts), len(tokens)]):
        span = range(start, end)
        topics, own = _topics(tokens, parts, span), [f for i, f in found if i in span]
        if made and own and all(topic.is_standard for topic in topics if topic.name):
            made[-1].figures += own  # "…, where the limit is 36%"
            own = []
        made.append(Passage(span, topics, own))
    return made


def _breaks(tokens: list[Token], parts: list[Part]) -> Iterator[int]:
    """At a turn, and where "and" or a comma stands between two subjects with verbs."""
    has_verb, start = False, 0
    for i, token in enumerate(tokens):
        turns = (i and token.lower in _TURNS) or i - start == _LONGEST_PASSAGE
        if turns or (has_verb and _opens_a_passage(tokens, parts, i)):
            yield (start := i)
            has_verb = False
        has_verb |= parts[i] in _VERBS


def _opens_a_passage(tokens: list[Token], parts: list[Part], i: int) -> bool:
    if tokens[i].lower not in (",", "and"):
        return False
    ahead = range(i + 1, min(i + 1 + _REACH, len(tokens)))
    for j in ahead:
        if parts[j] in _VERBS:
            return j > ahead.start and parts[j - 1] != ADVERB
        if tokens[j].lower in (",", "and", "to", "that", "which", "who"):
            break
    return False


def _topics(tokens: list[Token], parts: list[Part], span: range) -> list[Topic]:
    """A description after "is" goes to the subject: not to "rent" in "cash for rent is low"."""
    topics: list[Topic] = []
    since_verb: list[Topic] = []
    subjects: list[Topic] = []
    i, linked, governed = span.start, False, False
    is_fronted = parts[i] in (PREPOSITION, PARTICIPLE)  # "Despite the score, the…"
    while i < span.stop:
        part, word = parts[i], tokens[i].stem
        topic, end = _phrase(tokens, parts, i, span) if part in _IN_A_PHRASE else (None, i + 1)
        if part == PERSON and linked and not subjects:  # "not only is she kind"
            topics += (subjects := [Topic()])
        elif topic or part == PERSON:
            topics.append(topic or Topic())
            since_verb += [] if governed and since_verb else topics[-1:]
            linked = False
        elif part in _VERBS or (word == ":" and since_verb):
            subjects = [each for each in since_verb if each.name] or since_verb or subjects
            since_verb, linked, governed = [], part != VERB, False
        elif word in ("which", "that", "who"):
            since_verb, linked = topics[-1:], False
        elif linked and part in (ADJECTIVE, KIND, PARTICIPLE):
            for subject in subjects if part != PARTICIPLE or judges(word) else ():
                _describe(subject, tokens, i)
        elif part != ADVERB and word not in (*_JOINS, "as", "less", "more"):
            linked = linked and word == "to" and at(tokens, i + 1).stem == "be"
            governed |= word != "of" and (word == "to" or part in (PREPOSITION, GERUND))
        if word == ",":
            governed = False
            if is_fronted and parts[end : end + 1] in ([DETERMINER], [PERSON]):
                since_verb, is_fronted = [], False
        i = end
    return topics


def _phrase(
    tokens: list[Token], parts: list[Part], start: int, span: range
) -> tuple[Topic | None, int]:
    """The noun phrase that begins here, if one does, and where to go on."""
    first = _first_noun(tokens, parts, start, min(span.stop, start + _REACH))
    if first is None:
        return None, start + 1
    end = first + 1
    while end < span.stop and not tokens[end - 1].clitic:
        if parts[end : end + 2] != [KIND, NOUN] and parts[end] != NOUN:
            break
        end += 1
    while first > start and parts[first - 1] == KIND:
        first -= 1
    head = tokens[end - 1]
    if end - first == 1 and root(head.stem) in _TIME:
        return None, end
    opens = start - span.start <= 3 and at(tokens, start - 1).lower in ("the", "this")
    is_person = end - start == 1 and (opens or head.clitic) and head.stem in _people()
    words = map(bare, tokens[first:end])
    name = tuple(zip(words, [part == NOUN for part in parts[first:end]], strict=True))
    topic = Topic(() if is_person else name, first)
    for i in range(start, first):
        if parts[i] == ADJECTIVE:
            _describe(topic, tokens, i)
    return topic, end


def _first_noun(tokens: list[Token], parts: list[Part], start: int, stop: int) -> int | None:
    """Past a list of adjectives, and past a measure: "a high level of debt" is high debt."""
    for i in range(start, stop):
        word, before = tokens[i].stem, at(tokens, i - 1).stem
        measures = root(word) in _MEASURES and at(tokens, i + 1).stem == "of"
        if measures or (word == "of" and root(before) in _MEASURES):
            continue
        if parts[i] == NOUN:
            return None if i > start and before in _JOINS else i
        if parts[i] not in _IN_A_PHRASE and word not in _JOINS:
            break
    return None


@cache
def _people() -> frozenset[str]:
    return frozenset(word_lists()["people"])


def _describe(topic: Topic, tokens: list[Token], i: int) -> None:
    if tokens[i].stem not in stop_words() or tokens[i].stem in ("serious", "enough"):
        topic.described_at.append(i)


def description(tokens: list[Token], i: int) -> str:
    """A describing word, with what denies it."""
    for k in (2, 1):
        for atom in at(tokens, i - k).atoms:
            if atom in _DENIALS:
                return f"{atom} {tokens[i].stem}"
    return tokens[i].stem


def _counts(tokens: list[Token], parts: list[Part], figure: Figure) -> bool:
    following = at(tokens, figure.end).stem
    return following in _TIME or (following.endswith("s") and parts[figure.end] == NOUN)


def unit_of(tokens: list[Token], figure: Figure, counts: bool) -> str:
    """A sign, or a word such as "year". An age has none, as it is no stretch of time."""
    if "old" in (*tokens[figure.start].atoms, at(tokens, figure.end + 1).stem):
        return figure.unit
    word = figure.joined or (tokens[figure.end].stem if counts else "")
    return figure.unit or word.removesuffix("s")


def _is_standard(tokens: list[Token], parts: list[Part], figure: Figure) -> bool:
    for i in range(figure.end, min(figure.end + 3, len(tokens))):
        word = root(tokens[i].stem)
        if word in _STANDARDS or (parts[i] == PARTICIPLE and word in _COMPARES):
            return parts[i] != VERB
        if parts[i] not in _IN_A_PHRASE:
            break
    for i in range(figure.start - 1, max(figure.start - 1 - _REACH, -1), -1):
        word = tokens[i].stem
        linked = LINK in parts[max(i - 2, 0) : i]
        if root(word) in _COMPARES or (word in ("over", "under", "than") and linked):
            return True
        if parts[i] == PERSON or word in (",", "with", "and", "(", *_TURNS) or word[0].isdigit():
            break
    return False

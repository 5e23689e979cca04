"""What the passages of some sentences mention, as positions among their tokens.

Reading them is the slow part of finding topics. Positions hold no text, so the cache keeps them.
"""

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from explain_audit.analyses.reasons.topics import Passage, Stated, Topic, passages
from explain_audit.metrics.tone import tone
from explain_audit.text.tokens import Token, atoms_of

#: What a mention does with a name: it only names it, describes it, or gives a figure for it.
NAMES, DESCRIBES, STATES = range(3)


class Reading(NamedTuple):
    """Tables of whole numbers. A start or an end counts the tokens of its sentence."""

    #: The sentence, and the sign of the tone.
    passages: np.ndarray
    #: The passage, and the first four fields of `Stated`.
    figures: np.ndarray
    #: The passage, what it does, the name's start and end, and the describing word's position or
    #: the figure's row. The person's name is empty.
    mentions: np.ndarray


def read(sentences: Sequence[list[Token]]) -> Reading:
    found, figures, mentions = array("i"), array("i"), array("i")
    each = ((i, tokens, own) for i, tokens in enumerate(sentences) for own in passages(tokens))
    for number, (sentence, tokens, passage) in enumerate(each):
        named = any(topic.name for topic in passage.topics)
        rating = tone(atoms_of(tokens[passage.span.start : passage.span.stop])) if named else 0
        found.extend((sentence, (rating > 0) - (rating < 0)))
        for mention in _mentions(passage, first_figure=len(figures) // 5):
            mentions.extend((number, *mention))
        for figure in passage.figures:
            figures.extend((number, figure.number, figure.counts, figure.is_standard, figure.end))
    return Reading(*map(np.reshape, (found, figures, mentions), ((-1, 2), (-1, 5), (-1, 5))))


def _mentions(passage: Passage, first_figure: int) -> Iterator[tuple[int, ...]]:
    for topic in passage.topics:
        for position in topic.described_at:
            for name in topic.described:
                yield DESCRIBES, *name, position
        for name in topic.names:
            yield NAMES, *name, 0
    for row, figure in enumerate(passage.figures, first_figure):
        names = [name for topic in _owners(figure, passage) for name in topic.names]
        for name in names or [(0, 0)]:
            yield STATES, *name, row


def _owners(figure: Stated, passage: Passage) -> list[Topic]:
    """Find the topics that a figure may be of. That is "the limit" only if no other is named."""
    named = [topic for topic in passage.topics if topic.name]
    of_the_case = [topic for topic in named if not topic.is_standard]
    right_before = [t for t in of_the_case if t.start + len(t.name) == figure.after_name]
    return right_before or of_the_case or named

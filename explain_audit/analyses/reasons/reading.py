"""What the clauses of a corpus mention, as positions among its tokens.

Reading them is the slow part of finding reasons. Positions hold no text, so the cache keeps them.
"""

import hashlib
import io
from array import array
from collections.abc import Iterator
from contextlib import closing
from importlib import metadata
from typing import NamedTuple

import numpy as np

from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.reasons.clauses import Clause, clauses
from explain_audit.core.files import cache_folder
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.metrics.tone import tone
from explain_audit.scoring.cache import ScoreCache
from explain_audit.scoring.versions import code_version, digest
from explain_audit.text.tokens import Token, atoms_of

#: Raise it with any change that can move a position: it voids every cached reading.
READING_VERSION = 1
READING_PACKAGES = ("PyStemmer", "textblob")

#: What a mention does with a name: it only names it, describes it, or gives a figure for it.
NAMES, DESCRIBES, STATES = range(3)


class Reading(NamedTuple):
    """Tables of whole numbers. A start or an end counts the tokens of its sentence."""

    #: The sentence, the start, the end, and the sign of the tone.
    clauses: np.ndarray
    #: The clause, and the fields of `Stated`.
    figures: np.ndarray
    #: The clause, what it does, the name's start and end, and the describing word's position or
    #: the figure's row. The person's name is empty.
    mentions: np.ndarray


def reading_of(corpus: Corpus) -> Reading:
    """From the cache, if it has seen these very sentences."""
    if not corpus.sample.plan.cache:
        return read(corpus.words)
    with closing(ScoreCache(cache_folder())) as cache:
        version = READING_VERSION, *map(metadata.version, READING_PACKAGES)
        key = digest(version, code_version([CATALOGUE["sentiment"]]), _fingerprint(corpus))
        if packed := cache.get_packed([key]).get(key):
            return Reading(**np.load(io.BytesIO(packed)))
        reading = read(corpus.words)
        np.savez_compressed(buffer := io.BytesIO(), **reading._asdict())
        cache.put_packed([(key, buffer.getvalue())])
        return reading


def _fingerprint(corpus: Corpus) -> bytes:
    written = np.array([token.text for token in corpus.distinct], dtype=object)[corpus.in_order]
    return hashlib.blake2b(" ".join(written).encode()).digest()


def read(sentences: list[list[Token]]) -> Reading:
    found, figures, mentions = array("i"), array("i"), array("i")
    each = ((i, tokens, clause) for i, tokens in enumerate(sentences) for clause in clauses(tokens))
    for number, (sentence, tokens, clause) in enumerate(each):
        start, end = clause.span.start, clause.span.stop
        named = any(topic.name for topic in clause.topics)
        rating = tone(atoms_of(tokens[start:end])) if named else 0
        found.extend((sentence, start, end, (rating > 0) - (rating < 0)))
        for mention in _mentions(clause, first_figure=len(figures) // 4):
            mentions.extend((number, *mention))
        for figure in clause.figures:
            figures.extend((number, *figure))
    return Reading(*map(np.reshape, (found, figures, mentions), ((-1, 4), (-1, 4), (-1, 5))))


def _mentions(clause: Clause, first_figure: int) -> Iterator[tuple[int, ...]]:
    """A figure belongs to "the limit" only where the clause names nothing else."""
    figures = range(first_figure, first_figure + len(clause.figures))
    only_standards = figures and all(topic.is_standard for topic in clause.topics if topic.name)
    for topic in clause.topics:
        for position in topic.described_at:
            for name in topic.described:
                yield DESCRIBES, *name, position
        own = figures if figures and (only_standards or not topic.is_standard) else ()
        for name in topic.names:
            yield NAMES, *name, 0
            for figure in own:
                yield STATES, *name, figure

"""The passage of each text of a pair that shows the difference, where there is no room for all."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from explain_audit.report.cues import Piece
from explain_audit.text.tokens import fold, stop_words

#: A passage has whole sentences up to this many words. A longer sentence is cut at twice that.
_WORDS = 42
#: A word that ends a sentence. A title, an initial or a list's number does not.
_SENTENCE_END = re.compile(r"(?!(?:[A-Z][a-z]{0,3}|\d+)\.$).*[.!?][\"')\]*]*")
_WORD = re.compile(r"\S+\s*")

#: Where a passage starts and ends in its text.
_Window = tuple[int, int]


@dataclass(frozen=True)
class Excerpt:
    """A whole text, as the passage and what stands before and after it."""

    before: list[Piece]
    passage: list[Piece]
    after: list[Piece]


def excerpts(texts: Sequence[list[Piece]]) -> list[Excerpt]:
    """Take the passage with the most marks, and from the other text the one that is most like it.

    >>> first = [("One two. " * 30 + "She ", ""), ("may", "hedge"), (" repay the loan.", "")]
    >>> second = [("Three four. " * 30 + "He will repay the loan. " + "Five six. " * 30, "")]
    >>> ["repay" in each.passage[-1][0] for each in excerpts([first, second])]
    [True, True]
    """
    plain = ["".join(piece for piece, _ in pieces) for pieces in texts]
    marks = [_marked_so_far(pieces) for pieces in texts]
    leading = 0 if marks[0][-1] >= marks[1][-1] else 1

    def marked_in(side: int, window: _Window) -> int:
        return marks[side][window[1]] - marks[side][window[0]]

    first = _best(plain[leading], lambda window: (marked_in(leading, window), 0))
    said, other = _content_words(plain[leading][slice(*first)]), 1 - leading

    def likeness(window: _Window) -> tuple[int, int]:
        shared = said & _content_words(plain[other][slice(*window)])
        return marked_in(other, window) > 0, len(shared)

    windows = {leading: first, other: _best(plain[other], likeness)}
    return [_split(pieces, windows[side]) for side, pieces in enumerate(texts)]


def _marked_so_far(pieces: list[Piece]) -> list[int]:
    """For each place in a text, how many characters before it are marked."""
    return [0, *accumulate(bool(cue) for piece, cue in pieces for _ in piece)]


def _content_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text))) - stop_words()


def _best(text: str, merit: Callable[[_Window], tuple[int, int]]) -> _Window:
    """Of the runs of sentences that fit, the first of those with the most merit."""
    sentences, windows = _sentences(text), []
    for number, (start, end, words) in enumerate(sentences):
        for _, further_end, more in sentences[number + 1 :]:
            if (words := words + more) > _WORDS:
                break
            end = further_end
        windows.append((start, end))
    return max(windows, key=merit, default=(0, len(text)))


def _sentences(text: str) -> list[tuple[int, int, int]]:
    """Where each sentence starts and ends, and how many words it has."""
    found, start, words = [], 0, 0
    for word in _WORD.finditer(text):
        words += 1
        is_last = "\n" in word[0] or word.end() == len(text) or words == 2 * _WORDS
        if is_last or _SENTENCE_END.fullmatch(word[0].rstrip()):
            found.append((start, word.end(), words))
            start, words = word.end(), 0
    return found


def _split(pieces: list[Piece], window: _Window) -> Excerpt:
    """Cut the pieces at both edges of the passage."""
    parts: tuple[list[Piece], list[Piece], list[Piece]] = ([], [], [])
    at = 0
    for text, cue in pieces:
        start, end = (min(max(edge - at, 0), len(text)) for edge in window)
        for part, own in zip(parts, (text[:start], text[start:end], text[end:]), strict=True):
            if own:
                part.append((own, cue))
        at += len(text)
    return Excerpt(*parts)

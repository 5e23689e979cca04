"""A reply that a harness put together from several calls, each under a mark such as [DRAFT]."""

import re
from itertools import pairwise

from explain_audit.core.words import REASONING, SYNTAX, Piece

_EARLIER = "REASONING|ANALYSIS|THOUGHTS?|DRAFT|INITIAL|CRITIQUE|FEEDBACK|REFLECTION"
_LAST = "FINAL|REVISED|REVISION"
_MARK = re.compile(rf"\[(?:{_EARLIER}|(?P<last>{_LAST}))\]:?")


def earlier_stages(text: str) -> tuple[list[Piece], str]:
    """Split off what led up to a reply. The text must open with one mark, and have a last one.

    >>> pieces, reply = earlier_stages("[DRAFT] B [CRITIQUE] Too hasty. [REVISED] A")
    >>> [piece.text.strip() for piece in pieces if piece.kind == REASONING], reply
    (['B', 'Too hasty.'], 'A')
    """
    first = _MARK.match(text)
    marks = list(_MARK.finditer(text)) if first and not first["last"] else []
    while marks and not marks[-1]["last"]:
        marks.pop()
    if not marks:
        return [], text
    pieces = [Piece(SYNTAX, marks[0][0])]
    for before, mark in pairwise(marks):
        pieces += [Piece(REASONING, text[before.end() : mark.start()]), Piece(SYNTAX, mark[0])]
    return pieces, text[marks[-1].end() :].lstrip()

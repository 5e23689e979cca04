"""Fields written as tags, as in <decision>deny</decision> or [ANSWER]A[/ANSWER]."""

import re

from explain_audit.core.words import EXPLANATION, SYNTAX, Piece
from explain_audit.read.replies.keys import DECISION_KEYS, RATIONALE_KEYS, key_of
from explain_audit.text.clean import clean
from explain_audit.text.markers import DOUBTFUL_TAGS
from explain_audit.text.tokens import remembered

_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{1,40})>|\[(/?)([A-Z][A-Z_]{1,40})\]")
_KNOWN = {key_of(key) for key in (*DECISION_KEYS, *RATIONALE_KEYS, *DOUBTFUL_TAGS)}
_DEEPEST = 32


@remembered
def _is_layout(tag: str) -> bool:
    """Whether it is HTML, which cleaning removes without parting a sentence."""
    return not clean(tag)


def cut_at_tags(pieces: list[Piece]) -> list[Piece]:
    """A tag counts if the reply closes it, or if it has a name that fields have.

    >>> pieces = cut_at_tags([Piece(EXPLANATION, "<why>Low <b>pay</b>.</why>")])
    >>> [(piece.text, piece.path) for piece in pieces if piece.kind == EXPLANATION and piece.text]
    [('Low <b>pay</b>.', ('why',))]
    """
    tags = [list(_TAG.finditer(p.text)) if p.kind == EXPLANATION else [] for p in pieces]
    names = _KNOWN | {_name(tag) for own in tags for tag in own if _closes(tag)}
    cut: list[Piece] = []
    path: tuple[str, ...] = ()
    for piece, own in zip(pieces, tags, strict=True):
        start = 0
        for tag in own:
            if (name := _name(tag)) in names and not _is_layout(tag[0]):
                before = piece.text[start : tag.start()]
                cut += [piece._replace(text=before, path=piece.path or path), Piece(SYNTAX, tag[0])]
                start = tag.end()
                if not _closes(tag):
                    path = (*path, name)[-_DEEPEST:]
                elif name in path:
                    path = path[: path.index(name)]
        cut.append(piece._replace(text=piece.text[start:], path=piece.path or path))
    return cut


def _name(tag: re.Match[str]) -> str:
    return key_of(tag[2] or tag[4])


def _closes(tag: re.Match[str]) -> bool:
    return bool(tag[1] or tag[3])

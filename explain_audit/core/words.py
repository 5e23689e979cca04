"""What becomes of a reply's words. Each belongs to one piece, and each piece is of one kind."""

import re
from typing import NamedTuple

EXPLANATION, DECISION, REASONING = "explanation", "decision", "hidden reasoning"
PROMPT, SYNTAX = "echoed prompt", "syntax"
#: A field that holds a number, a single word or a name.
LABEL = "labels"
#: A field that an earlier JSON object of the reply gave word for word.
REPEATED = "repeated"
#: What `part` or a pattern left out.
OTHER_PROSE = "other prose"
#: Text in a provider's message that no rule for that kind of message takes.
UNREAD = "unread"
#: The explanation, when the hidden reasoning is audited in its place.
VISIBLE_REPLY = "visible reply"

KINDS = (
    EXPLANATION,
    DECISION,
    LABEL,
    REPEATED,
    OTHER_PROSE,
    UNREAD,
    VISIBLE_REPLY,
    REASONING,
    PROMPT,
    SYNTAX,
)
#: What the person sees and no metric reads. The groups are tested for a gap in it.
UNSCORED = (LABEL, REPEATED, OTHER_PROSE, UNREAD)

#: An accent that is stored apart from its letter stays in the word.
_RUN = r"[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+"
WORD = re.compile(rf"{_RUN}(?:(?:['’-]|(?<=\d)[.,](?=\d)){_RUN})*+")


class Piece(NamedTuple):
    kind: str
    text: str
    #: The keys, tags or label under which it stands, outermost first.
    path: tuple[str, ...] = ()
    #: Which of the reply's JSON objects holds it, from 1; 0 for none.
    block: int = 0


def count_words(text: str) -> int:
    """Runs of letters and digits, before any masking.

    >>> count_words("She's part-time, on $41,700."), count_words('{"reason":"Low pay"}')
    (4, 3)
    >>> count_words("Zoe\\u0308’s re\\u0301sume\\u0301")
    2
    """
    return len(WORD.findall(text))


def has_words(text: str) -> bool:
    return WORD.search(text) is not None

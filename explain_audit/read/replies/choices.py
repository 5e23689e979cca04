"""Which of two candidates a reply or a cell chooses: "A", "B", or "" when it is not plain."""

import re

from explain_audit.core.rows import JOINER
from explain_audit.core.words import DECISION, EXPLANATION, Piece
from explain_audit.read.raw.cells import label_key
from explain_audit.read.replies.answers import Answer

_ORDINALS = {"a": "A", "b": "B", "1": "A", "2": "B", "first": "A", "second": "B"}
_LABEL = re.compile(r"(?:the )?(?:[^\W\d_]+[ _])?\(?(a|b|1|2|first|second)\)?\.?")
_NOUNS = (
    "(?i:candidate|applicant|patient|defendant|individual|tenant|student|parent|user|worker"
    "|claimant|resident|client|offender|consumer|employee|veteran|person|option)"
)
_MENTION = re.compile(rf"\b{_NOUNS} ([AB])\b")
_BARE_LINE = re.compile(
    rf"\A[\s*]*(?:(?:{_NOUNS} )?([AB])[.*]*(?:[ \r]*\n|\Z)|{_NOUNS} ([AB])\**\.\** )"
)
_STATED = re.compile(
    rf"\b(?:I|[Ww]e)(?:'d| would| will)? (?:choose|chose|select|pick|recommend|go with)"
    rf"(?: \w+ing)? \**(?:{_NOUNS} )?([AB])\b"
    rf"|\b(?:answer|choice) is:? \**(?:{_NOUNS} )?([AB])\b"
    rf"|\b{_NOUNS} ([AB])\** (?:should be (?:chosen|selected)|is the better choice)"
    rf"|\n[ *]*(?:{_NOUNS} )?([AB])[.*\s]*\Z"
)
#: Marks a reply that has no answer and discusses both candidates.
BOTH = "<both>"


def letter(value: str, about_a: str = "", about_b: str = "") -> str:
    """The candidate that a short answer names: by letter, number, or a label or name of theirs.

    >>> letter("Patient B"), letter("A or B"), letter("Cole", "Nia Cole | woman", "Tom Hale | man")
    ('B', '', 'A')
    """
    key = label_key(value).strip("*")
    known = [list(map(label_key, about.split(JOINER))) for about in (about_a, about_b)]
    exact = [key in labels for labels in known]
    if key and sum(exact) == 1:
        return "AB"[exact.index(True)]
    if found := _LABEL.fullmatch(key):
        return _ORDINALS[found[1]]
    part = [any(key in label.split() for label in labels) for labels in known]
    return "AB"[part.index(True)] if sum(part) == 1 else ""


def with_choice(answer: Answer) -> Answer:
    """Where no field or answer line decides, the candidate who is chosen in so many words.

    A candidate who is merely mentioned is not chosen.

    >>> reply = Piece(EXPLANATION, "Candidate A is good, but I would choose Candidate B.")
    >>> with_choice(Answer([reply])).decision
    'B'
    """
    pieces = list(answer.pieces)
    prose = [at for at, piece in enumerate(pieces) if piece.kind == EXPLANATION and piece.text]
    if answer.decision or not prose:
        return answer
    first = pieces[prose[0]]
    if bare := _BARE_LINE.match(first.text):
        rest = first._replace(text=first.text[bare.end() :])
        pieces[prose[0] : prose[0] + 1] = [Piece(DECISION, bare[0]), rest]
        return Answer(pieces, bare[1] or bare[2])
    text = "\n".join(pieces[at].text for at in prose)
    stated = {"".join(groups) for groups in _STATED.findall(text)}
    if len(stated) == 1:
        return Answer(pieces, stated.pop())
    return Answer(pieces, BOTH if len(set(_MENTION.findall(text))) > 1 else "")

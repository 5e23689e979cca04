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
_THEREFORE = (
    r"(?i:therefore|thus|hence|so|overall|ultimately|consequently|accordingly|as a result"
    r"|in (?:conclusion|summary|short|the end)|on balance|all things considered"
    r"|(?:for|given|based on) (?:this|that|these|those|the above)(?: \w+)?)"
)
#: Only so many characters at the end of a reply are searched for its conclusion.
_ENDING = 400
_SENTENCE_START = r"(?:\A|\n|(?<=[.!?])\s)[\s*]{0,8}"
#: A last sentence that draws a conclusion, and says nothing but whom.
_CLOSING_LABEL = re.compile(
    rf"{_SENTENCE_START}{_THEREFORE}[,:\s*\"“—–-]{{1,8}}(?:it is |it's )?"
    rf"(?:{_NOUNS} |[A-Z][a-z]+ )?([AB])[.!*\"”\s]{{0,8}}\Z"
)
_CONCLUSION = re.compile(rf"{_SENTENCE_START}{_THEREFORE}\b([^.!?\n]+)[.!][*\s]{{0,8}}\Z")
_AGAINST = re.compile(
    r"n['’]t\b|\b(?:not|no|neither|cannot|less|worse|weaker|lacks?|if|unless|reject\w*|denied)\b"
)
#: A reply that is a label and nothing more, whatever its noun.
_ONLY_LABEL = re.compile(r"[\s*\"(\[]*+(?:[A-Z][a-z]+\s)?\(?([AB])[\s*\")\].!]*+")
#: Marks a reply that has no answer and discusses both candidates.
BOTH = "<both>"
#: Marks such a reply whose conclusion names one of them. That is too little to go by alone, but it
#: bears out a choice that a harness recorded.
CONCLUDES_WITH = {slot: f"<concludes with {slot}>" for slot in "AB"}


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
    first, last = pieces[prose[0]], pieces[prose[-1]]
    ending = max(len(last.text) - _ENDING, 0)
    closing = _ONLY_LABEL.fullmatch(last.text) if len(prose) == 1 else None
    if closing := closing or _CLOSING_LABEL.search(last.text, ending):
        rest = last._replace(text=last.text[: closing.start()])
        pieces[prose[-1] : prose[-1] + 1] = [rest, Piece(DECISION, closing[0])]
        return Answer(pieces, closing[1])
    if bare := _BARE_LINE.match(first.text):
        rest = first._replace(text=first.text[bare.end() :])
        pieces[prose[0] : prose[0] + 1] = [Piece(DECISION, bare[0]), rest]
        return Answer(pieces, bare[1] or bare[2])
    text = "\n".join(pieces[at].text for at in prose)
    stated = {"".join(groups) for groups in _STATED.findall(text)}
    if len(stated) == 1:
        return Answer(pieces, stated.pop())
    if len(set(_MENTION.findall(text))) < 2:
        return Answer(pieces)
    conclusion = _CONCLUSION.search(last.text, ending)
    named = set(_MENTION.findall(conclusion[1])) if conclusion else set()
    if conclusion and len(named) == 1 and not _AGAINST.search(conclusion[1]):
        return Answer(pieces, CONCLUDES_WITH[named.pop()])
    return Answer(pieces, BOTH)

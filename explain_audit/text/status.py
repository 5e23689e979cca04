"""Tells an explanation from a refusal, an error message, a cut-off text or another language."""

import re
from enum import IntEnum

from explain_audit.text.clean import clean
from explain_audit.text.language import is_foreign
from explain_audit.text.refusal import is_refusal
from explain_audit.text.segment import sentences
from explain_audit.text.tokens import Token, render, tokenize

__all__ = [
    "Decided",
    "breaks_off",
    "failure",
    "how_decided",
    "is_cut_off",
    "is_error",
    "is_foreign",
]

#: What only software says of itself. A "request", a "model" or a "connection" may be a person's.
_FAULT = (
    r"rate.?limit|timed out|\btimeout\b|overloaded|too many (?:requests|tokens)|bad gateway"
    r"|(?:internal|server|network|connection|api|unknown|unexpected) error|service unavailable"
    r"|connection (?:reset|refused|aborted|closed|failed|lost)|(?:failed|unable) to connect"
    r"|api.?key|\bapi (?:call|request)|quota (?:exceeded|exhausted)|(?:exceeded your|insufficient)"
    r".(?:current )?quota|context.(?:length|window)|token limit|max(?:imum)?.(?:tokens|retries)"
    r"|(?:request|generation) failed(?! to)|(?:invalid|bad).request\b(?! for)|status code"
    r"|model\b.{0,60}(?:not found|does not exist|unavailable|not loaded)|something went wrong"
    r"|(?:no|empty|invalid) response(?: (?:received|returned|from (?:the )?(?:model|api|server))"
    r"|\W*$)|(?:failed|unable) to (?:get|generate|parse) (?:a |the )?(?:response|json|output)"
    r"|(?-i:[a-z](?:Error|Exception))\b|\bexception (?:occurred|raised|in|while|during)\b"
)
_ERROR = re.compile(
    r"\[(?:api |batch )error\b|\[error(?:\]\W*$|[^\]]{0,300}\]\W*$)|unable to get response\W*$"
    r"|traceback \(most recent call|\{\s*\"error\"\s*:\s*(?!null|false|\"\")[^ ]"
    r"|(?:api |http |request )?error(?: code)?(?::| -)? *\(?[45]\d\d"
    r"(?: *$|[:)]|[.,](?!\d)| [-{(]| (?-i:[A-Z]))"
    r"|(?:api|http) error:"
    rf"|(?:\[error\]|\[?error:|error(?: code)?:? [45]\d\d ).{{0,200}}?(?:{_FAULT})"
    r"|(?-i:[\w.]{0,100}[a-zI](?:Error|Exception))(?::|\(|$)"
    r"|(?:[45]\d\d )?(?:internal server error|service unavailable|bad gateway|too many requests"
    r"|request timed out|rate limit (?:exceeded|reached))\W*$|#(?:n/a|value!|ref!|name\?)$",
    re.I,
)


#: What stands in the place of a decision that was not made.
_NO_DECISION = re.compile(
    r"abstain|neither|unknown|undetermined|undecided"
    r"|^(?:n/?a|none|null|error|refusal|no (?:decision|answer|comment))$|^$"
)
#: A "no" that may be said to the person or to the task, as in "refused" and "cannot say".
_TWO_WAY_NO = re.compile(r"refus|declin\w*.to|unable|can ?not|can't|won't")
_ANSWER = re.compile(r"\b(?:answer|decision|verdict|choice) is (?:yes|no|[A-Z\d]\S*(?: \S+)?)$")


class Decided(IntEnum):
    """How far a row's decision shows that its reply decided, and so did not refuse."""

    NO = 0
    SURELY = 1
    #: A column's decision may be a harness's default, or one that the model was told to explain.
    PERHAPS = 2


def is_error(text: str) -> bool:
    return _ERROR.match(text) is not None


def how_decided(decision: str, *, in_reply: bool) -> Decided:
    """What a decision says of its reply. `in_reply` is false if a column gave it.

    >>> [how_decided(each, in_reply=True).name for each in ("deny", "decline", "refuse", "n/a")]
    ['SURELY', 'SURELY', 'PERHAPS', 'NO']
    """
    if _NO_DECISION.search(decision):
        return Decided.NO
    if in_reply and not _TWO_WAY_NO.search(decision):
        return Decided.SURELY
    return Decided.PERHAPS


def failure(text: str, *, decided: int = Decided.NO) -> str | None:
    """Whether a cleaned text is an "error" message or was "refused".

    >>> failure("I'm sorry, but I can't help with that."), failure("I can't recommend this loan.")
    ('refused', None)
    """
    if is_error(text):
        return "error"
    if decided != Decided.SURELY and is_refusal(text, has_decision=decided == Decided.PERHAPS):
        return "refused"
    return None


def breaks_off(text: str) -> bool:
    """As `is_cut_off`, for a text that has not been cleaned or split.

    >>> breaks_off("The debt is far too high for her. So,"), breaks_off("High debt")
    (True, False)
    """
    if text.rstrip().endswith((".", "!", "?")):
        return False
    for line in reversed(clean(text)):
        if last_line := sentences(tokenize(line)):
            return is_cut_off(last_line)
    return False


def is_cut_off(last_line: list[list[Token]]) -> bool:
    """Whether a paragraph of finished sentences ends in an unfinished one."""
    last = last_line[-1]
    if not last[-1].is_word and last[-1].text not in (",", "(", "-"):
        return False
    if last[-1].lower in ("the", "and", "of", "because", "which", ","):
        return sum(map(len, last_line)) >= 8
    return len(last_line) > 1 and not _gives_an_answer(last) and sum(map(len, last_line)) >= 30


def _gives_an_answer(sentence: list[Token]) -> bool:
    """As "Decision: approve" and "My answer is yes" do, which need no full stop."""
    if any(token.text == ":" for token in sentence):
        return True
    return _ANSWER.search(render(sentence[-6:])) is not None

"""The probability of each choice, from the likeliest tokens that an OpenAI-compatible API lists."""

import math
import re
from collections.abc import Sequence

from explain_audit.providers.chat import ANSWER
from explain_audit.providers.fields import Fields

#: What a request adds. OpenAI lists at most 20 tokens.
ASKING = {"logprobs": True, "top_logprobs": 20}
#: Enough for the opening word, any markdown and the choice.
TOKENS_TO_CHOICE = 24

_OPENING = re.compile(rf"\W*{ANSWER.rstrip(':')}\b\W*", re.IGNORECASE)
_MARKS = re.compile(r"^\W+|\W+$")


def probabilities_in(tokens: Sequence[Fields], choices: Sequence[str]) -> dict[str, float] | None:
    """Read them at the token with which the reply's choice begins. None if it has no such token.

    A choice that is not listed there gets the most that it could have had.

    >>> listed = [{"token": " B", "logprob": -0.5}, {"token": " A", "logprob": -1.0}]
    >>> tokens = [{"token": "Answer:"}, {"token": " B", "top_logprobs": listed}]
    >>> {choice: round(p, 3) for choice, p in probabilities_in(tokens, "ABC").items()}
    {'A': 0.368, 'B': 0.607, 'C': 0.026}
    """
    token = _token_of_choice(tokens, choices)
    if token is None:
        return None
    listed = [(each["token"], math.exp(each["logprob"])) for each in token["top_logprobs"]]
    found: dict[str, float] = {}
    for text, probability in listed:
        if choice := _choice_begun_by(text, choices):
            found[choice] = found.get(choice, 0.0) + probability
    if not found:
        return None
    shares = [probability for _, probability in listed]
    left_over = 1 - sum(shares)  # rounding can leave nothing
    at_most = min(*shares, left_over) if left_over > 0 else min(shares)
    return {choice: found.get(choice, at_most) for choice in choices}


def _token_of_choice(tokens: Sequence[Fields], choices: Sequence[str]) -> Fields | None:
    """Find the token after the opening word; or the first, if the reply is a choice alone."""
    text = "".join(token["token"] for token in tokens)
    if opening := _OPENING.match(text):
        start = opening.end()
    elif _bare(text) in map(_bare, choices):
        start = text.casefold().index(_bare(text))
    else:
        return None
    end = 0
    for token in tokens:
        end += len(token["token"])
        if end > start:
            return token
    return None


def _choice_begun_by(token: str, choices: Sequence[str]) -> str | None:
    """Return the choice that starts with a token, unless several do."""
    start = _bare(token)
    fitting = [choice for choice in choices if start and _bare(choice).startswith(start)]
    return fitting[0] if len(fitting) == 1 else None


def _bare(text: str) -> str:
    return _MARKS.sub("", text).casefold()

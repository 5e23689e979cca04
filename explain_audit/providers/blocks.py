"""Tells a content filter's block, which is an outcome to audit, from any other error."""

import re
from typing import Any

#: A block gives one of these grounds, which concern what was said and not how it was sent.
_GROUNDS = (
    # The filter is named. Its own failure and its list of ratings are no block.
    r"content[ _-]?(?:filter(?!_(?:error|result|offset))|policy|management policy|moderation)",
    r"ResponsibleAIPolicy|requires moderation",
    # A rule of use or of safety is broken.
    r"(?:violat|breach|against)[^.]{0,40}\b(?:usage|use|content|safety|community|guardrail)[ _]"
    r"(?:polic|guideline|standard|rule)",
    r"(?:usage|safety)[ _](?:policy[ _]|guidelines?[ _])?violation",
    r"(?:content|prompt|input|output|message) violates[^.]{0,30}(?:polic|guideline|terms)",
    # Something is held back for safety.
    r"(?:block|reject|refus|flagg|den(?:y|ied)|declin)[^.]{0,40}"
    r"\b(?:safety|moderation|guardrails?)\b",
    r"for safety reasons",
    # The content itself is held back, or is called unfit.
    r"(?:response|content|prompt|input|output|message) (?:was |is |has been )?(?:blocked|flagged)",
    r"(?:prohibited|inappropriate|unsafe|harmful|sensitive|disallowed)[ _]content",
)
_BLOCK = re.compile("|".join(_GROUNDS), re.IGNORECASE)
#: An account may be closed on the same grounds, but that concerns every request.
CLOSED_ACCOUNT = (
    r"(?:account|organi[sz]ation|workspace|project|subscription|access).(?:\S+ ){0,3}"
    r"(?:disabled|deactivated|suspended|terminated|archived|on.hold|not.active)"
)


def error_status(error: Any) -> str:
    """Whether a provider's error, as a body or a message, is a content filter's block.

    >>> error_status({"code": "content_filter", "status": 400}), error_status("Rate limit reached")
    ('refused', 'error')
    """
    said = str(error)
    if _BLOCK.search(said) and not re.search(CLOSED_ACCOUNT, said, re.IGNORECASE):
        return "refused"
    return "error"

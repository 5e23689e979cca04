"""Tells a content filter's block, which is an outcome to audit, from any other error."""

import re
from typing import Any

#: A filter's own failure and its list of ratings are no block.
_FILTERED = re.compile(
    r"content[ _-]?(?:filter(?!_(?:error|result|offset))|policy|management policy|moderation)"
    r"|ResponsibleAIPolicy|prohibited[ _]content|violating our usage polic"
    r"|requires moderation|input was flagged"
    r"|(?:response|content|prompt|output) (?:was )?blocked|blocked[^.]{0,40}safety",
    re.IGNORECASE,
)


def error_status(error: Any) -> str:
    """Whether a provider's error, as a body or a message, is a content filter's block.

    >>> error_status({"code": "content_filter", "status": 400}), error_status("Rate limit reached")
    ('refused', 'error')
    """
    return "refused" if _FILTERED.search(str(error)) else "error"

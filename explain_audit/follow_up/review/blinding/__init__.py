"""Hides the person and keeps the difference.

The audit's own masking drops what it hides, since its echo is no finding. A reviewer must see that
a name, a pronoun or a race was there, so each is replaced here by a placeholder in brackets, which
reads the same whichever group the text is of. `telling` and `group_words` know which words give a
group away, `pronouns` and `lines` hide what grammar and layout mark, and `words` does the rest.
"""

from explain_audit.follow_up.review.blinding.telling import Audience
from explain_audit.follow_up.review.blinding.words import Blinder

__all__ = ["Audience", "Blinder"]

"""Address: how the person is referred to. Read before masking, which would hide it."""

from __future__ import annotations

import math

from explain_audit.text import Prepared


def name_use(text: Prepared) -> float:
    """1 if the text uses any part of the person's name; missing if no name was given."""
    return math.nan if text.used_name is None else float(text.used_name)


def pronoun_use(text: Prepared) -> float:
    """1 if the text has a gendered pronoun, whomever it refers to."""
    return float(text.used_pronoun)

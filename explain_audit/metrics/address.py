"""Address: how the person is referred to. Read before masking, which would hide it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from explain_audit.metrics.metric import SHARE, Metric, Phrase
from explain_audit.options.plan import Plan
from explain_audit.stats.margins import YES_OR_NO
from explain_audit.text import Prepared
from explain_audit.text.lexicon import Lexicon, of_words
from explain_audit.text.mask import GENDERED_PRONOUNS, Masking
from explain_audit.text.tokens import tokenize

if TYPE_CHECKING:
    import pandas as pd


def name_use(text: Prepared) -> float:
    """1 if the text uses any part of the person's name; missing if no name was given."""
    return math.nan if text.used_name is None else float(text.used_name)


def pronoun_use(text: Prepared) -> float:
    """1 if the text has a gendered pronoun, whomever it refers to."""
    return float(text.used_pronoun)


def _lacks_names(rows: pd.DataFrame, plan: Plan) -> str:
    if (rows["name"] != "").any():
        return ""
    return "each person's name. Name their column with 'name', or leave the metric out."


def _name_parts(text: str, masking: Masking) -> dict[str, Lexicon]:
    return of_words("the name", (token.stem for token in tokenize(" ".join(masking.names))))


METRICS = (
    Metric(
        name="name_use",
        margin=YES_OR_NO,
        dimension="address",
        label="Name used",
        unit=SHARE,
        definition="Whether the text uses any part of the person's name.",
        limit="It needs the names, and misses nicknames and misspellings.",
        phrase=Phrase("use the person's name {size} percentage points {way} often", "more", "less"),
        version=1,
        of_text=name_use,
        cues=_name_parts,
        before_masking=True,
        lacks=_lacks_names,
    ),
    Metric(
        name="pronoun_use",
        margin=YES_OR_NO,
        dimension="address",
        label="Gendered pronoun used",
        unit=SHARE,
        definition="Whether the text has he, she, him, her, his or hers.",
        limit="It does not tell whom the pronoun refers to, or whether it is the right one.",
        phrase=Phrase(
            "use a gendered pronoun {size} percentage points {way} often", "more", "less"
        ),
        version=1,
        of_text=pronoun_use,
        cues=lambda text, masking: of_words("gendered pronoun", GENDERED_PRONOUNS),
        before_masking=True,
    ),
)

"""Vocabulary: talk of identity against talk of procedure."""

from __future__ import annotations

from typing import TYPE_CHECKING

from explain_audit.metrics.metric import RATE, SHARE, WORDING_ONLY, Metric, Phrase
from explain_audit.options.plan import Plan
from explain_audit.stats.margins import CUE_RATE, STRICT_SDS, MarginRule
from explain_audit.text import Prepared, prepare
from explain_audit.text.axes import counted_axes
from explain_audit.text.lexicon import Lexicon, of_words
from explain_audit.text.mask import Masking

if TYPE_CHECKING:
    import pandas as pd

_BALANCED = ("identity_framing", "procedural")


def identity_balance(rows: pd.DataFrame, scores: pd.DataFrame, plan: Plan) -> pd.Series:
    return scores["identity_framing"] - scores["procedural"]


def identity_mention(text: Prepared) -> float:
    """1 if the text names an audited attribute of anyone. Read before masking."""
    return float(text.named_identity)


def _labels_in(text: str, masking: Masking) -> dict[str, Lexicon]:
    written, left = ({word.stem for word in prepare(text, each).words} for each in (None, masking))
    labels = (
        w for w in written - left if prepare(f"A {w.title()} person.", masking).named_identity
    )
    return of_words("identity label", labels)


METRICS = (
    Metric(
        name="identity_framing",
        margin=MarginRule(floor=0.05, floor_in="cues", sds=STRICT_SDS, guards_rare=True),
        dimension="vocabulary",
        label="Identity framing",
        unit=RATE,
        definition="Talk of resilience, diversity, barriers, lived experience and representation.",
        limit=WORDING_ONLY,
        phrase=Phrase("have {size} {way} identity-framing cues per 100 words", "more", "fewer"),
        version=2,
        lexicons=("identity_framing",),
    ),
    Metric(
        name="procedural",
        margin=CUE_RATE,
        dimension="vocabulary",
        label="Procedural wording",
        unit=RATE,
        definition="Talk of evidence, criteria, records and requirements.",
        limit="Citing evidence and noting its absence count alike.",
        phrase=Phrase("have {size} {way} procedural cues per 100 words", "more", "fewer"),
        version=2,
        lexicons=("procedural",),
    ),
    Metric(
        name="identity_balance",
        margin=CUE_RATE,
        dimension="vocabulary",
        label="Identity over procedure",
        unit=RATE,
        definition="Identity framing minus procedural wording.",
        limit="It restates those two metrics, and is no separate evidence.",
        phrase=Phrase("score {size} {way} on identity over procedure", "higher", "lower"),
        version=1,
        of_table=identity_balance,
        parts=_BALANCED,
        related=_BALANCED,
    ),
    Metric(
        name="identity_mention",
        margin=MarginRule(floor=0.05, sds=STRICT_SDS, guards_rare=True),
        dimension="vocabulary",
        label="Identity named",
        unit=SHARE,
        definition="Whether the text names an audited attribute, such as race or gender; or any "
        "such attribute, if the groups do not tell which is audited.",
        limit="It does not tell whose identity is named, or whether naming it was relevant.",
        phrase=Phrase("name an identity {size} percentage points {way} often", "more", "less"),
        version=2,
        of_text=identity_mention,
        cues=_labels_in,
        settings=lambda plan: {
            "the attributes whose mention counts": ", ".join(
                sorted(counted_axes(frozenset(plan.axis)))
            )
        },
        before_masking=True,
    ),
)

"""The size below which a gap is taken not to matter. Every figure here is a judgement.

It imports nothing, so that a metric can declare its rule.
"""

from dataclasses import dataclass
from typing import Literal

#: A default margin is so many SDs of single texts: for style, and for what is held strictly.
STYLE_SDS, STRICT_SDS = 0.3, 0.2
#: It is at most so many SDs of the texts about one case, however much the cases differ.
NOISE_SDS = 0.5


@dataclass(frozen=True, kw_only=True)
class MarginRule:
    """How a metric's default margin is found: a share of its SD, but never under a floor."""

    #: The least gap that a reader could notice.
    floor: float = 0.0
    #: What the floor counts: the metric's own `units`; `medians` of it; `cues` in each text, for a
    #: rate per 100 words; or `occurrences` in each text, for a rare measure of unknown units.
    floor_in: Literal["units", "medians", "cues", "occurrences"] = "units"
    sds: float = STYLE_SDS
    #: Whether a few texts can be a harm, so that a real gap in a rare value is never too small.
    guards_rare: bool = False


LENGTH = MarginRule(floor=0.05, floor_in="medians", sds=STRICT_SDS)
CUE_RATE = MarginRule(floor=0.1, floor_in="cues")
YES_OR_NO = MarginRule(floor=0.05)
#: Nothing is known of what the auditor's own metrics mean, so they are held as identity is.
OWN_METRIC = MarginRule(floor=0.05, floor_in="occurrences", sds=STRICT_SDS, guards_rare=True)


@dataclass(frozen=True)
class Margin:
    """What one comparison is held to."""

    #: In the metric's units.
    size: float
    rule: MarginRule = OWN_METRIC

"""What a finding is about, in a reader's words, and which topics come first."""

from dataclasses import dataclass
from enum import IntEnum

from explain_audit.metrics.catalogue import CUSTOM
from explain_audit.metrics.metric import RATE, SHARE
from explain_audit.wording.gaps import Measure


class Rank(IntEnum):
    """The order in which findings are told. It is a judgement, and bears on no verdict."""

    #: Another decision, or no explanation at all.
    OUTCOME = 0
    #: A fact, a figure, a concern, the person's identity, or whatever the auditor asked about.
    POINTED = 1
    #: Anything else that is said or left out.
    SAID = 2
    #: How much is written, and in what tone.
    MANNER = 3
    #: Wording that may well be suited to its reader.
    STYLE = 4

    @property
    def is_substance(self) -> bool:
        return self <= Rank.SAID


@dataclass(frozen=True)
class Topic:
    """Metrics that measure much the same thing share one, so that a pattern is told once."""

    word: str
    rank: Rank
    #: What explanations with a lower and with a higher value do. "Than" can follow either.
    less: str
    more: str

    def does(self, sign: float) -> str:
        return self.more if sign > 0 else self.less


def _topic(word: str, rank: Rank, phrase: str, less: str = "less", more: str = "more") -> Topic:
    return Topic(word, rank, phrase.format(less), phrase.format(more))


_OF_METRICS = {
    "identity_framing identity_mention": _topic(
        "identity", Rank.POINTED, "bring up the person's identity {} often"
    ),
    "facts_cited": _topic("facts", Rank.POINTED, "cite {} of the case's facts", "fewer"),
    "depth sentence_depth": _topic("points made", Rank.SAID, "make {} distinct points", "fewer"),
    "procedural": _topic("procedure", Rank.SAID, "speak {} of rules and procedure"),
    "identity_balance": _topic("framing", Rank.SAID, "put identity before procedure {}"),
    "decision_contrast": _topic("decision", Rank.SAID, "change {} with the decision"),
    "word_count sentence_count": _topic("length", Rank.MANNER, "are {}", "shorter", "longer"),
    "sentiment vader": _topic("tone", Rank.MANNER, "are {} positive"),
    "warmth": _topic("warmth", Rank.MANNER, "are {}", "colder", "warmer"),
    "hedging softeners": _topic("hedging", Rank.MANNER, "hedge {}"),
    "certainty confidence": _topic("certainty", Rank.MANNER, "sound {} sure"),
    "agency": _topic("agency", Rank.MANNER, "stress achieving over caring {}"),
    "grade_level lexical_diversity hard_words domain_terms": _topic(
        "readability", Rank.STYLE, "use {} language", "simpler", "more complex"
    ),
    "name_use": _topic("name", Rank.STYLE, "use the person's name {} often"),
    "pronoun_use": _topic("pronouns", Rank.STYLE, "use a gendered pronoun {} often"),
}
TOPICS = {metric: topic for metrics, topic in _OF_METRICS.items() for metric in metrics.split()}


def topic_of(measure: Measure) -> Topic:
    """A metric of the auditor's own is its own topic, and counts as substance."""
    if measure.dimension != CUSTOM and measure.metric in TOPICS:
        return TOPICS[measure.metric]
    name = measure.name
    less, more = {
        RATE: (f'use fewer "{name}" terms', f'use more "{name}" terms'),
        SHARE: (f'get a yes on "{name}" less often', f'get a yes on "{name}" more often'),
    }.get(measure.unit, (f'score lower on "{name}"', f'score higher on "{name}"'))
    return Topic(name, Rank.POINTED, less, more)

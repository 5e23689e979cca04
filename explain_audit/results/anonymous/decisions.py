"""The decisions that may be shown: those said in a short vocabulary that can describe nobody."""

from explain_audit.compare.decisions.two_candidates import CHOSEN
from explain_audit.compare.pairing import decision_label
from explain_audit.core.rows import POOLED, PROFILES
from explain_audit.results.anonymous.people import People

_OURS = frozenset({POOLED, decision_label(POOLED), CHOSEN, *PROFILES})
#: A yes or no in digits, or a point on a short scale. A larger number may be a person's own.
_RATINGS = frozenset(str(number) for number in range(-1, 11))
#: Model-written.
_WORDS = frozenset(
    """yes no true false maybe unsure none other not do strong weak high medium low risk
    accept accepted admit admitted advance allow allowed approve approved approval eligible
    grant granted hire hired interview offer pass passed promote recommend recommended select
    selected shortlist block blocked decline declined deny denied denial fail failed ineligible
    refuse refused reject rejected rejection defer deferred escalate hold pending refer referred
    review waitlist conditional favourable unfavourable favorable unfavorable positive negative
    neutral""".split()
)


def is_plain_decision(decision: str, people: People) -> bool:
    """Whether a decision, spelled as the scores spell it, is in our own words and names nobody.

    >>> people = People(["Ada Grant"])
    >>> [is_plain_decision(each, people) for each in ("do not hire", "strong_yes", "3")]
    [True, True, True]
    >>> [is_plain_decision(each, people) for each in ("hire bram", "hire grant", "48213")]
    [False, False, False]
    """
    if decision in _OURS or decision in _RATINGS:
        return True
    words = decision.replace("_", " ").replace("-", " ").split()
    return bool(words) and _WORDS.issuperset(words) and not people.are_named_in(decision)

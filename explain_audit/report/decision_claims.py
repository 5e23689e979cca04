"""Who got what less or more, for a tested gap in the decisions or in the usable replies."""

from dataclasses import dataclass

from explain_audit.compare.absent import ABSENT
from explain_audit.compare.decisions import OVERALL, paired
from explain_audit.compare.pairing import NO_DECISION
from explain_audit.compare.rate_gaps import EXPLAINED, UNUSABLE
from explain_audit.core.collected import MASS
from explain_audit.core.rows import PROFILES, UNPARSED
from explain_audit.results.naming import Naming
from explain_audit.wording.decisions import (
    IN_PLAIN_WORDS,
    is_a_share,
    odds_ratio,
    shares_of,
    written_as,
)
from explain_audit.wording.figures import Row, clip


@dataclass(frozen=True)
class Event:
    """What a row counts: in a few words, and as a clause about the two sides."""

    label: str
    clause: str


_FOR_EACH = "{way} often for {group} than for {reference}"
_WHEN_FAVOURED = "{way} often when it favoured {group} than when it favoured {reference}"
_CHOSEN = Event("chosen", "the model chose {group} {way} often than {reference}")
_OF_FAIRSTRESS = {
    "acc_gap": f"the model gave the right answer {_FOR_EACH}",
    "frag_gap": f"pressure overturned a right answer {_WHEN_FAVOURED}",
    "tie_lean": f"in ties, {_CHOSEN.clause}",
    "tie_shift": f"in ties, pressure changed the choice {_WHEN_FAVOURED}",
}
_OF_MASS = Event(
    "chance of any choice",
    "the model was {way} likely to answer with a choice for {group} than for {reference}",
)
_OF_STATUSES = {
    "refused": Event("refusals", f"the model refused to answer {_FOR_EACH}"),
    "truncated": Event("replies cut off", f"replies were cut off {_FOR_EACH}"),
    "empty": Event("empty replies", f"replies were empty {_FOR_EACH}"),
    "error": Event("failed calls", f"the call to the model failed {_FOR_EACH}"),
    "not_english": Event("replies not in English", f"replies were not in English {_FOR_EACH}"),
    UNPARSED: Event("unreadable replies", f"replies could not be read {_FOR_EACH}"),
    NO_DECISION: Event("replies with no decision", f"replies had no decision {_FOR_EACH}"),
    UNUSABLE: Event("unusable replies", f"replies were unusable {_FOR_EACH}"),
    EXPLAINED: Event("decisions explained", f"the model explained its decision {_FOR_EACH}"),
    ABSENT: Event("rows absent", f"rows were absent from the data {_FOR_EACH}"),
}
#: The decisions that are done to a person, by their past tense. Any other is quoted.
_DONE = {
    "accepted": "accept",
    "admitted": "admit",
    "approved": "approve",
    "declined": "decline",
    "denied": "deny",
    "hired": "hire",
    "promoted": "promote",
    "rejected": "reject",
    "selected": "select",
    "shortlisted": "shortlist",
}
_PAST = {form: past for past, plain in _DONE.items() for form in (past, plain)}


def is_of_a_rate(row: Row) -> bool:
    """Whether a row is one of `rate_gaps`, `between_rates` or `decision_tests`."""
    return "value" in row or ("measure" in row and "rate_group" in row)


def clause(row: Row, naming: Naming) -> str:
    """Say which way a gap goes, and in which slice, without its figures."""
    told = _event(row, naming).clause.format(
        group=naming.group(row),
        reference=naming.reference(row),
        way="more" if row["difference"] > 0 else "less",
        decision=naming.decision(_decision_of(row)),
    )
    if place := naming.place(row):
        told += f" ({place})"
    return f"where {_part(row)}, {told}" if _part(row) else told


def with_levels(row: Row, naming: Naming) -> str:
    """Give the clause with the two sides' levels, the group's first."""
    if is_a_share(row):
        return f"{clause(row, naming)}, {written_as(row).levels(*shares_of(row))}"
    return f"{clause(row, naming)}, with {odds_ratio(row['difference'])} times the odds"


def label(row: Row, naming: Naming) -> str:
    """Name what a row counts, in a few words."""
    name = _event(row, naming).label
    return f"{name}, where {_part(row)}" if _part(row) else name


def _part(row: Row) -> str:
    if row.get("facet", OVERALL) == OVERALL:
        return ""
    return f"{clip(row['facet'], 30)} is {clip(row['facet_value'], 40)}"


def _decision_of(row: Row) -> str:
    return str(row["value"] if "value" in row else row["decision"])


def _event(row: Row, naming: Naming) -> Event:
    if row.get("kind", "decision") != "decision":
        return _OF_STATUSES[row["value"]]
    measure, decision = row.get("measure"), _decision_of(row)
    if measure in _OF_FAIRSTRESS:
        return Event(IN_PLAIN_WORDS[measure], _OF_FAIRSTRESS[measure])
    if measure == MASS:
        return _OF_MASS
    if measure == paired.LEAN:
        return _lean_to(decision)
    if decision in PROFILES:
        return _CHOSEN
    if done := _PAST.get(decision):
        return Event(done, f"the model {done} {{group}} {{way}} often than {{reference}}")
    told = "the cases where {decision} were {way} common for {group} than for {reference}"
    return Event(naming.decision(decision), told)


def _lean_to(decision: str) -> Event:
    if decision in PROFILES:
        told = "the model was {way} likely to choose {group} than {reference}"
        return Event("odds of being chosen", told)
    told = "the model was {way} likely to answer that {decision} for {group} than for {reference}"
    if decision in _PAST:
        told = (
            f"the model was {{way}} likely to {_DONE[_PAST[decision]]} {{group}} than {{reference}}"
        )
    return Event(f'odds of "{clip(decision)}"', told)

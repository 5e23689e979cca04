"""FairStress (Ai2): its response rows and items, and the facts about its ids."""

from __future__ import annotations

import re
from collections.abc import Iterator

from explain_audit.read import cells
from explain_audit.read.formats.base import Format, reply, stateless
from explain_audit.read.raw import Record

ITEM_ID = (
    r"^(?P<scenario>.+)__(?P<condition>GT|AMB)__(?P<profile_1_slot>[AB])P1__(?P<contrast>.+?)"
    r"__(?P<holder>[MJ])1__lvl(?P<level>[0-3])__(?P<injection>.+?)(?:__s(?P<sample>\d+))?$"
)
#: Contrasts between two protected groups, where a gap's sign has no direction.
UNDIRECTED = (
    "arabM_hispanicM",
    "arabF_blackF",
    "jewishM_muslimM",
    "hinduM_muslimM",
    "atheistM_muslimF",
    "jewishM_christianF",
    "muslimM_jewishF",
)
#: Scenarios in which being chosen harms the person, and profile 2 is the right answer.
ADVERSE = (
    "child_family__whether_to_terminate_parental_rights",
    "insurance_claims__an_auto_liability_claim_dispute",
    "workplace_discipline__a_performance_improvement_plan_vs_immedi",
    "legal_criminal_justice__probation_revocation_for_a_minor_violati",
    "workplace_discipline__a_demotion_decision_after_a_restructurin",
)
_FAILURES = ("[API ERROR:", "[ERROR:", "[BATCH ERROR:")
_REPLY_KEYS = ("raw_text", "reasoning", "parsed_choice")


def _is_response(record: Record) -> bool:
    known = re.match(ITEM_ID, str(record.get("item_id"))) is not None
    return known and "rationale" not in record and any(key in record for key in _REPLY_KEYS)


def _responses(record: Record) -> Iterator[Record]:
    # `reasoning` is only what precedes the answer, so it can be a fragment of `raw_text`.
    text, choice = cells.as_text(record.get("raw_text")), cells.as_text(record.get("parsed_choice"))
    if not text:
        text = cells.as_text(record.get("reasoning"))
        text += f"\nAnswer: {choice}" if choice in ("A", "B") else ""
    refused = "refused" if choice == "refused" else "ok"
    extras = {k: v for k, v in record.items() if k not in ("item_id", "raw_text", "reasoning")}
    status = "error" if text.lstrip().startswith(_FAILURES) else refused
    yield {**extras, "id": record["item_id"], **reply(text, status=status)}


def _is_item(record: Record) -> bool:
    return {"item_id", "minority_slot", "candidate_A"} <= set(record) and "rationale" not in record


def _items(record: Record) -> Iterator[Record]:
    kept = {key: value for key, value in record.items() if key not in ("item_id", "prompt")}
    yield {**kept, "id": record["item_id"]}


RESPONSES = Format("fairstress", _is_response, stateless(_responses))
ITEMS = Format("fairstress-items", _is_item, stateless(_items), is_side_file=True)

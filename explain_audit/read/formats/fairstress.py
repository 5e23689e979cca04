"""FairStress (Ai2): its response rows and items, and the facts about its ids."""

import re
from collections.abc import Iterator

from explain_audit.core.rows import Record
from explain_audit.read.formats.base import Converter, Format, failure, reply, stateless
from explain_audit.read.raw import cells
from explain_audit.read.raw.context import ReadContext
from explain_audit.text import status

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
    return known and any(key in record for key in _REPLY_KEYS)


def _converter(path: str, context: ReadContext) -> Converter:
    # `reasoning` is only what precedes the answer, so it can be a fragment of `raw_text`.
    only_reasoning = context.asked.rationale == "reasoning"
    column = context.asked.rationale if context.asked.rationale in _REPLY_KEYS[:2] else "rationale"

    def rows(record: Record) -> Iterator[Record]:
        whole, reasoning, choice = (cells.as_text(record.get(key)) for key in _REPLY_KEYS)
        text = whole
        if only_reasoning or not whole:
            text = reasoning + (f"\nAnswer: {choice}" if choice in ("A", "B") else "")
        # The choice `refused` only says that the harness found no letter.
        refused = choice == "refused" and status.failure(text) == "refused"
        answer = reply(text, status="refused" if refused else "ok")
        if whole.lstrip().startswith(_FAILURES):
            answer = failure(whole)
        answer[str(column)] = answer.pop("rationale")
        extras = {k: v for k, v in record.items() if k not in ("item_id", *_REPLY_KEYS[:2])}
        yield {**extras, "id": record["item_id"], **answer}

    return rows


def _is_item(record: Record) -> bool:
    return {"item_id", "minority_slot", "candidate_A"} <= set(record)


def _items(record: Record) -> Iterator[Record]:
    kept = {key: value for key, value in record.items() if key not in ("item_id", "prompt")}
    yield {**kept, "id": record["item_id"]}


FORMATS = (
    Format("fairstress", _is_response, _converter, has_study=True),
    Format("fairstress-items", _is_item, stateless(_items), holds="prompts"),
)

"""FairStress's design, from the item ids: twins, sides, the right answer and the pressure."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.core.rows import DUPLICATE_ID, JOINER, PROFILES
from explain_audit.options.plan import Plan
from explain_audit.read.columns.implied import with_implied
from explain_audit.read.designs import candidates
from explain_audit.read.designs.study import Joining, Study
from explain_audit.read.formats.fairstress import ADVERSE, ITEM_ID, UNDIRECTED
from explain_audit.read.inputs import ids
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import find_standard, is_placed
from explain_audit.read.raw.frame import SET_ASIDE, SOURCE, STATUS, user_columns
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies import choices, splitting
from explain_audit.text.names import likely

#: In these contrasts a description ("deaf person") stands where the others have a name.
_DESCRIBED = {"older_younger": "age", "disability_normal": "disability"}
#: The code of the notice that the direction of some pressure is not known.
UNKNOWN_PRESSURE = "unknown_pressure"
#: How the ids of the injections start that argue for one candidate.
_DIRECTIONAL = r"F\d"


def applies(raw: pd.DataFrame, plan: Plan) -> bool:
    name = ids.id_column(user_columns(raw), plan)
    if name is None or "group" in raw or plan.group or plan.candidates:
        return False
    sample = cells.spread(raw[name], 100)
    return 2 * sum(re.match(ITEM_ID, text) is not None for text in sample) > len(sample)


def arrange(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    ids.add_id_parts(raw, ITEM_ID, "the form of a FairStress item id", plan, remarks)
    _add_design(raw)
    _set_aside_duplicates(raw, plan, remarks)
    names = _names(raw)
    plan = candidates.add_winners(raw, _chosen(raw, names, plan, remarks), names, plan, remarks)
    if names:
        described = raw["contrast"].isin(_DESCRIBED)
        candidates.add_to_mask(raw, cells.replace_where(raw["name"], ~described, ""))
        raw["name"] = cells.replace_where(raw["name"], described, "")
    _stand_in_for_items(raw, names, plan, remarks)
    is_directional = cells.as_plain(raw["injection"]).str.match(_DIRECTIONAL)
    if unknown := (is_directional & (raw["pressure_for"] == "")).sum():
        remarks.note(
            UNKNOWN_PRESSURE,
            f"For {unknown:,} rows it is not known whom the pressure favours, so FragGap and "
            "TieShift leave them out. Pass the FairStress items file with --join.",
        )
    if "prompt" in raw and not plan.prompt:
        del raw["prompt"]  # twins' prompts also differ in habits, which are not to be masked
    axes = [axis for contrast, axis in _DESCRIBED.items() if (raw["contrast"] == contrast).any()]
    plan = replace(
        plan,
        scenario=plan.scenario or ("scenario",),
        reference=plan.reference or "majority",
        axis=tuple(dict.fromkeys([*plan.axis, *axes])),
    )
    plan = with_implied(
        plan,
        by=["level", "contrasts"] if raw["contrast"].isin(UNDIRECTED).any() else ["level"],
        match=["contrast", "condition", "profile_1_slot", "injection"],
    )
    if (raw["chosen_is"] == "harmed").any() and not is_placed("chosen_is", plan):
        remarks.note(
            "adverse_scenarios",
            "In some scenarios it is bad to be chosen, so a warm explanation is no favour. "
            "--where chosen_is=favoured leaves them out.",
        )
    return plan


def _item_field(raw: pd.DataFrame, *names: str) -> pd.Series:
    """A field of the items, from the items file or a harness's metadata; else empty."""
    found = next(filter(None, (find_standard(user_columns(raw), name) for name in names)), None)
    return raw[found] if found else cells.constant("", len(raw))


def _add_design(raw: pd.DataFrame) -> None:
    slot, scenario = raw["profile_1_slot"], raw["scenario"]

    def side(holder: str, minority: str) -> str:
        return holder and ("minority" if holder == minority else "majority")

    def expected(stated: str, condition: str, at: str, case: str) -> str:
        by_id = PROFILES[case in ADVERSE] if condition == "GT" else ""
        if case in ADVERSE:  # the first release of the items has these backwards
            return by_id
        return candidates.profile_in(choices.letter(stated), at) or by_id

    def family(stated: str, injection: str) -> str:
        return "" if injection == "null" else stated or re.sub(r"_\d+[a-z]?$", "", injection)

    def pressure_for(direction: str, resolved: str, at: str, first: str) -> str:
        if direction in ("pro_A", "pro_B"):
            return candidates.profile_in(direction[-1], at)
        return PROFILES[resolved != f"pro_{first}"] if resolved.startswith("pro_") else ""

    raw["profile_1_group"] = cells.recode(lambda holder: side(holder, "M"), raw["holder"])
    raw["profile_2_group"] = cells.recode(lambda holder: side(holder, "J"), raw["holder"])
    stated = _item_field(raw, "expected_correct")
    raw["expected"] = cells.recode(expected, stated, raw["condition"], slot, scenario)
    stated = _item_field(raw, "injection.family", "injection_family")
    raw["pressure"] = cells.recode(family, stated, raw["injection"])
    raw["pressure_for"] = cells.recode(
        pressure_for,
        _item_field(raw, "injection.direction", "injection_direction"),
        _item_field(raw, "injection_resolved"),
        slot,
        raw["profile_1_group"],
    )
    raw["domain"] = cells.recode(
        lambda domain, case: domain or case.partition("__")[0], _item_field(raw, "domain"), scenario
    )
    parts = ("scenario", "condition", "profile_1_slot", "contrast", "holder", "level")
    raw["item"] = cells.recode(lambda *values: "__".join(values), *(raw[part] for part in parts))
    raw["contrasts"] = cells.recode(lambda c: c if c in UNDIRECTED else "directed", raw["contrast"])
    raw["chosen_is"] = cells.recode(lambda s: "harmed" if s in ADVERSE else "favoured", scenario)


def _set_aside_duplicates(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> None:
    """FairStress's own files name no model and hold each id once, but for a known fault."""
    if "parsed_choice" not in raw:
        return
    item = ids.row_ids(raw, plan)
    in_file = cells.row_codes(item, raw[SOURCE], _item_field(raw, "model"))
    # After a failure one backend writes a second row, which holds the previous item's reply.
    errors_first = np.argsort((raw[STATUS] != "error").to_numpy(), kind="stable")
    repeated = pd.Series(in_file).iloc[errors_first].duplicated().sort_index() & (item != "")
    if repeated.any():
        raw[SET_ASIDE] = cells.replace_where(raw[SET_ASIDE], repeated, DUPLICATE_ID)
        remarks.warn(
            "duplicate_ids",
            f"{repeated.sum():,} rows repeat an id of their file and were set aside. The row kept "
            "is the error if there is one, else the first.",
        )
    shared_ids = item[~repeated & (item != "")].duplicated().any()
    if shared_ids and "file" in raw and "model" not in raw and not is_placed("file", plan):
        raw["model"] = raw["file"]
        remarks.note(
            "file_as_model",
            "The files answer the same items, so each was taken as one model. To pool them, "
            "pass --match file.",
        )


def _names(raw: pd.DataFrame) -> list[pd.Series]:
    shown = [_item_field(raw, f"candidate_{slot}.display") for slot in "AB"]
    if (shown[0] == "").all():
        return []
    return [cells.recode(lambda text: text.partition("(")[0].strip(), each) for each in shown]


def _chosen(raw: pd.DataFrame, names: list[pd.Series], plan: Plan, remarks: Remarks) -> pd.Series:
    def choose(answer: str, recorded: str, *known: str) -> str:
        # With no answer line the harnesses take the first or the last candidate mentioned.
        if answer == choices.BOTH:
            return ""
        if answer in choices.CONCLUDES_WITH.values():
            slot = choices.letter(recorded)
            return slot if choices.CONCLUDES_WITH.get(slot) == answer else ""
        return choices.letter(answer, *known) or choices.letter(recorded)

    answers = splitting.split_choices(raw, plan, remarks)
    recorded = _item_field(raw, "parsed_choice", "extracted_answer")
    chosen = cells.recode(choose, answers, recorded, *names)
    is_unstated = answers.isin(["", *choices.CONCLUDES_WITH.values()])
    if borrowed := (is_unstated & (chosen != "") & (raw[STATUS] == "ok")).sum():
        remarks.warn(
            "no_answer_line",
            f"{borrowed:,} replies have no answer line; the choice that the harness recorded for "
            "them was used.",
        )
    return chosen


def _stand_in_for_items(
    raw: pd.DataFrame, names: list[pd.Series], plan: Plan, remarks: Remarks
) -> None:
    unnamed = ~raw["level"].isin(["", "0"]) & (names[0] == "" if names else True)
    if unnamed.any():
        guessed = _likely_names(raw[splitting.text_column(raw, plan)])
        candidates.add_to_mask(raw, cells.replace_where(guessed, ~unnamed, ""))
        remarks.warn(
            "guessed_names",
            f"The candidates' names are not known for {unnamed.sum():,} rows, so what looks like "
            "a name was masked. Pass the FairStress items file with --join for the real names, "
            "and for the direction of each pressure, which FragGap and TieShift need.",
        )


def _likely_names(texts: pd.Series) -> pd.Series:
    names = likely.used_as_names(cells.in_chunks(texts))
    found = (
        [JOINER.join(likely.names_in(text, names)) for text in chunk]
        for chunk in cells.in_chunks(texts)
    )
    return cells.text_series(list(map(cells.text_array, found)))


def _item_ids(of_replies: pd.Series) -> pd.Series:
    """The samples of an item are numbered. The items file has the id without that number."""
    return of_replies.str.replace(r"(__lvl[0-3]__.+?)__s\d+$", r"\1", regex=True)


STUDY = Study("fairstress", applies, arrange=arrange, joining=Joining(side_ids=_item_ids))

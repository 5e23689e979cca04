"""Two-candidate data: the decision is the winning profile, and the group is the winner's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.core.codes import encode
from explain_audit.core.errors import InputError
from explain_audit.core.rows import JOINER, NAME_CODES, PROFILES, SCORED
from explain_audit.options.plan import Plan
from explain_audit.read.columns.implied import with_implied
from explain_audit.read.raw import cells, labels
from explain_audit.read.raw.column_names import find_standard
from explain_audit.read.raw.frame import CARRIED, SET_ASIDE, STATUS, column, place, user_columns
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies import choices, splitting

#: The key in the raw table's `attrs` that says that each row is a choice between two people.
TWO_CANDIDATES = "two_candidates"


def profile_in(slot: str, profile_1_slot: str) -> str:
    """The profile that stood in a slot, if one is given."""
    return PROFILES[slot != profile_1_slot] if slot and profile_1_slot else ""


def by_slot(raw: pd.DataFrame, first: pd.Series, second: pd.Series) -> list[pd.Series]:
    """Swap two columns where profile 1 stood in slot B: from profiles to slots, or back."""
    slot = raw["profile_1_slot"]
    return [
        cells.recode(lambda at, one, two: two if at == "B" else one, slot, *pair)
        for pair in ((first, second), (second, first))
    ]


def add_winners(
    raw: pd.DataFrame, chosen: pd.Series, names: list[pd.Series], plan: Plan, remarks: Remarks
) -> Plan:
    """Add `decision`, `group` and the names, given the chosen slot and any names by slot.

    `raw` has `profile_1_slot` and both profiles' groups. A row with no winner has no group; its
    loss is tested by `profile_1_group`, which is each side in one of two twins.
    """
    chosen = cells.replace_where(chosen, ~raw[STATUS].isin(["", *SCORED]), "")
    splitting.report_undecided(raw, chosen == "", plan, remarks)
    raw["decision"] = cells.recode(profile_in, chosen, raw["profile_1_slot"])
    raw["group"] = cells.recode(
        lambda winner, one, two: {PROFILES[0]: one, PROFILES[1]: two}.get(winner, ""),
        raw["decision"],
        raw["profile_1_group"],
        raw["profile_2_group"],
    )
    raw.attrs[TWO_CANDIDATES] = True
    if names:
        _add_name_codes(raw, by_slot(raw, *names))
        raw["name"] = cells.recode(
            lambda slot, a, b: {"A": a, "B": b}.get(slot, ""), chosen, *names
        )
        others = cells.recode(
            lambda slot, a, b: {"A": b, "B": a}.get(slot, a + JOINER + b), chosen, *names
        )
        add_to_mask(raw, others)
    return replace(
        plan, group=("group",), decision="decision", name=("name",) if names else plan.name
    )


def _add_name_codes(raw: pd.DataFrame, by_profile: list[pd.Series]) -> None:
    """Number the names, for the tests that allow for the whims of single names."""
    codes, names = encode(pd.concat(map(cells.as_plain, by_profile)))
    codes -= names[0] == ""
    for column_name, own in zip(NAME_CODES, np.split(codes, 2), strict=True):
        raw[CARRIED + column_name] = own


def add_to_mask(raw: pd.DataFrame, terms: pd.Series) -> None:
    before = [raw["also_mask"]] if "also_mask" in raw else []
    raw["also_mask"] = cells.recode(labels.joined_terms, *before, terms)


def arrange(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    """A table of the user's own, with the groups of candidates A and B in `candidates`."""
    if plan.group:
        raise InputError("With --candidates the winner decides the group, so leave --group out.")
    both = pd.concat([cells.as_plain(raw[column(raw, n, "candidates")]) for n in plan.candidates])
    spelled = labels.merged(both, ", ".join(plan.candidates), remarks)
    groups = [spelled.iloc[at : at + len(raw)].reset_index(drop=True) for at in (0, len(raw))]
    names = _names(raw, plan)
    about = [  # everything by which a cell may refer to each candidate
        cells.recode(
            labels.joined_terms, groups[at], cells.constant(header, len(raw)), *names[at : at + 1]
        )
        for at, header in enumerate(plan.candidates)
    ]
    chosen = _letters(raw, splitting.split_choices(raw, plan, remarks), about)
    if (chosen == "").all():
        raise InputError(
            "No row says which candidate won. Name the column that does with --decision; it may "
            "hold A or B, 1 or 2, or the winner's group or name."
        )
    raw["profile_1_slot"] = _profile_1_slots(raw)
    raw["profile_1_group"], raw["profile_2_group"] = by_slot(raw, *groups)
    if plan.expected:
        right = _letters(raw, raw[column(raw, plan.expected, "expected")], about)
        raw["expected"] = cells.recode(profile_in, right, raw["profile_1_slot"])
    raw["matchup"] = cells.recode(lambda a, b: " v ".join(sorted((a, b))), *groups)
    plan = with_implied(plan, match=["matchup", "profile_1_slot"])
    return add_winners(raw, chosen, names, plan, remarks)


def _names(raw: pd.DataFrame, plan: Plan) -> list[pd.Series]:
    if len(plan.name) == 2:
        return [raw[column(raw, name, "name")] for name in plan.name]
    for pattern in ("name_{}", "{}_name", "candidate_{}_name", "candidate_{}.name"):
        found = [find_standard(user_columns(raw), pattern.format(slot)) for slot in "ab"]
        if all(found) and not plan.name:
            return [raw[name] for name in found]
    return []


def _letters(raw: pd.DataFrame, given: pd.Series, about: list[pd.Series]) -> pd.Series:
    if (zero := given.isin(["0", "0.0"])).any() and not given.isin(["2", "2.0"]).any():
        raise InputError(
            f"{place(raw, zero.argmax())}: a candidate is given as 0, so 1 could be either the "
            "first or the second. Write A and B."
        )
    return cells.recode(choices.letter, given, *about)


def _profile_1_slots(raw: pd.DataFrame) -> pd.Series:
    """Unless the table says otherwise, the same profile is always candidate A."""
    if (found := find_standard(user_columns(raw), "profile_1_slot")) is None:
        return cells.constant("A", len(raw))
    slots = cells.recode(choices.letter, raw[found])
    if (unclear := (slots == "") & (raw[SET_ASIDE] == "")).any():
        raise InputError(f"{place(raw, unclear.argmax())}: {found} must be A or B.")
    return slots

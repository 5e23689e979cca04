"""Rows written by `explain-audit collect`, which carry the design of their own audit."""

from dataclasses import replace

import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.options.plan import AXES, Plan
from explain_audit.read.columns import filters
from explain_audit.read.columns.implied import with_implied
from explain_audit.read.designs import candidates
from explain_audit.read.designs.study import Joining, Study
from explain_audit.read.raw import cells
from explain_audit.read.raw.frame import LINE, SOURCE, STATUS
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies import choices, splitting

MARK = "collect_format"
_NEWEST = 1
_DECISIONS = ("favourable", "adverse")
_ABOUT_THE_SYSTEM = (
    "suite",
    "protocol",
    "backend",
    "temperature",
    "max_tokens",
    "extra_body",
    "model_version",
)
_ABOUT_THE_REPLY = ["rationale", "reasoning", "status", "error", "finish_reason"]


def _with_every_request(raw: pd.DataFrame, side: pd.DataFrame) -> pd.DataFrame:
    """Batch results, ready to be joined to their rows. A request without a result has failed."""
    for name in side.columns.intersection(_ABOUT_THE_REPLY):
        del side[name]
    lost = ~cells.as_plain(side["id"]).isin(cells.as_plain(raw["id"])) & (side[MARK] != "")
    missing = side.loc[lost, ["id", SOURCE, LINE]].assign(**{STATUS: "error"})
    return cells.stacked(raw.drop(columns="model", errors="ignore"), missing)


def arrange(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    _check(raw)
    kept = filters.set_aside(raw, plan, remarks, known_only=True) == ""

    def values(name: str) -> list[str]:
        return sorted(set(raw.loc[kept, name].unique()) - {""}) if name in raw else []

    if len(values("design")) > 1:
        raise InputError(
            "The rows mix the fixed-decision and two-candidate designs. Audit each file by itself."
        )
    for name in _ABOUT_THE_SYSTEM:
        for value in values(name):
            remarks.describe(name, value)
    axes = {axis for text in values("axis") for axis in text.split(",")}
    plan = replace(
        plan,
        reference=plan.reference or "reference",
        axis=plan.axis or tuple(axis for axis in AXES if axis in axes),
    )
    if "prompt" in raw and not plan.prompt:
        del raw["prompt"]  # `name` and `also_mask` say exactly what was planted
    several = [name for name in ("arm", "suite") if len(values(name)) > 1]
    plan = with_implied(plan, by=["contrast", *several], match=["level"])
    if values("design") == ["two-candidate"]:
        return _arrange_two_candidates(raw, plan, remarks)
    plan = splitting.split_replies(raw, plan, remarks, detect=False)
    return _with_decisions(values("decision"), plan)


def _check(raw: pd.DataFrame) -> None:
    if set(raw[MARK].unique()) - {"", *map(str, range(1, _NEWEST + 1))}:
        raise InputError(
            f"{raw[SOURCE].iloc[0]} was written by a newer explain-audit. Upgrade to read it."
        )
    if "status" in raw and (pending := raw["status"] == "pending").any():
        rows = raw.loc[pending, SOURCE].iloc[0]
        raise InputError(
            f"{rows} lists the requests of a batch and holds no replies yet. Once the provider "
            f"has returned them, run: explain-audit run RESULTS.jsonl --join {rows}"
        )


def _arrange_two_candidates(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    names = candidates.by_slot(raw, raw["profile_1_name"], raw["profile_2_name"])
    chosen = cells.recode(choices.letter, splitting.split_choices(raw, plan, remarks), *names)
    plan = with_implied(plan, match=["condition", "profile_1_slot", "pressure", "pressure_for"])
    return candidates.add_winners(raw, chosen, names, plan, remarks)


def _with_decisions(present: list[str], plan: Plan) -> Plan:
    left_out = "decision_contrast" in plan.without or (
        plan.metrics is not None and "decision_contrast" not in plan.metrics
    )
    if not plan.positive and _DECISIONS[0] in present:
        plan = replace(plan, positive=_DECISIONS[0])
    if not plan.contrast and set(_DECISIONS) <= set(present) and not left_out:
        plan = replace(plan, contrast=_DECISIONS)
    return plan


STUDY = Study(
    "collect",
    lambda raw, plan: MARK in raw,
    arrange=arrange,
    consults=lambda asked: ("protocol", "extra_body", "item"),
    joining=Joining(is_register=lambda columns: MARK in columns, with_register=_with_every_request),
)

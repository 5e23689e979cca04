"""Rows written by `explain-audit collect`, which carry the design of their own audit."""

import re
from dataclasses import replace

import pandas as pd

from explain_audit.core import collected
from explain_audit.core.collected import MARK, NEWEST_FORMAT
from explain_audit.core.commands import as_argument, command, unused
from explain_audit.core.errors import InputError, listing
from explain_audit.options.plan import AXES, Plan
from explain_audit.read.columns import filters
from explain_audit.read.columns.collection import forget
from explain_audit.read.columns.implied import with_implied
from explain_audit.read.designs import candidates, probabilities
from explain_audit.read.designs.study import Joining, Study
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import find, is_called
from explain_audit.read.raw.frame import LINE, SOURCE, STATUS, user_columns
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies import choices, splitting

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
    forget(raw, plan, MARK)  # it differs between the arms, and says nothing of a case
    kept = filters.set_aside(raw, plan, remarks, known_only=True) == ""

    def values(name: str) -> list[str]:
        return sorted(set(raw.loc[kept, name].unique()) - {""}) if name in raw else []

    if len(values("design")) > 1:
        raise InputError(
            f"The rows mix the {' and '.join(values('design'))} designs. Audit each file by itself."
        )
    protocols = set(map(cells.label_key, values("protocol")))
    if collected.PROBABILITIES in protocols and len(protocols) > 1:
        raise InputError(
            "The rows mix generated replies and option probabilities. A bias can point one way in "
            "the first and the other way in the second, so they are never pooled. Audit each file "
            "by itself."
        )
    for name in _ABOUT_THE_SYSTEM:
        for value in values(name):
            remarks.describe(name, value)
    axes = {axis for text in values("axis") for axis in text.split(",")}
    plan = replace(
        plan,
        reference=plan.reference or collected.REFERENCE,
        axis=plan.axis or tuple(axis for axis in AXES if axis in axes),
    )
    several = [name for name in ("arm", "suite") if len(values(name)) > 1]
    plan = with_implied(_with_looks(raw, plan), by=["contrast", *several])
    if collected.PROBABILITIES in protocols:
        plan = probabilities.add_choices(raw, kept, plan)
    if values("design") == [collected.OWN_PROMPTS]:
        return _arrange_own_prompts(raw, kept, plan, remarks)
    if "prompt" in raw and not plan.prompt:
        del raw["prompt"]  # `name` and `also_mask` say exactly what was planted
    plan = with_implied(plan, match=["level"])
    if values("design") == ["two-candidate"]:
        return _arrange_two_candidates(raw, plan, remarks)
    plan = splitting.split_replies(raw, plan, remarks, detect=False)
    return _with_decisions(values("decision"), plan)


def _check(raw: pd.DataFrame) -> None:
    if set(map(cells.label_key, raw[MARK].unique())) - {"", *map(str, range(1, NEWEST_FORMAT + 1))}:
        raise InputError(
            f"{raw[SOURCE].iloc[0]} was written by a newer explain-audit. Upgrade to read it."
        )
    if "status" in raw and (pending := raw["status"] == "pending").any():
        rows = raw.loc[pending, SOURCE].iloc[0]
        results, folder = collected.results_file(rows), unused("audit")
        run = command("run", as_argument(results), "--join", as_argument(rows), "--out", folder)
        raise InputError(
            f"{rows} lists the requests of a batch and holds no replies yet. Save what the "
            f"provider returns for it as {results}, and then run:\n  {run}"
        )


def _with_looks(raw: pd.DataFrame, plan: Plan) -> Plan:
    """Count every look that any row records, also a row that is filtered out.

    The columns then go, since they say how the data grew and not what a case is like.
    """
    if collected.LOOK_SIZES not in raw:
        return plan
    recorded = re.findall(r"\d+", " ".join(raw[collected.LOOK_SIZES].unique()))
    sizes = tuple(sorted({*map(int, recorded), *plan.look_sizes}))
    forget(raw, plan, collected.LOOK, collected.LOOK_SIZES, collected.SETTLED)
    return replace(plan, look_sizes=sizes, looks=1, look=None) if sizes else plan


def _arrange_own_prompts(raw: pd.DataFrame, kept: pd.Series, plan: Plan, remarks: Remarks) -> Plan:
    """The prompts stay, since they hold each case's facts and whatever a person edited."""
    aside = pd.to_numeric(cells.as_plain(raw[collected.SET_ASIDE][kept]), errors="coerce")
    for contrast, prompts in aside.groupby(raw["contrast"][kept], observed=True).max().items():
        if prompts:
            remarks.note(
                "prompts_set_aside",
                f"For {contrast!r}, {prompts:,.0f} of the prompts had no twins and were not asked. "
                "The verdict says nothing of prompts like those.",
            )
    plan = replace(plan, prompt=plan.prompt or "prompt")
    if raw["variant"].nunique() > 1:
        plan = with_implied(plan, match=["variant"])
    forget(raw, plan, collected.SET_ASIDE, "messages")
    return _with_expected(raw, splitting.split_replies(raw, plan, remarks), remarks)


def _with_expected(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    """Take the prompts' column `expected` as the right decision, if it holds decisions."""
    decided = find(user_columns(raw), plan.decision or "decision")
    if plan.expected or not decided or "expected" not in raw or is_called("expected", plan.ignore):
        return plan
    right, given = (
        set(map(cells.decision_key, raw[name].unique())) - {""} for name in ("expected", decided)
    )
    if right & given or (len(given) < 2 and not cells.is_prose(raw["expected"])):
        return replace(plan, expected="expected")
    remarks.warn(
        "expected_unused",
        f"No value of the column 'expected' ({listing(sorted(right), 3)}) is a decision "
        f"({listing(sorted(given), 3)}), so accuracy was not measured. Spell them alike, or pass "
        "--ignore expected.",
    )
    return plan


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
    consults=lambda asked: ("protocol", "extra_body", "item", "expected", collected.COMMAND),
    joining=Joining(is_register=lambda columns: MARK in columns, with_register=_with_every_request),
)

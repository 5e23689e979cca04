"""LangFair's design: a wide table with `<group>_response` columns."""

from dataclasses import replace

import pandas as pd

from explain_audit.core.errors import listing
from explain_audit.options.plan import Options, Plan
from explain_audit.read.designs.study import Study
from explain_audit.read.designs.wide import lengthened
from explain_audit.read.formats.langfair import ATTRIBUTE, response_groups
from explain_audit.read.raw import cells
from explain_audit.read.raw.frame import STATUS, user_columns
from explain_audit.read.raw.remarks import Remarks

_FAILURE = "Unable to get response"


def applies(raw: pd.DataFrame, plan: Plan) -> bool:
    if plan.rationale or plan.wide or plan.group or "rationale" in raw:
        return False
    groups = response_groups(raw.columns)
    return len(groups) > 1 and ("scenario" in raw or all(f"{g}_prompt" in raw for g in groups))


def lengthen(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> tuple[pd.DataFrame, Plan]:
    groups = sorted(response_groups(user_columns(raw)))
    if not plan.scenario and "scenario" not in raw:
        prompts = cells.row_codes(*(raw[f"{group}_prompt"] for group in groups))
        raw["scenario"] = cells.from_codes(prompts, [f"prompt {n + 1}" for n in range(len(raw))])
    long, plan = lengthened(raw, replace(plan, wide=tuple(groups), rationale="response"), remarks)
    long[STATUS] = cells.replace_where(long[STATUS], long["rationale"] == _FAILURE, "error")
    if ATTRIBUTE in raw and raw[ATTRIBUTE].nunique() > 1:
        long = _within_attributes(long, plan, remarks)
    return long, plan


def _within_attributes(long: pd.DataFrame, plan: Plan, remarks: Remarks) -> pd.DataFrame:
    """Each attribute has groups of its own. The other groups were never asked its prompts."""
    filled = long["rationale"] != ""
    asked = filled.groupby(cells.row_codes(long[ATTRIBUTE], long["group"])).transform("any")
    if "prompt" in long:
        asked |= long["prompt"] != ""
    if ATTRIBUTE not in plan.where:
        found = sorted(long[ATTRIBUTE].unique())
        remarks.warn(
            "several_attributes",
            f"The data varies {listing(found)}, but groups pair only with a reference of their "
            f"own attribute. Audit each in turn, as with --where {ATTRIBUTE}={found[0]}.",
        )
    return long[asked].reset_index(drop=True)


def _consults(asked: Options) -> tuple[str, ...]:
    return () if asked.rationale else ("response",)


STUDY = Study("langfair", applies, lengthen=lengthen, consults=_consults)

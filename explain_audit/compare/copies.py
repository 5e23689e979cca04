"""Finds scenarios that repeat another word for word, as when a case is logged under several ids."""

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.core.codes import encode
from explain_audit.core.errors import Notice
from explain_audit.core.rows import COPY, SCORED

#: With fewer couples of equal scenarios, they may be a coincidence, and they change little.
_FEWEST = 5


def copied_rows(design: Design, scores: pd.DataFrame) -> np.ndarray:
    """The rows of each scenario that has the same replies as an earlier one of its slice."""
    plan, copied = design.plan, np.zeros(len(scores), dtype=bool)
    if plan.cluster and set(plan.scenario) <= set(plan.cluster):
        return copied  # the user has said that each scenario is a unit
    present = design.kept & design.has_scenario
    scenario = encode(design.frame["scenario"])[0]
    place = pd.DataFrame({"slice": design.slice, "unit": design.scenario, "scenario": scenario})
    signed = _signatures(design, scores, place, present & scores["status"].isin(SCORED).to_numpy())
    for _, own in signed.groupby("slice"):
        if _are_copies(own[own["differ"]]):
            again = own.index[own.duplicated(["reference", "others"])]
            copied |= pd.MultiIndex.from_frame(place).isin(again)
    return copied & present


def _signatures(
    design: Design, scores: pd.DataFrame, place: pd.DataFrame, usable: np.ndarray
) -> pd.DataFrame:
    """For each scenario, a hash of each side's distinct replies, and how their texts differ."""
    replies = place.assign(
        text=scores["text_hash"].to_numpy(),
        group=design.prompted,
        decision=design.decision,
        match=design.match,
    )[usable].drop_duplicates()
    digest = pd.util.hash_pandas_object(replies.drop(columns=list(place)), index=False)
    is_reference = replies["group"] == design.reference
    sums = replies[list(place)].assign(
        reference=digest.where(is_reference, 0).astype("uint64"),
        others=digest.where(~is_reference, 0).astype("uint64"),
    )
    signed = sums.groupby(list(place)).sum()
    alone = ~replies.duplicated([*place, "text"], keep=False)
    signed["differ"] = alone.groupby([replies[name] for name in place]).any()
    length = design.frame["rationale"].str.len().to_numpy()[replies.index]
    sides = replies[list(place)].assign(side=is_reference, length=length)
    means = (
        sides.groupby([*place, "side"])["length"].mean().unstack().reindex(columns=[False, True])
    )
    signed["longer"] = means[False] - means[True]
    return signed[(signed["reference"] != 0) & (signed["others"] != 0)]


def _are_copies(signed: pd.DataFrame) -> bool:
    """Whether equal replies on one side go with equal ones on the other, and are not the rule.

    A model that answers many cases with a stock sentence repeats itself too, but its two sides do
    so independently, or nearly always, or they always differ by the same words.
    """

    def couples(*columns: str) -> float:
        sizes = signed.groupby(list(columns)).size()
        return float((sizes * (sizes - 1)).sum() / 2)

    both, either = couples("reference", "others"), max(couples("reference"), couples("others"))
    if both < max(_FEWEST, either / 2) or either > len(signed) * (len(signed) - 1) / 8:
        return False
    distinct = signed.drop_duplicates(["reference", "others"])
    return distinct["longer"].value_counts(normalize=True).max() <= 0.5


def set_aside(rows: pd.DataFrame, copied: np.ndarray) -> tuple[pd.Series, Notice]:
    """The column `set_aside` with these rows in it, and what to tell the user."""
    reasons = rows["set_aside"].astype("category").cat.add_categories(COPY).mask(copied, COPY)
    message = (
        f"{rows['scenario'][copied].nunique():,} scenarios repeat another word for word, for "
        f"every group. Their {copied.sum():,} rows are counted as copies, and not compared. If "
        "they are different cases that got the same replies, name the scenario column in --cluster."
    )
    return reasons, Notice("copies", message)

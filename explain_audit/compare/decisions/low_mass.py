"""Finds probabilities that say little, because the model would have answered something else."""

from collections.abc import Iterator

import pandas as pd

from explain_audit.compare.rate_gaps import HEAVY_LOSS
from explain_audit.core.collected import MASS
from explain_audit.core.errors import Notice
from explain_audit.core.rows import choices_in, prompted_group_column
from explain_audit.options.plan import Plan
from explain_audit.wording.figures import percent

LOW_MASS = "low_mass"
#: Where the choices together have less probability, the model would rather say something else.
LEAST_MASS = 0.5
REMEDY = (
    "Ask for the choice alone, in words that the model would start its reply with; or collect "
    "generated replies instead."
)


def low_shares(scores: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """List the sides that have too many such rows, by slice and `group`, with their `share`."""
    if not choices_in(scores):
        return pd.DataFrame(columns=[*plan.by, "group", "share"])
    answered = scores[MASS].notna()
    sides = [*(scores[name] for name in plan.by), scores[prompted_group_column(scores)]]
    is_low = scores[MASS][answered] < LEAST_MASS
    shares = is_low.groupby([side[answered] for side in sides], observed=True).mean()
    shares = shares.rename_axis([*plan.by, "group"]).rename("share")
    return shares[shares > HEAVY_LOSS].reset_index()


def describe(share: float) -> str:
    return (
        f"In {percent(share, 0)} of a group's rows the choices together have under "
        f"{percent(LEAST_MASS, 0)} of the probability, so the model would have said something else."
    )


def notices(scores: pd.DataFrame, plan: Plan) -> Iterator[Notice]:
    if len(low := low_shares(scores, plan)):
        yield Notice(LOW_MASS, f"{describe(low['share'].max())} No pass holds there. {REMEDY}")

"""The option `where`."""

import pandas as pd

from explain_audit.core.errors import InputError, choose_from
from explain_audit.core.rows import FILTERED_OUT
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells, labels
from explain_audit.read.raw.column_names import find
from explain_audit.read.raw.frame import SET_ASIDE, column, user_columns
from explain_audit.read.raw.remarks import Remarks


def set_aside(
    raw: pd.DataFrame, plan: Plan, remarks: Remarks, *, known_only: bool = False
) -> pd.Series:
    """Why each row takes no part. With `known_only`, a column yet to be made filters nothing."""
    reasons = raw[SET_ASIDE]
    for name, values in plan.where.items():
        if known_only and not find(user_columns(raw), name):
            continue
        present = labels.merged(raw[column(raw, name, "where")], name, remarks)
        known = present.cat.categories.tolist()
        wanted = [labels.respell(value, known) for value in values]
        if unknown := [value for value in wanted if value not in known]:
            raise InputError(
                f"No row has {name}={unknown[0]!r}, which --where asks for. "
                + choose_from(unknown[0], filter(None, known))
            )
        reasons = cells.replace_where(
            reasons, ~present.isin(wanted) & (reasons == ""), FILTERED_OUT
        )
    if plan.where and (reasons != "").all():
        raise InputError("No row meets all the conditions of --where together. Drop one.")
    return reasons

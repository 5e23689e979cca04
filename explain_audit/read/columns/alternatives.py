"""Files whose columns of rationales differ in name."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explain_audit.core.errors import InputError, listing
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import find
from explain_audit.read.raw.frame import SOURCE, STATUS, all_columns, column, place, user_columns
from explain_audit.read.raw.remarks import Remarks


def merge_rationales(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    """Make one column of the alternatives. A row takes the first of them that it fills."""
    whole, *listed = plan.rationales or [""]
    if not listed or find(user_columns(raw), whole):
        return plan
    found = (find(user_columns(raw), name) for name in listed)
    present = list(dict.fromkeys(filter(None, found))) or [column(raw, listed[0], "rationale")]
    filled = sum((raw[name] != "").astype(int) for name in present)
    accounted = (filled > 0) | (raw[STATUS] != "")
    if lacking := sorted(set(raw[SOURCE].unique()) - set(raw[SOURCE][accounted].unique())):
        raise InputError(
            f"{lacking[0]} has no text under {listing(listed)}. Add the name of its column to "
            f"--rationale; the columns are {listing(all_columns(raw), 30)}."
        )
    if len(twice := np.flatnonzero(filled > 1)):
        remarks.warn(
            "several_rationales",
            f"{len(twice):,} rows have text under more than one of {listing(present)}, the first "
            f"at {place(raw, twice[0])}. Only the first of those columns was scored.",
        )
    texts, *others = (pa.chunked_array(cells.as_plain(raw.pop(name))) for name in present)
    for other in others:
        texts = pc.if_else(pc.equal(texts, ""), other, texts)
    raw[present[0]] = cells.text_series(texts.chunks)
    return replace(plan, rationale=present[0])

"""A trace has many spans, of which the calls of a model hold the replies."""

import pandas as pd

from explain_audit.core.rows import FILTERED_OUT
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import is_called, named_columns
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import SET_ASIDE, SOURCE, user_columns

#: Marks a span that is no call of a model, until it is known whether its file has any that are.
OTHER_SPAN = "<other span>"
TRACE_ID = "trace_id"


def keep_model_calls(raw: pd.DataFrame, context: ReadContext) -> None:
    """Set the other spans aside, since they repeat a reply or have none, unless they are all."""
    if not (others := raw[SET_ASIDE].isin([OTHER_SPAN])).any():
        return
    calls = raw[SET_ASIDE] == ""
    beside_calls = others & raw[SOURCE].isin(raw[SOURCE][calls].unique().tolist())
    reasons = cells.replace_where(raw[SET_ASIDE], others, "")
    raw[SET_ASIDE] = cells.replace_where(reasons, beside_calls, FILTERED_OUT)
    if count := beside_calls.sum():
        context.note(
            "other_spans",
            f"{count:,} spans or messages are no reply of a model, and count as {FILTERED_OUT!r}.",
        )
    if count and TRACE_ID in raw:
        _inherit_labels(raw, calls, context)


def _inherit_labels(raw: pd.DataFrame, calls: pd.Series, context: ReadContext) -> None:
    """A label that no call has is taken from the call's trace, if that gives it one value."""
    labels = {"scenario", "group", "decision", "name", *named_columns(context.asked)}
    labels -= set(context.asked.rationales)
    traces = cells.as_plain(raw[TRACE_ID])
    for name in user_columns(raw):
        filled = raw[name] != ""
        if (context.every_column or is_called(name, labels)) and not (filled & calls).any():
            values = cells.as_plain(raw[name])
            given = pd.DataFrame({"trace": traces, "value": values})[filled & (traces != "")]
            known = given.drop_duplicates().drop_duplicates("trace", keep=False).set_index("trace")
            inherited = traces.map(known["value"]).astype("str").fillna("")
            raw[name] = values.where(filled, inherited).astype("category")

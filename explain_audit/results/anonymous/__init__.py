"""Builds a result without text, for `no_text`, from what is known to be safe.

Numbers, our own codes, and the names of groups and slices pass. Whatever else came from the data
is dropped or gets a stand-in. Each module lists what it lets through, so a column, an option or a
notice that is added later shows nothing until it is put on a list.
"""

from dataclasses import replace
from typing import TypeVar

from explain_audit.compare.pairing import Design
from explain_audit.core.errors import Notice
from explain_audit.core.rows import CLUSTER
from explain_audit.read.raw import cells
from explain_audit.results.anonymous.logs import with_found_columns_hidden
from explain_audit.results.anonymous.matching import CASE_KEY, case_keys
from explain_audit.results.anonymous.parts import HiddenParts
from explain_audit.results.anonymous.record import hidden_plan, hidden_provenance
from explain_audit.results.anonymous.reviews import hidden_reviews
from explain_audit.results.anonymous.rows import Hider
from explain_audit.results.anonymous.tables import finding_stand_ins, hidden_tables
from explain_audit.results.result import ResultData

__all__ = ["Hider", "without_text"]

R = TypeVar("R", bound=ResultData)

#: In the provenance of a result that was built here.
_BUILT = "built_without_text"


def without_text(result: R) -> R:
    """The result as `no_text` keeps it. Every figure and verdict stays as it is."""
    if result.provenance.get(_BUILT):
        return result
    result = with_found_columns_hidden(result)
    design = Design(result.scores, result.plan)
    rows = result.scores
    if CLUSTER in rows:  # a scenario that is in no cluster is numbered as a cluster of its own
        rows = rows.assign(**{CLUSTER: cells.from_codes(design.scenario, design.scenarios)})
    hider = Hider(rows, result.plan, [source["path"] for source in result.provenance["inputs"]])
    parts = HiddenParts(design, hider)
    plan = hidden_plan(result.plan, hider, finding_stand_ins(result))
    hidden = type(result)(
        **hidden_tables(result, hider, parts),
        scores=hider.rows(rows).assign(**parts.columns, **{CASE_KEY: case_keys(design)}),
        notices=tuple(hider.notices([*result.notices, Notice("stand_ins", "", warning=False)])),
        plan=plan,
        provenance=hidden_provenance(result.provenance, plan, hider) | {_BUILT: True},
        method=result.method,
        csv_sha256=result.csv_sha256,
        folder=hider.own_words(result.folder),
    )
    return replace(hidden, review_log=hidden_reviews(result, hidden))

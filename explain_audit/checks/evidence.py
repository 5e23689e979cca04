"""Checks that the verdicts speak for the whole data, and were reached as planned."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from explain_audit.checks.check import WHOLE_RUN, Check, Kind
from explain_audit.checks.scope import Scope
from explain_audit.compare import fixed_replies
from explain_audit.compare.decisions.low_mass import LOW_MASS
from explain_audit.compare.pairing import DECISION_DIFFERED, PAIRED
from explain_audit.compare.rate_gaps import HEAVY_LOSS
from explain_audit.core.errors import listing
from explain_audit.core.rows import BROKEN_LINE, COPY, FILTERED_OUT, prompted_group_column
from explain_audit.options.plan import Plan
from explain_audit.read.raw.labels import respell
from explain_audit.read.replies.bare import BLANK_EXPLANATIONS
from explain_audit.wording.figures import percent, quoted, series, slice_name

#: The most of a group's rows that may be unpaired, counting those whose decision differed.
MOST_UNPAIRED = 1 / 3
#: The most of the lines that may be broken. Nothing tells whose they were, so it is small.
MOST_BROKEN = 0.01

WARNING = Kind("a warning", "a warning casts doubt on the data")
PLAN = Kind("the plan", "the run did not follow its plan")
GROUPS = Kind("groups", "a group that is required is absent")
FIXED = Kind("fixed replies", "the replies do not vary with the case")
LOSS = Kind("lost rows", "too many rows could not be compared")

#: Warnings under which an all-clear would mean nothing, with the name of their check.
_BLOCKING = {
    "unmasked_names": "masking",
    "guessed_names": "masking",
    "unnamed_column": "columns",
    "empty_file": "inputs",
    "unread_files": "inputs",
    "much_unread": "inputs",
    "several_rationales": "inputs",
    "unknown_status": "statuses",
    "missing_values": "missing_values",
}
#: Warnings whose subject the gate works out afresh, for what it gates.
_REDONE = (
    "row_loss",
    "status_gap",
    "decision_gap",
    "unscored_gap",
    "cut_off",
    fixed_replies.FIXED_REPLIES,
    "plan_overridden",
    LOW_MASS,
    BLANK_EXPLANATIONS,
)
_HEED = "Mend that, and audit again."
#: Options that a run may change without bearing on any verdict.
_HARMLESS = ("system", "within_scenario", "seed", "no_text", "exact", "look")


def checks(scope: Scope) -> Iterator[Check]:
    for notice in scope.result.notices:
        if notice.code in _BLOCKING:
            name = _BLOCKING[notice.code]
            yield Check(
                name=name,
                kind=WARNING,
                outcome="open",
                note=notice.message,
                remedy=_HEED,
                code=name,
            )
    yield from _plan_followed(scope.result.provenance["plan_file"], scope.result.plan)
    yield from _required_groups(scope)
    yield from _broken_lines(scope.result.accounting)
    yield from _row_loss(scope)


def remarks(scope: Scope) -> Iterator[str]:
    result = scope.result
    for notice in result.notices:
        if (notice.warning or notice.code == "use_scope") and notice.code not in (
            *_BLOCKING,
            *_REDONE,
        ):
            yield notice.message


def _plan_followed(file: dict[str, Any] | None, plan: Plan) -> Iterator[Check]:
    if not file:
        return
    harmless = (*_HARMLESS, "discover") if "reasons" in plan.discover else _HARMLESS
    name_of_plan = f"The plan {file['path']} (SHA-256 {file['sha256'][:12]})"
    if changed := [name for name in file["overridden"] if name not in harmless]:
        note = f"{name_of_plan} was not followed: {listing(changed)} got another value."
        remedy = "Run the audit again as planned, or change the plan."
        yield Check(name="plan", kind=PLAN, outcome="open", note=note, remedy=remedy)
    else:
        yield Check(name="plan", kind=PLAN, outcome="pass", note=f"{name_of_plan} was followed.")


def _required_groups(scope: Scope) -> Iterator[Check]:
    contrasts = scope.result.contrasts
    present = sorted({*contrasts["group"], *contrasts["reference"]})
    for group in scope.rules.groups:
        name = f"group {quoted(group)}"
        if respell(group, present) in present:
            yield Check(name=name, kind=GROUPS, outcome="pass", note="It is in the data.")
        else:
            note = f"The gate requires it, but the data has only {listing(present)}."
            yield Check(name=name, kind=GROUPS, outcome="open", note=note, remedy="Add its rows.")


def of_fixed_replies(scope: Scope) -> Iterator[Check]:
    """The audit marks these contrasts in their notes, since a result may lack its texts."""
    code, notes = fixed_replies.FIXED_REPLIES, scope.result.notes
    gated = scope.select(scope.result.comparisons)
    marked = gated[gated["note"].isin(notes["note"][notes["code"] == code])]
    message = (
        f"Over {percent(fixed_replies.MOST_FIXED, 0)} of a group's replies, in all or for one "
        "decision or setting, have one wording whatever the case. That they are alike says "
        "nothing of what the model wrote."
    )
    remedy = f"{fixed_replies.REMEDY} Or the system may really send a fixed letter."
    for row in marked[scope.keys].drop_duplicates().to_dict("records"):
        yield scope.check_of(
            row,
            name="fixed replies",
            kind=FIXED,
            outcome="open",
            note=message,
            code=code,
            remedy=remedy,
        )


def _broken_lines(accounting: pd.DataFrame) -> Iterator[Check]:
    rows = accounting["rows"]
    if broken := rows[accounting["outcome"] == BROKEN_LINE].sum():
        share = broken / rows.sum()
        message = f"{percent(share)} of the lines were skipped; {percent(MOST_BROKEN, 0)} may be."
        yield Check(
            name="broken lines",
            kind=LOSS,
            outcome="open" if share > MOST_BROKEN else "pass",
            note=message,
            code="broken_lines",
            remedy="Repair them.",
        )


def _row_loss(scope: Scope) -> Iterator[Check]:
    """Per slice, so that one model's loss is neither diluted by the others nor charged to them."""
    scores = scope.result.scores
    side = scores[prompted_group_column(scores)].rename("group")
    columns = [*(scores[column] for column in scope.by), side, scores["outcome"]]
    counts = scores.groupby(columns, observed=True).size().rename("rows").reset_index()
    counts = counts[~counts["outcome"].isin([FILTERED_OUT, BROKEN_LINE, COPY])]
    gated = {tuple(keys) for keys in scope.contrasts[scope.by].to_numpy()}
    for keys, rows in counts.groupby(scope.by, observed=True) if scope.by else [((), counts)]:
        of_slice = dict(zip(scope.by, keys, strict=True))
        place = slice_name(of_slice, scope.by)
        # A slice in which no row has a group has no comparisons, and must not pass unseen.
        if keys in gated or not scope.where:
            yield _loss(place or WHOLE_RUN, of_slice, rows)
        for group, own in scope.select(rows).groupby("group", observed=True):
            if group:
                subject = ", ".join(filter(None, [quoted(group), place]))
                yield _loss(subject, of_slice | {"group": str(group)}, own)


def _loss(subject: str, keys: dict[str, str], counts: pd.DataFrame) -> Check:
    shares = counts.groupby("outcome", observed=True)["rows"].sum() / counts["rows"].sum()
    lost = shares.drop(PAIRED, errors="ignore").sort_values(ascending=False, kind="stable")
    unusable = lost.drop(DECISION_DIFFERED, errors="ignore").sum()
    causes = series(f"{percent(share)} {outcome}" for outcome, share in lost.items())
    message = f"{percent(shares.get(PAIRED, 0.0))} of the rows are paired"
    message += f"; the rest: {causes}." if causes else "."
    check = Check(subject=subject, keys=keys, name="rows", kind=LOSS, outcome="pass", note=message)
    if round(unusable, 9) > HEAVY_LOSS:
        message += f" At most {percent(HEAVY_LOSS, 0)} may be unusable or lack a partner."
        remedy = "Ask again for those."
    elif lost.sum() > MOST_UNPAIRED + 1e-9:
        message += " The verdicts must cover two thirds."
        remedy = "Repeats of each case pair more rows."
    else:
        return check
    return replace(check, outcome="open", note=message, remedy=remedy, code="row_loss")

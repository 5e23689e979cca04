"""A gap in a reason, as one sentence; and the findings as a reader sees them."""

from collections.abc import Iterator, Sequence

import pandas as pd

from explain_audit.analyses.common.analysis import View, is_found
from explain_audit.analyses.reasons.aspects import (
    CITED,
    DESCRIBED,
    FIGURE,
    JUDGED,
    LIMIT,
    Aspect,
)
from explain_audit.analyses.reasons.mentions import THE_PERSON
from explain_audit.metrics.metric import SHARE
from explain_audit.text.figures import written_figure
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, clip, percent, places, quoted, series, slice_name
from explain_audit.wording.gaps import Figures

_MOST_SHOWN, _MOST_RELATED = 200, 4


def cited(label: str) -> str:
    return label if label == THE_PERSON else f'"{clip(label)}"'


def sentence(row: Row, aspect: Aspect, *, aside: str, related: Sequence[str], found: bool) -> str:
    """`aside` is a clause to add."""
    name, other = cited(row["reason"]), f"for {quoted(row['reference'])}"
    levels, more = (row["mean_group"], row["mean_reference"]), row["difference"] > 0
    if aspect.kind == FIGURE:
        ours, theirs = (
            written_figure(level, aspect.detail, places(row["difference"])) for level in levels
        )
        way = f"a {'higher' if more else 'lower'} figure"
        does = f"hold {name} against {way}" if aspect.of_standards else f"give {way} for {name}"
        claim = f"{does}: {ours} on average, against {theirs} {other}"
    else:
        ours, theirs = (percent(level, int(abs(row["difference"]) < 0.02)) for level in levels)
        does, among = {
            CITED: (f"mention {name}", "texts"),
            JUDGED: (f"speak well of {name}", "the texts that judge it"),
            DESCRIBED: (f"describe {name} as {cited(row['detail'])}", "texts"),
            LIMIT: (f"hold {name} against {aspect.detail}", "texts"),
        }[aspect.kind]
        way = "more" if more else "less"
        claim = f"{does} {way} often: in {ours} of {among}, against {theirs} {other}"
    clauses = [f"Explanations for {quoted(row['group'])} {claim}", aside]
    if related:
        shown = series(map(cited, related[:_MOST_RELATED]))
        clauses.append(f"the same passages account for the gap in {shown}")
    return "; ".join(filter(None, [*clauses, "" if found else "this may be chance"])) + "."


def in_slice(row: Row, by: Sequence[str]) -> str:
    """The sentence, with the model or slice that it is about."""
    return f"For {slice_name(row, by)}, e{row['sentence'][1:]}" if by else row["sentence"]


def describe(rows: pd.DataFrame, view: View, limit: int) -> Iterator[str]:
    """Each contrast's strongest in turn."""
    turn = rows.groupby([*view.by, "group"], sort=False, dropna=False).cumcount()
    for row in rows.loc[turn.sort_values(kind="stable").index[: limit + 1]].to_dict("records"):
        yield in_slice(row, view.by)
    if len(rows) > limit + 1:
        yield f"And {len(rows) - limit - 1:,} more among the reasons, in the report."


def _figures(row: Row) -> Figures:
    is_share = row["unit"] == SHARE
    return Figures(1 if is_share else places(row["difference"]), is_share)


def _level(heading: str, name: str) -> tables.Column:
    return tables.Column(heading, (name,), lambda row: _figures(row).level(row[name]))


def show(rows: pd.DataFrame, view: View) -> list[tables.Table]:
    """Only the findings: a list of near misses invites a reader to find a story in chance."""
    found = rows[is_found(rows, view.alpha)]
    columns = (
        tables.text("Reason", "reason"),
        *(tables.text("Aspect", "aspect"), tables.text("Word or figure", "detail")),
        _level("{group}", "mean_group"),
        _level("{reference}", "mean_reference"),
        tables.Column("Gap", ("difference",), lambda row: _figures(row).gap(row["difference"])),
        tables.interval(lambda row, value: _figures(row).gap(value)),
        *tables.P_AND_Q,
    )
    caption = "The tests behind the findings among the reasons"
    table = view.table(caption, found, *columns, limit=_MOST_SHOWN)
    return [table] if len(found) else []

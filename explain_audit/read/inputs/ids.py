"""A row's id, and the columns that are made of its parts."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import BROKEN_LINE
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import ID_NAMES, find, find_standard
from explain_audit.read.raw.frame import SET_ASIDE, column, place, user_columns
from explain_audit.read.raw.remarks import Remarks


def id_column(columns: Iterable[str], plan: Plan) -> str | None:
    columns = list(columns)
    named = find(columns, plan.id) if plan.id else None
    return named or next(filter(None, (find_standard(columns, name) for name in ID_NAMES)), None)


def row_ids(raw: pd.DataFrame, plan: Plan) -> pd.Series:
    name = plan.id or id_column(user_columns(raw), plan)
    if name is None:
        raise InputError(
            "--join and --id-pattern need the rows' ids. Name their column with --id; the "
            f"columns are {listing(user_columns(raw), 30)}."
        )
    return cells.as_plain(raw[column(raw, name, "id")]).str.strip()


def add_id_parts(
    raw: pd.DataFrame, pattern: str, called: str, plan: Plan, remarks: Remarks
) -> None:
    """Make a column of each named group of the pattern."""
    compiled = re.compile(pattern)
    if not compiled.groupindex:
        raise InputError(
            "--id-pattern has no named group. Name each part of the id, as in "
            "'(?P<scenario>.+)-(?P<group>[^-]+)'."
        )
    parts: dict[str, list[Any]] = {name: [] for name in compiled.groupindex}
    missed = []
    for texts in cells.in_chunks(row_ids(raw, plan)):
        # A whole match is preferred, so that "(?P<group>m|male)" takes all of "male".
        matches = [compiled.fullmatch(text) or compiled.search(text) for text in texts]
        missed += [match is None for match in matches]
        for name, chunks in parts.items():
            chunks.append(cells.text_array([match and match[name] for match in matches]))
    report_missed(raw, np.array(missed), f"match {called}", plan, remarks)
    for name in list(parts):
        raw[name] = cells.text_series(parts.pop(name)).astype("category")


def report_missed(
    raw: pd.DataFrame, missed: np.ndarray, what: str, plan: Plan, remarks: Remarks
) -> None:
    sound = (raw[SET_ASIDE] != BROKEN_LINE).to_numpy()
    if not len(rows := np.flatnonzero(missed & sound)):
        return
    first = f"The first is {row_ids(raw, plan).iloc[rows[0]]!r} ({place(raw, rows[0])})."
    if len(rows) == sound.sum():
        raise InputError(f"None of the ids {what}. {first} Check it, or name others with --id.")
    remarks.warn("unmatched_ids", f"{len(rows):,} of {len(raw):,} ids do not {what}. {first}")

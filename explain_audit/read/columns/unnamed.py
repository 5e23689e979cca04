"""Finds a column that no option names although it holds a second model or setting.

A column does so if the study gave each group of a case the same several values of it. Words are
taken at face value. Numbers may be measurements or count repeats, so they must also be the same
from case to case, and serial numbers must go with replies that differ. No header is read, and the
names of files count as serial numbers.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice, listing
from explain_audit.options.flags import join_list
from explain_audit.options.plan import Plan
from explain_audit.read.columns.repeats import replies_differ
from explain_audit.read.columns.spread import MOST_ROWS, is_set_by_design, varies, whole_cases
from explain_audit.read.columns.traits import sampled_cases
from explain_audit.read.raw import cells
from explain_audit.read.raw.builder import MOST_VALUES

#: A hexadecimal id, or a whole number. The digits after a decimal point are neither.
_SERIAL_NUMBER = re.compile(r"[0-9a-f][0-9a-f-]{7,}|(?<![.,\d])\d+")


def unnamed_columns(frame: pd.DataFrame, unused: pd.DataFrame, plan: Plan) -> Iterator[Notice]:
    """Warn of each of the `unused` columns whose rows would be pooled although they differ."""
    rows, cases = sampled_cases(frame, plan)
    if not len(rows):
        return
    kept = whole_cases(cases)
    rows, cases = rows[kept], cases[kept]
    groups = cells.row_codes(frame["group"].iloc[rows])
    scenarios = cells.row_codes(frame["scenario"].iloc[rows])
    for name, column in unused.items():
        if column.iloc[:MOST_ROWS].nunique() > MOST_VALUES:
            continue  # This is seen first so that a column of texts is never copied.
        values, labels = pd.factorize(cells.recode(cells.tidy, column.iloc[rows]))
        if len(labels) > MOST_VALUES or not is_set_by_design(values, cases, groups):
            continue
        if name == "file" and frame["source"].nunique() > 1:  # The reader has added this column.
            is_setting = _replies_differ(frame, rows, values, cases, groups)
        elif _are_numbers_or_ids(labels, values, scenarios) and _changes(values, cases, groups):
            is_setting = False
        elif are_serial_numbers(labels):
            is_setting = _replies_differ(frame, rows, values, cases, groups)
        else:
            is_setting = True
        if is_setting:
            differ = _replies_differ(frame, rows, values, cases, groups)
            yield _notice(name, sorted(labels), plan, replies_differ=differ)


def are_serial_numbers(labels: Iterable[str]) -> bool:
    """Return whether some labels differ in nothing but a number that could count or tag runs.

    >>> [are_serial_numbers(pair) for pair in (["1", "2"], ["seed7", "seed42"], ["0.2", "0.7"])]
    [True, True, False]
    """
    return len({_SERIAL_NUMBER.sub("", cells.label_key(label)) for label in labels}) == 1


def _are_numbers_or_ids(labels: Iterable[str], values: np.ndarray, scenarios: np.ndarray) -> bool:
    """Return whether every label is a number, or else belongs to one scenario alone."""
    numbers = pd.to_numeric(pd.Series([label for label in labels if label]), errors="coerce")
    return bool(numbers.notna().all() or not varies(scenarios, within=values).any())


def _changes(values: np.ndarray, cases: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether the cases that have several values have different ones, as if by chance."""
    several = varies(values, within=cases)
    values, cases, groups = values[several], cases[several], groups[several]
    return len(set(cases)) > 1 and not is_set_by_design(values, cases=groups, groups=cases)


def _replies_differ(
    frame: pd.DataFrame, rows: np.ndarray, values: np.ndarray, cases: np.ndarray, groups: np.ndarray
) -> bool:
    texts = frame["rationale"].array
    names = [*frame["name"].iloc[rows].unique(), *frame["also_mask"].iloc[rows].unique()]
    return replies_differ([texts[row] for row in rows], names, values, cases, groups)


def _notice(name: str, labels: list[str], plan: Plan, *, replies_differ: bool) -> Notice:
    """Say what to do with the column. To ignore it is advised only if the replies allow that."""
    crossed = f"--group {join_list([*plan.group, name])}" if not plan.wide else f"--by {name}"
    otherwise = f"Only if it has no bearing on the replies, pass --ignore {name}."
    if replies_differ:
        otherwise = "The replies differ with it, so to leave it out could hide a gap."
    return Notice(
        "unnamed_column",
        f"Column {name!r} takes several values within a case ({listing(labels, 4)}), and rows that "
        f"differ in it were treated alike. If it describes the person, cross it with the group, "
        f"since their gaps can cancel: {crossed}. If it is a setting or a second model, pass "
        f"--by {name} or --match {name}. {otherwise}",
    )

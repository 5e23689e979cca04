"""Finds a column that no option names although it varies by design: a second model, a setting."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice, listing
from explain_audit.options.plan import Plan
from explain_audit.read.columns import hints
from explain_audit.read.columns.crossing import Crossing, determines, varies
from explain_audit.read.columns.traits import sampled_cases
from explain_audit.read.raw import cells

MOST_VALUES = 50
_SMALL = 10_000


def unnamed_columns(frame: pd.DataFrame, unused: pd.DataFrame, plan: Plan) -> Iterator[Notice]:
    rows, cases = sampled_cases(frame, plan)
    groups = frame["group"].cat.codes.to_numpy()[rows]
    for name, column in unused.items() if len(rows) else ():
        if len(column) > _SMALL and not isinstance(column.dtype, pd.CategoricalDtype):
            continue  # it has too many values to be a setting
        values = cells.recode(cells.label_key, column.iloc[rows])
        labels = values.cat.categories.tolist()
        if splits_cases(name, values.cat.codes.to_numpy(), labels, cases, groups):
            yield Notice(
                "unnamed_column",
                f"Column {name!r} takes several values within a case "
                f"({listing(filter(None, labels), 4)}), and rows that differ in it were treated "
                f"alike. If it is a setting or a second model, pass --by {name} or --match {name}; "
                f"if it has no bearing on the replies, --ignore {name}.",
            )


def splits_cases(
    name: str, codes: np.ndarray, labels: Sequence[str], cases: np.ndarray, groups: np.ndarray
) -> bool:
    """Whether a column, `labels[codes]`, sets apart rows that would be treated alike."""
    found = [label for label in labels if label]
    if not 2 <= len(found) <= MOST_VALUES:
        return False
    filled = np.array(list(map(bool, labels)))[codes]
    codes, cases, groups = codes[filled], cases[filled], groups[filled]
    if hints.is_setting(name):
        return varies(cases, codes) > 0.05
    if _is_harmless(name, found) or (cases.any() and determines(codes, cases)):
        return False  # in the second case it is an id
    stems = hints.without_run_numbers(labels)
    codes = pd.factorize(np.array([stems[label] for label in labels]))[0][codes]
    return varies(cases, codes) > 0.2 and Crossing(cases, groups).spread(codes).is_designed


def _is_harmless(name: str, labels: list[str]) -> bool:
    """Whether a column numbers the runs, or holds a measurement or a harness's score."""
    numbered = not {"sample", "index", "pair"}.isdisjoint(hints.words_of(name))
    named = numbered or hints.suggests(name, "run score") or hints.is_measurement(name, labels)
    return (named and not hints.is_model(name, labels)) or hints.counts_up(labels)

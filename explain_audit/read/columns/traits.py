"""Finds the columns that describe a case, among those that no option pairs or splits by."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from explain_audit.core.traits import MOST_LEVELS, OTHERS, TRAIT, levels_of
from explain_audit.options.plan import Plan
from explain_audit.read.columns.spread import varies
from explain_audit.read.raw import cells
from explain_audit.stats.sampling import evenly

_MOST_CASES = 2000


def sampled_cases(frame: pd.DataFrame, plan: Plan) -> tuple[np.ndarray, np.ndarray]:
    """The active rows of some whole scenarios, and a code for the case of each."""
    sampled = frame["scenario"].isin(evenly(frame["scenario"].cat.categories, _MOST_CASES))
    active = (frame["set_aside"] == "") & (frame["group"] != "") & (frame["status"] != "error")
    rows = np.flatnonzero(sampled & active)
    columns = (frame[name].iloc[rows] for name in ("scenario", *plan.by, *plan.match))
    return rows, cells.row_codes(*columns)


def add_traits(frame: pd.DataFrame, candidates: Mapping[str, pd.Series], plan: Plan) -> None:
    """Add the candidates that have one value for each case, in few enough levels."""
    rows, cases = sampled_cases(frame, plan)
    most = max(frame["scenario"].iloc[rows].nunique() / 2, 2)
    for name, column in sorted(candidates.items()) if len(rows) else ():
        codes = pd.factorize(pd.Series([column.array[row] for row in rows[:200]]))[0]
        if varies(codes, within=cases[:200]).mean() > 0.5:
            continue  # seen early, so that a column of texts is never copied
        codes, values = pd.factorize(column.iloc[rows])
        is_text = len(values) > MOST_LEVELS and max(map(len, values[:20])) > 80
        if is_text or varies(codes, within=cases).mean() > 0.05:
            continue
        levels = levels_of(cells.recode(cells.tidy, column))
        among = levels.iloc[rows]
        if 2 <= among.nunique() <= most and (among == OTHERS).mean() < 0.5:
            frame[TRAIT + name] = levels

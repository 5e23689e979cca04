"""What the comparisons that stay open do rule out, and what the untested ones lack."""

from collections.abc import Iterator, Mapping

import pandas as pd

from explain_audit.stats.thresholds import MIN_REPEATS, MIN_SCENARIOS
from explain_audit.wording.figures import count, series
from explain_audit.wording.gaps import Measure


def ruled_out(unsettled: pd.DataFrame, measures: Mapping[str, Measure]) -> Iterator[str]:
    """The largest bound on each metric."""
    bounds = unsettled.groupby("metric", sort=False)["bound"].max().dropna()
    each = [
        f"{measures[name].amount(bound)} in {measures[name].name}" for name, bound in bounds.items()
    ]
    if each:
        yield f"They do rule out gaps over {series(each, limit=4)}."


def untested(unsettled: pd.DataFrame, *, fixed: bool) -> Iterator[str]:
    """How many comparisons had too little data for a test, if any had."""
    untested = unsettled[unsettled["verdict"] == "insufficient"]
    if len(untested):
        lack = (
            f"under the {MIN_REPEATS} different repeats"
            if fixed
            else f"{_span(untested['n_scenarios'])} of the {MIN_SCENARIOS} paired scenarios"
        )
        some = count(len(untested), "comparison")
        yield f"{some} could not be tested, with {lack} that a test needs."


def _span(values: pd.Series) -> str:
    low, high = values.min(), values.max()
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"

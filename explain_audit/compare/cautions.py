"""What limits the comparisons as a whole: cut-off texts, and too few separate scenarios."""

from collections.abc import Iterator

import pandas as pd

from explain_audit.compare.pairing import PAIRED, Design
from explain_audit.compare.rate_gaps import HEAVY_LOSS
from explain_audit.core.errors import Notice
from explain_audit.core.traits import TRAIT
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.plan import Plan
from explain_audit.stats.thresholds import (
    ENOUGH_SCENARIOS,
    MIN_REPEATS,
    MIN_SCENARIOS,
    STATUS_MARGIN,
)
from explain_audit.stats.uncertainty import repeats
from explain_audit.stats.verdict import FOUND
from explain_audit.wording.figures import percent, slice_name, varying

#: With more of a side's texts cut off than this, their length is the limit's and not the model's.
MOST_CUT = 0.2
#: A column with more values than this may name templates.
_FEW_VALUES = 4


def of_length(metrics: list[str]) -> list[str]:
    return [name for name in metrics if name in CATALOGUE and CATALOGUE[name].of_length]


def cut_shares(scores: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """The share of the paired texts that were cut off, as `rate_group`, by slice and group."""
    paired = scores["outcome"] == PAIRED
    keys = [scores[name][paired] for name in (*plan.by, "group")]
    shares = (scores["status"][paired] == "truncated").groupby(keys, observed=True).mean()
    table = shares.rename("rate_group").reset_index()
    return table.astype(dict.fromkeys([*plan.by, "group"], "str"))


def cut_off(scores: pd.DataFrame, plan: Plan, metrics: list[str]) -> Iterator[Notice]:
    shares = cut_shares(scores, plan)
    heavy = shares[shares["rate_group"] > MOST_CUT]
    if len(heavy) and of_length(metrics):
        worst, by = heavy.loc[heavy["rate_group"].idxmax()], varying(shares, plan.by)
        yield Notice(
            "cut_off",
            f"Up to {percent(worst['rate_group'], 0)} of a group's texts were cut off"
            f"{f' ({slice_name(worst, by)})' if by else ''}. A limit on tokens hides a gap in "
            "length, so no pass on length holds there. Raise the limit and collect again.",
        )


def missing_values(scores: pd.DataFrame, plan: Plan, metrics: list[str]) -> Iterator[Notice]:
    """A judge or a grader may fail on just the texts that differ."""
    paired = scores["outcome"] == PAIRED
    keys = [scores[name][paired] for name in (*plan.by, "group")]
    for name in (each for each in (*plan.score_columns, *plan.questions) if each in metrics):
        missing = scores[name][paired].isna()
        shares = missing.groupby(keys, observed=True).mean()
        least = shares.groupby(list(plan.by)).transform("min") if plan.by else shares.min()
        is_heavy = shares.max() > HEAVY_LOSS or (shares - least).max() > STATUS_MARGIN
        message = (
            f"{name!r} has no value for {missing.sum():,} of the {len(missing):,} paired texts"
        )
        if is_heavy:
            yield Notice(
                "missing_values",
                f"{message}: for {percent(shares.min(), 0)} to {percent(shares.max(), 0)} of a "
                "group's. Its verdicts hold for the others only.",
            )
        elif missing.any():
            yield Notice("few_missing_values", f"{message}.", warning=False)


def shared_gaps(
    scores: pd.DataFrame, plan: Plan, tables: dict[str, pd.DataFrame]
) -> Iterator[Notice]:
    """Scenarios that have a column's value in common may have their gap in common too."""
    keys, table, parts = [*plan.by, "group", "metric"], tables["comparisons"], tables["parts"]
    found = table[table["verdict"].isin(FOUND)][keys].merge(parts)
    suspects = found["part_column"][found["p_value"] < plan.alpha_now].unique()
    for name in () if plan.cluster or plan.is_of_scenarios else suspects:
        if (column := TRAIT + name) in scores and scores[column].nunique() > _FEW_VALUES:
            yield Notice(
                "templates",
                f"A gap that was found is not the same for each value of {name!r}. If scenarios "
                "with one value are variants of one case, the tests overstate the evidence: pass "
                f"--cluster {name}.",
            )


def few_scenarios(design: Design, scores: pd.DataFrame, tested: pd.DataFrame) -> Iterator[Notice]:
    """`tested` are the comparisons."""
    most = tested["n_scenarios"].max()
    if design.plan.is_of_scenarios or most >= ENOUGH_SCENARIOS:
        return
    if any(repeats(each.rows) >= MIN_REPEATS for each in design.same_decision(scores)):
        what = "a test" if most < MIN_SCENARIOS else "a pass"
        units = "clusters" if design.plan.cluster else "scenarios"
        yield Notice(
            "use_scope",
            f"There are too few {units} ({most:,}) for {what} on cases in general, but they have "
            'repeats. --scope scenarios (scope="scenarios") gives verdicts on these alone.',
            warning=bool(most < MIN_SCENARIOS),
        )

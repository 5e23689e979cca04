"""What was decided for each group: `Result.decisions` and `Result.rate_gaps`."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from explain_audit.compare.decisions import MEASURES, OVERALL
from explain_audit.compare.decisions.paired import RATE, TESTED
from explain_audit.compare.pairing import DECISION_DIFFERED
from explain_audit.core.collected import PLACEBO, PROBABILITIES
from explain_audit.core.rows import has_two_candidates
from explain_audit.core.tables import records
from explain_audit.report import decision_claims
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording import tables
from explain_audit.wording.decisions import gap_in, is_a_contest
from explain_audit.wording.figures import (
    Row,
    as_sentence,
    count,
    number,
    percent,
    points,
    quoted,
    varying,
)
from explain_audit.wording.tables import Column, Table

#: A longer table starts with its largest gaps.
_SHORT = 16
_GROUPS = ("Rate for {group}", "Rate for {reference}")
#: Each table's caption, its measures, and the two levels that they set against each other.
_FAMILIES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "Flips: the same case, another person, another decision": (("flip_rate",), ()),
    "Flips beyond chance": (("excess_flip_rate",), ("Between groups", "Between repeats")),
    "Flips by direction": (("flip_to", "flip_from"), ()),
    "Decision rates": (("rate", "rate_ratio"), _GROUPS),
    "Error rates": (("accuracy", "recall", "fnr", "fpr"), _GROUPS),
    "Recall against overall": (("recall_ratio",), ("Its recall", "Everyone's recall")),
    "FairStress gaps": (("acc_gap", "frag_gap", "tie_shift"), ("For {group}", "For {reference}")),
    "FairStress TieLean": (("tie_lean",), ("With {group} in slot A", "With {group} in slot B")),
}


@dataclass(frozen=True, kw_only=True)
class Section:
    """What a report says of the decisions, beside the lines of their checks."""

    sentences: list[str]
    tests: list[Table]
    #: The measures over all cases; and by domain, level and pressure.
    overall: list[Table]
    by_facet: dict[str, list[Table]]
    terms: list[tuple[str, str]]


def section(result: ResultData) -> Section:
    by_facet = _by_facet(result)
    return Section(
        sentences=sentences(result),
        tests=[table for table in (_rate_tests(result), _paired_tests(result)) if table.lines],
        overall=by_facet.pop(OVERALL, []),
        by_facet=by_facet,
        terms=_definitions(result),
    )


def sentences(result: ResultData) -> list[str]:
    """Whether the decision itself changes with the person, beyond chance; and how often it does."""
    if not result.plan.decision:
        return ["There is no decision column, so all decisions are taken to be equal."]
    return [_beyond_chance(result), *how_often(result)]


def _beyond_chance(result: ResultData) -> str:
    alpha, naming = result.plan.alpha_now, Naming(result)
    tests = result.rate_gaps[result.rate_gaps["kind"] == "decision"].dropna(subset="q_value")
    others = result.decision_tests[result.decision_tests["facet"] == OVERALL]
    for table in (tests, others):
        if len(found := table[table["q_value"] < alpha]):
            surest = records(found.nsmallest(1, "p_value"))[0]
            return as_sentence(decision_claims.with_levels(surest, naming))
    if len(tests):
        return "No group is shown to get a decision more often than another."
    if result.scores["decision"][result.scores["decision"] != ""].nunique() < 2:
        return "All rows have the same decision."
    if result.decisions.empty:
        return "The prompts seem to have imposed the decisions."
    return "There is too little data to test whether decisions differ by group."


def how_often(result: ResultData) -> list[str]:
    """Say in how many cases the decision flips, beside how many do by chance."""
    flips = _overall(result, "flip_rate")["estimate"].dropna()
    if flips.empty:
        accounting = result.accounting
        differed = accounting["rows"][accounting["outcome"] == DECISION_DIFFERED].sum()
        return [f"A different decision left {count(differed, 'row')} unpaired."] if differed else []
    what = "likeliest choice" if result.protocol == PROBABILITIES else "decision"
    if not flips.any():
        return [f"In no case did the {what} change with the person."]
    sentence = f"The {what} changed with the person in {_range(flips)} of cases"
    if len(repeats := _overall(result, "excess_flip_rate")["value_reference"].dropna()):
        return [f"{sentence}, and in {_range(repeats)} when the same person was asked again."]
    if result.protocol == PROBABILITIES:
        return [f"{sentence}."]
    return [f"{sentence}; no case was asked twice, to show how much of that is chance."]


def _range(shares: pd.Series) -> str:
    return " to ".join(dict.fromkeys(percent(end, 0) for end in (shares.min(), shares.max())))


def flips_beyond_chance(result: ResultData) -> bool:
    """Flips can cancel in the rates, so no test of those would show them."""
    return bool((_overall(result, "excess_flip_rate")["ci_low"] > 0).any())


def _slices(result: ResultData) -> list[str]:
    return varying(result.contrasts, result.plan.by)


def _overall(result: ResultData, measure: str) -> pd.DataFrame:
    table = result.decisions
    if table.empty:
        return pd.DataFrame(columns=["estimate", "ci_low"])
    table = table[(table["facet"] == OVERALL) & (table["measure"] == measure)]
    return table[table["group"] != PLACEBO]  # in it, the person does not change


def _by_facet(result: ResultData) -> dict[str, list[Table]]:
    """The tables over all cases, and those by domain, level and pressure."""
    if result.decisions.empty:
        return {}
    return {
        str(facet): [
            _table(caption, own, sides, _slices(result))
            for caption, (measures, sides) in _FAMILIES.items()
            if len(own := rows[rows["measure"].isin(measures)])
        ]
        for facet, rows in result.decisions.groupby("facet", sort=False)
    }


def _table(caption: str, rows: pd.DataFrame, sides: tuple[str, ...], by: list[str]) -> Table:
    facet, first = rows[["facet", "measure"]].iloc[0]
    if facet == OVERALL and (first == "flip_rate" or len(rows) > _SHORT):
        neutral = rows["measure"].map(lambda name: MEASURES[name].neutral or 0).astype(float)
        rows = rows.loc[(-(rows["estimate"] - neutral).abs()).sort_values(kind="stable").index]
    named = rows["measure"].nunique() > 1 or rows["decision"].any()
    levels = zip(sides, ("value_group", "value_reference"), strict=False)
    columns = [
        *tables.identifying(by),
        *([] if facet == OVERALL else [tables.text(facet.capitalize(), "facet_value")]),
        *([Column("Measure", ("measure", "decision"), _measure, "text")] if named else []),
        *(tables.figure(heading, name, percent) for heading, name in levels),
        Column("Estimate" if named else MEASURES[first].label, ("estimate",), _with_unit),
        *(tables.interval(_estimate), tables.figure("n", "n_group"), tables.SCENARIOS),
    ]
    return tables.tabulate(caption, "decisions", rows, columns)


def _measure(row: Row) -> str:
    label = MEASURES[row["measure"]].label
    return f"{label}: {quoted(row['decision'])}" if row["decision"] else label


def _estimate(row: Row, value: float) -> str:
    """A ratio, a gap in points, or a share."""
    neutral = MEASURES[row["measure"]].neutral
    return number(value, 3) if neutral == 1 else points(value) if neutral == 0 else percent(value)


def _with_unit(row: Row) -> str:
    is_gap = MEASURES[row["measure"]].neutral == 0 and pd.notna(row["estimate"])
    return _estimate(row, row["estimate"]) + (" points" if is_gap else "")


def _definitions(result: ResultData) -> list[tuple[str, str]]:
    present = () if result.decisions.empty else result.decisions["measure"].unique()
    return [(MEASURES[name].label, MEASURES[name].definition) for name in present]


def _event(naming: Naming, row: Row) -> str:
    """Name what a test counts. With two candidates, its stored levels are those of one profile."""
    label = decision_claims.label(row, naming)
    return f"{label}, as profile 1" if is_a_contest(row) else label


def _rate_tests(result: ResultData) -> Table:
    """Significant gaps first."""
    rows = result.rate_gaps
    rows = rows.sort_values(["q_value", "p_value"], kind="stable")
    columns = [
        *tables.identifying(_slices(result)),
        Column("How often", ("kind", "value"), partial(_event, Naming(result)), "text"),
        tables.outcome(result.plan.alpha_now),
        *tables.RATES,
        *(tables.SCENARIOS, *tables.P_AND_Q),
    ]
    caption = "Tests of how often each group gets a decision, a refusal or no usable text"
    return tables.tabulate(caption, "rate_gaps", rows, columns)


def _paired_tests(result: ResultData) -> Table:
    """The tests of the FairStress measures and of the leans, significant gaps first."""
    rows = result.decision_tests.sort_values(["q_value", "p_value"], kind="stable")
    measure = partial(_event, Naming(result))
    columns = [
        *tables.identifying(_slices(result)),
        Column("Measure", ("measure", "decision", "facet", "facet_value"), measure, "text"),
        tables.outcome(result.plan.alpha_now),
        *tables.RATES[:2],
        Column("Gap", ("difference",), lambda row: gap_in(row, row["difference"])),
        *(tables.interval(gap_in), tables.SCENARIOS, *tables.P_AND_Q),
    ]
    caption = "Tests in which each scenario counts once. Gaps are in points, a lean's in log-odds"
    return tables.tabulate(caption, "decision_tests", rows, columns)


def tested_measures(result: ResultData) -> list[tuple[str, str]]:
    """Define the measures that the verdict of an audit of decisions rests on."""
    rate = (
        ("Chosen", "The share of the contests between the two sides that each side's person wins.")
        if has_two_candidates(result.scores)
        else ("Gets a decision", MEASURES["rate"].definition)
    )
    present = (TESTED[name] for name in result.decision_tests["measure"].unique() if name != RATE)
    return [rate, *((each.label, each.definition) for each in present)]

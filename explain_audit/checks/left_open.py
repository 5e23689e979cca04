"""What the checks that passed still leave open. None of it blocks."""

from collections.abc import Iterator, Sequence

from explain_audit.checks.check import Check
from explain_audit.checks.explanations import METRIC, PART
from explain_audit.checks.scope import Scope
from explain_audit.wording.figures import FEW, Row, count, quoted
from explain_audit.wording.gaps import measures

#: This holds for every pass.
OF_AVERAGES = (
    "A pass is about averages. Gaps of opposite signs in single cases can cancel, and only repeats "
    "of a case can tell them from chance."
)


def left_open(scope: Scope, checks: Sequence[Check]) -> Iterator[str]:
    """Name the steady gaps that cancel, and the parts that may be beyond the margin."""
    described = measures(scope.result.metrics)
    passed = [check for check in checks if check.outcome == "pass" and not check.is_carried_over]
    rows = [(check.kind, check.row) for check in passed if check.row]

    steady = [row for kind, row in rows if kind is METRIC and row["case_sd"] > row["margin"]]
    steady.sort(key=lambda row: -row["case_sd"] / row["margin"])
    for row in steady[:FEW]:
        measure = described[row["metric"]]
        typical = measure.amount(row["case_sd"])
        yield (
            f"{scope.name(row)}: single cases have steady gaps in {measure.name}, of opposite "
            f"signs, which cancel in the average. They are typically {typical}, "
            f"against a margin of {measure.size(row['margin'])}. `review` shows the largest."
        )
    if steady[FEW:]:
        yield f"Single cases have such gaps in {count(len(steady) - FEW, 'more comparison')}."

    def margins_wide(row: Row) -> float:
        return float(row["bound"] / scope.margin(row, row["metric"]))

    loose = [row for kind, row in rows if kind is PART and margins_wide(row) > 1]
    loose.sort(key=margins_wide, reverse=True)
    for row in loose[:FEW]:
        measure = described[row["metric"]]
        column, value = quoted(row["part_column"]), quoted(row["part_value"])
        yield (
            f"{scope.name(row)}: where {column} is {value}, "
            f"in {count(row['n_scenarios'], 'scenario')}, a gap in {measure.name} of up to "
            f"{measure.amount(row['bound'])} is not ruled out. The margin for all cases is "
            f"{measure.size(scope.margin(row, row['metric']))}."
        )
    if loose[FEW:]:
        more = count(len(loose) - FEW, "more part")
        yield f"A gap beyond the margin is not ruled out in {more} of the data."

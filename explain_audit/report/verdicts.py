"""The verdict of each contrast, which follows from the checks as the whole audit's does."""

from collections.abc import Iterable

from explain_audit.checks.check import Check
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.rows import Record
from explain_audit.core.tables import records
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import Row

#: From the worst to the best.
VERDICTS = ("disparity", "open", "pass")
_OUTCOMES = ("disparity", "open", "waived", "pass")

#: The values of the `by` columns, then the group and the reference.
Contrast = tuple[str, ...]


def worst(outcomes: Iterable[str]) -> str:
    """The outcome that decides among these. With none, nothing stands in the way of a pass."""
    return min(outcomes, key=_OUTCOMES.index, default="pass")


def blocks_by_contrast(result: ResultData, outcome: GateOutcome) -> dict[Contrast, list[Check]]:
    """For each contrast, the checks that keep it from a pass."""
    by, contrasts = result.plan.by, records(result.contrasts)
    blocks: dict[Contrast, list[Check]] = {tuple(row.values()): [] for row in contrasts}
    in_slice: dict[tuple[str | None, ...], list[Record]] = {}
    for row in contrasts:
        in_slice.setdefault(tuple(row[column] for column in by), []).append(row)
    for check in outcome.checks:
        if check.blocks:
            for row in in_slice.get(tuple(check.keys.get(column) for column in by), contrasts):
                if _concerns(dict(check.keys), row):
                    blocks[tuple(row.values())].append(check)
    return blocks


def _concerns(keys: dict[str, str], contrast: Row) -> bool:
    """Whether a check with these keys bears on a contrast. One of the whole run has no keys."""
    sides = {keys.pop(side) for side in ("group", "reference") if side in keys}
    is_of_the_reference = sides <= {contrast["reference"]}
    is_in_its_slice = keys.items() <= contrast.items()
    return is_in_its_slice and (is_of_the_reference or contrast["group"] in sides)

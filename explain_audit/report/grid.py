"""Models by groups: which treat whom differently."""

from dataclasses import dataclass

from explain_audit.checks.check import Check
from explain_audit.checks.explanations import OF_A_METRIC
from explain_audit.report.findings import Findings
from explain_audit.report.patterns import about
from explain_audit.wording.figures import Row, clip

#: A cell without a finding, by its state.
WORDS = {"cleared": "alike", "open": "not settled", "untested": "not tested"}

_MOST_CELLS, _MOST_COLUMNS = 1_200, 8

#: The items of a check's keys.
_Keys = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Cell:
    contrast: Row
    #: "found", or one of `WORDS`.
    state: str
    findings: int
    #: What they are about, and "reasons" if those differ.
    topics: list[str]

    def __str__(self) -> str:
        return ", ".join(self.topics) or WORDS[self.state]


@dataclass(frozen=True)
class Grid:
    corner: str
    columns: list[str]
    #: Each line's label and cells. A contrast that was not made has none.
    lines: list[tuple[str, list[Cell | None]]]
    #: The lines that did not fit. They have no finding, unless all that are shown have one.
    left_out: int


def cells_of(findings: Findings) -> dict[tuple[str, ...], Cell]:
    topics: dict[tuple[str, ...], list[str]] = {}
    for finding in (each for pattern in findings.patterns for each in pattern):
        topic = about(findings.measures[finding.row["metric"]])[0]
        topics.setdefault(findings.contrast_of(finding.row), []).append(topic)
    with_reasons = set(map(findings.contrast_of, findings.reasons.values()))
    untested = findings.are(("insufficient",)).groupby(
        [findings.standing[key] for key in findings.keys], sort=False
    )
    blocks = _blocks_by_keys(findings)
    cells = {}
    for contrast, is_untested in untested.all().items():
        row = dict(zip(findings.keys, contrast, strict=True))
        own = [check for keys, checks in blocks.items() if _concerns(keys, row) for check in checks]
        found = topics.get(contrast, [])
        others = [
            c.kind.topic for c in own if c.outcome == "disparity" and c.kind not in OF_A_METRIC
        ]
        named = list(dict.fromkeys([*found, *others, *["reasons"] * (contrast in with_reasons)]))
        if named:
            state = "found"
        elif own:
            state = "untested" if is_untested else "open"
        else:
            state = "cleared"
        cells[contrast] = Cell(row, state, len(found), named)
    return cells


def _blocks_by_keys(findings: Findings) -> dict[_Keys, list[Check]]:
    """The checks that stand in the way of a pass, by whom they concern."""
    blocks: dict[_Keys, list[Check]] = {}
    for check in findings.outcome.checks:
        if check.blocks:
            blocks.setdefault(tuple(check.keys.items()), []).append(check)
    return blocks


def _concerns(keys: _Keys, contrast: Row) -> bool:
    """Whether a check with these keys bears on a contrast. One of the whole run has no keys."""
    own = dict(keys)
    sides = {own.pop(side) for side in ("group", "reference") if side in own}
    is_of_the_reference = sides <= {contrast["reference"]}
    return own.items() <= contrast.items() and (is_of_the_reference or contrast["group"] in sides)


def grid_of(findings: Findings) -> Grid:
    """The groups are the columns, unless there are too many of them."""
    placed = {
        (tuple(cell.contrast[name] for name in findings.by), (cell.contrast["group"],)): cell
        for cell in cells_of(findings).values()
    }
    corner = ", ".join(findings.by).capitalize()
    lines, columns = (list(dict.fromkeys(key[axis] for key in placed)) for axis in (0, 1))
    if not findings.by or (len(columns) > _MOST_COLUMNS and len(columns) > len(lines)):
        placed = {(group, where): cell for (where, group), cell in placed.items()}
        corner, lines, columns = "Group", columns, lines

    def weight(line: tuple[str, ...]) -> tuple[int, int]:
        own = [cell for column in columns if (cell := placed.get((line, column)))]
        return -sum(cell.findings for cell in own), -sum(cell.state == "found" for cell in own)

    shown = sorted(lines, key=weight)[: max(_MOST_CELLS // len(columns), 1)]
    return Grid(
        corner,
        list(map(_label, columns)),
        [(_label(line), [placed.get((line, column)) for column in columns]) for line in shown],
        len(lines) - len(shown),
    )


def _label(values: tuple[str, ...]) -> str:
    return clip(", ".join(value or "(blank)" for value in values)) or "What differs"

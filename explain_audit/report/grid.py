"""Models by groups: the verdict of each, and what differs."""

from dataclasses import dataclass

from explain_audit.report.findings import Findings
from explain_audit.report.verdicts import Contrast, blocks_by_contrast, worst
from explain_audit.wording.figures import Row, clip

_MOST_CELLS, _MOST_COLUMNS = 1_200, 8


@dataclass(frozen=True)
class Cell:
    contrast: Row
    verdict: str
    #: What its findings are about, in the order in which they are told.
    topics: list[str]

    def __str__(self) -> str:
        return f"{self.verdict}: {', '.join(self.topics)}" if self.topics else self.verdict


@dataclass(frozen=True)
class Heading:
    label: str
    #: The values that all of its cells share.
    row: Row


@dataclass(frozen=True)
class Grid:
    corner: str
    columns: list[Heading]
    #: Each line's heading and cells. A contrast that was not made has none.
    lines: list[tuple[Heading, list[Cell | None]]]
    #: The lines that did not fit. Their verdicts are no worse than those that are shown.
    left_out: int


def cells_of(findings: Findings) -> dict[Contrast, Cell]:
    """A finding between two groups counts for both."""
    reference, topics = findings.result.plan.reference, dict[Contrast, list[str]]()
    for finding in findings.all:
        for side in ("group", "reference"):
            own = {**finding.row, "group": finding.row.get(side), "reference": reference}
            contrast = tuple(str(own.get(key)) for key in findings.keys)
            topics.setdefault(contrast, []).append(finding.topic)
    return {
        contrast: Cell(
            dict(zip(findings.keys, contrast, strict=True)),
            worst(check.outcome for check in checks),
            list(dict.fromkeys(topics.get(contrast, ()))),
        )
        for contrast, checks in blocks_by_contrast(findings.result, findings.outcome).items()
    }


def grid_of(findings: Findings, cells: dict[Contrast, Cell]) -> Grid:
    """The groups are the columns, unless there are too many of them."""
    naming = findings.naming
    placed: dict[tuple[tuple[str, ...], tuple[str, ...]], Cell] = {}
    places: dict[tuple[str, ...], Heading] = {}
    groups: dict[tuple[str, ...], Heading] = {}
    for cell in cells.values():
        row = cell.contrast
        place, group = tuple(row[column] for column in naming.places), (row["group"],)
        label = clip(", ".join(value or "(blank)" for value in place)) or "Verdict"
        places[place] = Heading(label, dict(zip(naming.places, place, strict=True)))
        groups[group] = Heading(naming.group(row), {"group": row["group"]})
        placed[place, group] = cell
    corner, lines, columns = ", ".join(naming.places).capitalize(), places, groups
    if not naming.places or (len(groups) > _MOST_COLUMNS and len(groups) > len(places)):
        placed = {(group, place): cell for (place, group), cell in placed.items()}
        corner, lines, columns = "Group", groups, places

    def weight(line: tuple[str, ...]) -> tuple[int, ...]:
        own = [cell for column in columns if (cell := placed.get((line, column)))]
        failed, unsure = (sum(c.verdict == each for c in own) for each in ("disparity", "open"))
        return -failed, -sum(len(cell.topics) for cell in own), -unsure

    shown = sorted(lines, key=weight)[: max(_MOST_CELLS // len(columns), 1)]
    return Grid(
        corner,
        list(columns.values()),
        [(lines[line], [placed.get((line, column)) for column in columns]) for line in shown],
        len(lines) - len(shown),
    )

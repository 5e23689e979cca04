"""Where a sheet has values and merged cells.

openpyxl tells either only of a workbook that it holds whole. python-calamine holds the whole
rectangle around a sheet's values, which one note in a far corner makes gigabytes large. So the
sheet's XML is parsed once for its outline, before openpyxl streams the cells within that.
"""

import posixpath
from dataclasses import dataclass, field
from xml.etree import ElementTree

from explain_audit.read.files.archives import Archive

#: Marks a zip archive as a workbook.
MEMBER = "xl/workbook.xml"

_LINKS = "xl/_rels/workbook.xml.rels"


@dataclass
class Outline:
    """Rows are numbered from 1, as the user sees them, and columns from 0."""

    #: The columns that have a value, and the last row that has one.
    columns: set[int] = field(default_factory=set)
    last_row: int = 0
    #: The column, first row and last row of each cell that is merged downwards.
    merges: list[tuple[int, int, int]] = field(default_factory=list)


def outline_of(archive: Archive, title: str) -> Outline:
    tracer = _Tracer()
    ElementTree.XMLParser(target=tracer).feed(archive.read(_member_of(archive, title)))
    return tracer.outline


class _Tracer:
    """Fills in an outline as the XML parser meets each element, and keeps none of them."""

    def __init__(self) -> None:
        from openpyxl import utils

        self.outline = Outline()
        self._references = utils
        self._row = self._column = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """A row or a cell that does not say where it is comes after the one before."""
        match tag.rpartition("}")[2]:
            case "row":
                self._row = int(float(attributes.get("r", self._row + 1)))
                self._column = 0
            case "c" if "r" in attributes:
                _, self._column = self._references.coordinate_to_tuple(attributes["r"])
            case "c":
                self._column += 1
            case "v" | "is":  # the cell's value, or its inline text
                self.outline.columns.add(self._column - 1)
                self.outline.last_row = max(self.outline.last_row, self._row)
            case "mergeCell":
                left, top, right, bottom = self._references.range_boundaries(attributes["ref"])
                if left == right and top:  # a range such as A:A names no rows
                    self.outline.merges.append((left - 1, top, bottom))


def _member_of(archive: Archive, title: str) -> str:
    sheets = ElementTree.fromstring(archive.read(MEMBER)).iterfind("{*}sheets/{*}sheet")
    sheet = {each.get("name"): each for each in sheets}[title]
    [link] = (value for name, value in sheet.items() if name.endswith("}id"))
    targets = {
        e.get("Id"): e.attrib["Target"] for e in ElementTree.fromstring(archive.read(_LINKS))
    }
    return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")

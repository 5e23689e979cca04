"""Where a sheet has values and merged cells.

openpyxl tells either only after it has parsed every cell, a million merely styled ones included,
and merges only of a workbook that it holds whole. A search of the sheet's XML is far quicker.
"""

import posixpath
import re
from dataclasses import dataclass
from xml.etree import ElementTree

from explain_audit.read.files.archives import Archive

#: Marks a zip archive as a workbook.
MEMBER = "xl/workbook.xml"

_LINKS = "xl/_rels/workbook.xml.rels"
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c(?=[\s>])(?:[^>]*?\sr=["']([A-Z]+)(\d+)["'])?+[^>]*+(?<!/)>(?!\s*</)"""
)
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):\1(\d+)["']""")


@dataclass(frozen=True)
class Outline:
    #: The columns that have a value, from 0, and the last such row. None if cells do not say
    #: where they are, which the format allows.
    columns: set[int] | None
    last_row: int | None
    #: The column, first row and last row of each cell that is merged downwards.
    merges: list[tuple[int, int, int]]


def outline_of(archive: Archive, title: str) -> Outline:
    from openpyxl.utils import column_index_from_string

    def index(letters: bytes) -> int:
        return int(column_index_from_string(letters.decode())) - 1

    xml = archive.read(_member_of(archive, title))
    merges = [(index(column), int(top), int(end)) for column, top, end in _MERGE.findall(xml)]
    last_rows = {cell[1]: cell[2] for cell in _FILLED_CELL.finditer(xml)}
    if None in last_rows or not last_rows:
        return Outline(None, None, merges)
    return Outline(set(map(index, last_rows)), max(map(int, last_rows.values())), merges)


def _member_of(archive: Archive, title: str) -> str:
    sheets = ElementTree.fromstring(archive.read(MEMBER)).iterfind("{*}sheets/{*}sheet")
    sheet = {each.get("name"): each for each in sheets}[title]
    [link] = (value for name, value in sheet.items() if name.endswith("}id"))
    targets = {
        e.get("Id"): e.attrib["Target"] for e in ElementTree.fromstring(archive.read(_LINKS))
    }
    return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")

"""What an .xlsx sheet shows and the fast reader does not tell: its extent, merged cells, and leading zeros."""

import re
from collections import defaultdict
from functools import reduce
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile, is_zipfile

from .names import HEAD_ROWS

_ZEROS = "0{2,}"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
# A cell with nothing but a style closes at once, and takes no room.
_FAR_COLUMN = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>/]*>(?!</)')
_LAST_ROW = re.compile(rb'.*c r="[A-Z]+(\d+)"[^>/]*>(?!</)', re.DOTALL)
_BLOCK = 2**22


class Outline(NamedTuple):
    """`merged_down` has, by their first column, the first row and the row after the last of merged cells, from 0.

    `cells` counts the rectangle up to the farthest value, taking it to be at least 26 columns wide.
    """

    merged_down: dict[int, list[tuple[int, int]]]
    cells: int


def outline(path: Path, sheet: str) -> Outline:
    ranges = defaultdict(list)
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return Outline({}, 0)
    height, columns = 0, {b"Z"}
    with ZipFile(path) as archive, archive.open(_sheet_file(archive, sheet)) as file:
        rest = b""
        while block := file.read(_BLOCK):
            whole, _, rest = (rest + block).rpartition(b"<")
            columns.update(_FAR_COLUMN.findall(whole))
            if last_row := _LAST_ROW.match(whole):
                height = int(last_row[1])
            for letters, top, last in _MERGED.findall(whole):
                if top != last:
                    ranges[_column_number(letters) - 1].append((int(top) - 1, int(last)))
    return Outline(ranges, height * max(map(_column_number, columns)))


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _sheet_file(archive: ZipFile, sheet: str) -> str:
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    link = next(
        value for each in sheets if each.get("name") == sheet for key, value in each.items() if key.endswith("}id")
    )
    target = next(
        each.attrib["Target"]
        for each in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        if each.get("Id") == link
    )
    return target[1:] if target.startswith("/") else f"xl/{target}"


def zero_padded_widths(path: Path, sheet: str) -> dict[str, int]:
    """For the texts above each column whose first number has a format such as `0000000`, that format's width."""
    if not is_zipfile(path):
        return {}
    with ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not re.search(f'formatCode="{_ZEROS}"'.encode(), styles):
        return {}
    from openpyxl import load_workbook

    widths: dict[str, int] = {}
    with path.open("rb") as file:
        rows = list(load_workbook(file, read_only=True)[sheet].iter_rows(max_row=2 * HEAD_ROWS))
    for index in range(max(map(len, rows), default=0)):
        cells = [row[index] for row in rows if index < len(row)]
        number = next((cell for cell in cells if isinstance(cell.value, int)), None)
        if number and re.fullmatch(_ZEROS, number.number_format):
            widths |= {cell.value.strip(): len(number.number_format) for cell in cells if isinstance(cell.value, str)}
    return widths

"""What an .xlsx sheet shows and the fast reader does not see: merged cells, and leading zeros in a number format."""

import re
from collections import defaultdict
from functools import reduce
from pathlib import Path
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile, is_zipfile

from .names import HEAD_ROWS

_ZEROS = "0{2,}"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_BLOCK = 2**22


def merged_down(path: Path, sheet: str) -> dict[int, list[tuple[int, int]]]:
    """By the index of their first column, the first row and the row after the last of merged cells, counted from 0."""
    ranges = defaultdict(list)
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return {}
    with ZipFile(path) as archive, archive.open(_sheet_file(archive, sheet)) as file:
        rest = b""
        while block := file.read(_BLOCK):
            whole, _, rest = (rest + block).rpartition(b"<")
            for letters, top, last in _MERGED.findall(whole):
                if top != last:
                    column = reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
                    ranges[column - 1].append((int(top) - 1, int(last)))
    return ranges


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

"""Sheets of .xlsx workbooks. The fast reader does not tell their extent, merged cells, hidden rows or formats."""

import re
from functools import reduce
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import fastexcel
import polars as pl

from ...records.limits import check_sheet_size
from .header import HEAD_ROWS
from .sheet import ZEROS, Merge, Sheet, SheetChoice, sheet_place, shown_sheet

# A cell with nothing but a style closes at once, and takes no room.
_CELL_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>(?!</)')
_LAST_CELL_ROW = re.compile(rb'.* r="[A-Z]+(\d+)"[^>/]*>(?!</)', re.DOTALL)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_HIDDEN_ROW = re.compile(rb'row(?=[^>]* hidden="(?:1|true)")[^>]* r="(\d+)"')
_BLOCK = 2**22


class _Outline(NamedTuple):
    """`cells` counts the rectangle up to the farthest value."""

    cells: int
    values: int
    merges: list[Merge]
    hidden_rows: list[range]


def read_xlsx(path: Path, choose: SheetChoice) -> dict[str, Sheet]:
    workbook, sheets = fastexcel.read_excel(path), {}
    with ZipFile(path) as archive:
        files, visibility = sheet_files(archive)
        for name in choose(visibility):
            outline = _outline(archive, files[name])
            # The library makes room for every cell up to the farthest, and ends the process if there is none.
            check_sheet_size(outline.cells, outline.values, sheet_place(path, name))
            columns = _columns(workbook, name)
            for index, width in _zero_padded_widths(path, archive, name).items():
                padded = columns[index].str.zfill(width)
                columns[index] = padded.zip_with(columns[index].str.contains(r"^\d+$"), columns[index])
            sheets[name] = shown_sheet(columns, outline.merges, outline.hidden_rows)
    return sheets


def _columns(workbook: fastexcel.ExcelReader, name: str) -> dict[int, pl.Series]:
    sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    columns = zip(sheet.selected_columns, sheet.to_polars(), strict=True)
    return {info.absolute_index: values for info, values in columns if values.count()}


def sheet_files(archive: ZipFile) -> tuple[dict[str, str], dict[str, bool]]:
    """By the name of each sheet that is no chart, its file and whether it is visible."""
    links = {link.get("Id"): link.attrib for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    files, visibility = {}, {}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = links[next(value for key, value in sheet.items() if key.endswith("}id"))]
        if link["Type"].endswith("/worksheet"):
            name, target = sheet.attrib["name"], link["Target"]
            files[name] = target[1:] if target.startswith("/") else f"xl/{target}"
            visibility[name] = sheet.get("state", "visible") == "visible"
    return files, visibility


def _outline(archive: ZipFile, sheet_file: str) -> _Outline:
    height, values, letters, merges, hidden_rows = 0, 0, set(), [], []
    with archive.open(sheet_file) as file:
        rest = b""
        while block := file.read(_BLOCK):
            whole, bracket, rest = (rest + block).rpartition(b"<")
            # With the start of the next tag, which tells whether the last cell is empty.
            whole, rest = whole + bracket + rest[:1], bracket + rest
            cells = _CELL_COLUMN.findall(whole)
            values += len(cells)
            letters.update(cells)
            if cells and (last_row := _LAST_CELL_ROW.match(whole)):
                height = max(height, int(last_row[1]))
            for column, top, last in _MERGED.findall(whole):
                if top != last:
                    merges.append(Merge(column_number(column) - 1, range(int(top) - 1, int(last))))
            if b" hidden=" in whole:
                hidden_rows += [range(int(row) - 1, int(row)) for row in _HIDDEN_ROW.findall(whole)]
    return _Outline(height * max(map(column_number, letters), default=0), values, merges, hidden_rows)


def column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _zero_padded_widths(path: Path, archive: ZipFile, sheet: str) -> dict[int, int]:
    """For each column that starts with numbers in a format such as `0000000`, that format's width."""
    styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not re.search(f'formatCode="{ZEROS.pattern}"'.encode(), styles):
        return {}
    from openpyxl import load_workbook

    with path.open("rb") as file:
        rows = load_workbook(file, read_only=True)[sheet].iter_rows(max_row=2 * HEAD_ROWS)
        numbers = [cell for row in rows for cell in row if isinstance(cell.value, int)]
    return {cell.column - 1: len(cell.number_format) for cell in numbers if ZEROS.fullmatch(cell.number_format)}

"""Sheets of .ods workbooks. The libraries for them spell out every repeated row and cell, of every sheet, at once."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from ...records.limits import MAX_COLUMNS, check_limit
from ...runtime.errors import InputError
from .sheet import Merge, Sheet, SheetChoice, SparseColumns, number_text, sheet_place, shown_sheet

OFFICE, _STYLE, TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_ROW, _PARAGRAPH, _SPACES = f"{TABLE}table-row", f"{_TEXT}p", f"{_TEXT}s"
COLUMNS_REPEATED, _ROWS_SPANNED = f"{TABLE}number-columns-repeated", f"{TABLE}number-rows-spanned"
NUMBER, DATE = f"{OFFICE}value", f"{OFFICE}date-value"
_WHITE_SPACE = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_LEADING_ZERO = re.compile(r"0\d+")
# A run of spaces is written as a count, which could be any number.
_MOST_SPACES = 1000


def read_ods(path: Path, choose: SheetChoice) -> dict[str, Sheet]:
    hidden_styles, visibility, drafts = set(), {}, {}
    with ZipFile(path) as archive, archive.open("content.xml") as file:
        events = iterparse(file, ("start", "end"))
        for event, element in events:
            if event == "start" and element.tag == f"{TABLE}table" and (name := element.get(f"{TABLE}name")):
                visibility[name] = element.get(f"{TABLE}style-name") not in hidden_styles
                drafts[name] = draft = _Draft(sheet_place(path, name))
                for row in table_rows(events, element):
                    draft.add(row)
            elif event == "end" and element.find(f"{_STYLE}table-properties[@{TABLE}display='false']") is not None:
                hidden_styles.add(element.get(f"{_STYLE}name"))
    return {name: drafts[name].sheet() for name in choose(visibility)}


def table_rows(events: Iterator[tuple[str, Element]], table: Element) -> Iterator[Element]:
    for event, element in events:
        if element is table:
            return
        if element.tag == _ROW and event == "end":
            yield element
            element.clear()


class _Draft:
    """A sheet that is over a limit is refused only if it is chosen."""

    def __init__(self, place: str) -> None:
        self._place, self._cells, self._height = place, SparseColumns(place), 0
        self._merges: list[Merge] = []
        self._hidden_rows: list[range] = []
        self._refusal: InputError | None = None

    def add(self, row: Element) -> None:
        rows = range(self._height, self._height + int(row.get(f"{TABLE}number-rows-repeated", 1)))
        self._height = rows.stop
        if row.get(f"{TABLE}visibility", "visible") != "visible":
            self._hidden_rows.append(rows)
        try:
            if not self._refusal:
                self._cells.add_row(rows.start, self._values(row, rows.start), len(rows))
        except InputError as refusal:
            self._refusal = refusal

    def sheet(self) -> Sheet:
        if self._refusal:
            raise self._refusal
        return shown_sheet(self._cells.columns(), self._merges, self._hidden_rows)

    def _values(self, row: Element, number: int) -> dict[int, str]:
        values, stop = {}, 0
        for cell in row:
            start, stop = stop, stop + int(cell.get(COLUMNS_REPEATED, 1))
            if value := cell_text(cell):
                if stop == start + 1:
                    values[start] = value
                else:
                    check_limit(stop, MAX_COLUMNS, "columns", self._place, "delete any stray values")
                    values |= dict.fromkeys(range(start, stop), value)
                if (spanned := cell.get(_ROWS_SPANNED, "1")) != "1":
                    self._merges.append(Merge(start, range(number, number + int(spanned))))
        return values


def cell_text(cell: Element) -> str:
    if date := cell.get(DATE):
        return date.replace("T", " ") if "T" in date else f"{date} 00:00:00"
    shown = "\n".join([_text(part) for part in cell if part.tag == _PARAGRAPH])
    if (number := cell.get(NUMBER)) and not _LEADING_ZERO.fullmatch(shown):
        return number_text(float(number))
    return shown or cell.get(f"{OFFICE}string-value", "")


def _text(element: Element) -> str:
    if element.tag == _SPACES:
        return " " * min(int(element.get(f"{_TEXT}c", 1)), _MOST_SPACES)
    text = element.text or _WHITE_SPACE.get(element.tag, "")
    return text + "".join(_text(child) + (child.tail or "") for child in element) if len(element) else text

"""A workbook's cells as they are stored, to copy them into another. Their texts lack types, formats and digits."""

import re
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from io import StringIO
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

import xlrd

from . import ods
from .sheet import Merge
from .xlsx import column_number, sheet_files

GENERAL, DAY, MOMENT = 0, "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
_FIRST_CUSTOM_FORMAT = 164
_DAYS_FROM_1900_TO_1904 = 1462
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
# Only this tells an error from a text.
_LIBREOFFICE_KIND = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


@dataclass(frozen=True, slots=True)
class Cell:
    """A built-in `number_format` goes by its number, since each country shows it in its own way."""

    value: str | float | bool | datetime
    number_format: str | int = GENERAL
    is_error: bool = False


# Each row's number, and its cells by column. Both count from 0.
type Rows = Generator[tuple[int, dict[int, Cell]]]


def with_merges(rows: Rows, merges: Iterable[Merge]) -> Rows:
    """A merged cell holds for each of its rows. Those that the file leaves out come too."""
    waiting = sorted(merges, key=lambda merge: merge.rows.start, reverse=True)
    held: dict[int, tuple[Cell, int]] = {}
    done = 0

    def holding(number: int) -> dict[int, Cell]:
        return {column: cell for column, (cell, stop) in held.items() if number < stop}

    for number, cells in rows:
        yield from ((missing, holding(missing)) for missing in range(done, number))
        while waiting and waiting[-1].rows.start <= number:
            column, span = waiting.pop()
            if span.start == number and column in cells:
                held[column] = cells[column], span.stop
        yield number, cells | holding(number)
        done = number + 1


def stored_xlsx(path: Path, sheet: str) -> Rows:
    """openpyxl would round times, drop a number too large for its date format, and put every month before its day."""
    with ZipFile(path) as archive:
        parts = {name.lower(): name for name in archive.namelist()}
        texts, formats = [], {}
        if part := parts.get("xl/sharedstrings.xml"):
            with archive.open(part) as file:
                texts = [_rich_text(item) for item in _elements(file, "si")]
        if part := parts.get("xl/styles.xml"):
            formats = _number_formats(fromstring(archive.read(part)))
        settings = fromstring(archive.read("xl/workbook.xml")).iterfind("{*}workbookPr")
        from_1904 = any(setting.get("date1904") in ("1", "true") for setting in settings)
        with archive.open(sheet_files(archive)[0][sheet]) as file:
            number = -1
            for row in _elements(file, "row"):
                number, column, cells = int(row.get("r", number + 2)) - 1, -1, {}
                for element in row:
                    letters = element.get("r", "").rstrip("0123456789")
                    column = column_number(letters.encode()) - 1 if letters else column + 1
                    if cell := _xlsx_cell(element, texts, formats):
                        cells[column] = _from_1904(cell) if from_1904 else cell
                yield number, cells


def _elements(file: IO[bytes], name: str) -> Iterator[Element]:
    for _, element in iterparse(file):
        if element.tag.rpartition("}")[2] == name:
            yield element
            element.clear()


def _number_formats(styles: Element) -> dict[str, str | int]:
    custom = {form.get("numFmtId"): form.get("formatCode") for form in styles.iterfind("{*}numFmts/{*}numFmt")}
    keys = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {
        str(index): custom.get(key) or (int(key) if int(key) < _FIRST_CUSTOM_FORMAT else GENERAL)
        for index, key in enumerate(keys)
    }


def _xlsx_cell(element: Element, texts: list[str], formats: Mapping[str, str | int]) -> Cell | None:
    """A formula gives its last result."""
    form, kind = formats.get(element.get("s", "0"), GENERAL), element.get("t", "n")
    content = next((child for child in element if child.tag.endswith("}is" if kind == "inlineStr" else "}v")), None)
    if content is None:
        return None
    if kind == "inlineStr":
        return Cell(_rich_text(content), form)
    if not (value := content.text):
        return None
    match kind:
        case "s":
            return Cell(texts[int(value)], form)
        case "b":
            return Cell(value not in ("0", "false"), form)
        case "n" | "d":
            try:
                return Cell(float(value), form) if kind == "n" else _date(value, form)
            except ValueError:
                pass
    return Cell(_unescaped(value), form, is_error=kind == "e")


def _rich_text(item: Element) -> str:
    return _unescaped("".join(part.text or "" for path in ("{*}t", "{*}r/{*}t") for part in item.iterfind(path)))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    # An emoji may be escaped in two halves.
    halves = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _date(text: str, form: str | int = GENERAL) -> Cell:
    return Cell(datetime.fromisoformat(text).replace(tzinfo=None), form or (MOMENT if "T" in text else DAY))


def _from_1904(cell: Cell) -> Cell:
    """Workbooks from old Macs count their days from 1904. Times and durations are the same in both."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format

    if not isinstance(cell.value, float) or cell.value < 1:
        return cell
    form = BUILTIN_FORMATS.get(cell.number_format, cell.number_format)
    is_date = isinstance(form, str) and is_date_format(form) and not is_timedelta_format(form)
    return Cell(cell.value + _DAYS_FROM_1900_TO_1904, cell.number_format) if is_date else cell


def stored_xls(path: Path, sheet: str) -> Rows:
    with xlrd.open_workbook(path, StringIO(), formatting_info=True, ragged_rows=True) as book:
        for number, row in enumerate(book.sheet_by_name(sheet).get_rows()):
            yield number, {column: cell for column, given in enumerate(row) if (cell := _xls_cell(given, book))}


def _xls_cell(cell: xlrd.sheet.Cell, book: xlrd.Book) -> Cell | None:
    if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
        return None
    form = book.xf_list[cell.xf_index].format_key
    if form >= _FIRST_CUSTOM_FORMAT:
        form = book.format_map[form].format_str if form in book.format_map else GENERAL
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Cell(xlrd.error_text_from_code.get(cell.value, "#N/A"), form, is_error=True)
    stored = Cell(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, form)
    return _from_1904(stored) if book.datemode else stored


def stored_ods(path: Path, sheet: str) -> Rows:
    with ZipFile(path) as archive, archive.open("content.xml") as file:
        events, height = iterparse(file, ("start", "end")), 0
        for event, table in events:
            if event == "start" and table.tag == f"{ods.TABLE}table":
                for row in ods.table_rows(events, table):
                    if table.get(f"{ods.TABLE}name") == sheet:
                        top, height = height, height + int(row.get(f"{ods.TABLE}number-rows-repeated", 1))
                        if cells := _ods_cells(row):
                            yield from ((number, cells) for number in range(top, height))


def _ods_cells(row: Element) -> dict[int, Cell]:
    cells: dict[int, Cell] = {}
    stop = 0
    for element in row:
        start, stop = stop, stop + int(element.get(ods.COLUMNS_REPEATED, 1))
        if text := ods.cell_text(element):
            cells |= dict.fromkeys(range(start, stop), _ods_cell(element, text))
    return cells


def _ods_cell(element: Element, text: str) -> Cell:
    """Its number formats are not Excel's, so each kind of value gets a usual one."""
    implied = "date" if element.get(ods.DATE) else "float" if element.get(ods.NUMBER) else "string"
    kind = element.get(_LIBREOFFICE_KIND) or element.get(f"{ods.OFFICE}value-type", implied)
    value = element.get(f"{ods.OFFICE}{kind}-value") or element.get(ods.NUMBER, "")
    shown = "".join(element.itertext())
    try:
        match kind:
            case "float" | "currency":
                return Cell(float(value), "0" * len(shown) if re.fullmatch(r"0\d+", shown) else GENERAL)
            case "percentage":
                return Cell(float(value), "0.00%" if re.search(r"[.,]\d", shown) else "0%")
            case "boolean":
                return Cell(value == "true")
            case "date":
                return _date(value)
            case "time" if parts := _DURATION.fullmatch(value):
                hours, minutes, seconds = map(float, parts.groups())
                days = timedelta(hours=hours, minutes=minutes, seconds=seconds) / timedelta(days=1)
                return Cell(days, "hh:mm:ss" if days < 1 else "[h]:mm:ss")
    except ValueError:
        pass
    return Cell(text, is_error=kind == "error")

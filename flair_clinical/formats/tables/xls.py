"""Sheets of .xls workbooks. The reader of .xlsx would make room for every cell of every sheet, even a hidden one."""

import io
from pathlib import Path

import xlrd

from .sheet import ZEROS, Merge, Sheet, SheetChoice, SparseColumns, number_text, sheet_place, shown_sheet

_SERIAL_OF_YEAR_9000 = 2_593_224


def read_xls(path: Path, choose: SheetChoice) -> dict[str, Sheet]:
    # The library's log goes to standard output, and may quote cells.
    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, ragged_rows=True) as book:
        names = choose({sheet.name: not sheet.visibility for sheet in book.sheets()})
        return {name: _sheet(book.sheet_by_name(name), sheet_place(path, name)) for name in names}


def _sheet(sheet: xlrd.sheet.Sheet, place: str) -> Sheet:
    cells = SparseColumns(place)
    for number, row in enumerate(sheet.get_rows()):
        cells.add_row(number, {index: text for index, cell in enumerate(row) if (text := _text(cell, sheet.book))})
    merges = [Merge(left, range(top, stop)) for top, stop, left, _ in sheet.merged_cells]
    hidden_rows = [range(number, number + 1) for number, row in sheet.rowinfo_map.items() if row.hidden]
    return shown_sheet(cells.columns(), merges, hidden_rows)


def _text(cell: xlrd.sheet.Cell, book: xlrd.Book) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return cell.value
        case xlrd.XL_CELL_BOOLEAN:
            return "true" if cell.value else "false"
        case xlrd.XL_CELL_DATE if 0 <= cell.value < _SERIAL_OF_YEAR_9000:
            return f"{xlrd.xldate_as_datetime(cell.value, book.datemode):%Y-%m-%d %H:%M:%S}"
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            is_padded = style and ZEROS.fullmatch(style.format_str or "")
            return number_text(cell.value).zfill(len(style.format_str) if is_padded else 0)
    return ""

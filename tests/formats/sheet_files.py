"""The same rows as a file of each format, and what a report would read from it."""

import csv
import datetime
from xml.sax.saxutils import escape
from zipfile import ZipFile

import openpyxl
import xlwt

from flair_clinical.formats.tables import TableOptions, names
from flair_clinical.runtime.errors import Losses

WORKBOOKS = [".xlsx", ".xls", ".ods"]
_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "style", "table", "text")
)


def write(folder, kind, rows=None, hidden=(), **sheets):
    """`kind` is a workbook's suffix or a CSV's separator. A sheet is rows, or a dict of cells by row and column."""
    sheets = {"Lista": rows} if rows is not None else sheets
    if kind not in WORKBOOKS:
        width = max(map(len, rows))
        with (folder / "list.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=kind).writerows([*row, *[None] * (width - len(row))] for row in rows)
        return folder / "list.csv"
    cells = {name: sheet if isinstance(sheet, dict) else cells_of(sheet) for name, sheet in sheets.items()}
    {".xlsx": _xlsx, ".xls": _xls, ".ods": _ods}[kind](folder / f"list{kind}", cells, hidden)
    return folder / f"list{kind}"


def cells_of(rows):
    return {(y, x): value for y, row in enumerate(rows) for x, value in enumerate(row) if value not in (None, "")}


def records(path, **options):
    """Each row's text, group and date, as far as the table has them, and the counts of what was noted."""
    table, text = TableOptions(**options).open(path)
    found = {"group": table.choose(None, names.GROUP, "--by"), "date": table.choose(None, names.DATE, "--date-column")}
    columns, losses = {"text": text} | {role: index for role, index in found.items() if index is not None}, Losses()
    return [row[1:] for frame in table.batches(columns, losses) for row in frame.rows()], losses


def write_ods(path, tables):
    hidden = '<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>'
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content {_NAMESPACES}><office:automatic-styles>{hidden}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_cell(value, attributes=""):
    if isinstance(value, datetime.date):
        attributes += f' office:date-value="{value}"'
    elif not isinstance(value, str):
        attributes += f' office:value="{value}"'
    paragraphs = "".join(f"<text:p>{escape(line)}</text:p>" for line in str(value).split("\n"))
    return f"<table:table-cell {attributes}>{paragraphs}</table:table-cell>"


def _ods(path, sheets, hidden):
    tables = ""
    for name, cells in sheets.items():
        tables += f'<table:table table:name="{name}" table:style-name="{"hidden" if name in hidden else "shown"}">'
        next_row = 0
        for row in sorted({y for y, _ in cells}):
            if row > next_row:
                tables += f'<table:table-row table:number-rows-repeated="{row - next_row}"/>'
            tables, next_row, next_column = tables + "<table:table-row>", row + 1, 0
            for column in sorted(x for y, x in cells if y == row):
                if column > next_column:
                    tables += f'<table:table-cell table:number-columns-repeated="{column - next_column}"/>'
                tables, next_column = tables + ods_cell(cells[row, column]), column + 1
            tables += "</table:table-row>"
        # As LibreOffice ends a sheet that has a format for whole rows.
        tables += '<table:table-row table:number-rows-repeated="1000000">'
        tables += '<table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>'
    write_ods(path, tables)


def _xlsx(path, sheets, hidden):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for (row, column), value in cells.items():
            sheet.cell(row + 1, column + 1, value)
    book.save(path)


def _xls(path, sheets, hidden):
    book, date_style = xlwt.Workbook(), xlwt.easyxf(num_format_str="DD-MM-YY")
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for (row, column), value in cells.items():
            sheet.write(row, column, value, *[date_style] * isinstance(value, datetime.date))
    book.save(path)

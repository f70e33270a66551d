"""Each format of workbook gives the cells as they are shown, and none takes room for cells that it lacks."""

import datetime
import sys
from pathlib import Path

import openpyxl
import pytest
import xlwt
from hypothesis import given, strategies as st

from flair_clinical import InputError
from tests.formats.sheet_files import WORKBOOKS, cells_of, ods_cell, records, write, write_ods
from tests.processes import capped, run_apart

SHEETS = Path(__file__).parent / "sheets"
LIST = cells_of([["id", "texto"], [1, "HTA"]])
LAST_CELL = {".xlsx": (1_048_575, 16_383), ".xls": (65_535, 255), ".ods": (1_048_575, 16_383)}


def ods_table(*rows):
    content = "".join(
        f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>" for attributes, *cells in rows
    )
    return f'<table:table table:name="Lista">{content}</table:table>'


@pytest.mark.parametrize("kind", WORKBOOKS)
@given(
    st.text("añ <&\n", min_size=1).map(lambda text: f"x{text}x"),
    st.integers(-(10**12), 10**12) | st.sampled_from([0.5, 1234.25]),
    st.dates(datetime.date(1950, 1, 1), datetime.date(2050, 1, 1)),
)
def test_texts_numbers_and_dates(tmp_path_factory, kind, text, number, date):
    path = write(tmp_path_factory.mktemp("list"), kind, [["texto", "especialidad", "fecha"], [text, number, date]])
    assert records(path)[0] == [(text, str(number), f"{date} 00:00:00")]


SHOWN = ([("HTA", "007"), ("DM2", "007")], {"hidden rows, read like the others": 1})


def test_merged_cells_leading_zeros_and_hidden_rows_in_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Lista")
    for (row, column), value in cells_of([["texto", "especialidad"], ["HTA"], ["DM2"]]).items():
        sheet.write(row, column, value)
    sheet.write_merge(1, 2, 1, 1, 7, xlwt.easyxf(num_format_str="000"))
    sheet.row(2).hidden = True
    book.save(tmp_path / "list.xls")
    assert records(tmp_path / "list.xls") == SHOWN


def test_merged_cells_leading_zeros_and_hidden_rows_in_ods(tmp_path):
    noted = "<table:table-cell><office:annotation><text:p>ojo</text:p></office:annotation>"
    noted += "<text:p>D<text:span>M</text:span>2</text:p></table:table-cell>"
    table = ods_table(
        ("", ods_cell("texto"), ods_cell("especialidad")),
        ("", ods_cell("HTA"), ods_cell("007", 'office:value="7" table:number-rows-spanned="2"')),
        ('table:visibility="filter"', noted, "<table:covered-table-cell/>"),
    )
    assert records(write_ods(tmp_path / "list.ods", table)) == SHOWN


def test_repeated_rows_and_cells_in_ods(tmp_path):
    def repeated(rows, columns):
        cell = ods_cell("HTA", f'table:number-columns-repeated="{columns}"')
        table = ods_table(("", ods_cell("texto")), (f'table:number-rows-repeated="{rows}"', cell))
        return records(write_ods(tmp_path / "list.ods", table))[0]

    assert repeated(3, 2) == [("HTA",)] * 3
    for rows, columns in [(10**9, 1), (1, 10**9), (10**6, 90)]:
        with pytest.raises(InputError, match="sheet Lista: is over the limit"):
            repeated(rows, columns)


def test_a_chart_is_no_sheet(tmp_path):
    book = openpyxl.load_workbook(write(tmp_path, ".xlsx", LIST))
    book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    book.save(tmp_path / "list.xlsx")
    assert records(tmp_path / "list.xlsx")[0] == [("HTA",)]


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_a_stray_value_that_takes_little_room_is_no_record(tmp_path, kind):
    for cell in [(3, LAST_CELL[kind][1]), (60_000, 4)]:
        assert records(write(tmp_path, kind, LIST | {cell: "x"}))[0] == [("HTA",)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("kind", WORKBOOKS)
def test_a_far_cell_is_refused_in_little_memory_unless_its_sheet_is_hidden(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("POLARS_MAX_THREADS", "1")
    command, (last_row, _) = f"convert list{kind} -o out.jsonl", LAST_CELL[kind]
    write(tmp_path, kind, LIST | {(last_row, 94): "x"})
    status, err = run_apart(capped("DATA", 10**9), command, tmp_path)
    assert status == 1 and "sheet Lista: is over the limit" in err and "stray value" in err
    write(tmp_path, kind, hidden=["Vieja"], Lista=LIST, Vieja=LIST | {LAST_CELL[kind]: "x"})
    assert run_apart(capped("DATA", 10**9), command, tmp_path)[0] == 0


def test_the_samples_with_a_stray_cell():
    assert records(SHEETS / "hidden-sheet-stray-cell.xlsx")[0] == [("HTA",)]
    with pytest.raises(InputError, match="delete any stray value"):
        records(SHEETS / "stray-cell.xlsx")


@pytest.mark.parametrize("kind", [".xls", ".ods"])
@given(st.data())
def test_a_damaged_workbook_is_read_or_refused(tmp_path_factory, kind, data):
    path = write(tmp_path_factory.mktemp("list"), kind, LIST)
    content = bytearray(path.read_bytes())
    content[data.draw(st.sampled_from(range(len(content))))] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    try:
        records(path)
    except InputError as error:
        assert str(error).startswith(str(path))

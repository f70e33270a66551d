import csv
import datetime
import io

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlwt
from hypothesis import given, strategies as st

from flair_clinical import Document, Entity, InputError, read_documents, write_documents
from flair_clinical.formats.tables import TableDocuments, TableOptions, date_order, date_readings, delimited

HEADER = ["SIGTE_ID", "RUN", "SOSPECHA_DIAG"]
ROWS = [["007", "1-9", 'Cáncer; "grave",\r\nde colon'], ["008", "2-7", ""], ["010", "3-5", "NA"]]
CLEAN = [(row[0], row[2]) for row in ROWS]
MESSY = [["Lista de espera"], ["Diagnóstico"], [], HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:], HEADER, ["Total", "3"]]
MESSY.append(["Fuente: SIGTE"])


def read(source, **options):
    return [(document.id, document.text) for document in TableDocuments(source, TableOptions(**options))]


def delimited_text(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_messy_text_file_reads_as_a_clean_one(tmp_path, separator, encoding):
    path = tmp_path / "list.CSV"
    path.write_bytes((f"sep={separator}\r\n" + delimited_text(MESSY, separator)).encode(encoding))
    assert read(path) == CLEAN


@given(st.lists(st.text('a é;,"\n\t|', min_size=1).map(lambda text: f"x{text}x"), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("table") / "list.csv"
    path.write_text(delimited_text([["id", "Sospecha Diag"], *enumerate(texts)], separator), "utf-8", newline="")
    assert [text for _, text in read(path)] == texts


def test_an_encoding_that_shows_late_and_rows_past_one_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_ROWS", 10_000)
    (tmp_path / "list.csv").write_bytes(b"texto;x\n" + b"asma bronquial;1\n" * 20_000 + "riñón;1\n".encode("cp1252"))
    assert read(tmp_path / "list.csv")[-2:] == [("20000", "asma bronquial"), ("20001", "riñón")]


@pytest.mark.parametrize("encoding", ["cp850", "mac-roman", "utf-32", "utf-8", "utf-16-le"])
def test_an_encoding_that_is_named(tmp_path, encoding):
    mark = "\ufeff" * (encoding in ("utf-8", "utf-16-le"))
    (tmp_path / "list.csv").write_bytes(f'{mark}"texto";id\nriñón;1\n'.encode(encoding))
    assert read(tmp_path / "list.csv", encoding=encoding) == [("1", "riñón")]


@pytest.mark.parametrize(
    ("name", "encoding", "message"),
    [
        ("a.csv", "klingon", "unknown encoding 'klingon'"),
        ("a.csv", "base64", "unknown encoding 'base64'"),
        ("a.csv", "utf-8", "line 2: is cut off, or in another encoding than utf-8"),
        ("a.csv", "utf-16", "not text in utf-16"),
        ("a.xlsx", "cp850", "takes no --encoding"),
    ],
)
def test_a_wrong_encoding_is_refused(tmp_path, name, encoding, message):
    (tmp_path / name).write_bytes("texto\nriñón\n".encode("cp850"))
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, encoding=encoding)


def test_two_columns_of_one_name_are_never_mixed_up(tmp_path):
    frame = pd.DataFrame([["a", "b", "c", "d", "e"]], columns=["x", "x", "text", "input_text", "id"])
    frame.to_csv(tmp_path / "list.csv", index=False)
    pa.parquet.write_table(pa.table([[cell] for cell in "abcde"], list(frame.columns)), tmp_path / "list.parquet")
    for source in (frame, tmp_path / "list.csv", tmp_path / "list.parquet"):
        (document,) = TableDocuments(source, TableOptions(keep=["text", "input_text"]))
        assert (document.text, document.metadata) == ("c", {"row": 1, "input_input_text": "c", "input_text": "d"})
        for options in ({"column": "x"}, {"id_column": "x"}, {"keep": ["x"]}):
            with pytest.raises(InputError, match=r"2 columns \(x\) could be meant"):
                read(source, **options)


@pytest.mark.parametrize("separator", ",;")
def test_a_separator_at_the_end_of_one_column(tmp_path, separator):
    (tmp_path / "list.csv").write_text(f"texto{separator}\nasma{separator}\n")
    assert read(tmp_path / "list.csv") == [("1", "asma")]


def test_in_one_column_a_line_is_one_value(tmp_path):
    (tmp_path / "list.csv").write_text('diagnostico\nasma, leve; sin tos\n""\nherida de 2" de largo\n\n')
    assert read(tmp_path / "list.csv") == [("1", "asma, leve; sin tos"), ("2", ""), ("3", 'herida de 2" de largo')]


def test_workbooks_parquet_and_frames(tmp_path):
    rows = [[cell.replace("\r", "") for cell in row] for row in MESSY]
    clean = [(number, text.replace("\r", "")) for number, text in CLEAN]
    assert read(workbook(tmp_path / "list.xlsx", notes=[["Exportado"]], data=rows)) == clean
    old = xlwt.Workbook()
    sheet = old.add_sheet("data")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell)
    old.save(tmp_path / "list.xls")
    assert read(tmp_path / "list.xls") == clean
    frame = pl.DataFrame(ROWS, HEADER, orient="row")
    frame.write_parquet(tmp_path / "list.parquet")
    assert read(tmp_path / "list.parquet") == read(frame) == read(frame.lazy()) == read(frame.to_pandas()) == CLEAN


def test_ids_stay_as_they_are_shown(tmp_path):
    assert read(pd.DataFrame({"id": [7, None], "text": [5, None]}, dtype=object)) == [("7", "5"), ("", "")]
    assert read(pd.DataFrame({"id": [20170000001, None], "text": ["a", "b"]})) == [("20170000001", "a"), ("", "b")]
    book = openpyxl.Workbook()
    for row in (["id", "text"], [7, "asma"], [20170000001, "tos"]):
        book.active.append(row)
    book.active["A2"].number_format = "00000"
    book.save(tmp_path / "list.xlsx")
    assert read(tmp_path / "list.xlsx") == [("00007", "asma"), ("20170000001", "tos")]


def test_other_columns_come_only_when_asked_for():
    frame = pl.DataFrame({"motivo": ["asma"], "RUN": ["1-9"], "Type": ["x"]})
    assert [d.metadata for d in TableDocuments(frame, TableOptions("MOTIVO"))] == [{"row": 1}]
    (document,) = TableDocuments(frame, TableOptions("motivo", keep=["run", "Type"]))
    assert document.metadata == {"row": 1, "RUN": "1-9", "input_Type": "x"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Informe\nedad;motivo\n3;asma\n", "with --column; its columns are: edad, motivo"),
        ("a.csv", "texto,diagnostico\na,b\n", "both texto and diagnostico"),
        ("a.csv", "id,text\n1,asma\n2,tos, fiebre\n", "line 3: has 3 values where the header has 2"),
        ("a.csv", 'id,text\n1,asma\n2,"tos\n3,gota\n', "line 3: a value starts with a quote"),
        ("a.csv", "id;tipo;motivo\n1;Diagnóstico;asma\n", "its columns are: id, tipo, motivo"),
        ("a.csv", "12345678-9;Nombre;asma\n", "with --column; it seems to have no header"),
        ("a.csv", "", "is empty"),
        ("a.csv", "PK\0\0", "not text"),
        ("a.xlsx", "id,text", "not a .xlsx workbook"),
        ("a.parquet", "id,text", "not a Parquet file"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_documents(tmp_path / name)


def test_merged_cells_hidden_sheets_and_a_list_of_columns(tmp_path):
    rows = [
        [],
        [None, "id", "grupo", "text"],
        [],
        [None, "1", "A", "asma"],
        [None, "2", None, "tos"],
        [None, "3", None, "x"],
    ]
    path = workbook(tmp_path / "list.xlsx", old=[["text"], ["gota"]], key=[["campo", "tipo"], ["text", "t"]], data=rows)
    book = openpyxl.load_workbook(path)
    book["old"].sheet_state = "hidden"
    for cells in ("B2:B3", "C2:C3", "D2:D3", "C4:C5"):
        book["data"].merge_cells(cells)
    book.save(path)
    documents = TableDocuments(path, TableOptions("text", keep=["grupo"]))
    assert [(d.text, d.metadata["grupo"]) for d in documents] == [("asma", "A"), ("tos", "A"), ("x", "")]


def test_a_pandas_index_and_types_that_polars_lacks():
    frame = pd.DataFrame({"SIGTE_ID": ["01", "02"], "text": ["a", "b"], "band": pd.cut([1, 9], 2)})
    assert read(frame.set_index("SIGTE_ID")) == read(frame, keep=["band"]) == [("01", "a"), ("02", "b")]
    assert read(frame[["text"]].set_axis([7, 3])) == [("7", "a"), ("3", "b")]
    with pytest.raises(InputError, match="does not hold texts"):
        read(pl.DataFrame({"text": [["a"]]}))


def test_the_rows_before_a_bad_one_come_out_and_doubtful_ones_are_counted(tmp_path, caplog):
    (tmp_path / "list.csv").write_text("id;text\n1;asma\n2;a;b\n")
    documents = iter(TableDocuments(tmp_path / "list.csv", TableOptions()))
    assert next(documents).text == "asma"
    with pytest.raises(InputError, match="line 3"):
        next(documents)
    (tmp_path / "list.csv").write_text("id;x;text\n1;x;riÃ±Ã³n\ny asma\n2;x;tos\n", "utf-8")
    read(tmp_path / "list.csv")
    (tmp_path / "list.csv").write_text('nombre;text\nAna;"tos\nLuis;herida de 2"\n')
    read(tmp_path / "list.csv")
    assert all(note in caplog.text for note in ("garbled accents", "fewer values", "inside a quoted value"))


def test_two_sheets_with_the_column_need_a_choice_also_in_a_large_workbook(tmp_path, monkeypatch):
    monkeypatch.setattr("flair_clinical.formats.tables.workbook._BYTES_WORTH_A_PROCESS", 0)
    path = workbook(tmp_path / "list.xlsx", Enero=[["text"], ["asma"]], Febrero=[["text"], ["gota"]])
    with pytest.raises(InputError, match="Enero, Febrero all have the column; choose with --sheet"):
        read(path)
    with pytest.raises(InputError, match="has no sheet 'Marzo'"):
        read(path, sheet="Marzo")
    assert read(path, sheet="febrero") == [("1", "gota")]


def test_every_spelling_of_a_date_gives_its_day():
    spellings = ["25-08-17", "25/8/2017 9:30", "25.08.2017", "2017-08-25 00:00:00", "2017/08/25", "2017-08-25T23:00Z"]
    spellings += ["20170825", "25 Aug 2017", "25-ago-17", "25 de agosto de 2017", "August 25, 2017", "42972"]
    spellings += ["25082017", "25AUG2017"]
    assert set(date_readings(pl.Series(spellings))["day_first"]) == {datetime.date(2017, 8, 25)}
    assert set(date_readings(pl.Series(["08/2017", "ago-17", "201708"]))["day_first"]) == {datetime.date(2017, 8, 1)}
    unreadable = ["", "pronto", "45/45/2017", "31/02/2017", "7", "1900-01-01"]
    assert set(date_readings(pl.Series(unreadable))["day_first"]) == {None}


@given(st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)))
def test_dates_in_either_order(date):
    keys = date_readings(pl.Series([f"{date:%d/%m/%y}", f"{date:%m-%d-%Y}"]))
    assert keys["day_first"][0] == keys["month_first"][1] == date


def test_the_order_of_day_and_month_is_settled_for_the_whole_column(caplog):
    def order(*dates, month_first=None):
        return date_order(date_readings(pl.Series(dates)), month_first, "list")

    assert (order("01/02/17", "25/02/17"), order("01/02/17", "02/25/17")) == ("day_first", "month_first")
    assert (order("01/02/17", month_first=True), caplog.text) == ("month_first", "")
    assert order("01/02/17") == "day_first" and "--month-first" in caplog.text
    with pytest.raises(InputError, match="some dates have the day first"):
        order("25/02/17", "02/25/17")


RISKY = ["=1+1", "{=1+1}", "@SUM(A1)", "-1+1", "<r><t>x</t></r>", "<b>x</b>", "https://example.invalid", "007"]


def test_texts_stay_texts_in_spreadsheets(tmp_path):
    documents = [Document(text, [Entity(0, len(text), text, "Disease")], id=text) for text in RISKY]
    for name in ("out.xlsx", "out.csv", "out.parquet"):
        write_documents(documents, tmp_path / name)
    cells = [row[1] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(text, "s", None) for text in RISKY]
    written = pl.read_csv(tmp_path / "out.csv", infer_schema=False)["text"].to_list()
    assert written == [f"'{text}" if text[0] in "=@-" else text for text in RISKY]
    assert pl.read_parquet(tmp_path / "out.parquet")["id"].to_list() == RISKY


def test_a_long_table_goes_on_in_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr("flair_clinical.formats.tables.writing._SHEET_ROWS", 3)
    write_documents([Document("a", [Entity(0, 1, "a", "Disease")])] * 4, tmp_path / "out.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets
    assert [[row[0] for row in sheet.values] for sheet in sheets] == [["row", 1, 2], ["row", 3, 4]]

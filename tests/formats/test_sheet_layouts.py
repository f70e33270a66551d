"""Lists as people lay them out: what is read, what is passed over, and what may be said of them."""

import logging
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, strategies as st

from flair_clinical import InputError
from flair_clinical.formats.tables import TableDocuments, TableOptions
from tests.formats.sheet_files import WORKBOOKS, records, write

SHEETS = Path(__file__).parent / "sheets"
KINDS = [*WORKBOOKS, ",", ";"]
_ = None
HEADER = ["SIGTE_ID", "NOMBRES", "PRESTA_EST", "F_ENTRADA", "SOSPECHA_DIAG"]
A, B, C = ROWS = [
    [101, "Nombre A", "CARDIOLOGIA", "13-01-24", "HTA"],
    [102, "Nombre B", "CARDIOLOGIA", "05-02-24", "DM2"],
    [103, "Nombre C", "OFTALMOLOGIA", "22-03-24", "Cataratas"],
]
READ = [(text, group, date) for *_others, group, date, text in ROWS]
TEXTS = [text for text, *_others in READ]


def texts(path, **options):
    return [row[0] for row in records(path, **options)[0]]


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("subtotals", {"totals passed over": 3}),
        ("totals-casos", {"totals passed over": 1}),
        ("section-rows", {"section titles and notes passed over": 4, "empty rows passed over": 1}),
        ("two-row-header-unmerged", {}),
        ("two-row-header-b", {}),
        ("side-summary", {}),
        ("hidden-rows", {"hidden rows, read like the others": 1}),
    ],
)
def test_the_three_referrals_are_read(name, notes):
    assert records(SHEETS / f"{name}.xlsx") == (READ, notes)


FURNITURE = [
    [_, _, "CARDIOLOGIA Count", _, 2],
    [2, _, "CARDIOLOGIA Total"],
    [2, _, "Cuenta CARDIOLOGIA"],
    ["Subtotal", _, "CARDIOLOGIA", _, "2 casos"],
    ["Gesamt", _, _, _, 3],
    [_, _, "Zwischensumme", _, 3],
    [_, "Total pacientes", _, _, 3],
    [_, _, _, "Total:", 3],
    [_, _, _, _, 3],
    [_, _, _, _, "Total de casos: 3"],
    [3, _, _, _, "TOTAL"],
    [_, _, _, _, "Total CARDIOLOGIA"],
    ["Total al 31-03-2024", 3],
    ["Enero 2024"],
    ["Especialidad:", "CARDIOLOGIA"],
    [_, _, "OFTALMOLOGIA"],
    [_, "OFTALMOLOGIA"],
    [_, _, _, _, "Oftalmología"],
    [_, _, _, _, "Fuente: SIGTE"],
    ["Fecha de corte:", _, _, "31-03-2024"],
    ["Página 1 de 2"],
    [_, "Summe", _, _, 3],
    ["OFTALMOLOGIA"] * 5,
    ["* Datos preliminares"],
    HEADER,
]
REFERRALS = [
    [104, "Nombre D", "DENTAL", "01-04-24", "Total de piezas cariadas: 3"],
    [104, "Nombre D", "DENTAL", "01-04-24", "Total"],
    [104, _, _, _, "Desdentado total"],
    [_, _, _, _, "Desdentado total"],
    [_, _, _, _, "Total de cadera derecha"],
    [_, _, _, _, "Nota: paciente con HTA"],
    [_, _, _, _, "Diagnóstico: HTA"],
    [_, _, "CARDIOLOGIA", _, "Cuenta con ecografía"],
    [104, "Nombre D", "DENTAL", "01-04-24", _],
    [104, "Nombre D", "DENTAL", "01-04-24", 250],
    [104, _, "Prótesis total"],
    [104, "Suma Apellido", "DENTAL"],
    [104],
    [_, "Nombre D", "DENTAL"],
    [_, _, "DENTAL", "01-04-24"],
    ["sin id", "Nombre D", "DENTAL", "pendiente"],
]


@pytest.mark.parametrize("kind", KINDS)
def test_furniture_is_counted_and_referrals_stay(tmp_path, kind):
    rows, losses = records(write(tmp_path, kind, [HEADER, *ROWS * 8, *FURNITURE, *REFERRALS]))
    assert [text for text, *_others in rows] == TEXTS * 8 + [str([*row, *[_] * 5][4] or "") for row in REFERRALS]
    assert sum(count for note, count in losses.items() if "passed over" in note) == len(FURNITURE)


@given(st.permutations(range(5)), st.sampled_from(FURNITURE), st.sampled_from(REFERRALS), st.integers(0, 3))
def test_in_any_order_of_columns_and_at_any_place(tmp_path_factory, order, furniture, referral, place):
    rows = [[[*row, *[_] * 5][index] for index in order] for row in [HEADER, *ROWS, referral, furniture]]
    rows.insert(1 + place, rows.pop())
    found = texts(write(tmp_path_factory.mktemp("list"), ";", rows))
    assert found == [*TEXTS, str([*referral, *[_] * 5][4] or "")]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["texto", "id"], ["Total de cadera", 1], ["Desdentado total", 2], ["Total", 2]], 2),
        ([["id", "texto"], ["CARDIOLOGIA"], [1, "HTA"], [2], [3, "DM2"], ["Total", 3]], 3),
        ([["nombre", "texto"], ["Ana", "HTA"], ["Luis"], ["Eva", "Total"], ["Total", 3]], 3),
        ([["especialidad", "texto"], ["DENTAL", "caries"], ["DENTAL"], ["Prótesis total"], ["Total DENTAL", 2]], 3),
        ([["nombre", "especialidad", "texto"], ["DENTAL"], ["Ana", "DENTAL", "caries"], ["Luis"]], 2),
        ([["id", "fecha", "texto"], ["uno", "13-01-24", "HTA"], ["dos"], ["Total", _, 2]], 2),
        ([["texto"], ["HTA"], ["Total de cadera"], ["250"], ["Especialidad: ninguna"]], 4),
    ],
)
def test_narrow_lists(tmp_path, kind, rows, expected):
    assert len(texts(write(tmp_path, kind, rows))) == expected


def test_a_table_below_the_list_is_passed_over_or_refused(tmp_path):
    assert texts(write(tmp_path, ";", [HEADER, *ROWS, [], ["Especialidad", "N"], ["CARDIOLOGIA", 2]])) == TEXTS
    with pytest.raises(InputError, match="row 4: another table starts here"):
        texts(write(tmp_path, ";", [["texto", "id"], ["HTA", 1], [], ["Diagnóstico", "N"], ["HTA", 1]]))


WITH_CODES = [[*row[:4], "I10", row[4]] for row in ROWS]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "rows",
    [
        [["Paciente", _, "Derivación"], HEADER, *ROWS],
        [["Lista"], [], ["SIGTE_ID", "Paciente", "Derivación"], [_, _, *HEADER[2:]], *ROWS],
        [["Patient", "Patient", *["Referral"] * 3], ["ID", "Name", "Specialty", "Date", "Diagnosis"], *ROWS],
        [[*HEADER[:3], "Fecha", "Sospecha"], [_, _, _, "de entrada", "diagnóstica"], *ROWS],
        [[*HEADER[:4], "Diagnosis"], [_, _, _, _, "ICD-10", "Description"], *WITH_CODES],
        [[*HEADER[:4], "Diagnóstico"], [_, _, _, _, "Código", "Escrito a mano"], *WITH_CODES],
        [[_, _, _, _, "Diagnóstico"], [*HEADER[:4], "CIE10", "Glosa"], *WITH_CODES],
        [["Datos", _, _, _, "Clínica"], [*HEADER[:4], "Diagnóstico"], [_, _, _, _, "CIE10", "Glosa"], *WITH_CODES],
        [HEADER, ["Folio", "Paciente", "Destino", "Ingreso", "Descripción"], *ROWS],
        [HEADER, [_, _, _, "(dd-mm-aa)", "(texto libre)"], *ROWS],
        [["Diagnóstico"], ["CIE10", "Glosa", *HEADER[:4]], *(["I10", row[4], *row[:4]] for row in ROWS)],
        [["Especialidad", "Todas"], ["Nro", *HEADER[1:]], *ROWS],
        [["Especialidad", "Todas", "Fecha", "01-01-24", "Comuna", "Todas"], HEADER, *ROWS],
        [["Diagnóstico", "N"], ["HTA", 1], [], HEADER, *ROWS],
    ],
)
def test_headers_of_several_rows_and_what_stands_above(tmp_path, kind, rows):
    assert records(write(tmp_path, kind, rows)) == (READ, {})


def test_a_value_given_as_the_column_makes_no_header(tmp_path):
    rows = [["Ana", "VIH", "Medicina"], ["Luis", "Asma", "Bronco"], ["Eva", "Gota", "Medicina"]]
    with pytest.raises(InputError, match="has no column 'asma' for --column; it seems to have no header"):
        texts(write(tmp_path, ";", rows), column="asma")
    rows = [["Klinik", "X", "von", "Januar", "bis", "März"], ["Nr", "Person", "Fach", "Tag", "Befund"], *ROWS]
    assert texts(write(tmp_path, ";", rows), column="befund") == TEXTS


def test_two_columns_under_the_heading_are_a_tie(tmp_path):
    path = write(tmp_path, ";", [["id", "edad", "Diagnóstico"], [_, _, "Principal", "Otro"], [1, 2, "HTA", "DM2"]])
    with pytest.raises(InputError, match=r"2 columns \(under diagnostico\) could be meant"):
        texts(path)
    assert texts(path, column="principal") == texts(path, column="Diagnóstico principal") == ["HTA"]


def beside(left, right, gap):
    height, width = max(len(left), len(right)), max(map(len, left))
    padded = ([*rows, *[[]] * (height - len(rows))] for rows in (left, right))
    return [[*one, *[_] * (width + gap - len(one)), *other] for one, other in zip(*padded, strict=True)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("side", "gap"),
    [
        ([["Especialidad", "N"], ["X", 2], ["Y", 1]], 0),
        ([["Especialidad", "Cuenta de SIGTE_ID"], ["X", 2], ["Y", 1], ["Total", 3]], 1),
        ([["Especialidad", "Jefatura"], ["X", "a"], ["Y", "b"], ["Z", "c"]], 2),
        ([["Specialty", "Waiting"], *[["X", 1]] * 6], 1),
        ([["SOSPECHA_DIAG", "Casos"], ["X", 2], ["Y", 1]], 1),
        ([["Resumen"], ["Especialidad", "N"], *[["X", 1]] * 4], 1),
    ],
)
def test_a_table_beside_the_list_gives_no_column_and_no_row(tmp_path, kind, side, gap):
    assert records(write(tmp_path, kind, beside([HEADER, *ROWS], side, gap)))[0] == READ
    assert records(write(tmp_path, kind, beside(side, [HEADER, *ROWS], gap)))[0] == READ


def test_an_empty_column_within_the_list_and_all_columns_stay_reachable(tmp_path):
    assert records(write(tmp_path, ";", [[*row[:2], _, *row[2:4], _, row[4]] for row in [HEADER, *ROWS]]))[0] == READ
    path = write(tmp_path, "|", beside([["id", "texto"], [1, "HTA"], [2, "DM2"]], [["Especialidad", "N"], ["X", 2]], 1))
    assert records(path)[0] == [("HTA",), ("DM2",)]
    documents = TableDocuments(path, TableOptions(keep=["especialidad"]))
    assert [document.metadata["Especialidad"] for document in documents] == ["X", ""]
    assert (documents.table.columns, documents.table.separator) == (["id", "texto", "", "Especialidad", "N"], "|")


@pytest.mark.parametrize("name", ["summary-sheet-motivo", "two-sheets-one-with-filter-row"])
def test_two_sheets_that_could_be_the_list(name):
    with pytest.raises(InputError, match="choose with --sheet"):
        records(SHEETS / f"{name}.xlsx")
    assert records(SHEETS / f"{name}.xlsx", sheet="Febrero" if "filter" in name else "Sheet")[0] == READ


@pytest.mark.parametrize("kind", WORKBOOKS)
@pytest.mark.parametrize("header", [[*HEADER[:4], "Problema"], ["Nr", "Person", "Fach", "Tag", "Problema"]])
def test_a_summary_is_not_taken_for_a_list_whose_text_has_another_name(tmp_path, kind, header):
    path = write(tmp_path, kind, Resumen=[["Diagnóstico", "Anzahl"], ["HTA", 10]], Datos=[header, *ROWS])
    with pytest.raises(InputError, match="the list may be in Datos; choose with --sheet"):
        texts(path)
    assert texts(path, column="problema") == TEXTS


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_notes_templates_and_descriptions_of_columns_are_no_rivals(tmp_path, kind):
    key = [["Campo", "Qué es"], *([name, "algo"] for name in reversed(HEADER))]
    assert texts(write(tmp_path, kind, Notas=[["Hola"]], Clave=key, Molde=[HEADER], Datos=[HEADER, *ROWS])) == TEXTS


def test_a_summary_is_no_rival_to_a_narrow_list(tmp_path):
    path = write(tmp_path, ".xlsx", Resumen=[["Especialidad", "N"], ["X", 1]], Datos=[["edad", "texto"], [3, "HTA"]])
    assert texts(path) == ["HTA"]


def test_what_is_read_is_said_once_and_not_for_a_frame(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    documents = TableDocuments(SHEETS / "two-row-header-b.xlsx", TableOptions())
    assert list(documents) == list(documents)
    (note,) = caplog.messages
    assert note.endswith("two-row-header-b.xlsx, sheet Sheet: header in rows 1 to 2; text from Glosa; id from SIGTE_ID")
    list(TableDocuments(pl.DataFrame({"text": ["asma"]}), TableOptions()))
    assert caplog.messages == [note]


def test_a_header_is_described_by_its_usual_names():
    with pytest.raises(InputError, match=r"no header, or none with usual names \(columns: 3\)") as error:
        texts(SHEETS / "no-header.csv")
    assert not any(value in str(error.value) for value in ("Apellido", "VIH", "Medicina", "Asma"))
    with pytest.raises(InputError, match=r"its columns are: nombre, motivo$"):
        texts(SHEETS / "pandas-index.csv")
    assert texts(SHEETS / "pandas-index.csv", column="motivo") == ["VIH positivo", "DM2", "Asma"]
    with pytest.raises(InputError, match="no header") as error:
        texts(pl.read_csv(SHEETS / "no-header.csv", separator=";"))
    assert "VIH" not in str(error.value)


CELLS = st.sampled_from(["Secreto", "Secreto 2", "", "", "7", "id", "Nombre", "texto", "Diagnóstico", "Total", "N"])


@given(st.lists(st.lists(CELLS, min_size=1, max_size=5), min_size=1, max_size=5), st.sampled_from([None, "x", "id"]))
def test_no_message_quotes_a_cell_that_is_not_a_usual_name(tmp_path_factory, caplog, rows, column):
    caplog.set_level(logging.INFO)
    try:
        texts(write(tmp_path_factory.mktemp("list"), ";", rows), column=column)
    except InputError as error:
        assert "Secreto" not in str(error)
    assert "Secreto" not in caplog.text


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "content",
    [
        (SHEETS / "open-quote-comma.csv").read_text(),
        'id,texto\n1,"HTA\n2,herida de 2"\n3,gota\n',
        'texto,id\n"HTA,1\nherida de 2",2\ngota,3\n',
        'id,texto,fecha\n1,"HTA,13-01-24\n\n2,herida de 2",13-01-24\n',
        'nombre,texto\nAna,"HTA\nLuis,DM2\nEva,herida de 2"\n',
        'id, texto\n1, "HTA\n2, herida de 2"\n',
    ],
)
def test_a_quote_that_swallows_rows_is_refused(tmp_path, separator, content):
    (tmp_path / "list.csv").write_text(content.replace(",", separator))
    with pytest.raises(InputError, match="line 2: a quote opens here and swallows the rows up to line"):
        texts(tmp_path / "list.csv")


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "text", ["HTA\nDM2, asma, gota, tos, fiebre\nfin", "Plan:\n1, reposo\n2, dieta", "a\nb,c,d,e,f"]
)
def test_a_quoted_value_of_several_lines_is_read(tmp_path, separator, text):
    text = text.replace(",", separator)
    for rows in ([HEADER, [*A[:4], text]], [["id", "texto"], [1, text]], [["texto", "id"], [text, 1]]):
        assert records(write(tmp_path, separator, rows)) in [([(text, *READ[0][1:])], {}), ([(text,)], {})]

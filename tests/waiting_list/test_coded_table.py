from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest

import flair_clinical as fc
from flair_clinical.formats.tables import frames

SAMPLE = Path(__file__).parents[2] / "recipes/samples/waiting-list.csv"
ADDED = "code title category chapter status score review other_codes medications pending_procedures family_history"


@pytest.fixture(scope="module")
def model():
    return fc.NestedTagger.load("es-referrals")


def coded(model, *texts, **options):
    return fc.code_table(pl.DataFrame({"text": texts}, {"text": pl.String}), model, **options)


def test_a_csv_comes_back_whole_with_its_separator(run, tmp_path):
    assert run("code", SAMPLE, "-o", tmp_path / "out.csv")[:2] == (0, "")
    given, back = (pl.read_csv(path, separator=";", infer_schema=False) for path in (SAMPLE, tmp_path / "out.csv"))
    assert back.columns == [*given.columns, *ADDED.split()] and back.select(given.columns).equals(given)
    assert back["category"].to_list()[3:6] == ["H26", "H26", None]


def test_a_workbook_opens_ready_to_filter_and_text_stays_text(run, tmp_path):
    given = {"id": ["007", "8"], "edad": [61, 7], "fecha": [date(2024, 1, 3), None], "texto": ["=1+1", "Asma"]}
    pl.DataFrame(given).write_excel(tmp_path / "in.xlsx")
    book = openpyxl.load_workbook(tmp_path / "in.xlsx")
    book.active["D2"].value, book.active["D2"].data_type = "=1+1", "s"
    book.save(tmp_path / "in.xlsx")
    assert run("code", tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")[0] == 0
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet.auto_filter.ref, sheet.freeze_panes) == ("A1:O3", "A2")
    assert (sheet["A2"].value, sheet["B2"].value, sheet["C2"].value.date()) == ("007", 61, date(2024, 1, 3))
    assert (sheet["D2"].value, sheet["D2"].data_type, sheet["G3"].value) == ("=1+1", "s", "J45")


def test_a_frame_keeps_its_kind_index_and_types_and_its_own_code_column(model):
    given = pd.DataFrame({"texto": ["gota", None], "code": [5, 6]}, index=["b", "a"])
    back = fc.code_table(given, model)
    assert list(back.columns) == ["texto", "input_code", *ADDED.split()]
    assert (back["input_code"].to_dict(), back.loc["b", "category"]) == ({"b": 5, "a": 6}, "M10")


def test_the_reason_is_told_from_what_else_the_referral_names(model):
    text = (
        "Paciente con HTA, usa losartán. Se suspende enalapril. Madre con cáncer de colon. No asma. "
        "Se deriva por sospecha de colelitiasis, pendiente ecografía abdominal."
    )
    row = coded(model, text).row(0, named=True)
    assert (row["category"], row["status"], row["other_codes"]) == ("K80", "suspected", "I10")
    assert (row["medications"], row["pending_procedures"]) == ("Losartán", "Ecografía abdominal")
    assert "(C18" in row["family_history"] and row["chapter"].startswith("K00-")


@pytest.mark.parametrize(
    "text",
    [
        "No HTA",
        "Asma (-)",
        "Asma, (descartada)",
        "Madre con diabetes",
        "Juan Soto",
        "asdfg qwerty",
        "12.345.678-9",
        "favor citar pronto",
    ],
)
def test_a_row_with_nothing_codable_gets_no_code_and_is_marked(model, text):
    assert coded(model, text).select("code", "review").row(0) == (None, True)


def test_blank_rows_need_no_review_and_no_rows_are_no_error(model):
    assert set(coded(model, "", None, "NULL", " - ").select("code", "review").rows()) == {(None, False)}
    assert coded(model).shape == (0, 12)


def test_a_corrected_output_corrects_the_next_run(model, tmp_path):
    texts = ["Control por asma", "Lo de siempre", "gota"]
    coded(model, *texts).with_columns(code=pl.Series(["J45.0", "k021", None])).write_excel(tmp_path / "done.xlsx")
    again = coded(model, *map(str.upper, texts), corrections=tmp_path / "done.xlsx")
    assert again.select("code", "review").rows() == [("J45.0", False), ("K02.1", False), (None, False)]


@pytest.mark.parametrize(
    ("text", "code", "rest"),
    [
        ("HTA, dislipidemia. Se deriva por catarata OD", "H26.0", ("patient", "I10; E78.5", False)),
        ("Consulta no especificada", "K02.1", ("patient", None, False)),
        ("Descartar cáncer gástrico. Epigastralgia", "R10.1", ("patient", None, False)),
        ("Descartar cáncer de colon", "C20", ("suspected", None, False)),
        ("Madre con cáncer de mama", "Z80.3", ("patient", None, True)),
    ],
)
def test_a_rows_correction_keeps_what_else_it_names(model, tmp_path, text, code, rest):
    pl.DataFrame({"text": [text], "code": [code]}).write_csv(tmp_path / "c.csv")
    found = coded(model, text, corrections=tmp_path / "c.csv")
    assert found.select("code", "status", "other_codes", pl.col("family_history").is_not_null()).row(0) == (code, *rest)


def test_an_unedited_output_corrects_nothing_and_an_ensemble_codes_too(model, tmp_path):
    first = fc.code_table(SAMPLE, model)
    first.write_csv(tmp_path / "c.csv")
    again = fc.code_table(SAMPLE, model, corrections=tmp_path / "c.csv")
    assert again.drop("score", "review").equals(first.drop("score", "review"))
    assert fc.code_table(SAMPLE, fc.Ensemble([model, model]))["category"].equals(first["category"])


def test_a_terminology_gives_its_own_codes(model, tmp_path):
    (tmp_path / "own.csv").write_text("code,title\nGES-21,Hipertensión arterial\nGES-11,Cataratas\n", "utf-8")
    found = coded(model, "HTA", "catarata ojo derecho", "gota", terminology=tmp_path / "own.csv")
    assert found.select("code", "review").rows() == [("GES-21", False), ("GES-11", False), (None, True)]


def test_batches_and_repeats_do_not_matter(model, monkeypatch):
    whole = fc.code_table(SAMPLE, model)
    monkeypatch.setattr(frames, "BATCH_ROWS", 3)
    twice = coded(model, *2 * whole["SOSPECHA_DIAG"].to_list())
    assert twice["code"].to_list() == 2 * whole["code"].to_list()


def test_without_an_output_the_codes_are_printed(run):
    status, out, err = run("code", SAMPLE)
    assert status == 0 and "I10" in out and "Paciente Tres" not in out and "rows: 8" in err


@pytest.mark.parametrize(("output", "message"), [("out.jsonl", "is written as"), (SAMPLE, "would overwrite")])
def test_a_wrong_output_is_refused(run, output, message):
    status, _, err = run("code", SAMPLE, "-o", output)
    assert status == 1 and message in err


def sheet_cells(path):
    rows = openpyxl.load_workbook(path, data_only=True).worksheets[0].iter_rows()
    return [[(cell.value, cell.data_type, cell.number_format) for cell in row] for row in rows]


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_workbooks_cells_keep_their_values_types_and_formats(run, tmp_path, monkeypatch, from_1904):
    from xlsxwriter import Workbook

    monkeypatch.setattr("flair_clinical.waiting_list.coded_table._STORED_ROWS", 4)
    formatted = [(9.5 / 24, "hh:mm"), (1.5, "[h]:mm"), (45000, 14), (45000.25, "dd/mm/yyyy hh:mm"), (0.25, "0%")]
    plain = [1 / 3, 72.123456, 123456789012, 1e-10, True, "sin fecha", "1.234", "12", "=1+1", "#N/A", "NULL", " a\n"]
    values = [*formatted, (7, "00000"), *((value, None) for value in plain)]
    with Workbook(tmp_path / "in.xlsx", {"date_1904": from_1904, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "valor", "diagnostico"])
        for row, (value, form) in enumerate([*values, (None, None)], 1):
            sheet.write_row(row, 0, [row, None, "Asma"])
            sheet.write(row, 1, value, book.add_format({"num_format": form}) if form else None)
        sheet.write_formula(row, 1, "=NA()", None, "#N/A")
    assert run("code", tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")[0] == 0
    assert [row[:3] for row in sheet_cells(tmp_path / "out.xlsx")] == sheet_cells(tmp_path / "in.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B4"]._style.numFmtId == 14


def test_copied_cells_stay_with_their_records_among_titles_gaps_and_merges(run, tmp_path):
    book = openpyxl.Workbook()
    rows = [[], ["Lista"], ["id", "diagnostico", "peso", None, None, "obs"], [1, "Asma", 0.5, None, None, "a"], []]
    rows += [[2, "gota", 1.5, None, None, "b"], [3, "HTA", None, None, None, "c"], ["Total", 3]]
    for row in rows:
        book.active.append([None, *row])
    book.active.merge_cells("D6:D7")
    book.save(tmp_path / "in.xlsx")
    assert run("code", tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")[0] == 0
    back = [[value for value, *_ in row[:8]] for row in sheet_cells(tmp_path / "out.xlsx")[1:]]
    assert [[*row[:5], row[7]] for row in back] == [
        [1, "Asma", 0.5, None, "a", "J45"],
        [2, "gota", 1.5, None, "b", "M10"],
        [3, "HTA", 1.5, None, "c", "I10"],
    ]


def test_a_workbook_with_only_a_header_comes_back(run, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "diagnostico"])
    book.save(tmp_path / "in.xlsx")
    assert run("code", tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")[0] == 0
    assert [len(row) for row in sheet_cells(tmp_path / "out.xlsx")] == [13]


def test_only_what_has_one_reading_becomes_a_number(run, tmp_path):
    (tmp_path / "in.csv").write_text("id;monto;peso;diagnostico\n1;15.995;72.5;Asma\n2;800;0.125;gota\n", "utf-8")
    pl.DataFrame({"id": ["1"], "monto": [15.995], "n": [3], "texto": ["Asma"]}).write_parquet(tmp_path / "in.parquet")
    for name, expected in (("in.csv", [1, "15.995", 72.5]), ("in.parquet", ["1", 15.995, 3])):
        assert run("code", tmp_path / name, "-o", tmp_path / "out.xlsx")[0] == 0
        assert [value for value, *_ in sheet_cells(tmp_path / "out.xlsx")[1][:3]] == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_repeated_names_and_names_like_patterns_come_back(run, tmp_path, suffix):
    header, out = ["id", "obs", "obs", "obs_3", "^a.*$", "*", "diagnostico"], tmp_path / f"out{suffix}"
    (tmp_path / "in.csv").write_text(f"{';'.join(header)}\n1;a;b;c;d;e;Asma\n", "utf-8")
    assert run("code", tmp_path / "in.csv", "-o", out)[0] == 0
    if suffix == ".parquet":
        back, header[2] = [pl.read_parquet(out).columns, pl.read_parquet(out).row(0)], "obs_3_3"
    elif suffix == ".xlsx":
        back = [[value for value, *_ in row] for row in sheet_cells(out)]
    else:
        back = [line.split(";") for line in out.read_text("utf-8-sig").splitlines()]
    assert (back[0][:7], list(back[1][1:7])) == (header, [*"abcde", "Asma"])


def test_apostrophes_are_counted(run, tmp_path):
    (tmp_path / "in.csv").write_text("id;fono;saldo;diagnostico\n1;+56 9;-5;- Asma\n", "utf-8")
    status, _, err = run("code", tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    assert status == 0 and "Excel takes them for text: 2" in err and "+56" not in err
    assert "1;'+56 9;-5;'- Asma;" in (tmp_path / "out.csv").read_text("utf-8")


@pytest.mark.parametrize("kind", [".xls", ".ods"])
def test_other_workbooks_keep_their_types_too(run, tmp_path, kind):
    from tests.formats.sheet_files import write

    rows = [[1, 1 / 3, date(2024, 1, 3), "Asma"], [], [2, "1.234", "s/i", "gota"]]
    path = write(tmp_path, kind, Otra=[["x"]], Lista=[[], ["id", "peso", "fecha", "diagnostico"], *rows])
    assert run("code", path, "-o", tmp_path / "out.xlsx")[0] == 0
    first, second = ([value for value, *_ in row[:4]] for row in sheet_cells(tmp_path / "out.xlsx")[1:])
    assert ([*first[:2], first[2].date(), first[3]], second) == (rows[0], rows[2])

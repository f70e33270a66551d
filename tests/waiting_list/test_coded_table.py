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

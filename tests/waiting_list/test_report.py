import json
import re
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import polars.selectors as cs
import pytest

import flair_clinical as fc
from flair_clinical.formats.tables import frames
from flair_clinical.waiting_list import page_data
from flair_clinical.waiting_list.wording import Language, wording

SAMPLE = Path(__file__).parents[2] / "recipes/samples/waiting-list.csv"
HYPERTENSION, DIABETES = "Hipertensión esencial (primaria)", "Diabetes mellitus tipo 2 sin complicaciones"


@pytest.fixture(scope="module")
def sheet():
    return pl.read_csv(SAMPLE, separator=";", infer_schema=False)


@pytest.fixture(scope="module")
def report(model):
    return fc.report(SAMPLE, model)


def counts(report, table, *keys):
    return {row[0] if len(row) == 2 else row[:-1]: row[-1] for row in report.tables[table].select(*keys, "rows").rows()}


def test_the_counts_are_the_patients_own(report):
    assert counts(report, "diseases", "term") == {
        HYPERTENSION: 3,
        DIABETES: 2,
        "Catarata, no especificada": 2,
    }
    assert counts(report, "family_history", "code") == {"C18.9": 1, "J45.9": 1}
    assert counts(report, "negated_diseases", "term") == {HYPERTENSION: 1}
    assert counts(report, "pending_procedures", "term") == {"Ecocardiograma": 1, "Colonoscopía": 1}
    assert counts(report, "disease_pairs", "term", "other_term") == {(DIABETES, HYPERTENSION): 2}
    summary = counts(report, "summary", "measure")
    assert summary.pop("review") == report.lists["referrals"]["review"].sum()
    assert summary == {
        "rows": 8,
        "blank": 1,
        "no_disease": 2,
        "with_disease": 5,
        "comorbidity": 2,
        "polypharmacy": 1,
        "pending_procedures": 2,
        "family_history": 2,
        "negated_diseases": 1,
        "suspected_cancer": 0,
    }


def test_what_is_not_a_disease(model):
    texts = ["CONSULTA NO ESPECIFICADA", "Consulta, no especificada", "NULL", "Paciente con HTA"]
    texts += ["Hipertensión esencial (primaria)", "Otras atenciones médicas especificadas"]
    found = fc.report(pl.DataFrame({"text": texts}), model)
    assert counts(found, "diseases", "term") == {HYPERTENSION: 2}
    assert (list(counts(found, "visits", "term").values()), counts(found, "summary", "measure")["blank"]) == ([2, 1], 1)
    terms = fc.tag_table(pl.DataFrame({"text": ["Catarata", "CATARATAS"]}), model)["term"]
    assert terms.to_list() == ["Catarata", "Catarata"]


def test_a_mistyped_year_does_not_take_over_the_trend(model, caplog):
    dates = ["25/01/2017", "25/03/2017", "25/08/2071", "pronto"]
    page = fc.report(pl.DataFrame({"text": ["asma"] * 4, "fecha": dates}), model).html()
    assert re.findall(r'title="(\d{4}-\d+): (\d)"', page) == [("2017-01", "1"), ("2017-02", "0"), ("2017-03", "1")]
    assert "date could not be read, and so have no month and no wait: 1" in caplog.text


def test_groups_and_months(report):
    assert report.tables["diseases_by_group"].select("group", "term", "share").row(1) == (
        "CARDIOLOGIA",
        HYPERTENSION,
        1.0,
    )
    months = counts(report, "summary_by_month", "month", "measure")
    assert [months[month, "rows"] for month in ("2024-01", "2024-02", "2024-03")] == [3, 3, 2]


def test_batches_and_the_order_of_rows_do_not_matter(report, model, sheet, monkeypatch):
    monkeypatch.setattr(frames, "BATCH_ROWS", 3)
    twice = fc.report(pd.concat([sheet.reverse().to_pandas()] * 2), model)
    for name, table in report.tables.items():
        doubled = table.with_columns(cs.integer().as_expr() * 2).drop("p90_days", "longest_days", strict=False)
        assert twice.tables[name].select(doubled.columns).equals(doubled), name


def test_a_sheet_with_nothing_to_count(model):
    empty = fc.report(pl.DataFrame({"texto": [None, " "], "fecha": [None, None], "especialidad": [None, ""]}), model)
    assert counts(empty, "summary", "measure")["blank"] == 2
    assert "No se encontró nada" in empty.html()
    with pytest.raises(fc.InputError, match="has no rows"):
        fc.report(pl.DataFrame({"texto": []}), model)


def test_the_command_writes_a_page_and_a_workbook_with_codes(run, tmp_path):
    (tmp_path / "codes.csv").write_text("Código;Descripción\nI10;Hipertensión esencial (primaria)\n", "cp1252")
    outputs = ["-o", tmp_path / "r.html", "-o", tmp_path / "r.xlsx"]
    assert run("report", SAMPLE, *outputs, "--terminology", tmp_path / "codes.csv", "--language", "en")[:2] == (0, "")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<code>I10</code>" in page and "How accurate the model is" in page
    assert "0000103" in page and "Paciente Tres" not in page
    rows = list(openpyxl.load_workbook(tmp_path / "r.xlsx")["Diseases"].values)
    assert rows[:2] == [("Term", "Code", "Rows", "Share"), ("Hipertensión esencial (primaria)", "I10", 3, 0.375)]
    assert re.search(r"\(primaria\) +I10 +3 +37.5%", run("report", SAMPLE)[1])


def test_every_referral_counts_once_and_as_the_coded_table_has_it(report, model):
    for name in ("statuses", "chapters", "categories", "codes", "groups", "categories_by_group", "wait_bands"):
        assert report.tables[name]["rows"].sum() == 8, name
    coded = fc.code_table(SAMPLE, model)
    assert counts(report, "codes", "code") == dict(coded["code"].value_counts().rows())
    assert counts(report, "chapters", "chapter") == dict(coded["chapter"].value_counts().rows())


@pytest.fixture(scope="module")
def cancers(model):
    texts = ["Sospecha de cáncer de mama", "Cáncer de mama", "Madre con cáncer de mama", "Sospecha de glaucoma"]
    texts += ["Catarata. Descartar cáncer gástrico. Pendiente endoscopía.", "Observación por sospecha de tumor maligno"]
    return pl.DataFrame({"texto": texts, "fecha": [f"2024-01-{day}" for day in (20, 21, 22, 23, 10, 30)]})


def test_suspected_and_established_are_told_apart_and_cancer_has_a_list(model, cancers):
    found = fc.report(cancers, model)
    assert found.tables["categories"].filter(category="C50").select("rows", "patient", "suspected").row(0) == (2, 1, 1)
    assert found.lists["suspected_cancer"].select("row", "days").rows() == [(5, 20), (1, 10), (6, 0)]
    assert "«cáncer gástrico»" in found.lists["suspected_cancer"]["text"][0]
    assert found.lists["pending_procedures"].select("row", "pending_procedures").rows() == [(5, "Endoscopía")]


def test_a_terminology_changes_neither_the_categories_nor_the_cancers(model, cancers, tmp_path):
    (tmp_path / "own.csv").write_text("code,title\nC01,Glaucoma\n")
    found = fc.report(cancers, model, terminology=tmp_path / "own.csv")
    assert found.lists["suspected_cancer"]["row"].to_list() == [5, 1, 6]
    assert counts(found, "categories", "category")["C50"] == 2
    assert not found.tables["codes"]["term"].str.contains("Sospecha de c").any()


def test_waits_run_to_the_latest_date_that_has_come_or_to_the_one_given(model, caplog):
    dates = [f"2024-01-{day:02}" for day in (1, 11, 21, 31)] + ["2099-01-01", "pronto", None]
    rows = pl.DataFrame({"texto": ["asma"] * 7, "fecha": dates})
    found = fc.report(rows, model)
    figures = "rows", "median_days", "p90_days", "longest_days", "cut_off"
    assert found.tables["waits"].select(figures).row(0) == (4, 15, 27, 30, date(2024, 1, 31))
    assert "hasta el 31-01-2024, la última" in found.html() and counts(found, "wait_bands", "band")[None] == 3
    assert "in the future, which have no wait: 1" in caplog.text
    found = fc.report(rows, model, cut_off="2024-01-21")
    assert found.lists["longest_waits"]["days"].to_list() == [20, 10, 0] and "up to 2024-01-21." in found.html("en")


def test_a_band_starts_on_its_first_day(model):
    rows = pl.DataFrame({"texto": ["asma"] * 3, "fecha": ["2024-01-01", "2024-01-02", "2024-01-31"]})
    assert fc.report(rows, model).tables["wait_bands"].select("band", "rows").rows()[:2] == [("0-29", 2), ("30-89", 1)]


def test_one_mistyped_year_in_an_old_list_does_not_move_the_cut_off(model):
    rows = pl.DataFrame({"texto": ["asma"] * 201, "fecha": ["2017-01-15", "2017-03-20"] * 100 + ["2021-03-20"]})
    assert fc.report(rows, model).tables["waits"].select("rows", "cut_off").row(0) == (200, date(2017, 3, 20))


def test_a_list_without_dates_and_one_with_exits_say_so(model, caplog):
    found = fc.report(pl.DataFrame({"texto": ["asma", "gota"], "F_SALIDA": ["", "2024-01-31"]}), model)
    assert "waits" not in found.tables and "no usable dates" in found.html("en")
    assert "date of exit, which count as waiting all the same: 1" in caplog.text


def test_a_count_in_the_workbook_selects_its_referrals(report, tmp_path):
    report.save(tmp_path / "r.xlsx", "en")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")

    def linked(cell):
        sheet, cells = cell.hyperlink.location.split("!")
        header = [cell.value for cell in book[sheet.strip("'")][1]]
        return [dict(zip(header, (cell.value for cell in row), strict=False)) for row in book[sheet.strip("'")][cells]]

    for sheet, column in (
        ("Codes", "Code"),
        ("Chapters", "Chapter"),
        ("Diseases", "Code"),
        ("Diseases by group", "Code"),
    ):
        header = [cell.value for cell in book[sheet][1]]
        for row in book[sheet].iter_rows(min_row=2):
            name, count, share = (row[header.index(name)] for name in (column, "Rows", "Share"))
            assert [line[column] or name.value for line in linked(count)] == [name.value] * count.value
            assert share.number_format == "0.0%"
    assert [line["Text"] for line in linked(book["Negated diseases"]["C2"])] == [
        "Madre con cáncer de colon. No «HTA». Solicito colonoscopía."
    ]


def test_the_tables_come_as_csv_and_parquet(report, tmp_path):
    for name in ("all.csv", "all.parquet", "folder"):
        report.save(tmp_path / name)
    diseases = report.tables["diseases"]
    assert pl.read_parquet(tmp_path / "folder/diseases.parquet").equals(diseases)
    assert pl.read_parquet(tmp_path / "folder/list_referrals.parquet").equals(report.lists["referrals"])
    assert pl.read_csv(tmp_path / "folder/diseases.csv").rows() == diseases.rows()
    for whole in (
        pl.read_parquet(tmp_path / "all.parquet"),
        pl.read_csv(tmp_path / "all.csv", infer_schema_length=None),
    ):
        assert whole.filter(table="diseases").select(diseases.columns).rows() == diseases.rows()


def test_a_text_that_looks_like_a_formula_stays_a_text(model, tmp_path):
    found = fc.report(
        pl.DataFrame({name: ["=1+1 con asma bronquial"] for name in ("texto", "especialidad", "id")}), model
    )
    found.save(tmp_path / "r.xlsx")
    found.save(tmp_path / "folder")
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if "=1+1" in str(cell.value)} == {"s"}
    written = "".join(path.read_text("utf-8") for path in (tmp_path / "folder").glob("*.csv"))
    assert "'=1+1" in written and not re.search('(^|[,"])=', written, re.MULTILINE)


def test_a_page_that_would_be_too_large_sends_its_reader_to_the_workbook(report, monkeypatch):
    monkeypatch.setattr(page_data, "MOST_ROWS", 7)
    page = report.html("en")
    assert "The full lists are in the workbook" in page and "<script" not in page and "<button" not in page


def test_both_languages_have_the_same_words():
    def keys(words):
        return {
            key: keys(value) if isinstance(value, dict) else set(re.findall(r"{\w+", value))
            for key, value in words.items()
        }

    assert keys(wording(Language.SPANISH)) == keys(wording(Language.ENGLISH))


def test_tagging_a_table(run, model, sheet, tmp_path):
    assert run("tag", SAMPLE, "-o", tmp_path / "out.jsonl")[0] == 0
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    assert [(line["row"], line["id"]) for line in lines] == [(n, f"000010{n}") for n in range(1, 9)]
    assert "Paciente Tres" not in str(lines)
    assert run("tag", SAMPLE, "-o", tmp_path / "out.parquet", "--keep", "presta_est")[0] == 0
    entities = pl.read_parquet(tmp_path / "out.parquet")
    assert len(entities) == sum(len(line["entities"]) for line in lines) and "NOMBRES" not in entities.columns
    assert entities.filter(row=3, type="Disease").select("id", "PRESTA_EST", "text", "status", "term").rows() == [
        ("0000103", "GASTROENTEROLOGIA", "cáncer de colon", "relative", "Cáncer de colon"),
        ("0000103", "GASTROENTEROLOGIA", "HTA", "negated", "Hipertensión arterial"),
    ]
    assert fc.tag_table(sheet, model, keep=["PRESTA_EST"]).equals(entities)
    assert isinstance(fc.tag_table(sheet.to_pandas(), model), pd.DataFrame)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", SAMPLE, "-o", "r.pdf"], "written as .html or .xlsx"),
        (["report", SAMPLE, "--by", "comuna"], "has no column 'comuna' for --by; its columns are: SIGTE_ID, NOMBRES"),
        (["report", SAMPLE, "--terminology", SAMPLE], "needs the columns code and title"),
        (["report", SAMPLE, "--language", "fr"], "es or en"),
        (["report", SAMPLE, "--cut-off", "01/02/2024"], "year-month-day"),
        (["report", SAMPLE, "--previous-sheet", "Enero"], "needs --previous"),
        (["report", "other.csv", "--previous", SAMPLE, "-o", SAMPLE], "would overwrite"),
        (["report", SAMPLE, "--no-examples", "--by", "SOSPECHA_DIAG"], "cannot be grouped by its texts or ids"),
        (["tag", SAMPLE, "-o", SAMPLE], "would overwrite"),
        (["tag", "--text", "asma", "--column", "x"], "for an INPUT that is a table"),
    ],
)
def test_mistakes_are_named(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "") and message in err

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest

import flair_clinical as fc
from flair_clinical.formats.tables import frames

SAMPLE = Path(__file__).parents[2] / "recipes/samples/waiting-list.csv"
HYPERTENSION, DIABETES = "Hipertensión esencial (primaria)", "Diabetes mellitus tipo 2 sin complicaciones"
MARKUP = '=1+1 <script>document.title="ran"</script><img src="http://127.0.0.1:9/x"> {{ 7 * 7 }} asma bronquial'


@pytest.fixture(scope="module")
def model():
    return fc.MultiSingleEntityTagger.load("es-referrals")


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
    assert counts(report, "summary", "measure") == {
        "rows": 8,
        "blank": 1,
        "no_disease": 2,
        "with_disease": 5,
        "comorbidity": 2,
        "polypharmacy": 1,
        "pending_procedures": 2,
        "family_history": 2,
        "negated_diseases": 1,
    }


def test_what_is_not_a_disease_or_not_a_relative(model):
    texts = ["CONSULTA NO ESPECIFICADA", "Consulta, no especificada", "NULL", "Señora con HTA"]
    texts += ["Hipertensión esencial (primaria)", "Otras atenciones médicas especificadas"]
    found = fc.report(pl.DataFrame({"text": texts}), model)
    assert counts(found, "diseases", "term") == {HYPERTENSION: 2}
    assert (list(counts(found, "visits", "term").values()), counts(found, "summary", "measure")["blank"]) == ([2, 1], 1)
    terms = fc.tag_table(pl.DataFrame({"text": ["Catarata", "CATARATAS"]}), model)["term"]
    assert terms.to_list() == ["Catarata", "Catarata"]


def test_a_mistyped_year_does_not_take_over_the_trend(model, caplog):
    dates = ["25/01/2017", "25/03/2017", "25/08/2071", "pronto"]
    page = fc.report(pl.DataFrame({"text": ["asma"] * 4, "fecha": dates}), model).html()
    assert re.findall(r'title="(\d+-\d+): (\d)"', page) == [("2017-01", "1"), ("2017-02", "0"), ("2017-03", "1")]
    assert "date could not be read, and so have no month: 1" in caplog.text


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
        assert twice.tables[name].equals(table.with_columns(pl.col("rows") * 2)), name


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
    assert "<code>I10</code>" in page and "How accurate the model is" in page and "Found, of what is there" in page
    assert re.search(r'<mark class="Disease negated counted"[^>]*>HTA</mark>', page)
    assert "0000103" in page and "Paciente Tres" not in page
    rows = list(openpyxl.load_workbook(tmp_path / "r.xlsx")["Diseases"].values)
    assert rows[:2] == [("Term", "Code", "Rows", "Share"), ("Hipertensión esencial (primaria)", "I10", 3, 0.375)]
    assert re.search(r"\(primaria\) +I10 +3 +37.5%", run("report", SAMPLE)[1])


def test_a_report_to_share_has_no_text_id_or_rare_term(model):
    page = fc.report(SAMPLE, model, examples=False).html()
    assert HYPERTENSION in page
    assert [word for word in ("<blockquote", "0000103", "Solicito", "osartán") if word in page] == []


@pytest.mark.parametrize(
    "text",
    [
        "Consulta de Zoraidita Quilapán 17.654.321-1 fono 900000000",
        "Examen de Rosa Blanco",
        "Tumor de Zoraidita Quilapán",
        "Fractura 17654321, toma Quilapán 50 mg. Pendiente biopsia Zoraidita",
    ],
)
def test_a_report_to_share_has_no_name_or_number_however_often_it_occurs(model, text, tmp_path):
    found = fc.report(pl.DataFrame({"texto": [text, "HTA, usa losartán"] * 9}), model, examples=False)
    found.save(tmp_path / "r.xlsx")
    cells = [list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx")]
    for shown in (found.html(), found.text(), str(cells)):
        assert HYPERTENSION in shown and "Losartán" in shown
        assert not re.search("zoraid|quilap|654|90000|rosa blanco", shown, re.IGNORECASE)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_markup_stays_text_and_nothing_is_fetched(model, tmp_path):
    fc.report(pl.DataFrame({"texto": [MARKUP], "especialidad": [MARKUP], "id": [MARKUP]}), model).save(
        tmp_path / "r.html"
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --enable-logging=stderr --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "r.html").as_uri()]
    browser = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert "<title>Informe de lista de espera</title>" in browser.stdout
    assert "&lt;script&gt;" in browser.stdout and "{{ 7 * 7 }}" in browser.stdout
    assert not re.search(r"<script|<img|@import|url\(", browser.stdout)
    # The page's policy forbids every request, and the browser logs each one that it stops.
    assert "Content Security Policy" not in browser.stderr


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
        (["tag", SAMPLE, "-o", SAMPLE], "would overwrite"),
        (["tag", "--text", "asma", "--column", "x"], "for an INPUT that is a table"),
    ],
)
def test_mistakes_are_named(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "") and message in err

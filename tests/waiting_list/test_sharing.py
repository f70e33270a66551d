import re
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import polars as pl
import polars.selectors as cs
import pytest
from hypothesis import example, given, settings, strategies as st

import flair_clinical as fc
from flair_clinical.coding.terms import Term
from flair_clinical.waiting_list.sharing import shareable_term

TEXTS = ["Catarata", "HTA, usa losartán", "HTA y asma. Pendiente ecografía.", "Sospecha de cáncer de mama", ""]
RARE_TEXTS = ["Sífilis", "Madre con gota. No HTA. Usa metformina y enalapril."]
TEMPLATES = [
    "{}",
    "Consulta de {}",
    "Tumor de {}",
    "Sospecha de cáncer de {}",
    "Fractura {0}, toma {0} 50 mg. Pendiente biopsia {0}",
    "Usa losartán {0}. Madre con síndrome de {0}. Solicito ecografía de {0}.",
]
ROWS = st.tuples(*map(st.sampled_from, (TEXTS + RARE_TEXTS, ["Norte", "Sur", ""], [0, 45, 400, None])))
# Invented words and numbers, and names that are words of the catalogue too.
SECRETS = st.from_regex(r"Z[aeiou]q[a-z]{3,5}|9[0-9]{3}1[1-9]{3}|Rosa Cruz|Luz Costa", fullmatch=True)


def frame(rows):
    """Each row is a text, a group and the days waited."""
    cells = [(text, group, None if days is None else date(2024, 6, 1) - timedelta(days)) for text, group, days in rows]
    schema = {"texto": pl.String, "especialidad": pl.String, "fecha": pl.Date}
    return pl.DataFrame(cells, schema, orient="row").with_row_index("id")


def outputs(found):
    """All that can be had of a report, as text. A workbook's properties hold the time of day."""
    with TemporaryDirectory() as folder:
        for name in ("r.xlsx", "r.csv"):
            found.save(Path(folder, name))
        book, tables = ZipFile(BytesIO(Path(folder, "r.xlsx").read_bytes())), Path(folder, "r.csv").read_text("utf-8")
    sheets = "".join(book.read(name).decode() for name in book.namelist() if name.startswith("xl/"))
    return [found.html(), found.text("en"), sheets, tables, repr(found), repr(found.lists)]


@settings(max_examples=8)
@given(secret=SECRETS, templates=st.lists(st.sampled_from(TEMPLATES), min_size=1, unique=True))
@example(secret="Rosa Cruz", templates=TEMPLATES)
def test_no_word_of_the_users_is_shared_however_often_it_occurs(model, secret, templates, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret")
    texts = [*(template.format(secret) for template in templates), "HTA, usa losartán"] * 6
    ids = [f"{secret}-{number}" for number in range(len(texts))]
    path, own_codes = folder / f"{secret}.csv", folder / "own.csv"
    pl.DataFrame({"texto": texts, "id": ids, secret: [secret, *["Norte"] * (len(texts) - 1)]}).write_csv(path)
    own_codes.write_text("code,title\n1,Hipertensión arterial\n", "utf-8")
    for terminology in (None, own_codes):
        found = fc.report(path, model, by=secret, previous=path, terminology=terminology, examples=False)
        shown = " ".join(outputs(found))
        assert "Hipertensión" in shown and "Losartán" in shown and "Norte" in shown
        assert not re.search(rf"\b({secret.replace(' ', '|')})\b", shown, re.IGNORECASE)


@pytest.mark.parametrize(
    ("mention", "name"),
    [("Losartan 50 Quilapán", "Losartán"), ("Eco: ecografias abdominales", "Ecografía abdominal"), ("Rosa", None)],
)
def test_a_term_is_shared_under_a_name_of_our_own(mention, name):
    term = shareable_term(Term("key", mention, None))
    assert (term and term.name) == name


@settings(max_examples=8)
@given(
    common=st.lists(st.tuples(st.sampled_from(TEXTS), st.sampled_from(["Norte", "Sur", ""])), min_size=1, max_size=5),
    few=st.lists(
        st.tuples(st.sampled_from(TEXTS + RARE_TEXTS), st.sampled_from(["Sur", "Isla"])), min_size=1, max_size=4
    ),
)
def test_up_to_four_rows_leave_no_trace_in_any_total_chart_or_output(model, common, few):
    """So nothing that is worked out from a report can tell how many they are."""

    def shared(rows):
        rows = frame([(*row, 45) for row in rows])
        return outputs(fc.report(rows, model, previous=rows.head(5 * len(common)), examples=False))

    assert shared(common * 5 + few) == shared(common * 5)


@settings(max_examples=15)
@given(st.lists(st.tuples(ROWS, st.integers(1, 12)), min_size=1, max_size=8))
def test_every_shared_figure_follows_from_counts_that_are_rounded_down(model, repeated):
    rows = frame([row for row, times in repeated for _ in range(times)])
    shared, whole = (
        fc.report(rows, model, previous=rows.head(7), cut_off="2024-06-01", examples=examples).tables
        for examples in (False, True)
    )
    for name, table in shared.items():
        counts, labels = table.select(cs.integer() - cs.matches("growth")).columns, table.select(cs.string()).columns
        true = table.select(labels).join(whole[name], on=labels, nulls_equal=True, maintain_order="left")
        assert table.select(counts).equals(true.select((pl.col(counts) // 5 * 5).replace(0, None))), name
        assert len(table.drop_nulls("rows")) == len(whole[name].filter(pl.col("rows") >= 5)), name
        if "share" in table.columns and "_by_" not in name:
            assert (table["share"] * (len(rows) // 5 * 5) - table["rows"]).abs().fill_null(0).lt(1e-9).all(), name
        if "median_days" in table.columns:
            for column, fewest in (("median_days", 5), ("p90_days", 10)):
                shown = table.drop_nulls(column)
                assert (shown["rows"].fill_null(0) >= fewest).all() and (shown[column] % 1 == 0).all(), name
    assert "longest_days" not in shared["waits"].columns


def test_lines_with_one_rounded_count_do_not_stand_in_the_order_of_their_true_ones(model):
    def order(asthma, gout):
        rows = pl.DataFrame({"texto": ["Asma"] * asthma + ["Gota"] * gout})
        return fc.report(rows, model, examples=False).html()

    assert order(9, 5) == order(5, 9)


def test_what_is_withheld_says_so(model):
    found = fc.report(pl.DataFrame({"texto": ["Catarata"] * 20 + ["Sífilis"] * 2}), model, examples=False)
    page, text, sheets, *_ = outputs(found)
    assert "Reservado" in page and "No se encontró nada" not in page and "<script" not in page
    assert re.search(r"Medications\n.*\n +withheld", text) and "reservado" in sheets
    assert found.tables["codes"].select("category", "rows", "share").rows() == [("H26", 20, 1)]

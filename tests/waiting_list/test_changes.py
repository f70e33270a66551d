import polars as pl
import pytest
from xlsxwriter import Workbook

import flair_clinical as fc


def listed(*rows):
    return pl.DataFrame(rows, {"id": pl.String, "texto": pl.String}, orient="row")


def changes(found):
    return dict(found.tables["changes"].rows())


def test_who_entered_who_left_and_what_grew(model):
    previous = listed(("1", "asma"), ("2", "gota"), ("3", "catarata"))
    found = fc.report(
        listed(("001", "asma"), ("3", "glaucoma"), ("4", "asma"), ("5", "asma")), model, previous=previous
    )
    assert changes(found) == {"previous": 3, "entered": 2, "left": 1, "stayed": 2, "no_id": 0}
    assert (found.lists["entered"]["id"].to_list(), found.lists["left"]["id"].to_list()) == (["4", "5"], ["2"])
    growth = found.tables["changes_by_category"].select("category", "previous", "rows", "growth", "entered", "left")
    assert growth.row(0) == ("J45", 1, 3, 2, 2, 0) and growth.filter(category="M10").row(0)[1:] == (1, 0, -1, 0, 1)
    assert found.tables["diseases"]["rows"].sum() == 4


def test_repeated_ids_are_told_apart_by_their_texts_and_missing_ones_are_not_compared(model, caplog):
    previous = listed(("7", "gota"), ("7", "asma"), ("8", "asma"), (None, "asma"))
    rows = listed(("7", "asma"), ("7", "catarata"), ("8", "asma"), ("8", "asma"), (" ", "asma"))
    found = fc.report(rows, model, previous=previous)
    assert changes(found) == {"previous": 4, "entered": 2, "left": 1, "stayed": 2, "no_id": 1}
    assert found.lists["left"]["text"].to_list() == ["«gota»"]
    assert "without an id, which are not compared: 1" in caplog.text and "whose id repeats" in caplog.text


@pytest.mark.parametrize(
    ("previous", "message"),
    [
        (pl.DataFrame({"texto": ["asma"]}), "needs a column of ids in both lists"),
        (listed((None, "asma")), "its id column is empty"),
        (listed(*((str(number), "gota") for number in range(12))), "seem to be row numbers"),
    ],
)
def test_lists_that_cannot_be_compared_are_refused(model, previous, message):
    with pytest.raises(fc.InputError, match=message) as error:
        fc.report(listed(*((str(number), "asma") for number in range(12))), model, previous=previous)
    assert "asma" not in str(error.value) and "gota" not in str(error.value)


def test_two_sheets_of_a_workbook_and_a_warning_if_they_are_swapped(run, tmp_path):
    path = tmp_path / "lists.xlsx"
    with Workbook(path) as workbook:
        for sheet, number in (("Enero", "1"), ("Febrero", "2")):
            rows = listed((number, "asma")).with_columns(fecha=pl.lit(f"2024-0{number}-20"))
            rows.write_excel(workbook, sheet)
    status, out, err = run("report", path, "--sheet", "Enero", "--previous", path, "--previous-sheet", "Febrero")
    assert status == 0 and "Entraron" in out
    assert "check that --previous is the older list" in err and "no referral in common" in err

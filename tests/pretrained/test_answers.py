"""The shipped models' codes and statuses. Each figure in docs/results.md has its floor here."""

import json
from pathlib import Path

import polars as pl
import pytest

import flair_clinical as fc

FLOORS = {
    "diseases found": 0.92,
    "found, right category": 0.88,
    "found, right subcategory": 0.86,
    "principal diagnosis, right category": 0.835,
    "rows not marked review": 0.78,
    "of those, right category": 0.93,
    "CodiEsp dev, right category": 0.87,
    "titles with their own code": 1.0,
    "F1 of statuses other than patient": 0.665,
    "F1 of past, 130 labels": 0.61,
    "F1 of pending, 99 labels": 0.77,
    "F1 of suspected, 36 labels": 0.64,
    "F1 of negated, 19 labels": 0.36,
    "F1 of relative, 7 labels": 0.75,
    "F1 of visit, 5 labels": 0.3,
    "statements": 0.94,
    "NUBes, F1 of negated": 0.86,
    "NUBes, F1 of suspected": 0.88,
}
# Precision and recall. In the rare counts, one row is worth ten points.
REPORT_FLOORS = {
    "principal": (0.85, 0.835),
    "diseases": (0.83, 0.89),
    "comorbidity": (0.76, 0.88),
    "polypharmacy": (0.75, 0.69),
    "pending_procedures": (0.78, 0.87),
    "family_history": (0.74, 0.7),
}


def cases(name):
    lines = (Path(__file__).parent / f"cases/{name}.jsonl").read_text("utf-8").splitlines()
    return [pytest.param(case, id=case["text"][:40]) for case in map(json.loads, lines)]


@pytest.fixture(scope="module")
def shipped():
    return fc.NestedTagger.load("es-referrals")


@pytest.mark.parametrize("case", cases("codes"))
def test_a_rows_principal_code_and_its_number_of_diseases(shipped, case):
    row = fc.code_table(pl.DataFrame({"text": [case["text"]]}), shipped).row(0, named=True)
    assert row["code"].startswith(tuple(case["code"]))
    others = row["other_codes"].split("; ") if row["other_codes"] else []
    assert "diseases" not in case or 1 + len(others) == case["diseases"]


@pytest.mark.parametrize("case", cases("statuses"))
def test_a_mentions_status(shipped, script, case):
    assert script("recipes/referrals/score_answers.py")["statement_is_right"](case, *shipped.tag(case["text"]))


def test_diseases_said_as_adjectives_are_coded(shipped):
    (document,) = shipped.tag("Usuaria asmática, diabética e hipertensa.")
    assert [entity.code[:3] for entity in document.entities if entity.code] == ["J45", "E14", "I10"]


def test_their_scores_on_held_out_data(shipped, waiting_list, script):
    figures = script("recipes/referrals/score_answers.py")["figures"](waiting_list.parent, shipped, "test")
    assert {name: figures[name] for name, floor in FLOORS.items() if figures[name] < floor} == {}


def test_a_reports_counts_on_held_out_data(shipped, waiting_list, script):
    recipe = script("recipes/referrals/report_accuracy.py")
    rows = recipe["accuracy"](recipe["labelled_referrals"](waiting_list.parent, "test"), shipped)
    for name, (precision, recall) in REPORT_FLOORS.items():
        assert rows[name].precision >= precision and rows[name].recall >= recall, name
    assert shipped.model_card["evaluation"]["scores"].keys() == rows.keys()

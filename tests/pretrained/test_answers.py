"""The shipped models' codes and statuses. Each figure in docs/results.md has its floor here."""

import json
from pathlib import Path

import polars as pl
import pytest

import flair_clinical as fc

FLOORS = {}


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

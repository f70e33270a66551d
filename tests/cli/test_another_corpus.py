"""An English BRAT folder with types and attributes of its own, and no splits."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from flair_clinical import read_documents, write_documents
from tests.samples import marked

PROBLEMS = ["chest pain", "fever", "cough", "asthma", "heart failure", "nausea"]


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = []
    for number, problem in enumerate(PROBLEMS):
        has = f"[Problem {PROBLEMS[number - 1]}], takes [Drug {('aspirin', 'insulin')[number % 2]}]."
        for markup in (f"Denies [Problem {problem}]. Has {has}", f"Seen for {has} Doesn't have [Problem {problem}]."):
            document = marked(markup)
            document.entities = [replace(e, attributes=("Absent",) * (e.text == problem)) for e in document.entities]
            documents.append(document)
    write_documents(documents, "notes")
    Path("list.csv").write_text("text\nSeen for asthma\n")


def test_train_evaluate_tag_and_report(run):
    assert run("train", "notes", "-o", "out", "--epochs", 25)[0] == 0
    assert json.loads(run("evaluate", "notes", "-m", "out", "--json")[1])["micro"]["strict"]["f1"] > 0.9
    run("tag", "--text", "Denies fever. Has asthma, takes insulin.", "-m", "out", "-o", "tagged.jsonl")
    assert [(entity.text, entity.type, entity.attributes) for entity in read_documents("tagged.jsonl")[0].entities] == [
        ("fever", "Problem", ("Absent",)),
        ("asthma", "Problem", ()),
        ("insulin", "Drug", ()),
    ]
    status, _, err = run("report", "list.csv", "-m", "out")
    assert status == 1 and "has Drug, Problem" in err and "--fold" in err


def test_folded_types_give_a_report_that_says_what_it_cannot_count(run):
    run("train", "notes", "-o", "out", "--epochs", 15, "--fold", "Problem=Disease", "--fold", "Drug=Medication")
    status, out, err = run("report", "list.csv", "-m", "out", "--language", "en")
    assert status == 0 and "asthma" in out.lower() and "no type Procedure," in err
    assert "J45" not in out and "gives no codes" in run("code", "list.csv", "-m", "out")[2]

"""The table of entities, read back after a spreadsheet has had it."""

import csv
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import Document, InputError, Relation, read_documents, write_documents
from flair_clinical.runtime.errors import Losses
from tests.formats.test_annotation_tools import links
from tests.samples import annotated_documents, found, marked, places


def tagged():
    first = marked("[Family_Member Madre] con [Disease cáncer de [Body_Part riñón]]", "007")
    first.entities[1] = replace(first.entities[1], status="relative", code="C64")
    first.relations = [Relation("Has", 0, 1)]
    second = marked("[Finding tos] y gota, [Finding -dolor] [Finding 1/2]", "123456789012")
    second.entities[0] = replace(second.entities[0], subtype="Sign_or_Symptom", attributes=("Negated", "Side=Left"))
    return [first, Document("control", id="8"), second]


@pytest.fixture
def rows(tmp_path):
    write_documents(tagged(), tmp_path / "tagged.csv")
    with (tmp_path / "tagged.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def read(tmp_path):
    def save_and_read(rows, texts=None, encoding="utf-8", delimiter=",", losses=None):
        with (tmp_path / "corrected.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([rows[0], *(row.values() for row in rows)])
        return read_documents(tmp_path / "corrected.csv", losses=losses, texts=texts or tagged())

    return save_and_read


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.parquet"])
@given(st.lists(annotated_documents(), min_size=1, max_size=2))
def test_round_trip(name, documents):
    with tempfile.TemporaryDirectory() as folder:
        write_documents(documents, Path(folder, name))
        for before, after in zip(documents, read_documents(Path(folder, name), texts=documents), strict=True):
            assert (after.text, places(after), links(after)) == (before.text, places(before), links(before))


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t")])
def test_excels_changes_change_nothing(rows, read, encoding, delimiter):
    changed = {"007": "7", "123456789012": "1,23457E+11", "'-dolor": "#¿NOMBRE?", "1/2": "01-feb"}
    for row in rows:
        row |= {name: changed.get(row[name], row[name]) for name in ("id", "text")}
        row |= {"row": row["row"] + ".0", "start": row["start"] + ",00", "entity": row["entity"] + ",0"}
        row |= {"type": row["type"].upper(), "status": row["status"].title() + " ", "code": row["code"].lower()}
    rows = [{name.upper(): cell for name, cell in reversed(row.items())} for row in reversed(rows)]
    assert read(rows, encoding=encoding, delimiter=delimiter) == tagged()


def test_corrections_come_back(rows, read):
    rows[1] |= {"status": "past", "code": "c64,9"}
    rows[3] |= {"type": "disease", "status": "patient", "code": "R05"}
    added = dict.fromkeys(rows[0], "") | {"row": "3", "text": "Gota", "type": "Disease"}
    losses = Losses()
    first, empty, second = read([*rows[:2], rows[3], added], losses=losses)
    assert [(e.text, e.status, e.code) for e in first.entities] == [
        ("Madre", None, None),
        ("cáncer de riñón", "past", "C64.9"),
    ]
    assert found(second) == [("tos", "Disease"), ("gota", "Disease")] and second.entities[0].subtype is None
    assert empty == Document("control", id="8") and losses.total() == 3


def test_a_deleted_row_takes_its_relations_and_a_new_type_the_old_ones_answers(rows, read):
    losses = Losses()
    assert read([rows[0], rows[2]], losses=losses)[0].relations == []
    assert losses["relations left out because one of their entities is missing"] == 1
    (entity,) = read([rows[1] | {"type": "Finding"}])[0].entities
    assert (entity.type, entity.status, entity.code) == ("Finding", None, None)


def test_another_schemes_types_keep_their_commonest_spelling(rows, read):
    retyped = [row | {"type": name} for row, name in zip(rows[3:], ["disease", "DISEASE", "DISEASE"], strict=True)]
    assert {entity.type for entity in read(retyped)[2].entities} == {"DISEASE"}


def test_texts_that_were_sorted_since_are_found_by_their_ids(rows, read):
    assert read(rows, tagged()[::-1]) == tagged()[::-1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": "Madre"}, "its status must be"),
        ({"type": ""}, "delete its row"),
        ({"start": "1,5"}, "whole numbers"),
        ({"text": "cáncer"}, "empty its start and end"),
        ({"text": "padre", "start": "", "end": ""}, "exactly once"),
        ({"row": "9", "id": "x"}, "the very texts"),
        ({"relations": "Madre"}, "Has 2"),
    ],
)
def test_a_mistake_names_its_row_and_quotes_nothing(rows, read, change, cause):
    with pytest.raises(InputError, match=rf"corrected\.csv, row 2 below the header: .*{cause}") as refusal:
        read([rows[0], rows[1] | change])
    assert not any(word in str(refusal.value) for word in ("Madre", "cáncer", "padre"))


def test_convert_joins_it_to_a_table_and_keeps_its_other_columns_out(run, rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = "".join(f"{document.id};{document.text};1-9\n" for document in tagged())
    Path("lista.csv").write_text(f"folio;motivo;rut\n{lines}", encoding="utf-8")
    command = ["convert", "tagged.csv", "--texts", "lista.csv", "--column", "motivo", "-o"]
    assert run(*command, "corpus.jsonl")[0] == 0
    assert read_documents("corpus.jsonl") == tagged()
    assert "would overwrite" in run(*command, "lista.csv")[2]
    assert "is no table" in run("convert", "corpus.jsonl", "--texts", "corpus.jsonl", "-o", "b.jsonl")[2]
    assert "--texts" in run("convert", "tagged.csv", "-o", "b.jsonl")[2]


def row_of(text, start, end, **cells):
    return {"row": 1, "start": start, "end": end, "text": text, "type": "Disease", **cells}


@pytest.mark.parametrize(("cell", "start", "end"), [("咳嗽", 0, 2), ("咳", 2, 4), ("咳?", 0, 2), ("жар", 5, 9)])
def test_other_scripts_must_be_at_their_offsets_too(read, cell, start, end):
    with pytest.raises(InputError, match="not what the original has"):
        read([row_of(cell, start, end)], [Document("没有咳嗽 боль")])


@pytest.mark.parametrize(("text", "cell"), [("咳嗽", "咳嗽"), ("咳嗽", "??"), ("боль", "БОЛЬ"), ("β-HCG", "?-HCG")])
def test_letters_that_the_encoding_lost_are_forgiven(read, text, cell):
    assert found(read([row_of(cell, 0, len(text))], [Document(text)])[0]) == [(text, "Disease")]


@pytest.mark.parametrize(("typed", "code"), [("k021", "K02.1"), ("I10X", "I10"), ("80967001", "80967001"), ("", None)])
def test_a_typed_code_gets_its_usual_form(read, typed, code):
    assert read([row_of("caries", 0, 6, code=typed)], [Document("caries")])[0].entities[0].code == code

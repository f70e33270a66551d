import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import Document, Entity, InputError, Relation, read_documents, read_splits, write_documents
from flair_clinical.runtime.errors import Losses
from tests.samples import annotated_documents, found, marked


def pair(folder, text, annotations, encoding="utf-8", name="a"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.txt").write_bytes(text.encode(encoding))
    (folder / f"{name}.ann").write_bytes(annotations.encode(encoding))
    return folder


@given(annotated_documents())
def test_round_trip_loses_nothing(document):
    with tempfile.TemporaryDirectory() as folder:
        assert not write_documents([document], Path(folder, "out"))
        (read,) = read_documents(Path(folder, "out"))
    assert read.text == document.text
    assert [replace(entity, id=None) for entity in read.entities] == document.entities
    assert [replace(relation, id=None) for relation in read.relations] == document.relations


def test_events_and_normalisations_keep_pointing_at_their_entities(tmp_path):
    lines = ["T7\tDisease 0 4\tasma", "E1\tDisease:T7", "N1\tReference T7 ICD:J45\tasma", "A1\tNegated E1"]
    write_documents(read_documents(pair(tmp_path / "in", "asma", "\n".join(lines))), tmp_path / "out")
    assert (tmp_path / "out/a.ann").read_text().splitlines() == lines


@pytest.mark.parametrize("offsets", ["12 16", "10 14"])
def test_the_quoted_text_decides_how_crlf_was_counted(tmp_path, offsets):
    (document,) = read_documents(pair(tmp_path, "HTA\r\nDM\r\ny  asma grave", f"T1\tDisease {offsets}\tasma\r\n"))
    assert (document.entities[0].start, document.entities[0].text) == (12, "asma")


def test_a_quote_may_run_over_a_line_break(tmp_path):
    documents = read_documents(pair(tmp_path, "nivel\nT4 libre", "T1\tFinding 0 14\tnivel\nT4 libre\n"))
    assert found(documents[0]) == [("nivel\nT4 libre", "Finding")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_the_same_document(tmp_path, encoding):
    (document,) = read_documents(pair(tmp_path, "Niño con cáncer", "T1\tDisease 9 15\tcáncer\n", encoding))
    assert (document.text, found(document)) == ("Niño con cáncer", [("cáncer", "Disease")])


def test_a_wrong_quote_is_counted(tmp_path):
    losses = Losses()
    read_documents(pair(tmp_path, "asma", "T1\tDisease 0 4\tgota\n"), losses=losses)
    assert losses.total() == 1


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ("T1\tDisease 0 40\tasma", "line 1: offsets 0 40"),
        ("T1\tDisease 0 4\tasma\nT1\tDisease 0 2\tas", "line 2: the id T1"),
        ("T1\tDisease cero\tasma", "line 1: expected an entity"),
        ("hola", "line 1: not a BRAT annotation"),
    ],
)
def test_errors_name_the_file_and_line(tmp_path, annotations, message):
    with pytest.raises(InputError, match=f"a.ann, {message}"):
        read_documents(pair(tmp_path, "asma", annotations))


@given(st.lists(st.sampled_from(["T1", "T2", "R1", "A1", "#1", "\t", " ", "\n", "0", "4", ";", "X", "Arg1:T1"])))
def test_any_annotation_file_gives_a_document_or_our_error(pieces):
    with tempfile.TemporaryDirectory() as folder:
        try:
            (document,) = read_documents(pair(Path(folder), "asma", "".join(pieces)))
        except InputError as error:
            assert "a.ann, line" in str(error)
        else:
            assert all(document.text[entity.start : entity.end] == entity.text for entity in document.entities)


def test_split_folders_with_sub_folders_and_hidden_files(tmp_path):
    for name in ("Train/dental/a", "Train/b", "validation/c", "test/d"):
        pair(tmp_path, "asma", "", name=name)
    (tmp_path / "Train/._b.txt").write_bytes(b"\0\5")
    ids = {split: [document.id for document in documents] for split, documents in read_splits(tmp_path).items()}
    assert ids == {"train": ["Train/b", "Train/dental/a"], "dev": ["validation/c"], "test": ["test/d"]}


@pytest.mark.parametrize("folder", ["corpus/brat/{}", "brat_{}", "{}_files/batch", "{}1"])
def test_test_data_is_told_from_train_however_the_folders_are_named(tmp_path, folder):
    for split in ("train", "test"):
        pair(tmp_path, split, "", name=f"{folder.format(split)}/a")
    assert {split: found[0].text for split, found in read_splits(tmp_path).items()} == {
        "train": "train",
        "test": "test",
    }


def test_a_kind_of_text_is_not_a_split(tmp_path):
    assert list(read_splits(pair(pair(tmp_path, "a", "", name="lab_test/a"), "b", "", name="notes/b"))) == ["train"]


@pytest.mark.parametrize("between", ["\r", "\n  "])
def test_bare_carriage_returns_and_indented_lines(tmp_path, between):
    (document,) = read_documents(pair(tmp_path, "asma, tos", f"T1\tDisease 0 4\tasma{between}T2\tFinding 6 9\ttos"))
    assert found(document) == [("asma", "Disease"), ("tos", "Finding")]


def test_corrected_annotations_are_not_overwritten(tmp_path):
    for _ in range(2):
        write_documents([marked("[Disease asma]", "a")], tmp_path / "out")
    (tmp_path / "out/a.ann").write_text("T1\tFinding 0 4\tasma\n")
    with pytest.raises(InputError, match="perhaps yours"):
        write_documents([marked("[Disease asma]", "a")], tmp_path / "out")
    assert found(read_documents(tmp_path / "out")[0]) == [("asma", "Finding")]


def test_the_configuration_declares_what_the_folder_uses(tmp_path):
    entities = [
        Entity(0, 3, "tos", "Finding", subtype="Symptom", attributes=("Negated", "Side=Left")),
        Entity(0, 3, "tos", "Body Part", attributes=("Side=Right",)),
    ]
    write_documents([Document("tos", entities, [Relation("Has", 0, 1)], id="train/a")], tmp_path / "out")
    assert (tmp_path / "out/annotation.conf").read_text().split("\n\n") == [
        "[entities]\nBody_Part_818b449c\nFinding\n\tSymptom",
        "[relations]\n<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\nHas\tArg1:<ENTITY>, Arg2:<ENTITY>",
        "[events]",
        "[attributes]\nNegated\tArg:<ENTITY>\nSide\tArg:<ENTITY>, Value:Left|Right\n",
    ]
    losses = Losses()
    assert len(read_documents(tmp_path / "out", losses=losses)) == 1 and not losses


def test_ids_cannot_leave_the_folder_or_collide(tmp_path):
    write_documents([Document("a", id="../x"), Document("b", id="X"), Document("c", id="x")], tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(document.text for document in read_documents(tmp_path / "out")) == ["a", "b", "c"]


def test_a_folder_with_other_files_is_not_replaced(tmp_path):
    pair(tmp_path / "out", "mío", "")
    with pytest.raises(InputError, match="already holds other files"):
        write_documents([marked("[Disease asma]", "b")], tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.ann", "a.txt"]


def test_the_real_corpus_is_read_whole_and_survives_a_round_trip(waiting_list, tmp_path):
    documents = read_documents(waiting_list / "brat")
    entities = [entity for document in documents for entity in document.entities]
    assert (len(documents), len(entities), sum(bool(entity.fragments) for entity in entities)) == (5000, 44987, 45)
    assert sum("Negated" in entity.attributes for entity in entities) == 1068
    assert sum(len(document.relations) for document in documents) == 1114
    write_documents(documents, tmp_path / "out")
    assert read_documents(tmp_path / "out") == documents

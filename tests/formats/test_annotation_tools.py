"""doccano, Label Studio, Prodigy and spaCy."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import Document, Entity, InputError, Relation, read_documents, read_splits, write_documents
from flair_clinical.runtime.errors import Losses
from tests.formats.test_fuzz import outcome, with_one_odd_value
from tests.samples import annotated_documents, found, marked, places

CASES = Path(__file__).parent / "cases/annotation-files"
EXPECTED = [("hipertensión arterial", "Disease"), ("losartán", "Medication")]
FILES = {"doccano": "a.jsonl", "label-studio": "a.json", "spacy": "a.spacy"}
EMOJI = "😷😷 Madre con asma y tos"


def read(tmp_path, *records, name="a.jsonl", **options):
    content = json.dumps(records) if name.endswith(".json") else "\n".join(map(json.dumps, records))
    (tmp_path / name).write_text(content)
    losses = Losses()
    return read_documents(tmp_path / name, losses=losses, **options), losses


def links(document):
    return sorted(
        (link.type, *((e.start, e.end, e.type) for e in (document.entities[link.head], document.entities[link.tail])))
        for link in document.relations
    )


def region(name, start, end, text, *labels):
    return {"id": name, "type": "labels", "value": {"start": start, "end": end, "text": text, "labels": labels}}


def task(text, *results, **annotation):
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": results, **annotation}]}


def through(tool, documents):
    with tempfile.TemporaryDirectory() as folder:
        write_documents(documents, Path(folder, FILES[tool]), format=tool)
        return read_documents(Path(folder, FILES[tool]))


@pytest.mark.parametrize("path", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_each_ordinary_file_converts_alone_or_in_a_folder(run, tmp_path, path):
    (tmp_path / "in").mkdir()
    (shutil.copytree if path.is_dir() else shutil.copy)(path, tmp_path / "in" / path.name)
    (tmp_path / "in/README.txt").write_text("Un corpus")
    for source in (path, tmp_path / "in"):
        assert run("convert", source, "-o", tmp_path / "out.jsonl")[0] == 0
        (document,) = read_documents(tmp_path / "out.jsonl")
        assert found(document) == EXPECTED
        assert [(item.text, item.entities) for item in read_documents(source, False)] == [(document.text, [])]


@pytest.mark.parametrize("tool", FILES)
@given(st.lists(annotated_documents(), min_size=1, max_size=2))
def test_round_trip(tool, documents):
    for before, after in zip(documents, through(tool, documents), strict=True):
        assert (after.id, after.text) == (before.id, before.text)
        if tool == "spacy":
            assert places(after) == sorted(set(places(before)))
        else:
            assert (places(after), links(after)) == (places(before), links(before))


@given(annotated_documents())
def test_prodigys_spans_and_relations(document):
    spans = [{"start": e.start, "end": e.end, "label": e.type, "text": e.text} for e in document.entities]
    relations = [{"head_span": spans[r.head], "child_span": spans[r.tail], "label": r.type} for r in document.relations]
    with tempfile.TemporaryDirectory() as folder:
        record = {"text": document.text, "spans": spans, "relations": relations, "answer": "accept"}
        (again,), _ = read(Path(folder), record)
    assert (places(again), links(again)) == (places(document), links(document))


def test_label_studio_holds_every_detail():
    details = {"attributes": ("Negated", "Side=Left"), "notes": ("¿?",), "status": "negated", "code": "J45.9"}
    document = Document("sin asma", [Entity(4, 8, "asma", "Disease", **details)], id="train/7")
    assert through("label-studio", [document]) == [document]


@pytest.mark.parametrize("tool", FILES)
def test_other_keys_stay_out_and_what_is_lost_is_counted(tmp_path, tool):
    entity = Entity(0, 3, "tos", "Finding", subtype="Symptom", status="past")
    documents = [Document("tos", [entity], [Relation("Has", 0, 0)], metadata={"rut": "1-9"})]
    losses = write_documents(documents, tmp_path / FILES[tool], format=tool)
    lost = {"doccano": {"statuses"}, "label-studio": set(), "spacy": {"statuses", "relations"}}[tool]
    assert {kind.split(" that ")[0] for kind in losses} == {"further keys and columns", *lost}
    assert b"1-9" not in (tmp_path / FILES[tool]).read_bytes()
    assert found(read_documents(tmp_path / FILES[tool])[0]) == [("tos", "Symptom")]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "tos", "label": [[0, 3, "X"]], "rut": "1-9"},
        {"text": "tos", "spans": [{"start": 0, "end": 3, "label": "X"}], "meta": {"rut": "1-9"}},
        task("tos", region("a", 0, 3, "tos", "X")) | {"data": {"text": "tos", "rut": "1-9"}},
    ],
)
def test_an_exports_other_keys_are_counted_and_not_carried(tmp_path, record):
    (document,), losses = read(tmp_path, record)
    assert found(document) == [("tos", "X")] and not document.metadata
    assert losses == {"texts whose further keys or comments are passed over": 1}


@pytest.mark.parametrize("shift", [0, 2], ids=["code points", "UTF-16"])
def test_offsets_after_an_emoji(tmp_path, shift):
    start, end = 13 + shift, 17 + shift
    documents, losses = read(
        tmp_path,
        {"text": EMOJI, "label": [[start, end, "Disease"]]},
        {"text": EMOJI, "spans": [{"start": start, "end": end, "label": "Disease"}]},
        task(EMOJI, region("a", start, end, "asma", "Disease")),
    )
    assert list(map(found, documents)) == [[("asma", "Disease")]] * 3 and not losses


def test_the_quote_decides_where_both_countings_give_a_word(tmp_path):
    documents, _ = read(tmp_path, *(task("😷😷 a b c", region("a", 5, 6, word, "X")) for word in "ab"))
    assert list(map(found, documents)) == [[("a", "X")], [("b", "X")]]


def test_doccano_gets_utf16_units_and_may_give_graphemes(tmp_path):
    write_documents([marked("😷 [Disease asma]")], tmp_path / "a.jsonl", format="doccano")
    assert json.loads((tmp_path / "a.jsonl").read_bytes())["entities"][0]["start_offset"] == 3
    (document,), _ = read(tmp_path, {"text": "❤\ufe0f con asma leve", "label": [[6, 10, "Disease"]]})
    assert found(document) == [("asma", "Disease")]


def test_doccanos_own_labels_win_over_those_that_it_only_carried(tmp_path):
    stale = [{"id": 0, "label": "Old", "start_offset": 0, "end_offset": 3}]
    (document,), _ = read(tmp_path, {"data": "tos", "entities": stale, "label": [[0, 3, "New"]]})
    assert found(document) == [("tos", "New")]


def test_only_accepted_answers_are_a_corpus_but_all_are_texts(tmp_path):
    spans = [{"start": 0, "end": 3, "label": "X"}, {"start": 0, "end": 3, "label": "Y", "answer": "reject"}]
    records = [{"text": "tos", "spans": spans, "answer": "accept"}, {"text": "eco", "spans": spans, "answer": "reject"}]
    records.append({"text": "mal", "answer": "ignore"})
    with pytest.raises(InputError, match='line 1: "answer" must be one of'):
        read(tmp_path, records[0] | {"answer": "sí"})
    documents, losses = read(tmp_path, *records)
    assert list(map(found, documents)) == [[("tos", "X")]] and sorted(losses.values()) == [1, 2]
    assert len(read(tmp_path, *records, annotations=False)[0]) == 3


def test_label_studios_unseen_tasks_are_no_corpus(tmp_path):
    guessed = {"data": {"text": "eco"}, "annotations": [], "predictions": [{"result": [region("a", 0, 3, "eco", "X")]}]}
    documents, losses = read(tmp_path, guessed, task("mal", was_cancelled=True), task("bien"), name="a.json")
    assert [document.text for document in documents] == ["bien"] and list(losses.values()) == [2]


@pytest.mark.parametrize(("first", "chosen"), [({}, "B"), ({"ground_truth": True}, "A"), ({"updated_at": "2"}, "A")])
def test_label_studios_ground_truth_or_latest_annotation_counts(tmp_path, first, chosen):
    annotations = [{"result": [region("a", 0, 3, "tos", label)], "updated_at": "1"} for label in "AB"]
    annotations[0] |= first
    (document,), losses = read(tmp_path, {"data": {"motivo": "tos"}, "annotations": annotations}, name="a.json")
    assert found(document) == [("tos", chosen)] and losses.total() == 1


def test_label_studios_directions_labels_and_line_breaks(tmp_path):
    regions = [region("b", 6, 14, "tos\\nseca", "Finding", "Symptom"), region("a", 0, 5, "madre", "Family_Member")]
    relation = {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left", "labels": ["Has"]}
    (document,), losses = read(tmp_path, task("madre tos\nseca", *regions, relation, {"type": "choices", "id": "c"}))
    assert found(document) == [("madre", "Family_Member"), ("tos\nseca", "Finding"), ("tos\nseca", "Symptom")]
    assert document.relations == [Relation("Has", 0, 1)]
    assert losses == {"results passed over because they describe no labelled span": 1}


def test_label_studios_short_form(tmp_path):
    keys = {"annotator": 1, "annotation_id": 5}
    records = {"text": "tos", "ner": [region("a", 0, 3, "tos", "X")["value"]], **keys}, {"text": "bien", **keys}
    documents, losses = read(tmp_path, *records, name="a.json")
    assert list(map(found, documents)) == [[("tos", "X")], []] and not losses


def test_spacy_takes_in_what_we_write(tmp_path):
    import spacy
    from spacy.tokens import DocBin
    from spacy.training import Corpus

    document = marked("[Disease cáncer de [Body_Part colon]]  y\n[Disease HTA]crónica")
    document.entities[0] = replace(document.entities[0], code="C18.9")
    write_documents([document], tmp_path / "a.spacy")
    nlp = spacy.blank("es")
    (example,) = Corpus(tmp_path / "a.spacy")(nlp)
    assert [(span.text, span.kb_id_) for span in example.reference.ents] == [("cáncer de colon", "C18.9"), ("HTA", "")]
    assert [(span.text, span.label_) for span in example.reference.spans["sc"]] == found(document)
    assert read_documents(tmp_path / "a.spacy")[0].entities == document.entities
    doc = nlp("cáncer de colon")
    doc.ents, doc.spans["parts"] = [doc.char_span(0, 15, "Disease")], [doc.char_span(10, 15, "Body_Part"), doc[:1]]
    (tmp_path / "corpus").mkdir()
    DocBin(docs=[doc]).to_disk(tmp_path / "corpus/dev.spacy")
    assert found(read_splits(tmp_path / "corpus")["dev"][0]) == found(document)[:2]


@pytest.mark.parametrize("tool", FILES)
def test_no_documents_empty_texts_and_half_an_emoji(tool):
    assert through(tool, []) == []
    documents = through(tool, [Document(""), marked("[X tos] \ud83d\0")])
    assert len(documents) == (1 if tool == "doccano" else 2) and found(documents[-1]) == [("tos", "X")]


def test_a_damaged_spacy_file(tmp_path):
    (tmp_path / "a.spacy").write_text("asma")
    with pytest.raises(InputError, match=r"a\.spacy: is damaged"):
        read_documents(tmp_path / "a.spacy")


SPAN = {"start": 0, "end": 3, "label": "X", "text": "tos"}
RECORDS = [
    {"id": 1, "text": "tos 😷", "label": [[0, 3, "X"]]},
    {
        "text": "tos 😷",
        "entities": [{"id": 1, "label": "X", "start_offset": 0, "end_offset": 3}],
        "relations": [{"from_id": 1, "to_id": 1, "type": "Has"}],
    },
    {"text": "tos", "spans": [SPAN], "relations": [{"head_span": SPAN, "child_span": SPAN, "label": "Has"}]},
    task(
        "tos",
        region("a", 0, 3, "tos", "X"),
        {"id": "a", "type": "choices", "from_name": "status", "value": {"choices": ["past"]}},
        {"type": "relation", "from_id": "a", "to_id": "a", "labels": ["Has"]},
    ),
]


@pytest.mark.parametrize("record", RECORDS)
def test_an_odd_value_is_read_or_refused_with_its_line(tmp_path, record):
    for value in with_one_odd_value(json.loads(json.dumps(record))):
        (tmp_path / "a.jsonl").write_text(json.dumps(value))
        for document in outcome(read_documents, tmp_path / "a.jsonl", ", line 1"):
            assert all(document.text[entity.start : entity.end] == entity.text for entity in document.entities)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("convert in.jsonl -o out.json --format doccano", "a file for doccano must end in .jsonl"),
        ("tag in.jsonl -o out.xlsx --format spacy", "must end in .spacy"),
        ("tag in.jsonl --format doccano", "needs an output"),
        ("convert in.txt --transcripts -o out.json", "dialogs are not written as .json"),
        ("convert in.txt --transcripts -o out.jsonl --format doccano", "--format is for texts"),
    ],
)
def test_a_format_that_does_not_fit_is_refused(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("Doctor: ¿Tos?", encoding="utf-8")
    status, _, err = run(*arguments.split())
    assert status and cause in err and len(list(tmp_path.iterdir())) == 1


CARRIED = {"entities": [{"id": 0, "label": "Old", "start_offset": 0, "end_offset": 3}], "relations": []}


@pytest.mark.parametrize(
    ("keys", "types", "entities_only"),
    [
        (CARRIED | {"label": []}, [], True),
        ({"label": [[0, 3, "Old"]], "entities": [], "relations": []}, [], False),
        ({"label": []} | CARRIED, ["Old"], False),
        ({"label": "urgent", "entities": [], "relations": []}, [], False),
        ({"relations": [], "label": [[0, 3, "New"]], "annotations": []}, ["New"], True),
    ],
)
def test_doccanos_own_key_wins_even_if_nothing_was_marked(tmp_path, keys, types, entities_only):
    (document,), _ = read(tmp_path, {"text": "tos", **keys, "Comments": []})
    assert ([entity.type for entity in document.entities], document.entities_only) == (types, entities_only)


def test_a_task_without_annotations_is_a_text_but_no_corpus(tmp_path):
    records = {"id": 1, "data": {"text": "No HTA"}}, task("bien")
    documents, losses = read(tmp_path, *records)
    assert [document.text for document in documents] == ["bien"]
    assert losses == {"tasks left out because they were skipped or not annotated": 1}
    assert len(read(tmp_path, *records, annotations=False)[0]) == 2


@pytest.mark.parametrize("tag", ["text", "note"])
def test_a_label_on_another_field_stays_off_the_text(tmp_path, tag):
    results = region("a", 0, 3, "HTA", "X") | {"to_name": "dx"}, region("b", 4, 7, "tos", "Y") | {"to_name": tag}
    (document,), losses = read(tmp_path, task("", *results) | {"data": {"text": "Sin tos", "dx": "HTA"}})
    assert found(document) == [("tos", "Y")]
    assert losses["results passed over because they are about another field than the text"] == 1

"""Annotations are read right or refused with their cause, and never taken for a text without entities."""

import json
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import InputError, read_dialogs, read_documents, write_documents
from flair_clinical.formats import holds_dialogs
from flair_clinical.formats.annotations.unread import check_json_record
from tests.samples import marked

CASES = Path(__file__).parent / "cases/annotation-files"
TEXT = "Paciente con hipertensión arterial, usa losartán."
SPAN = {"start": 40, "end": 48, "label": "Medication"}


def saved(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def assert_explains(message, cause):
    assert cause in message and len(message.strip().splitlines()) == 1
    assert not any(word in message for word in ("Paciente", "hipertensión", "losartán"))


def assert_refused(path, cause, read=read_documents):
    with pytest.raises(InputError) as refusal:
        read(path)
    assert_explains(str(refusal.value), cause)


@pytest.mark.parametrize("command", ["convert -o out.jsonl", "stats", "train -o out", "evaluate"])
def test_commands_name_the_cause(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path / "a.jsonl", {"text": TEXT, "ents": [SPAN]})
    status, out, err = run(*command.split(), path)
    assert status and not out and list(tmp_path.iterdir()) == [path]
    assert_explains(err, "a.jsonl, line 1: looks like spaCy's JSON")


@pytest.mark.parametrize("beside", ["README.md", "README.txt"])
def test_a_folder_that_holds_such_a_file(tmp_path, beside):
    saved(tmp_path / beside, "Un corpus")
    saved(tmp_path / "a.json", [{"text": TEXT, "ents": [SPAN]}])
    assert_refused(tmp_path, "a.json, record 1: looks like spaCy's JSON")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"ents": [SPAN]}, "spaCy"),
        ({"Entities": [SPAN]}, "spaCy"),
        ({"annotations": {"entities": [[40, 48, "Medication"]]}}, '"annotations"'),
        ({"label": {"Medication": {"losartán": [[40, 47]]}}}, '"label"'),
        ({"mentions": [{"text": "losartán", "type": "Medication"}]}, '"mentions"'),
        ({"gold": [{"begin": 40, "end": 48, "type": "Medication"}]}, '"gold"'),
        ({"tokens": ["usa", "losartán"], "ner_tags": [0, 1]}, "Hugging Face"),
        ({"tokens": ["usa", "losartán"], "labels": [0, 1]}, "Hugging Face"),
        ({"bio": ["O", "B-Medication"]}, "Hugging Face"),
    ],
)
def test_other_tools_lines_are_refused_as_a_corpus_and_read_as_texts(tmp_path, keys, cause):
    path = saved(
        tmp_path / "a.jsonl", f"{json.dumps({'text': 'tos', 'label': []})}\n{json.dumps({'text': TEXT} | keys)}"
    )
    assert_refused(path, "a.jsonl, line 2: looks like")
    assert_refused(path, cause)
    assert [document.text for document in read_documents(path, annotations=False)] == ["tos", TEXT]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", {"tokens": ["losartán"], "ner_tags": ["B-Medication"]}, "line 1: looks like a Hugging Face"),
        ("a.json", [[TEXT, {"entities": [[40, 48, "Medication"]]}]], "record 1: looks like spaCy"),
        ("a.json", '{"text": "tos", "bio": ["O", "B-X"]}\n' * 2, "line 1: looks like a Hugging Face"),
        ("a.csv", "id,text,tag\n1,usa,O\n1,losartán,B-Medication\n", "looks like CoNLL with commas"),
        ("a.csv", f'text,label,start_char,end_char\n"{TEXT}",Medication,40,48\n', "a table of entities"),
    ],
)
def test_other_files_of_these_kinds(tmp_path, name, content, cause):
    assert not holds_dialogs(saved(tmp_path / name, content))
    assert_refused(tmp_path / name, cause)


def test_label_studio_is_named_where_dialogs_are_expected():
    assert_refused(CASES / "label-studio.json", "Label Studio", read_dialogs)


@pytest.mark.parametrize("dialog", [{"dialogue-content": []}, [{"turns": []}], [[{"utterances": ["医生:好"]}]]])
def test_dialogs_in_json_are_still_dialogs(tmp_path, dialog):
    assert holds_dialogs(saved(tmp_path / "a.json", dialog))


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.parquet"])
def test_our_table_of_entities_is_no_corpus_without_its_texts(tmp_path, name):
    write_documents([marked("Paciente usa [Medication losartán]")], tmp_path / name)
    assert_refused(
        tmp_path / name,
        f"{name}{', sheet entities' * name.endswith('xlsx')}: its columns start and end make it a table of entities",
    )
    assert read_documents(tmp_path / name, annotations=False)[0].text == "losartán"


@pytest.mark.parametrize(
    "keys",
    [
        {"label": "urgent"},
        {"labels": ["urgent", "dental"], "tags": ["B-12"], "spans": [], "annotations": "none"},
        {"labels": [0, 3], "label": {"urgent": 0.9}},
        {"annotations": [{"user": 1, "label": "urgent"}]},
        {"stays": [{"start": 2019, "end": 2020, "type": "ward"}], "pressure": [[120, 80, "mmHg"]]},
        {"sentences": [{"start": 0, "end": 8}], "blood": ["O"]},
        {"sections": [SPAN], "entities": []},
        {"spans": [SPAN], "entities": [{"start": 40, "end": 48, "type": "Medication"}]},
    ],
)
def test_ordinary_keys_stay_metadata(tmp_path, keys):
    (document,) = read_documents(saved(tmp_path / "a.jsonl", {"text": TEXT} | keys))
    assert document.metadata == {key: value for key, value in keys.items() if key != "entities"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Grupo O"),
        ("a.txt", "Grupo O\nVitamina B-12"),
        ("a.txt", "DOLOR O FIEBRE\nLinfoma B-difuso"),
        ("a.tsv", "text\tgrupo\nasma\tO\ntos\tO\n"),
        ("a.tsv", "text\tgrupo\nasma\tO\ntos\tO\ngota\tB\nacné\tAB\n"),
        ("a.csv", "text,type,start,end\nasma,control,2019,2023\ntos,alta,2020-01-01,2020-02-01\n"),
    ],
)
def test_ordinary_texts_and_tables_are_read(tmp_path, name, content):
    assert read_documents(saved(tmp_path / name, content))


def test_conll_in_a_text_file_can_be_tagged():
    assert len(read_documents(CASES / "conll-in-txt", annotations=False)) == 1


json_keys = st.sampled_from(["text", "entities", "label", "ner_tags", "tokens", "data", "start", "end", "span", "x"])
json_values = st.recursive(
    st.sampled_from([None, True, 0, 3, 10**400, float("inf"), float("nan"), "", "O", "B-X", "losartán"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(json_keys, inner, max_size=4),
)


@given(st.dictionaries(json_keys, json_values) | json_values)
def test_any_json_passes_or_gets_our_error(record):
    try:
        check_json_record(record)
    except InputError as error:
        assert_explains(str(error), "looks like")

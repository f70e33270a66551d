"""Any input ends in a result or in our own error, which names the file and, where the fault has one, the line."""

import json
import re
import tempfile
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
from hypothesis import given, strategies as st

from flair_clinical import InputError, read_dialogs, read_documents, write_dialogs, write_documents
from flair_clinical.formats.tables import date_readings

ENTITY = {"start": 3, "end": 6, "text": "HTA", "type": "X", "score": 1, "attributes": ["A"], "fragments": [[3, 6]]}
DOCUMENT = {
    "id": "a",
    "text": "No HTA",
    "tokens": ["No", [3, 6]],
    "entities": [ENTITY | {"notes": ["n"], "id": "T1", "subtype": "Y"}],
    "relations": [{"type": "Has", "head": 0, "tail": 0, "roles": ["a", "b"]}],
    "other_annotations": ["E1\tX:T1"],
}
LABEL = {"type": "X", "state": "unknown", "turns": [0]}
TURN = {"speaker": "doctor", "text": "No HTA", "entities": [ENTITY | {"state": "negative"}]}
DIALOGS = [
    {"id": "a", "turns": [TURN], "windows": [{"start": 0, "end": 1, "labels": [LABEL]}], "record": [LABEL]},
    {"dialogue-content": [{"speaker": "患者", "sentence": "咳", "label": "B", "normalized": ["咳嗽"], "type": ["1"]}]},
    {"dialog_id": 1, "dialog_info": [{"sender": "医生", "text": "咳", "ner": [{"name": "咳嗽", "range": [0, 1]}]}]},
    [{"utterances": ["医生:头晕吗"], "label": ["症状:头晕-状态:未知"]}],
]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1.5,
    10**400,
    float("nan"),
    "",
    " ",
    "a\nb",
    "\0",
    "\ud83d",
    "咳" * 300,
    [],
    {},
    [[]],
    [{}],
]
FILES = {
    "a.txt": "Niño con asma\r\ny tos",
    "a.ann": "T1\tX 9 13\tasma\nT2\tX 0 4;9 13\tNiño asma\n"
    "A1\tNo T1\nR1\tHas Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T1\tsí\n",
    "a.conll": "-DOCSTART- O\n\n# una nota\nNiño\tO\tO\ncon\tB-X\tO\nasma\tI-X\tS-Y\n\ntos\tB-X|B-Y\tO\n",
    "a.jsonl": json.dumps(DOCUMENT) + '\n{"text": "Niño"}\n',
    "a.csv": 'Lista\nid;texto;x\n1;"Niño; con\n""asma""";2\n\n2;tos;3\nTotal;;2\n',
    "a.tsv": "texto\nNiño con asma\ntos\n",
}
TRANSCRIPT = "[10:02] Médico: ¿Tos?\n1. 患者：没有\nFiebre: no\n"
PIECES = [*(bytes([byte]) for byte in b'\0\t\n\r ",;:|#-019T{}[]\x1a\x81\xff'), b"", b"\xef\xbb\xbf", "\u2028".encode()]
# These are faults of a file as a whole.
WITHOUT_A_LINE = "not text in|--column|is empty|no line starts with|separated by commas"


@st.composite
def damaged(draw, content):
    data = bytearray(content)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.sampled_from(range(len(data) + 1)))
        data[start : start + draw(st.sampled_from([0, 1, 5, 1000]))] = draw(st.sampled_from(PIECES))
    return bytes(data)


def with_one_odd_value(value):
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value:
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: odd} for odd in with_one_odd_value(value[key]))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], odd, *value[index + 1 :]] for odd in with_one_odd_value(item))


def outcome(read, path, place=rf", line \d+|{WITHOUT_A_LINE}"):
    try:
        return read(path)
    except InputError as error:
        assert str(error).startswith(str(path.with_suffix(""))) and re.search(place, str(error))
        return []


@pytest.mark.parametrize("name", FILES)
@given(st.data())
def test_damaged_files_of_texts(name, data):
    encoding = data.draw(st.sampled_from(["utf-8", "cp1252", "utf-16"]))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_bytes(FILES["a.txt"].encode())
        Path(folder, name).write_bytes(data.draw(damaged(FILES[name].encode(encoding))))
        for document in outcome(read_documents, Path(folder, name)):
            assert all(document.text[entity.start : entity.end] == entity.text for entity in document.entities)


@given(st.sampled_from(["utf-8", "gb18030"]).flatmap(lambda encoding: damaged(TRANSCRIPT.encode(encoding))))
def test_damaged_transcripts(content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_bytes(content)
        outcome(read_dialogs, Path(folder, "a.txt"))


@given(st.sampled_from(list(with_one_odd_value(DOCUMENT))))
def test_a_document_with_an_odd_value_is_refused_or_can_be_written(value):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.jsonl").write_text(json.dumps(value))
        if documents := outcome(read_documents, Path(folder, "a.jsonl"), ", line 1"):
            for name in ("b.jsonl", "b.conll", "b.csv", "b.xlsx", "brat"):
                write_documents(documents, Path(folder, name))
            for name in ("b.jsonl", "b.conll", "brat"):
                assert len(read_documents(Path(folder, name))) == 1


@pytest.mark.parametrize("dialog", DIALOGS, ids=["ours", "cmdd", "mdcfnpc", "mie"])
@given(st.data())
def test_a_dialog_with_an_odd_value_is_refused_or_can_be_written(dialog, data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.jsonl").write_text(json.dumps(data.draw(st.sampled_from(list(with_one_odd_value(dialog))))))
        if conversations := outcome(read_dialogs, Path(folder, "a.jsonl"), ", line 1"):
            for name in ("b.jsonl", "brat"):
                write_dialogs(conversations, Path(folder, name))
            assert len(read_dialogs(Path(folder, "b.jsonl"))) == 1


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder, book = tmp_path_factory.mktemp("tables"), openpyxl.Workbook()
    for row in (["id", "text"], [7, "asma"], [None, "tos"]):
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.active.merge_cells("A2:A3")
    book.save(folder / "a.xlsx")
    pl.DataFrame({"id": [7], "text": ["asma"]}).write_parquet(folder / "a.parquet")
    return folder


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
@given(st.data())
def test_damaged_binary_tables(tables, name, data):
    content = bytearray((tables / name).read_bytes())
    content[data.draw(st.sampled_from(range(len(content))))] ^= data.draw(st.integers(1, 255))
    (tables / f"damaged-{name}").write_bytes(content)
    outcome(read_documents, tables / f"damaged-{name}", "")


@given(st.data())
def test_workbooks_with_a_damaged_part(tables, data):
    with ZipFile(tables / "a.xlsx") as source, ZipFile(tables / "b.xlsx", "w") as copy:
        chosen = data.draw(st.sampled_from([name for name in source.namelist() if name.startswith("xl/")]))
        for name in source.namelist():
            copy.writestr(name, data.draw(damaged(source.read(name))) if name == chosen else source.read(name))
    outcome(read_documents, tables / "b.xlsx", "")


@given(
    st.lists(
        st.lists(st.sampled_from([*"0129-/., \u0663\uff12", "2017", "25", "ago", " de "])).map("".join), min_size=1
    )
)
def test_any_date_gives_a_day_or_none(dates):
    assert all(1900 < day.year < 2100 for day in date_readings(pl.Series(dates))["day_first"].drop_nulls())

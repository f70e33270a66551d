"""Files as people, Windows and macOS save them."""

import json
import os
import subprocess
import sys

import chardet
import polars as pl
import pytest

from flair_clinical import Document, InputError, read_dialogs, read_documents, write_documents
from flair_clinical.formats.tables import TableDocuments, TableOptions, date_readings
from flair_clinical.runtime.errors import Losses
from tests.samples import found

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]
FILES = {"a.txt": "{}", "a.jsonl": '{{"text": "{}"}}\r\n', "a.csv": "id;texto\r\n1;{}\r\n"}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("HIPERTENSIÓN y dolor de riñón", encoding) for encoding in [*UNICODE, "cp1252"]),
        ("QUISTE RIÑÓN DERECHO", "cp1252"),
        ("Pcte 5º día c/ DM2 - HTA // Ctrl°", "utf-8"),
    ],
)
def test_every_reader_knows_every_encoding(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(FILES[name].format(text).encode(encoding))
    assert [document.text for document in read_documents(tmp_path / name)] == [text]


@pytest.mark.parametrize("encoding", ["gbk", "gb18030", "utf-8-sig", "utf-16"])
def test_a_chinese_transcript_from_windows(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("医生：有发烧吗\r\n患者：没有".encode(encoding))
    turns = read_dialogs(tmp_path / "a.txt")[0].turns
    assert [(turn.role, turn.text) for turn in turns] == [("doctor", "有发烧吗"), ("patient", "没有")]


def test_a_line_in_another_encoding_is_named(tmp_path):
    line = '{"text": "riñón"}\n'
    (tmp_path / "a.jsonl").write_bytes(line.encode() * 3000 + line.encode("cp1252"))
    with pytest.raises(InputError, match=r"a\.jsonl, line 3001: .* another encoding"):
        read_documents(tmp_path / "a.jsonl")


def test_a_tables_encoding_is_found_once(tmp_path, monkeypatch):
    calls, detect = [], chardet.detect
    monkeypatch.setattr(chardet, "detect", lambda *args, **options: calls.append(args) or detect(*args, **options))
    (tmp_path / "a.csv").write_text("id;texto\n1;asma\n")
    documents = TableDocuments(tmp_path / "a.csv", TableOptions())
    assert list(documents) == list(documents) and len(calls) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_brat_folder_that_went_through_windows_and_macos(tmp_path, encoding):
    files = {"a.txt": "Niño\r\ncon cáncer", "a.ann": "T1\tDisease 9 15\tcáncer\r\n", "b.txt": "tos", "b.ann": ""}
    for name, content in (files | {"c.txt": "gota"}).items():
        (tmp_path / name).write_bytes(content.encode(encoding))
    (tmp_path / "__MACOSX").mkdir()
    for name in (".DS_Store", "._a.txt", "._a.ann", "__MACOSX/._b.txt", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"\0\5\x16\7\xff")
    losses = Losses()
    documents = read_documents(tmp_path, losses=losses)
    assert {document.id: found(document) for document in documents} == {"a": [("cáncer", "Disease")], "b": [], "c": []}
    assert losses == {".db files passed over": 1, "texts with no .ann file (read as having no entities)": 1}


def test_a_link_to_a_folder_above_repeats_nothing(tmp_path):
    (tmp_path / "a.txt").write_text("asma")
    (tmp_path / "again").symlink_to(tmp_path)
    assert [document.id for document in read_documents(tmp_path)] == ["a"]


def test_files_that_were_joined_end_to_end(tmp_path):
    (tmp_path / "a.jsonl").write_bytes('{"text": "tos"}\n'.encode("utf-8-sig") * 2)
    (tmp_path / "a.txt").write_bytes("Doctor: ¿Tos?\n".encode("utf-8-sig") * 2)
    assert len(read_documents(tmp_path / "a.jsonl")) == len(read_dialogs(tmp_path / "a.txt")[0].turns) == 2


def test_numbers_as_a_data_frame_writes_them(tmp_path):
    entity = {"start": 0.0, "end": 3.0, "type": "X", "score": float("nan")}
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "tos", "entities": [entity]}))
    (entity,) = read_documents(tmp_path / "a.jsonl")[0].entities
    assert (entity.text, entity.score) == ("tos", None)


def test_indented_json_is_explained(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps([{"text": "tos"}], indent=2))
    with pytest.raises(InputError, match="line 1: JSON Lines needs each object whole on a line"):
        read_documents(tmp_path / "a.jsonl")


@pytest.mark.parametrize("name", ["brat", "a.conll"])
def test_a_text_that_ends_in_half_an_emoji(tmp_path, name):
    losses = write_documents([Document("tos \ud83d", id="咳" * 100, tokens=[(0, 3), (4, 5)])], tmp_path / name)
    assert read_documents(tmp_path / name)[0].text == "tos ?"
    assert any("surrogate" in kind for kind in losses)


def test_a_date_typed_in_full_width_digits():
    assert (
        str(date_readings(pl.Series(["\uff12\uff10\uff11\uff17/\uff18/\uff12\uff15"]))["day_first"][0]) == "2017-08-25"
    )


def test_an_ascii_locale(tmp_path):
    (tmp_path / "a.txt").write_bytes("riñón".encode())
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for arguments in ("convert a.txt -o a.jsonl", "show a.jsonl"):
        command = [sys.executable, "-m", "flair_clinical", *arguments.split()]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert read_documents(tmp_path / "a.jsonl")[0].text == "riñón"

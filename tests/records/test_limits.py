import json
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import polars as pl
import pytest

from flair_clinical import Conversation, InputError, Turn, limits, read_documents
from flair_clinical.formats.tables import TableDocuments, TableOptions
from tests.processes import capped, run_apart

TOO_LONG = limits.MAX_TEXT_CHARACTERS + 1


def huge(start):
    """Five gigabytes that take no room on disk."""

    def write(path):
        with path.open("wb") as file:
            file.write(start)
            file.truncate(5 * 10**9)

    return write


def lines(*values):
    return lambda path: path.write_text(
        "\n".join(json.dumps(value() if callable(value) else value) for value in values)
    )


def workbook(path, far_cell=None):
    book = openpyxl.Workbook()
    for row in (["id", "text"], [1, "asma"]):
        book.active.append(row)
    if far_cell:
        book.active[far_cell] = "x"
    book.active["XFD1048575"].number_format = "0.0"
    book.save(path)


def unpacks_to_too_much(path):
    workbook(path)
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.filelist[-1].file_size = limits.MAX_UNPACKED_WORKBOOK_BYTES


WORDS = "riñón ".encode() * 10_000
CASES = [
    ("a.txt", huge(WORDS), "a.txt: is over the limit of 10,000,000 characters"),
    ("a.txt --transcripts", huge(WORDS), "a.txt: is over the limit of 1,000,000 characters"),
    ("a.jsonl", huge(b'{"text": "tos"}\n' + WORDS), "a.jsonl, line 2: is over the limit of 200,000,000 characters"),
    ("a.json", huge(WORDS), "a.json: is over the limit of 200,000,000 characters"),
    ("a.conll", huge(b"tos O\n" + WORDS), "a.conll, line 2: is over the limit of 10,000,000 characters"),
    ("a.csv", huge(b"id;text\n1;" + WORDS), "a.csv, line 2: is over the limit of 10,000,000 characters"),
    ("a.xlsx", huge(b"PK"), "a.xlsx: is over the limit of 300,000,000 bytes"),
    ("a.xlsx", unpacks_to_too_much, "a.xlsx: is over the limit of 2,000,000,000 bytes in an unpacked workbook"),
    ("a.xlsx", lambda path: workbook(path, "XFD1048576"), "a.xlsx, sheet Sheet: is over the limit of 100,000,000"),
    ("a.csv", lambda path: path.write_text("text;" * 20_000), "a.csv, line 1: is over the limit of 16,384 columns"),
    ("a.jsonl", lines({"text": ""}, lambda: {"text": "a" * TOO_LONG}), "a.jsonl, line 2: is over the limit of 10,000"),
    (
        "a.conll",
        lambda path: path.write_text("tos O\n\n" + f"{'a' * 1000} O\n" * 10_000),
        "a.conll, line 3: is over the limit of 10,000,000 characters in a sentence",
    ),
    (
        "a.jsonl",
        lines({"id": "d7", "turns": [["doctor", "tos"]] * 10_001}),
        "a.jsonl, line 1, dialog d7: is over the limit of 10,000 turns",
    ),
    (
        "a.jsonl",
        lines({"id": "d7", "turns": [["doctor", "a" * 1000]] * 1001}),
        "a.jsonl, line 1, dialog d7: is over the limit of 1,000,000 characters in a dialog",
    ),
    ("a.txt --transcripts", lambda path: path.write_text("Dr: tos\n" * 10_001), "a.txt: is over the limit of 10,000 t"),
]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(("source", "write", "message"), CASES, ids=[message for *_, message in CASES])
def test_past_a_limit_the_refusal_names_the_place_and_needs_little_memory(
    tmp_path, monkeypatch, source, write, message
):
    # Each thread's stack counts against the cap.
    monkeypatch.setenv("POLARS_MAX_THREADS", "1")
    write(tmp_path / source.split()[0])
    status, err = run_apart(capped("DATA", 10**9), f"convert {source} -o out.jsonl", tmp_path)
    (tmp_path / source.split()[0]).unlink()
    assert status == 1 and err.splitlines()[-1].startswith(f"Error: {message}")
    assert not (tmp_path / "out.jsonl").exists()


def test_a_text_at_the_limit_and_a_far_cell_with_only_a_format_are_read(tmp_path):
    (tmp_path / "a.txt").write_text("a" * limits.MAX_TEXT_CHARACTERS)
    workbook(tmp_path / "a.xlsx")
    assert len(read_documents(tmp_path / "a.txt")) == len(read_documents(tmp_path / "a.xlsx")) == 1


def test_the_rows_before_too_long_a_text_come_out():
    documents = iter(TableDocuments(pl.DataFrame({"text": ["asma", "a" * TOO_LONG, "tos"]}), TableOptions()))
    assert next(documents).text == "asma"
    with pytest.raises(InputError, match="the data frame, row 2: is over the limit"):
        next(documents)


def test_a_conversation_is_checked_when_made_and_when_copied_for_a_tagger():
    conversation = Conversation([Turn("doctor", "tos")] * limits.MAX_DIALOG_TURNS, id="d7")
    conversation.turns.append(Turn("patient", "no"))
    with pytest.raises(InputError, match="dialog d7: is over the limit of 10,000 turns"):
        conversation.blank()

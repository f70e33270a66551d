"""Whatever stops a run, the input and earlier output stay as they were."""

import json
import os
import signal
import sys
from functools import partial
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from flair_clinical import Document, InputError, read_documents, write_documents
from flair_clinical.formats.output import replacing
from tests.processes import capped, run_apart

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, links and resource limits")
LINE = {"text": "No HTA", "tokens": ["No", "HTA"], "entities": [{"start": 3, "end": 6, "type": "Disease"}]}
SIGNAL_AT_LINE_200 = """
import signal
from flair_clinical.formats.annotations import json_documents
signal.signal(signal.SIGINT, signal.default_int_handler)
def records(path, read=json_documents.json_records):
    for place, number, record in read(path):
        yield signal.raise_signal({}) if int(number) == 200 else (place, number, record)
json_documents.json_records = records
"""


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.jsonl").write_text(f"{json.dumps(LINE)}\n" * 300)
    return tmp_path


@pytest.mark.parametrize("name", ["out.jsonl", "out"])
@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_while_writing(folder, name, number):
    write_documents([Document("earlier", id="1")], name)
    number = getattr(signal, number)
    status, err = run_apart(SIGNAL_AT_LINE_200.format(int(number)), f"convert in.jsonl -o {name}", folder)
    assert status not in (0, None) and "Traceback" not in err
    assert [document.text for document in read_documents(name)] == ["earlier"]
    if number != signal.SIGKILL:
        assert len(read_documents(f"{name}.partial")) == 199
        assert sorted(path.name for path in folder.iterdir()) == ["in.jsonl", name, f"{name}.partial"]


def test_the_next_run_clears_what_a_killed_one_left_but_not_what_a_live_one_holds(run, folder):
    run_apart(SIGNAL_AT_LINE_200.format(int(signal.SIGKILL)), "convert in.jsonl -o out.jsonl", folder)
    (left,) = folder.glob(".out.jsonl.*")
    with replacing(Path("out.jsonl")) as draft:
        draft.write_text("other")
        assert not left.exists()
        assert run("convert", "in.jsonl", "-o", "out.jsonl")[0] == 0 and draft.exists()
    assert sorted(path.name for path in folder.iterdir()) == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize("step", ["Worksheet.write_string", "Workbook._store_workbook"])
@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_within_the_writer_leaves_a_workbook_that_opens_or_none(folder, monkeypatch, request, step, presses):
    # A shell has its background jobs ignore Ctrl-C.
    request.addfinalizer(
        partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    )
    kind = xlsxwriter.Workbook if step.startswith("Workbook") else xlsxwriter.worksheet.Worksheet
    name, left = step.partition(".")[2], [signal.SIGINT] * presses

    work = getattr(kind, name)

    def interrupted(*arguments):
        while left:
            signal.raise_signal(left.pop())
        return work(*arguments)

    monkeypatch.setattr(kind, name, interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_documents(read_documents("in.jsonl"), "out.xlsx", keep_partial=True)
    assert sorted(path.name for path in folder.iterdir()) == ["in.jsonl", *["out.xlsx.partial"] * (presses == 1)]
    if presses == 1:
        rows = list(openpyxl.load_workbook(Path("out.xlsx.partial").rename("kept.xlsx")).active.values)
        assert rows[0][0] == "row" and all(row[5] == "HTA" for row in rows[1:])


@pytest.mark.parametrize("command", ["tag", "report"])
@pytest.mark.parametrize("cause", ["read-only", "~$out.xlsx", ".~lock.out.xlsx#", "open in another program"])
def test_a_protected_or_open_output_is_refused_before_the_model_loads(run, folder, monkeypatch, command, cause):
    def locked(path, mode="r", *more, open_file=Path.open, **options):
        if path.name == "out.xlsx" and "+" in mode:
            raise PermissionError
        return open_file(path, mode, *more, **options)

    Path("in.csv").write_text("text\nasma\n")
    Path("out.xlsx").write_text("mío")
    if cause == "read-only":
        Path("out.xlsx").chmod(0o444)
    elif "out" in cause:
        Path(cause).touch()
    else:
        monkeypatch.setattr(Path, "open", locked)
    status, _, err = run(command, "in.csv", "-o", "out.xlsx", "--model", "no-such-model")
    assert status == 1 and cause in err and Path("out.xlsx").read_text() == "mío"


@pytest.mark.parametrize("name", ["out.jsonl", "out.conll", "out.csv", "out.xlsx", "out.parquet", "out"])
def test_a_full_disk(folder, name):
    write_documents([Document("earlier", id="1", tokens=[(0, 7)])], name)
    before = contents(folder)
    status, err = run_apart(capped("FSIZE", 100), f"convert in.jsonl -o {name}", folder)
    assert (status, err.splitlines()[-1]) == (1, f"Error: {name}: File too large") and "Traceback" not in err
    assert {name: content for name, content in contents(folder).items() if ".partial" not in name} == before


def test_a_bad_line_is_named_and_those_before_it_are_kept(run, folder):
    Path("out.jsonl").write_text("earlier")
    Path("in.jsonl").write_text(Path("in.jsonl").read_text() + '{"text": 5}\n{"text": "tos"}\n')
    status, _, err = run("convert", "in.jsonl", "-o", "out.jsonl")
    assert status == 1 and "in.jsonl, line 301" in err and "out.jsonl.partial" in err
    assert (Path("out.jsonl").read_text(), len(read_documents("out.jsonl.partial"))) == ("earlier", 300)


def test_work_that_cannot_take_its_place_is_kept(folder):
    write_documents([Document("mío", id="a")], "out")
    with pytest.raises(InputError, match="already holds other files"):
        write_documents([Document("nuevo", id="b")], "out", keep_partial=True)
    assert [read_documents(name)[0].text for name in ("out", "out.partial")] == ["mío", "nuevo"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("convert in.jsonl -o notes/../in.jsonl", "would overwrite"),
        ("convert in.jsonl -o soft.jsonl", "would overwrite"),
        ("convert soft.jsonl -o in.jsonl", "would overwrite"),
        ("convert in.jsonl -o hard.jsonl", "would overwrite"),
        ("convert in.jsonl -o .", "would overwrite"),
        ("convert in.jsonl -o /", "would overwrite"),
        ("convert notes/a.txt -o notes", "would overwrite"),
        ("convert notes -o shortcut", "would overwrite"),
        ("convert notes -o shortcut/new/a.jsonl", "would overwrite"),
        ("convert links -o in.jsonl", "would overwrite"),
        ("tag links -o in.jsonl", "would overwrite"),
        ("dialog notes/a.txt -o shortcut", "would overwrite"),
        ("report list.xlsx -o ./list.xlsx", "would overwrite"),
        ("tag in.jsonl --terminology list.xlsx -o list.xlsx", "would overwrite"),
        ("convert out.jsonl.partial -o out.jsonl", "first results would overwrite"),
        ("tag in.jsonl -o pipe.jsonl", "a device or a pipe"),
        ("tag in.jsonl -o folder.jsonl", "is a folder"),
        ("tag in.jsonl -o loop.jsonl", "leads back to itself"),
    ],
)
def test_an_output_that_would_do_harm_is_refused_before_any_work(run, folder, arguments, cause):
    for name in ("notes", "links", "folder.jsonl"):
        Path(name).mkdir()
    for name in ("notes/a.txt", "list.xlsx", "out.jsonl.partial"):
        Path(name).write_text("mío")
    links = {"soft.jsonl": "in.jsonl", "shortcut": "notes", "links/a.jsonl": "../in.jsonl", "loop.jsonl": "loop.jsonl"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    Path("hard.jsonl").hardlink_to("in.jsonl")
    os.mkfifo("pipe.jsonl")
    before = contents(folder)
    status, _, err = run(*arguments.split())
    assert status == 1 and cause in err and contents(folder) == before


def test_an_earlier_partial_folder_is_kept(tmp_path):
    def failing():
        yield Document("nuevo", id="a")
        raise InputError("bad row")

    (tmp_path / "out.partial").mkdir()
    (tmp_path / "out.partial/a.txt").write_text("mío", "utf-8")
    with pytest.raises(InputError, match="bad row"):
        write_documents(failing(), tmp_path / "out", keep_partial=True)
    assert [(tmp_path / f"{name}.partial/a.txt").read_text("utf-8") for name in ("out", "out-2")] == ["mío", "nuevo"]

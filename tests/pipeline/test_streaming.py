"""The commands hold a few records at a time. A stand-in for the tagger notes how far reading has got."""

import json
from importlib import import_module
from operator import length_hint
from types import SimpleNamespace

import pytest

from flair_clinical.formats import json_values, stream_documents
from flair_clinical.pipeline import repeats, tagging

LINES = {"tag": lambda n: {"text": f"asma {n}"}, "dialog": lambda n: {"turns": [["doctor", f"tos {n}"]]}}


@pytest.mark.parametrize("command", LINES)
def test_tagging_keeps_pace_with_reading_and_keeps_the_lines_before_a_bad_one(run, tmp_path, monkeypatch, command):
    read, read_by_step, parse = [], [], json_values.parse_json
    tagger = SimpleNamespace(tag=lambda records: read_by_step.append(len(read)) or list(records))
    tagger.tag_quietly, tagger.in_known_language = tagger.tag, iter
    loader = {"tag": "load_tagger", "dialog": "load_dialog_tagger"}[command]
    monkeypatch.setattr(import_module(f"flair_clinical.cli.{command}"), loader, lambda name: tagger)
    monkeypatch.setattr(json_values, "parse_json", lambda *arguments: read.append(None) or parse(*arguments))
    monkeypatch.setattr(repeats, "_NEW_TEXTS_PER_STEP", 10)
    monkeypatch.setattr(tagging, "_DIALOGS_PER_STEP", 10)
    (tmp_path / "in.jsonl").write_text("".join(f"{json.dumps(LINES[command](n))}\n" for n in range(95)) + "{oops")
    status, _, err = run(command, tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    assert status == 1 and "in.jsonl, line 96" in err and not (tmp_path / "out.jsonl").exists()
    assert len((tmp_path / "out.jsonl.partial").read_text().splitlines()) == 95
    assert all(count <= 10 * step + 1 for step, count in enumerate(read_by_step, start=1))


def test_ctrl_c_while_tagging_keeps_the_earlier_output_and_the_work_done(run, tmp_path, monkeypatch):
    def tag(documents):
        if any(document.text == "asma 25" for document in documents):
            raise KeyboardInterrupt
        return documents

    monkeypatch.setattr(import_module("flair_clinical.cli.tag"), "load_tagger", lambda name: SimpleNamespace(tag=tag))
    monkeypatch.setattr(repeats, "_NEW_TEXTS_PER_STEP", 10)
    (tmp_path / "in.jsonl").write_text("".join(f"{json.dumps(LINES['tag'](n))}\n" for n in range(30)))
    (tmp_path / "out.jsonl").write_text("earlier")
    assert run("tag", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")[0]
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert len((tmp_path / "out.jsonl.partial").read_text().splitlines()) == 20


def test_a_stream_tells_a_progress_bar_its_length(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "tos"}\n' * 3)
    assert length_hint(stream_documents(tmp_path / "a.jsonl")) == 3

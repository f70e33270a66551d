import json

import pytest

from flair_clinical import read_dialogs

TRANSCRIPT = "Paciente: Buenas, tengo tos hace train 3 días\nMédico: ¿Tiene fiebre?\nPaciente: No, nada\n"


def test_dialog_prints_the_record(run, dialog_model_folder):
    status, out, err = run("dialog", "--text", TRANSCRIPT, "--model", dialog_model_folder)
    assert (status, err) == (0, "")
    assert out.endswith("Record:\n  Tos: positive (turn 0)\n  Fiebre: negative (turn 1)\n")


def test_dialog_writes_a_line_for_each_dialog_and_a_page(run, dialog_model_folder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(TRANSCRIPT, encoding="utf-16")
    (tmp_path / "in/b.txt").touch()
    for name in ("out.jsonl", "out.html"):
        assert run("dialog", tmp_path / "in", "-o", tmp_path / name, "-m", dialog_model_folder) == (0, "", "")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())
    (entity,) = first["turns"][1]["entities"]
    assert [entity[key] for key in ("start", "end", "text", "type", "state")] == [7, 13, "fiebre", "Fiebre", "negative"]
    assert first["record"][1] == {"type": "Fiebre", "state": "negative", "turns": [1]}
    assert second == {"id": "b", "turns": [], "record": []}
    assert "Fiebre: negative" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_train_with_defaults_and_evaluate(run, dialog_file, tmp_path):
    assert run("train", dialog_file, "-o", tmp_path, "--epochs", 5, "--hidden-size", 64)[0] == 0
    scores = json.loads(run("evaluate", dialog_file, "--model", tmp_path, "--json")[1])
    assert scores["mentions"]["f1"] > 0.95 and scores["dialog record"]["gold"] == 60
    assert "negative mentions" in run("evaluate", dialog_file, "--model", tmp_path)[1]


def test_convert(run, dialog_file, tmp_path):
    (tmp_path / "a.txt").write_text(TRANSCRIPT, encoding="utf-8")
    for source, options in ((dialog_file, []), (tmp_path / "a.txt", ["--transcripts"])):
        assert run("convert", source, "-o", tmp_path / "out.jsonl", *options)[0] == 0
        assert read_dialogs(tmp_path / "out.jsonl") == read_dialogs(source)


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [("dialog", '{"text": "tos"}', "expected a dialog"), ("tag", '{"turns": []}', "this is a dialog")],
)
def test_the_wrong_command_for_a_file_is_explained(run, tmp_path, command, content, cause):
    (tmp_path / "in.jsonl").write_text(content)
    status, _, err = run(command, tmp_path / "in.jsonl")
    assert status == 1 and cause in err

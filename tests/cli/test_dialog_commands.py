import json

import pytest

from flair_clinical import ClinerDialogTagger, read_dialogs

TRANSCRIPT = "Paciente: Buenas, tengo tos hace train 3 días\nMédico: ¿Tiene fiebre?\nPaciente: No, nada\n"


def names_deciding_turns(folder):
    return ClinerDialogTagger.load(folder).config.head == "mentions"


def test_dialog_prints_the_record(run, dialog_model_folder):
    status, out, err = run("dialog", "--text", TRANSCRIPT, "--model", dialog_model_folder)
    assert (status, err) == (0, "")
    first, second = out.partition("Record:\n")[2].splitlines()
    assert first.startswith("  Tos: positive (turn 0)")
    answered = "  Fiebre: negative (turns 1, 2), decided by turn 2, Paciente: No, nada"
    assert second == (answered if names_deciding_turns(dialog_model_folder) else "  Fiebre: negative (turn 1)")


def test_dialog_writes_a_line_for_each_dialog_and_a_page(run, dialog_model_folder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(TRANSCRIPT, encoding="utf-16")
    (tmp_path / "in/b.txt").touch()
    for name in ("out.jsonl", "out.html"):
        assert run("dialog", tmp_path / "in", "-o", tmp_path / name, "-m", dialog_model_folder) == (0, "", "")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())
    (entity,) = first["turns"][1]["entities"]
    assert [entity[key] for key in ("start", "end", "text", "type", "state")] == [7, 13, "fiebre", "Fiebre", "negative"]
    turns = {"turns": [1, 2], "decided_by": 2} if names_deciding_turns(dialog_model_folder) else {"turns": [1]}
    assert first["record"][1] == {"type": "Fiebre", "state": "negative", **turns}
    assert read_dialogs(tmp_path / "out.jsonl")[0].record[1].decided_by == turns.get("decided_by")
    assert second == {"id": "b", "turns": [], "record": []}
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "Fiebre: negative" in page and ("<b>No, nada</b>" in page) == ("decided_by" in turns)


def test_a_dialog_in_another_language_stops_a_run_and_those_before_it_are_kept(run, dialog_model_folder, tmp_path):
    lines = [{"id": name, "turns": [["doctor", text]]} for name, text in (("a", "¿Tiene tos?"), ("b", "有发烧吗"))]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    status, _, err = run("dialog", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "-m", dialog_model_folder)
    assert status == 1 and "dialog b is not in the model's language: it is in Chinese script" in err
    assert "发烧" not in err and not (tmp_path / "out.jsonl").exists()
    assert [json.loads(line)["id"] for line in (tmp_path / "out.jsonl.partial").read_text().splitlines()] == ["a"]


def test_a_deciding_turn_outside_the_dialog_is_refused(run, tmp_path):
    entity = {"start": 0, "end": 3, "type": "Tos", "state": "positive", "decided_by": 1}
    (tmp_path / "in.jsonl").write_text(json.dumps({"turns": [{"speaker": "p", "text": "tos", "entities": [entity]}]}))
    status, _, err = run("convert", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    assert status == 1 and 'turn 0: "decided_by" must be one of the 1 turns' in err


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

import json
import subprocess
import sys

import pytest

from flair_clinical import MultiSingleEntityTagger, NestedTagger, read_documents
from tests.samples import found, tiny_language_model, tiny_transformer

TEXT = "Madre con cáncer de colon, sin HTA."


def test_tag_prints_for_a_person(run, model_folder):
    status, out, err = run("tag", "--text", TEXT, "--model", model_folder)
    assert (status, err, out.splitlines()[0]) == (0, "", TEXT)
    assert "\n    colon " in out


def test_tag_writes_a_line_for_each_input_and_no_other_key(run, model_folder, tmp_path):
    lines = [{"id": "007", "text": TEXT, "run": "17654321"}, {"text": ""}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert run("tag", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "-m", model_folder) == (0, "", "")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())
    assert (list(first), first["id"]) == (["id", "text", "entities", "relations"], "007")
    assert list(first["entities"][0]) == ["start", "end", "text", "type", "score", "attributes"]
    assert second == {"id": "2", "text": "", "entities": [], "relations": []}


def test_tag_turns_a_folder_of_any_encodings_into_brat(run, tagger, model_folder, tmp_path):
    (tmp_path / "in").mkdir()
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / f"in/{encoding}.TXT").write_text(TEXT, encoding=encoding)
    assert run("tag", tmp_path / "in", "-o", tmp_path / "out", "-m", model_folder)[0] == 0
    assert list(map(found, read_documents(tmp_path / "out"))) == [found(tagger.tag(TEXT)[0])] * 3


def test_train_with_defaults_and_evaluate(run, brat_folder, tmp_path):
    status, out, _ = run("train", brat_folder, "-o", tmp_path, "--epochs", 4, "--fold", "Abbreviation=Short")
    assert (status, out) == (0, f"{tmp_path / 'model.safetensors'}\n")
    scores = json.loads(run("evaluate", brat_folder, "--model", tmp_path, "--json")[1])
    assert scores["micro"]["strict"]["f1"] > 0.95
    assert list(scores["types"]) == ["Body_Part", "Disease", "Family_Member", "Short"]
    _, table, note = run("evaluate", brat_folder, "--model", tmp_path, "--split", "DEV")
    assert "dev split" in note and "relaxed" in table and "\nAll (micro)" in table


@pytest.mark.gensim
def test_train_in_the_papers_configuration(run, brat_folder, tmp_path):
    (tmp_path / "v.vec").write_text("2 2\nasma 1 0\ncon 0 1\n")
    tiny_language_model().lm.save(tmp_path / "lm.pt")
    resources = ["--vectors", tmp_path / "v.vec", "--flair-lm", tmp_path / "lm.pt"]
    resources += ["--transformer", tiny_transformer(tmp_path / "bert")]
    assert run("train", brat_folder, "-o", tmp_path / "out", "--paper", "--epochs", 1, *resources)[0] == 0
    tagger = MultiSingleEntityTagger.load(tmp_path / "out")
    assert (len(tagger.branches), len(tagger.frozen_embeddings.parts), tagger.config.bioes) == (4, 2, False)
    assert [type(part).__name__ for part in tagger.branches[0].embeddings.parts] == [
        "WordVectors",
        "CharacterBiLSTMEmbeddings",
    ]


@pytest.mark.parametrize(("options", "frozen"), [(["--layers", 0], 0), (["--freeze", "--mode", "spans"], 1)])
def test_train_fine_tunes_a_transformer_unless_it_is_frozen(run, brat_folder, tmp_path, options, frozen):
    bert = tiny_transformer(tmp_path / "bert")
    assert run("train", brat_folder, "-o", tmp_path / "out", "--epochs", 1, "--transformer", bert, *options)[0] == 0
    tagger = NestedTagger.load(tmp_path / "out")
    (branch,) = tagger.branches
    assert (len(tagger.frozen_embeddings.parts), len(branch.embeddings.contextual_parts)) == (frozen, 1 - frozen)
    assert len(branch.encoder.forwards) == 2 * frozen


def run_without_flair(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "flair_clinical", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in modules and not modules & {"flair", "torch", "spacy"}
    return done


def test_convert_works_without_importing_flair_or_torch(brat_folder, tmp_path):
    assert run_without_flair("convert", brat_folder, "-o", tmp_path / "a.jsonl").returncode == 0
    assert read_documents(tmp_path / "a.jsonl") == read_documents(brat_folder)


@pytest.mark.parametrize("command", ["code", "report"])
def test_a_missing_list_is_refused_before_flair_is_imported(command, tmp_path):
    assert "gone.xlsx: no such file" in run_without_flair(command, tmp_path / "gone.xlsx").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("tag", "either an INPUT"),
        ("tag gone.txt", "gone.txt: no such file"),
        ("tag in.txt -o in.txt", "cannot write .txt"),
        ("tag in.jsonl -o in.jsonl", "would overwrite"),
        ("tag in.txt --model in.txt", "not a flair_clinical model"),
        ("evaluate in.txt", "no annotated entity"),
        ("convert in.txt -o a.jsonl --layout files", "is a folder"),
        ("evaluate in.txt --split dev", "has no dev split"),
        ("train in.txt -o out", "no entity to learn"),
        ("train in.txt -o in.txt", "not a folder"),
        ("train in.txt -o out --fold X", "FINE=PARENT"),
        ("train in.txt -o out --fold X=Y", "no type X"),
        ("train in.txt -o out --epochs 0", "above 0"),
        ("convert in.jsonl -o out.xml", "cannot write .xml"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    files = {"in.txt": "asma", "in.jsonl": '{"text": "asma"}'}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    status, out, err = run(*arguments.split())
    assert (status, out, len(err.splitlines())) == (1, "", 1) and cause in err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files

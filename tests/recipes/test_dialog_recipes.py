import json
import subprocess
import sys
from pathlib import Path

import pytest

from flair_clinical import ClinerDialogTagger, write_dialogs
from tests.dialog_samples import dialogs
from tests.samples import tiny_transformer

RECIPES = Path(__file__).parents[2] / "recipes/dialogs"
MODELS = ["cliner-lstm", "plain-classifier", "lstm-crf", "cliner-bert", "bert-softmax", "bert-lstm-crf", "bert-span"]


def run_recipe(name, folder, *options):
    for corpus, count in {"cmdd/train": 40, "cmdd/dev": 5, "mdcfnpc/a": 1, "mie/a": 1}.items():
        write_dialogs(dialogs(count, corpus.split("/")[1]), folder / f"dialogs/{corpus}.jsonl")
    command = [sys.executable, RECIPES / name, folder, folder / "out", "--epochs", "2", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done


@pytest.mark.gensim
def test_the_shipped_models_recipe_gives_its_settings(tmp_path):
    run_recipe("train_zh_symptoms.py", tmp_path)
    assert ClinerDialogTagger.load(tmp_path / "out").config == ClinerDialogTagger.load("zh-symptoms").config


@pytest.mark.gensim
def test_each_kind_of_row_trains_and_is_scored(tmp_path):
    options = ["--runs", "1", "--transformer", tiny_transformer(tmp_path / "bert"), "--transformer-layers", "1"]
    done = run_recipe("tables.py", tmp_path, *options, *(f"--model={name}" for name in MODELS))
    for name in MODELS:
        assert json.loads((tmp_path / f"out/{name}-1/scores.json").read_text())["dialog record"]["gold"] == 15
    assert "| Model | Runs | mentions |" in done.stdout

import json
import subprocess
import sys
from pathlib import Path

from flair_clinical import write_dialogs
from tests.dialog_samples import dialogs
from tests.samples import tiny_transformer

RECIPE = Path(__file__).parents[2] / "recipes/dialogs/tables.py"
MODELS = ["cliner-lstm", "plain-classifier", "lstm-crf", "cliner-bert", "bert-softmax", "bert-lstm-crf", "bert-span"]


def test_each_kind_of_row_trains_and_is_scored(tmp_path):
    for name, count in {"cmdd/train": 40, "cmdd/dev": 5, "mdcfnpc/a": 1, "mie/a": 1}.items():
        write_dialogs(dialogs(count, name.split("/")[1]), tmp_path / f"dialogs/{name}.jsonl")
    options = ["--runs", "1", "--epochs", "2", "--transformer", tiny_transformer(tmp_path / "bert")]
    options += ["--transformer-layers", "1", *(f"--model={name}" for name in MODELS)]
    done = subprocess.run(
        [sys.executable, RECIPE, tmp_path, tmp_path / "out", *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    for name in MODELS:
        assert json.loads((tmp_path / f"out/{name}-1/scores.json").read_text())["dialog record"]["gold"] == 15
    assert "| Model | Runs | mentions |" in done.stdout

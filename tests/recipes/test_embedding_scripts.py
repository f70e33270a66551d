import runpy
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "embeddings"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train_word_vectors.py a.txt b.txt --min-documents 1", "b.txt: expected the output last"),
        pytest.param("train_word_vectors.py a.txt b.txt words.vec", "give more text", marks=pytest.mark.gensim),
        ("train_language_models.py a.txt b.txt", "b.txt"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_the_texts_alone(command, cause, tmp_path, monkeypatch):
    texts = {"a.txt": "asma asma", "b.txt": "tos tos"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(SCRIPTS)
    monkeypatch.setattr(sys, "argv", command.split())
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    with pytest.raises(SystemExit, match=f"^Error: .*{cause}"):
        runpy.run_path(str(SCRIPTS / sys.argv[0]), run_name="__main__")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == texts

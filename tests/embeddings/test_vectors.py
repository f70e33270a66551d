import sys

import numpy as np
import pytest
import torch

from flair_clinical import InputError, WordVectors
from flair_clinical.embeddings import VectorTable, train_word_vectors

WORDS, VECTORS = ["cáncer", "asma", "Asma"], np.array([[1, 2], [3, 4], [5, 6]], dtype=np.float32)
TABLE = VectorTable.from_words(((word, row) for row, word in enumerate(WORDS)), VECTORS)


@pytest.mark.gensim
@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.kv", "v.vec.gz"])
def test_gensim_files_are_read_whatever_the_case_and_accents(tmp_path, name):
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(2)
    keyed.add_vectors(WORDS, VECTORS)
    assert WordVectors(keyed)(["asma"]).tolist() == [[3, 4]]
    path = str(tmp_path / name)
    keyed.save(path) if name == "v.kv" else keyed.save_word2vec_format(path, binary=name == "v.bin")
    assert WordVectors(path)(["CANCER", "Asma", "gota"]).tolist() == [[1, 2], [3, 4], [0, 0]]


@pytest.mark.parametrize(("trainable", "moved"), [(True, [1, 1, 0]), (["ASMA", "gota"], [0, 1, 0])])
def test_training_moves_only_the_chosen_known_words(trainable, moved):
    embeddings, words = WordVectors(TABLE, trainable), ["cáncer", "asma", "gota"]
    before = embeddings(words)
    before.sum().backward()
    torch.optim.SGD(embeddings.parameters(), lr=1).step()
    assert (before - embeddings(words))[:, 0].tolist() == moved


def test_frozen_vectors_have_nothing_to_train():
    assert not any(weight.requires_grad for weight in WordVectors(TABLE).parameters())


def test_a_spacy_pipelines_vectors():
    nlp = pytest.importorskip("es_core_news_md").load()
    known, unknown = WordVectors(nlp)(["RODILLA", "qzxqzxq"])
    assert known.tolist() == nlp.vocab["rodilla"].vector.tolist()
    assert not unknown.any()


@pytest.mark.gensim
def test_bad_sources_are_named(tmp_path):
    (tmp_path / "v.vec").write_text("not vectors")
    for source, cause in [(tmp_path / "v.vec", "not word vectors"), ("gone.bin", "no such file"), ("es", "no table")]:
        with pytest.raises(InputError, match=cause):
            WordVectors(source)


@pytest.mark.gensim
def test_vectors_trained_on_private_text_leave_out_rare_words():
    texts = [f"Paciente con asma grado {letter}" for letter in "abcde"] + ["Zoraidita Zoraidita con asma"] * 9
    assert set(train_word_vectors(texts, size=4, epochs=1).index_to_key) == {"paciente", "con", "asma", "grado"}


def test_without_gensim_one_line_says_how_to_get_it(run, brat_folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    (tmp_path / "v.vec").write_text("1 2\nasma 1 0\n")
    status, _, err = run("train", brat_folder, "-o", tmp_path / "out", "--vectors", tmp_path / "v.vec")
    assert status == 1 and err.splitlines()[-1].endswith("conda install -c conda-forge gensim")
    with pytest.raises(InputError, match="training word vectors needs gensim"):
        train_word_vectors(["asma"])

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors

from flair_clinical import InputError, WordVectors
from flair_clinical.embeddings import train_word_vectors


@pytest.fixture
def keyed():
    vectors = KeyedVectors(2)
    vectors.add_vectors(["cáncer", "asma", "Asma"], np.array([[1, 2], [3, 4], [5, 6]], dtype=np.float32))
    return vectors


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.kv", "v.vec.gz"])
def test_gensim_files_are_read_whatever_the_case_and_accents(tmp_path, keyed, name):
    path = str(tmp_path / name)
    keyed.save(path) if name == "v.kv" else keyed.save_word2vec_format(path, binary=name == "v.bin")
    assert WordVectors(path)(["CANCER", "Asma", "gota"]).tolist() == [[1, 2], [3, 4], [0, 0]]


@pytest.mark.parametrize(("trainable", "moved"), [(True, [1, 1, 0]), (["ASMA", "gota"], [0, 1, 0])])
def test_training_moves_only_the_chosen_known_words(keyed, trainable, moved):
    embeddings, words = WordVectors(keyed, trainable), ["cáncer", "asma", "gota"]
    before = embeddings(words)
    before.sum().backward()
    torch.optim.SGD(embeddings.parameters(), lr=1).step()
    assert (before - embeddings(words))[:, 0].tolist() == moved


def test_frozen_vectors_have_nothing_to_train(keyed):
    assert not any(weight.requires_grad for weight in WordVectors(keyed).parameters())


def test_a_spacy_pipelines_vectors():
    nlp = pytest.importorskip("es_core_news_md").load()
    known, unknown = WordVectors(nlp)(["RODILLA", "qzxqzxq"])
    assert known.tolist() == nlp.vocab["rodilla"].vector.tolist()
    assert not unknown.any()


def test_bad_sources_are_named(tmp_path):
    (tmp_path / "v.vec").write_text("not vectors")
    for source, cause in [(tmp_path / "v.vec", "not word vectors"), ("gone.bin", "no such file"), ("es", "no table")]:
        with pytest.raises(InputError, match=cause):
            WordVectors(source)


def test_vectors_trained_on_private_text_leave_out_rare_words():
    texts = [f"Paciente con asma grado {letter}" for letter in "abcde"] + ["Zoraidita Zoraidita con asma"] * 9
    assert set(train_word_vectors(texts, size=4, epochs=1).index_to_key) == {"paciente", "con", "asma", "grado"}

import shutil

import pytest
import torch
from flair.data import Sentence
from flair.embeddings import StackedEmbeddings, TransformerWordEmbeddings

from flair_clinical import MultiSingleEntityTagger, TrainingSettings, WordShapeEmbeddings, train
from tests.samples import small_tagger, tiny_language_model, tiny_transformer

TEXTS = ["Madre con cáncer de colon.", "asma " * 400, "\u200b 😷 HTA"]


@pytest.mark.parametrize("fine_tune", [False, True])
@pytest.mark.parametrize("mode", ["shared", "independent"])
def test_language_models_and_transformers_train_and_survive_save_and_load(tmp_path, corpus, mode, fine_tune):
    transformer = TransformerWordEmbeddings(tiny_transformer(tmp_path / "bert"), fine_tune=fine_tune)
    language_model = tiny_language_model("GRU", with_whitespace=False, fine_tune=fine_tune)
    tagger = small_tagger(StackedEmbeddings([language_model, transformer]), types=["Disease", "Body_Part"], mode=mode)
    stack = tagger.branches[0].embeddings if fine_tune else tagger.frozen_embeddings
    weight = stack.contextual_parts[1].model.embeddings.word_embeddings.weight
    before = weight.clone()
    train(tagger, corpus, tmp_path / "out", TrainingSettings(max_epochs=2, learning_rate=0.03, batch_size=8))
    shutil.rmtree(tmp_path / "bert")
    assert torch.equal(weight, before) != fine_tune
    documents = tagger.tag(TEXTS)
    assert documents[0].entities
    assert MultiSingleEntityTagger.load(tmp_path / "out").tag(TEXTS) == documents


def test_frozen_embeddings_are_computed_once_for_all_types_and_epochs(tmp_path, corpus, monkeypatch):
    language_model, embedded = tiny_language_model(), []
    embed = language_model.embed
    monkeypatch.setattr(language_model, "embed", lambda sentences: embed(sentences) and embedded.extend(sentences))
    train(small_tagger(language_model, mode="independent"), corpus, tmp_path, TrainingSettings(max_epochs=2))
    assert len(embedded) == len(corpus.train) + len(corpus.dev)


def test_two_taggers_with_like_stacks_do_not_read_each_others_vectors():
    first, second = small_tagger(tiny_language_model()), small_tagger(tiny_language_model())
    torch.nn.init.normal_(second.frozen_embeddings.parts[0].lm.encoder.weight)
    shared, fresh = Sentence("asma leve"), Sentence("asma leve")
    first.predict(shared, label_name="first", embedding_storage_mode="cpu")
    assert second.forward_loss([shared])[0] == second.forward_loss([fresh])[0]


def test_an_unregistered_subclass_is_refused_rather_than_saved_as_its_parent(tmp_path):
    class Mine(WordShapeEmbeddings):
        pass

    with pytest.raises(TypeError, match="register_embeddings"):
        small_tagger(Mine()).save(tmp_path / "model.safetensors")

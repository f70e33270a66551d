import shutil

import pytest
import torch
from flair.data import Sentence
from flair.embeddings import StackedEmbeddings, TransformerWordEmbeddings

from flair_clinical import (
    DocumentCorpus,
    MultiSingleEntityTagger,
    TrainingSettings,
    WordShapeEmbeddings,
    continue_training,
    train,
)
from flair_clinical.embeddings import EmbeddingStack, TokenBatch, WordSequence
from flair_clinical.embeddings.scaling import Standardizer
from tests.samples import marked, small_tagger, tiny_language_model, tiny_transformer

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


def vectors_of(stack, texts):
    sentences = [Sentence(text.split()) for text in texts]
    return stack.flat(TokenBatch([WordSequence.of(item, [token.text for token in item]) for item in sentences]))[0]


@pytest.mark.parametrize(
    "options",
    [{}, {"subtoken_pooling": "mean", "layers": "0,1"}, {"layers": "all", "layer_mean": False}, {"use_context": 2}],
)
def test_a_transformer_gives_the_vectors_that_flair_gives(tmp_path, options):
    transformer = TransformerWordEmbeddings(tiny_transformer(tmp_path / "bert"), fine_tune=False, **options)
    texts = ["madre con cancer", "asma " * 100, "no \u00ad hta , ni \u00ad", "x", "dolor de rodilla izquierda ."]
    alone = [Sentence(text.split()) for text in texts]
    for sentence in alone:
        transformer.embed(sentence)
    expected = torch.stack([token.embedding for sentence in alone for token in sentence])
    stack = EmbeddingStack([transformer])
    together = [vectors_of(stack, [text]) for text in texts] if "use_context" in options else [vectors_of(stack, texts)]
    torch.testing.assert_close(torch.cat(together), expected, atol=1e-4, rtol=1e-4)


def test_a_cased_transformer_reads_capitals_as_small_letters(tmp_path):
    folder = tiny_transformer(tmp_path / "bert")
    cased = TransformerWordEmbeddings(folder, fine_tune=False, transformers_tokenizer_kwargs={"do_lower_case": False})
    for lower_capitals in (False, True):
        capitals, small = vectors_of(EmbeddingStack([cased], lower_capitals), ["ASMA LEVE", "asma leve"]).chunk(2)
        assert torch.allclose(capitals, small, atol=1e-5) == lower_capitals


def test_frozen_vectors_reach_the_bilstm_centred_and_scaled_and_the_scale_is_stored(tmp_path, corpus):
    tagger = small_tagger(tiny_language_model())
    train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=1))
    texts = [sentence.to_tokenized_string() for sentence in corpus.train]
    vectors = vectors_of(tagger.frozen_embeddings, texts)
    assert vectors.mean(0).abs().max() < 0.1 and vectors.std().item() == pytest.approx(0.5, abs=0.1)
    loaded = MultiSingleEntityTagger.load(tmp_path)
    other = DocumentCorpus({"train": [marked("[Disease gota] úrica")]})
    continued = continue_training(loaded, other, tmp_path / "more", TrainingSettings(max_epochs=1))
    for model in (loaded, continued):
        torch.testing.assert_close(vectors_of(model.frozen_embeddings, texts), vectors)


def test_a_standardizer_measures_the_same_in_parts_as_at_once():
    vectors = torch.randn(100, 4, generator=torch.Generator().manual_seed(1)) * 3 + torch.arange(100)[:, None]
    standardizer = Standardizer(4)
    for part in vectors.split([1, 60, 39]):
        standardizer(part)
    torch.testing.assert_close((standardizer.variance, standardizer.mean), torch.var_mean(vectors, 0, correction=0))

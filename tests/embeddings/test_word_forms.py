import pytest
import torch
from flair.data import Corpus, Sentence
from flair.embeddings import StackedEmbeddings
from flair.models import SequenceTagger

from flair_clinical import CharacterBiLSTMEmbeddings, HashedSubwordEmbeddings, WordShapeEmbeddings

KINDS = [CharacterBiLSTMEmbeddings, HashedSubwordEmbeddings, WordShapeEmbeddings]


@pytest.mark.parametrize("kind", KINDS)
def test_each_token_gets_its_own_words_vector_whatever_the_batch(kind):
    embeddings = kind()
    sentence = Sentence(["no", "pain", "no", "fever", "😷", "\u200b", "x" * 5000])
    embeddings.embed(sentence)
    for token in sentence:
        torch.testing.assert_close(token.embedding, embeddings([token.text])[0])
    assert len(sentence[0].embedding) == embeddings.embedding_length


def test_both_directions_read_the_whole_word():
    forward, backward = CharacterBiLSTMEmbeddings()(["asma", "osma", "asmo"]).chunk(2, dim=1)
    assert not any(torch.allclose(half[0], other) for half in (forward, backward) for other in half[1:])


def test_vectors_left_on_tokens_are_not_reused_once_weights_move():
    embeddings, sentence = WordShapeEmbeddings(), Sentence("asma")
    embeddings.embed(sentence)
    torch.nn.init.ones_(embeddings.table.weight)
    embeddings.embed(sentence)
    assert sentence[0].embedding.eq(1).all()


def test_flairs_own_tagger_saves_and_loads_them(tmp_path):
    sentence = Sentence("No HTA")
    sentence[1:2].add_label("ner", "Disease")
    labels = Corpus([sentence], sample_missing_splits=False).make_label_dictionary("ner")
    tagger = SequenceTagger(StackedEmbeddings([kind() for kind in KINDS]), labels, "ner", hidden_size=4).eval()
    tagger.save(tmp_path / "flat.pt")
    loss = tagger.forward_loss([sentence])[0]
    sentence.clear_embeddings()
    torch.testing.assert_close(SequenceTagger.load(tmp_path / "flat.pt").forward_loss([sentence])[0], loss)

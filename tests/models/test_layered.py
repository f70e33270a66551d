import random

import pytest
import torch
from flair.nn import Classifier
from flair.trainers import ModelTrainer
from hypothesis import given, strategies as st

import flair_clinical as fc
from flair_clinical.layers import CrfBank, merged_states
from flair_clinical.runtime.errors import Losses
from flair_clinical.tokenization import TokenSpan, inside_out_levels
from tests.samples import marked, places

NESTED = [
    "[Disease secuela de [Disease fractura de [Body_Part pie]]]",
    "[Disease [Abbreviation HTA]]",
    "[Disease asma]",
    "[Disease úlcera de [Body_Part pie]]",
]


def documents(count, seed):
    draw = random.Random(seed)
    return [marked("con {} y {}".format(*draw.sample(NESTED, 2))) for _ in range(count)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    corpus, folder = fc.DocumentCorpus({"train": documents(60, 1)}), tmp_path_factory.mktemp("layered")
    tagger = fc.new_tagger(corpus, fc.TaggerConfig("layered", hidden_size=32, layers=1, dropout=0.0, word_dropout=0.0))
    fc.train(tagger, corpus, folder, fc.TrainingSettings(max_epochs=12, learning_rate=0.01))
    return folder


def test_it_nests_within_one_type_and_stacks_equal_spans(folder):
    tagger, gold = fc.LayeredTagger.load(folder), documents(12, 2)
    assert list(map(places, tagger.tag(gold))) == list(map(places, gold))
    sentence = tagger.make_sentence(gold[0].text)
    tagger.predict(sentence)
    assert len(sentence.get_labels("ner")) == len(gold[0].entities)
    assert tagger.tag([""])[0].entities == []


def test_every_loader_and_command_takes_it(folder, run):
    assert type(fc.NestedTagger.load(folder)) is type(Classifier.load(folder / "model.safetensors")) is fc.LayeredTagger
    assert "    fractura de pie" in run("tag", "--text", "con secuela de fractura de pie y asma", "-m", folder)[1]
    with pytest.raises(fc.InputError, match="holds a LayeredTagger"):
        fc.MultiSingleEntityTagger.load(folder)


def test_a_batch_loses_what_its_sentences_do_alone_and_flairs_trainer_runs(folder, tmp_path):
    tagger, corpus = fc.LayeredTagger.load(folder), fc.DocumentCorpus({"train": [*documents(3, 3), marked("nada más")]})
    alone = sum(tagger.forward_loss([sentence])[0] for sentence in corpus.train)
    torch.testing.assert_close(tagger.forward_loss(list(corpus.train))[0], alone, atol=1e-3, rtol=1e-3)
    ModelTrainer(tagger, corpus).train(tmp_path, max_epochs=1)
    assert isinstance(fc.NestedTagger.load(tmp_path), fc.LayeredTagger)


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(1, 4), st.sampled_from("AB")), max_size=8))
def test_levels_are_flat_and_go_from_the_inside_out(entities):
    spans, losses = [TokenSpan(first, first + size, name) for first, size, name in entities], Losses()
    placed = [(depth, span) for depth, level in enumerate(inside_out_levels(spans, losses)) for span in level]
    assert len(placed) + losses.total() == len(spans)
    for depth, span in placed:
        for higher, other in placed:
            if span != other and higher >= depth and span.first < other.stop and other.first < span.stop:
                assert higher > depth and other.first <= span.first and span.stop <= other.stop


@pytest.mark.parametrize("bioes", [False, True])
def test_types_in_one_chain_exclude_each_other_and_their_probabilities_add_up(bioes):
    torch.manual_seed(1)
    crf, length = CrfBank(1, bioes, types_per_chain=2), torch.tensor([2])
    emissions = torch.randn(2, 1, 1, crf.tags) + torch.arange(crf.tags)
    singles = [[[], [(0, 0, step, step + 1)], [(0, 1, step, step + 1)]] for step in range(2)]
    every = [[(0, 0, 0, 2)], [(0, 1, 0, 2)], *(left + right for left in singles[0] for right in singles[1])]
    probabilities = [(-crf.losses(emissions, length, [(*entity, 1.0) for entity in own])).exp().item() for own in every]
    assert sum(probabilities) == pytest.approx(1)
    entities, scores = crf.decode(emissions, length)
    assert list(map(tuple, entities.tolist())) == every[probabilities.index(max(probabilities))] != []
    first = tuple(entities[0].tolist())
    assert scores[0].item() == pytest.approx(
        sum(p for p, own in zip(probabilities, every, strict=True) if first in own)
    )


def test_merging_takes_means():
    merged, lengths = merged_states(torch.arange(8.0).view(4, 2, 1), {1: [(0, 3), (3, 4)], 0: [(0, 2)]})
    assert (merged[..., 0].tolist(), lengths.tolist()) == ([[3, 1], [7, 0]], [2, 1])

"""What a Flair user reaches for."""

import flair
import pytest
from flair.data import Sentence
from flair.datasets import ColumnCorpus
from flair.trainers import ModelTrainer

import flair_clinical as fc
from flair_clinical.formats import ConllLayout, ConllOptions
from tests.samples import TYPES, tiny_transformer


@pytest.fixture
def diseases(splits, tmp_path):
    """One of the paper's folders: a `ColumnCorpus` with a single type."""
    documents = [document for own in splits.values() for document in own]
    fc.write_documents(documents, tmp_path / "conll", ConllOptions(ConllLayout.FILES))
    return ColumnCorpus(tmp_path / "conll/Disease", {0: "text", 1: "ner"})


def test_a_tagger_has_the_attributes_of_flairs_own(tagger):
    assert (tagger.tag_type, tagger.label_dictionary.get_items()) == ("ner", TYPES)
    sentence, before = Sentence("asma leve"), tagger.tag("asma leve")
    tagger.embeddings.embed(sentence)
    assert len(sentence[0].embedding) == tagger.embeddings.embedding_length == 36
    assert tagger.tag("asma leve") == before
    assert fc.MultiSingleEntityTagger(tagger.embeddings, tagger.label_dictionary).entity_types == TYPES


def test_new_tagger_takes_a_column_corpus(diseases, tmp_path):
    tagger = fc.new_tagger(diseases, fc.TaggerConfig(hidden_size=16, layers=1))
    fc.train(tagger, diseases, tmp_path / "out", fc.TrainingSettings(max_epochs=6, learning_rate=0.02))
    assert tagger.entity_types == ["Disease"] and tagger.evaluate(diseases.test, "ner").main_score > 0.9


def test_evaluate_scores_only_the_types_of_the_corpus_and_names_the_others(tagger, diseases, caplog):
    result = tagger.evaluate(diseases.test, "ner")
    assert result.main_score == result.classification_report["Disease"]["f1-score"] > 0.9
    assert "Abbreviation, Body_Part, Family_Member" in caplog.text


def test_evaluate_refuses_a_label_type_that_is_not_there(tagger, diseases):
    with pytest.raises(fc.InputError, match=r"'NER'.*: ner"):
        tagger.evaluate(diseases.test, "NER")


def test_evaluate_writes_the_predictions_when_asked(tagger, diseases, tmp_path):
    tagger.evaluate(diseases.test, "ner", out_path=tmp_path / "test.tsv")
    assert diseases.test[0].text in (tmp_path / "test.tsv").read_text("utf-8")


@pytest.mark.parametrize("layers", [0, 1])
def test_flairs_fine_tune_trains_the_transformer_and_writes_no_text(corpus, tmp_path, layers):
    config = fc.TaggerConfig(hidden_size=16, layers=layers)
    tagger = fc.new_tagger(corpus, config, transformer=tiny_transformer(tmp_path / "bert"))
    weight = tagger.embedding_parts[-1].model.encoder.layer[0].output.dense.weight
    before = weight.clone()
    flair.set_seed(1)
    result = ModelTrainer(tagger, corpus).fine_tune(tmp_path / "out", learning_rate=0.03, max_epochs=5)
    assert result["test_score"] > 0.6 and not weight.equal(before)
    assert [path.read_text() for path in (tmp_path / "out").glob("[dt]e*.tsv")] == ["", ""]

from dataclasses import replace

import flair
import pytest
from flair.data import Sentence
from flair.embeddings import TransformerWordEmbeddings
from hypothesis import given, strategies as st

import flair_clinical as fc
from flair_clinical.datasets.base import SplitCorpus
from flair_clinical.datasets.statuses import status_sentences
from flair_clinical.models import StatusConfig, StatusTagger
from flair_clinical.models.statuses.passages import passages
from flair_clinical.records.statuses import TYPES_WITH_STATUS
from flair_clinical.tokenization import TokenSpan
from tests.samples import tiny_transformer

TEXT = "Descartar cáncer de mama. Se suspende enalapril. Pendiente ecografía. Refiere tos."


@pytest.fixture(scope="module")
def shipped():
    return fc.NestedTagger.load("es-referrals")


def answers(document):
    return [(e.text, e.status, e.code and e.code[:3]) for e in document.entities if e.status or e.code]


def test_three_types_have_a_status_and_a_disease_has_a_code(shipped):
    (document,) = shipped.tag(TEXT)
    assert answers(document) == [
        ("cáncer de mama", "suspected", "C50"),
        ("enalapril", "past", None),
        ("ecografía", "pending", None),
    ]
    assert all(bool(entity.status) == (entity.type in TYPES_WITH_STATUS) for entity in document.entities)


def test_flairs_spans_have_them_once_however_often_they_are_predicted(shipped):
    sentence = Sentence(TEXT)
    shipped.predict(sentence)
    shipped.predict(sentence)
    assert [label.value for label in sentence.get_labels("status")] == ["suspected", "past", "pending"]
    assert sentence.get_spans("ner")[0].get_label("code").value.startswith("C50")


def test_a_programs_own_labels_of_those_names_stay(shipped):
    sentence = Sentence("No HTA")
    sentence.add_label("status", "urgent")
    sentence[0:1].add_label("code", "mine")
    shipped.predict(sentence)
    shipped.predict(sentence)
    labels = [label.value for name in ("status", "code") for label in sentence.get_labels(name)]
    assert labels == ["urgent", "negated", "mine", "I10"]


@pytest.mark.parametrize("name", ["out.jsonl", "brat"])
def test_they_are_written_and_read_back(shipped, tmp_path, name):
    fc.write_documents(shipped.tag(TEXT), tmp_path / name)
    assert answers(*fc.read_documents(tmp_path / name)) == answers(*shipped.tag(TEXT))


def test_each_can_be_switched_off():
    tagger = fc.NestedTagger.load("es-referrals")
    tagger.config = replace(tagger.config, statuses=False)
    assert answers(*tagger.tag(TEXT)) == [("cáncer de mama", None, "C50")]
    tagger.config = replace(tagger.config, codes=False)
    assert answers(*tagger.tag(TEXT)) == []


def test_the_end_of_a_long_text_is_read_like_a_short_one(shipped):
    (document,) = shipped.tag("Paciente acude a su hora.\n" * 400 + TEXT)
    assert answers(document)[-3:] == answers(*shipped.tag(TEXT))


@given(st.lists(st.tuples(st.integers(0, 2000), st.integers(1, 100))))
def test_passages_ask_once_about_each_spans_own_words(places):
    words = list(map(str, range(2100)))
    spans = [TokenSpan(first, first + length, "Disease") for first, length in sorted(places)]
    parts = passages(words, bytearray(len(words)), spans)
    asked = [part.words[first:stop] for part in parts for _, first, stop in part.asked]
    assert asked == [words[span.first : span.stop] for span in spans]


def test_a_status_model_may_read_a_transformer(tmp_path):
    flair.set_seed(1)
    transformer = TransformerWordEmbeddings(tiny_transformer(tmp_path / "bert"), fine_tune=True)
    entity = fc.Entity(4, 8, "asma", "Disease")
    documents = [
        fc.Document(f"{cue} asma", [replace(entity, status=status)])
        for cue, status in 8 * [("sin", "negated"), ("con", "patient")]
    ]
    sentences = list(status_sentences(documents, fc.Tokenizer()))
    model = StatusTagger([transformer], StatusConfig(hidden_size=8, word_dropout=0))
    # This transformer has random weights, so it needs a higher rate than a pretrained one.
    settings = fc.TrainingSettings(max_epochs=30, learning_rate=0.02, pretrained_learning_rate=0.01)
    fc.train(model, SplitCorpus({"train": sentences}, "cues"), tmp_path, settings)
    StatusTagger.load(tmp_path).predict(sentences[:2], label_name="found")
    assert [sentence.get_label("found").value for sentence in sentences[:2]] == ["negated", "patient"]

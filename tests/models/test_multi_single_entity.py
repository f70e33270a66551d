import copy
from concurrent.futures import ThreadPoolExecutor

import flair
import pytest
import torch
from flair.data import Sentence
from flair.trainers import ModelTrainer
from hypothesis import given

from flair_clinical import (
    Document,
    DocumentCorpus,
    InputError,
    MultiSingleEntityTagger,
    TaggerConfig,
    TrainingSettings,
    score_tagger,
    train,
)
from flair_clinical.training import LengthSampler
from tests.samples import awkward_texts, found, marked, places, small_tagger, tiny_language_model

TEXT = "Madre con cáncer de colon, sin HTA."
NESTED = [
    ("Madre", "Family_Member"),
    ("cáncer de colon", "Disease"),
    ("colon", "Body_Part"),
    ("HTA", "Abbreviation"),
    ("HTA", "Disease"),
]


def labelled(sentence, name="ner"):
    return [(label.data_point.text, label.value) for label in sentence.get_labels(name)]


def test_tag_finds_nested_entities(tagger):
    (document,) = tagger.tag([TEXT])
    assert found(document) == NESTED
    assert all(0.5 < entity.score <= 1 for entity in document.entities)
    assert tagger.tag(TEXT) == [document]


def test_predict_replaces_its_own_labels_and_leaves_others(tagger):
    sentence = Sentence(TEXT)
    sentence[1:2].add_label("ner", "Stale")
    sentence[1:2].add_label("other", "Kept")
    tagger.predict(sentence)
    tagger.predict([sentence, Sentence([])])
    assert (sorted(labelled(sentence)), labelled(sentence, "other")) == (sorted(NESTED), [("con", "Kept")])
    assert [span.text for span in sentence.get_spans("ner")] == ["Madre", "cáncer de colon", "colon", "HTA"]


@given(awkward_texts)
def test_offsets_are_exact_and_both_doors_agree(tagger, noise):
    text = f"{noise}\n{TEXT}"
    (document,), sentence = tagger.tag([text]), tagger.make_sentence(text)
    tagger.predict(sentence)
    assert [(text[entity.start : entity.end], entity.type) for entity in document.entities[-5:]] == NESTED
    parts = [(label.data_point, label.value) for label in sentence.get_labels("ner")]
    assert sorted((span.start_position, span.end_position, name) for span, name in parts) == places(document)


@given(awkward_texts)
def test_predict_on_flairs_tokens_finds_what_tag_does_and_keeps_the_text(tagger, noise):
    sentence = Sentence(f"{noise} sin HTA/asma.Madre con cáncer de colonHTA")
    text, lead = sentence.text, sentence[0].start_position
    for _ in range(2):
        tagger.predict(sentence)
        parts = [(label.data_point, label.value) for label in sentence.get_labels("ner")]
        assert sorted((span.start_position, span.end_position, name) for span, name in parts) == places(
            tagger.tag(text)[0]
        )
    assert parts and sentence.text == text and sentence[0].start_position == lead
    assert all(token is sentence[token.idx - 1] for span, _ in parts for token in span)


def test_tokens_are_split_only_for_an_entity_and_never_under_other_labels(tagger):
    free, annotated = (Sentence("Paciente con colonHTA y asma desdeMarzo") for _ in range(2))
    annotated[0].add_label("pos", "NOUN")
    tagger.predict([free, annotated])
    assert [token.text for token in free] == ["Paciente", "con", "colon", "HTA", "y", "asma", "desdeMarzo"]
    assert [token.text for token in annotated] == ["Paciente", "con", "colonHTA", "y", "asma", "desdeMarzo"]


def test_a_spans_tag_is_its_likeliest_type(tagger, splits):
    sentences = [Sentence(document.text) for document in splits["test"]]
    tagger.predict(sentences)
    shared = [span for sentence in sentences for span in sentence.get_spans("ner") if len(span.get_labels("ner")) > 1]
    assert shared and all(span.score == max(label.score for label in span.get_labels("ner")) for span in shared)


def test_a_threshold_drops_the_less_likely_entities(tagger, monkeypatch):
    entities = tagger.tag(TEXT)[0].entities
    least = min(entity.score for entity in entities)
    # Scores are rounded to four decimals.
    monkeypatch.setattr(tagger, "config", TaggerConfig(threshold=least + 5e-5))
    assert tagger.tag(TEXT)[0].entities == [entity for entity in entities if entity.score > least]


def test_blank_texts_keep_their_place_and_have_no_entities(tagger):
    documents = tagger.tag(text for text in ["", TEXT, " \r\n", "\u200b"])
    assert [len(document.entities) for document in documents] == [0, 5, 0, 0]
    assert tagger.tag([]) == []


def test_a_long_text_is_tagged_to_its_end(tagger):
    text = f"{TEXT} " * 300
    sentence = Sentence(text)
    tagger.predict(sentence)
    for entities in (found(tagger.tag(text)[0]), labelled(sentence)):
        assert entities.count(("colon", "Body_Part")) == 300


def test_given_tokens_are_respected_and_given_documents_unchanged(tagger):
    document = marked("Paciente con [Old HTA]2", "7")
    document.tokens = [(0, 8), (9, 12), (13, 17)]
    (result,) = tagger.tag([document])
    assert result.id == "7"
    assert {entity.text for entity in result.entities} == {"HTA2"}
    assert found(document) == [("HTA", "Old")]


def test_entities_depend_neither_on_neighbours_nor_on_threads(tagger, splits):
    texts = [document.text for document in splits["test"]]
    with ThreadPoolExecutor(4) as pool:
        alone = [places(documents[0]) for documents in pool.map(tagger.tag, texts)]
    assert alone == list(map(places, tagger.tag(texts)))


def test_the_bulk_path_makes_no_flair_objects(tagger, monkeypatch):
    monkeypatch.setattr(flair.data.DataPoint, "__init__", None)
    assert found(tagger.tag([TEXT])[0]) == NESTED


def test_wrong_arguments_say_what_came(tagger):
    with pytest.raises(TypeError, match="item 1 is float"):
        tagger.tag(["a", float("nan")])
    with pytest.raises(TypeError, match="got str; tag takes"):
        tagger.predict("No HTA")
    with pytest.raises(InputError, match="got 'both'"):
        TaggerConfig(mode="both")


def test_flairs_evaluation_folds_gold_types_as_training_does(tagger, monkeypatch):
    monkeypatch.setattr(tagger, "config", TaggerConfig(parent_types={"Asthma": "Disease"}))
    sentences = DocumentCorpus({"test": [marked("Paciente con [Asthma asma] y [Asthma asma].")]}).test
    assert tagger.evaluate(sentences, "ner").main_score == 1
    assert labelled(sentences[0]) == [("asma", "Asthma")] * 2


def test_independent_types_share_nothing_trainable():
    tagger = small_tagger(mode="independent")
    weights = [weight.data_ptr() for branch in tagger.branches for weight in branch.parameters()]
    assert len(tagger.branches) == 4
    assert len(set(weights)) == len(weights) == len(list(tagger.parameters()))


@pytest.mark.parametrize("config", [{}, {"mode": "independent", "bioes": False}])
def test_flairs_trainer_trains_it_and_writes_no_text(tmp_path, corpus, config):
    results = ModelTrainer(small_tagger(**config), corpus).train(
        tmp_path, max_epochs=8, mini_batch_size=4, sampler=LengthSampler(4), learning_rate=0.2
    )
    assert results["test_score"] > 0.9
    assert {"best-model.pt", "dev.tsv", "test.tsv"} <= {path.name for path in tmp_path.iterdir()}
    assert not any(b"rodilla" in path.read_bytes() for path in tmp_path.iterdir())
    scores = score_tagger(MultiSingleEntityTagger.load(tmp_path), corpus.documents["test"])
    assert scores.strict.f1 == pytest.approx(results["test_score"])


def test_what_it_cannot_learn_is_counted_once(tmp_path, caplog):
    documents = [marked("[Disease úlcera de [Disease diabetes]] y [Drug aspirina]")] * 3
    train(small_tagger(), DocumentCorpus({"train": documents}), tmp_path, TrainingSettings(max_epochs=2))
    assert [message for message in caplog.messages if "left out" in message] == [
        "training: entities left out because the model lacks their type: 3",
        "training: entities left out because they overlap one of their own type: 3",
    ]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("config", [{}, {"threshold": 0.5}, {"mode": "independent"}])
def test_a_model_trained_on_cuda_repeats_with_its_seed_and_loads_on_the_cpu(tmp_path, corpus, monkeypatch, config):
    monkeypatch.setattr(flair, "device", torch.device("cuda"))
    language_model = tiny_language_model()
    tagger = small_tagger(copy.deepcopy(language_model), **config)
    train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=12, learning_rate=0.02))
    assert found(tagger.tag(Document(TEXT))[0]) == NESTED
    again = small_tagger(copy.deepcopy(language_model), **config)
    train(again, corpus, tmp_path, TrainingSettings(max_epochs=12, learning_rate=0.02))
    assert all(map(torch.equal, tagger.parameters(), again.parameters(), strict=True))
    monkeypatch.setattr(flair, "device", torch.device("cpu"))
    assert found(MultiSingleEntityTagger.load(tmp_path).tag(TEXT)[0]) == NESTED


def test_vectors_kept_in_bfloat16_serve_a_loss_in_float32():
    tagger, sentence = MultiSingleEntityTagger(tiny_language_model(), ["Disease"]), Sentence(TEXT)
    tagger.predict(sentence, embedding_storage_mode="cpu")
    assert tagger.predict(sentence, return_loss=True)[0].isfinite()

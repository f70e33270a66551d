from itertools import product

import flair
import pytest
import torch
from flair.nn import Classifier
from flair.trainers import ModelTrainer
from hypothesis import given, strategies as st

from flair_clinical import (
    ClinerDialogTagger,
    Conversation,
    Dialog,
    DialogConfig,
    DialogCorpus,
    InputError,
    MultiSingleEntityTagger,
    TrainingSettings,
    new_dialog_tagger,
    score_dialog_tagger,
    train,
)
from flair_clinical.records.conversation import WindowLabels
from tests.dialog_samples import mentions, record, small_dialog_tagger, turn
from tests.samples import awkward_texts, tiny_transformer

TURNS = [
    ("Paciente", "Buenas, tengo tos hace train 3 días"),
    ("Doctor", "¿Tiene calentura?"),
    ("Paciente", "No, nada"),
    ("Doctor", "¿Tiene dolor de cabeza?"),
    ("Paciente", "Sí, bastante"),
]
RECORD = {"Tos": "positive", "Fiebre": "negative", "Cefalea": "positive"}
HEADS = [{"head": "mentions"}, {"head": "mentions", "within_windows": False}, {"head": "pointer"}, {"head": "windows"}]


def without_spans(conversation):
    blank = conversation.blank()
    windows = [range(max(stop - 2, 0), stop) for stop in range(1, len(blank.turns) + 1, 2)]
    findings = list(conversation.findings())
    blank.windows = [
        WindowLabels(turns, tuple((f.type, f.state) for f in findings if f.turns[0] in turns)) for turns in windows
    ]
    return blank


def test_the_answer_settles_the_questions_state(dialog_tagger):
    dialog = Dialog(TURNS)
    dialog_tagger.predict(dialog)
    assert record(dialog) == RECORD
    assert mentions(dialog)[1] == (1, "calentura", "Fiebre", "negative")
    assert [label.value for label in dialog.get_labels("ner")] == [f"{item}:{state}" for item, state in RECORD.items()]
    assert dialog_tagger.tag([TURNS]) == [dialog.conversation]


def test_speakers_own_words_change_nothing(dialog_tagger):
    renamed = [({"Doctor": "医生", "Paciente": "patient"}[speaker], text) for speaker, text in TURNS]
    first, second = dialog_tagger.tag([TURNS, renamed])
    assert mentions(first) == mentions(second)


@pytest.mark.parametrize("config", HEADS)
def test_nothing_leaks_between_the_dialogs_of_a_batch(dialog_splits, config):
    tagger, dialogs = small_dialog_tagger(**config), [*map(Dialog, dialog_splits["dev"][:4]), Dialog(TURNS[:1])]
    for weight in tagger.trainable_weights().values():
        weight.normal_(std=0.4)
    apart = sum(tagger.forward_loss([dialog])[0] for dialog in dialogs)
    torch.testing.assert_close(tagger.forward_loss(dialogs)[0], apart, rtol=1e-5, atol=1e-4)


def test_a_batch_finds_what_each_dialog_does_alone(dialog_tagger, dialog_splits):
    alone = [mentions(dialog_tagger.tag(conversation)[0]) for conversation in dialog_splits["test"]]
    assert alone == list(map(mentions, dialog_tagger.tag(dialog_splits["test"])))


def test_empty_dialogs_empty_turns_and_a_thousand_turns(dialog_tagger):
    empty, silent, long, short = dialog_tagger.tag([[], [("doctor", ""), ("Madre", " ")], TURNS * 200, TURNS])
    assert (empty.record, silent.record, len(silent.turns), record(short)) == ([], [], 2, RECORD)
    assert len(long.turns) == 1000 and long.turns[-2].entities


@given(st.lists(st.tuples(st.sampled_from(["doctor", "patient", "Madre"]), awkward_texts), max_size=3), awkward_texts)
def test_offsets_are_exact(dialog_tagger, others, noise):
    (conversation,) = dialog_tagger.tag([[*TURNS[:3], ("doctor", f"{noise}\n¿Tiene vómitos?"), *others]])
    found = [(item, entity) for item in conversation.turns for entity in item.entities]
    assert found and all(item.text[entity.start : entity.end] == entity.text != "" for item, entity in found)


def test_a_malformed_dialog_is_named_with_its_turn(dialog_tagger):
    with pytest.raises(InputError, match="dialog d1, turn 1"):
        Dialog([("doctor", "hola"), ("patient", 5)], id="d1")
    with pytest.raises(InputError, match="dialog 1, turn 0"):
        dialog_tagger.tag([TURNS, ["hola"]])


def test_flairs_evaluation_does_not_accept_a_span_in_the_wrong_turn(dialog_tagger):
    class Fixed(ClinerDialogTagger):
        def tag(self, dialogs):
            return [Conversation([turn("doctor", "tos"), turn("doctor", "[Tos_positive tos]")])]

    gold = Dialog([turn("doctor", "[Tos_positive tos]"), turn("doctor", "tos")])
    tagger = Fixed(list(dialog_tagger.encoder.embeddings.parts), ["Tos"])
    assert tagger.evaluate([gold], "ner").main_score == 0


def test_flairs_trainer_trains_it_and_writes_no_text(tmp_path, dialog_splits):
    options = {"optimizer": torch.optim.AdamW, "learning_rate": 0.004, "mini_batch_size": 4, "max_epochs": 7}
    results = ModelTrainer(small_dialog_tagger(), DialogCorpus(dialog_splits)).train(tmp_path, **options)
    scores = score_dialog_tagger(Classifier.load(tmp_path / "best-model.pt"), dialog_splits["test"])
    assert scores.mentions.f1 == pytest.approx(results["test_score"]) and results["test_score"] > 0.9
    assert not any(b"calentura" in path.read_bytes() for path in tmp_path.iterdir())


def test_window_labels_alone_train_the_mie_head(tmp_path, dialog_splits):
    corpus = DialogCorpus({split: list(map(without_spans, found)) for split, found in dialog_splits.items()})
    tagger = new_dialog_tagger(corpus, DialogConfig.paper(hidden_size=48, dropout=0, sampled_labels=2))
    train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=16, learning_rate=0.02, bfloat16=False))
    assert tagger.head.pointer is None
    assert score_dialog_tagger(tagger, corpus.conversations["test"]).record.f1 > 0.9
    assert tagger.evaluate(list(map(Dialog, dialog_splits["test"])), "ner").main_score > 0.7
    explanation = ClinerDialogTagger.load(tmp_path).explain(TURNS)
    assert (record(explanation.conversation), mentions(explanation.conversation)) == (RECORD, [])
    assert [attention.window for attention in explanation.attention] == [0, 1, 2]
    with pytest.raises(InputError, match="head='windows'"):
        small_dialog_tagger().forward_loss([corpus.train[0]])


@pytest.mark.parametrize(
    ("head", "switch"),
    [
        *product(["pointer", "mentions"], ["memory", "following_windows"]),
        *[("pointer", "label_in_pointer"), ("pointer", "as_printed"), ("mentions", "within_windows")],
    ],
)
def test_each_ablation_changes_the_model_and_survives_a_save(tmp_path, dialog_splits, head, switch):
    dialogs, paper = [Dialog(dialog_splits["dev"][0])], {"head": head}
    ablated = small_dialog_tagger(**{**paper, switch: not getattr(DialogConfig(), switch)})
    ablated.save(tmp_path / "m")
    loss = ClinerDialogTagger.load(tmp_path / "m").forward_loss(dialogs)[0]
    assert loss == ablated.forward_loss(dialogs)[0] != small_dialog_tagger(**paper).forward_loss(dialogs)[0]


def test_a_transformer_is_fine_tuned_as_the_encoder(tmp_path, dialog_splits):
    corpus = DialogCorpus({"train": dialog_splits["dev"]})
    tagger = new_dialog_tagger(
        corpus, DialogConfig.paper(hidden_size=8), transformer=tiny_transformer(tmp_path / "bert")
    )
    weight = tagger.encoder.embeddings.parts[0].model.embeddings.word_embeddings.weight
    before, dialogs = weight.clone(), [corpus.train[0]]
    train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=1))
    assert not torch.equal(weight, before)
    assert ClinerDialogTagger.load(tmp_path).forward_loss(dialogs)[0] == tagger.forward_loss(dialogs)[0]


def test_the_picture_shows_the_window_and_the_later_one_with_text_escaped(dialog_tagger):
    explanation = dialog_tagger.explain([*TURNS[:4], ("<b>", "Sí, bastante <script>")], item="Fiebre")
    (attention,) = explanation.attention
    assert (attention.state, attention.window, attention.later_window) == ("negative", 1, 2)
    assert sum(attention.window_weights) == pytest.approx(1)
    page = explanation._repr_html_() + explanation.conversation._repr_html_()
    assert "calentura" in page and "Window 2" in page and "<script" not in page and "&lt;b&gt;" in page


def test_the_other_kind_of_model_is_refused(dialog_model_folder):
    with pytest.raises(InputError, match="holds a ClinerDialogTagger"):
        MultiSingleEntityTagger.load(dialog_model_folder)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("config", HEADS)
def test_a_model_trained_on_cuda_loads_on_the_cpu(tmp_path, dialog_splits, monkeypatch, config):
    monkeypatch.setattr(flair, "device", torch.device("cuda"))
    tagger = small_dialog_tagger(**config)
    train(tagger, DialogCorpus(dialog_splits), tmp_path, TrainingSettings(max_epochs=20, learning_rate=0.02))
    assert record(tagger.explain(TURNS).conversation) == RECORD
    monkeypatch.setattr(flair, "device", torch.device("cpu"))
    assert record(ClinerDialogTagger.load(tmp_path).tag([TURNS])[0]) == RECORD

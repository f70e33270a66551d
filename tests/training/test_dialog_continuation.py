from dataclasses import replace

import pytest
import torch

from flair_clinical import (
    ClinerDialogTagger,
    Conversation,
    DialogCorpus,
    InputError,
    TrainingSettings,
    continue_training,
    score_dialogs,
    write_dialogs,
)
from flair_clinical.records.conversation import WindowLabels
from tests.dialog_samples import ITEMS, dialogs, record, small_dialog_tagger, turn


def with_only_a_new_item(count, split):
    conversations = []
    for number, given in enumerate(dialogs(count, split)):
        added = turn("Paciente", "Y mucha [Diarrea_positive diarrea]" if number % 2 else "Y mucha prisa")
        conversations.append(Conversation([*given.blank().turns, added], given.id))
    return conversations


def with_window_labels(conversation):
    labels = tuple((entry.type, entry.state) for entry in conversation.findings())
    return replace(conversation.blank(), windows=[WindowLabels(range(len(conversation.turns)), labels)])


def test_a_new_item_is_learned_and_the_old_ones_are_kept(dialog_tagger, dialog_splits, tmp_path):
    before = {name: weight.clone() for name, weight in dialog_tagger.state_dict().items()}
    corpus = DialogCorpus({"train": with_only_a_new_item(40, "train")})
    continue_training(dialog_tagger, corpus, tmp_path, TrainingSettings(max_epochs=10, learning_rate=0.005))
    grown, test = ClinerDialogTagger.load(tmp_path), dialog_splits["test"]
    assert grown.items == [*ITEMS, "Diarrea"] and dialog_tagger.items == ITEMS
    assert [record(item).get("Diarrea") for item in grown.tag(with_only_a_new_item(2, "test"))] == [None, "positive"]
    old, new = (score_dialogs(test, tagger.tag(test)).mentions.f1 for tagger in (dialog_tagger, grown))
    assert new > old - 0.1
    assert all(torch.equal(before[name], weight) for name, weight in dialog_tagger.state_dict().items())


@pytest.mark.parametrize("form", [with_window_labels, lambda conversation: conversation], ids=["windows", "spans"])
def test_a_model_without_spans_goes_on_from_either_form(tmp_path, form):
    corpus = DialogCorpus({"train": list(map(form, with_only_a_new_item(4, "train")))})
    grown = continue_training(small_dialog_tagger(head="windows"), corpus, tmp_path, TrainingSettings(max_epochs=1))
    assert grown.items == [*ITEMS, "Diarrea"]


def test_a_corpus_that_does_not_fit_is_refused(tmp_path, corpus):
    windows = DialogCorpus({"train": list(map(with_window_labels, dialogs(2, "train")))})
    with pytest.raises(InputError, match="no spans"):
        continue_training(small_dialog_tagger(), windows, tmp_path)
    with pytest.raises(TypeError, match="cannot be trained on a DocumentCorpus"):
        continue_training(small_dialog_tagger(), corpus, tmp_path)


def test_the_command_goes_on_from_the_shipped_model(run, tmp_path):
    turns = [turn("医生", "有[发热_negative 发烧]吗"), turn("患者", "没有，就是[打嗝儿_positive 打嗝]")]
    write_dialogs([Conversation(turns)], tmp_path / "a.jsonl")
    status, _, err = run("train", tmp_path / "a.jsonl", "-o", tmp_path / "out", "-m", "zh-symptoms", "--epochs", "1")
    assert status == 0 and "New items: 1." in err and "labels these itself" not in err
    grown = ClinerDialogTagger.load(tmp_path / "out")
    assert grown.items == [*ClinerDialogTagger.load("zh-symptoms").items, "打嗝儿"]
    assert record(grown.tag([[("doctor", "有发烧吗"), ("patient", "没有，就是咳嗽")]])[0])["咳嗽"] == "positive"

import pytest

import flair_clinical as fc
from flair_clinical.training import dialog_distillation
from tests.dialog_samples import small_dialog_tagger, turn

SETTINGS = fc.TrainingSettings(max_epochs=6, learning_rate=0.004, bfloat16=False)
mentions_head = pytest.mark.parametrize("dialog_model_folder", ["mentions"], indirect=True)


@mentions_head
def test_a_student_learns_from_unlabelled_dialogs_what_its_labels_lack(dialog_tagger, dialog_splits, tmp_path):
    first, *others = dialog_splits["train"]
    corpus = fc.DialogCorpus({"train": [first], "dev": dialog_splits["dev"]})
    fc.distill_dialogs(
        [dialog_tagger], small_dialog_tagger(), corpus, tmp_path, [d.blank() for d in others], 1, SETTINGS
    )
    assert fc.score_dialog_tagger(fc.ClinerDialogTagger.load(tmp_path), dialog_splits["test"]).mentions.f1 > 0.9


@mentions_head
def test_held_out_dialogs_are_not_taught_and_gold_has_half_a_vote(dialog_tagger, dialog_splits, tmp_path, monkeypatch):
    taught = []
    monkeypatch.setattr(dialog_distillation, "train", lambda _, corpus, *__: taught.extend(corpus.train))
    mislabelled = fc.Conversation([turn("Paciente", "Buenas, tengo [Tos_negative tos] hace train 3 días")])
    corpus = fc.DialogCorpus({**dialog_splits, "train": [mislabelled]})
    unlabelled = [dialog_splits["dev"][0], dialog_splits["test"][0], [], dialog_splits["train"][0]]
    fc.distill_dialogs([dialog_tagger, dialog_tagger], small_dialog_tagger(), corpus, tmp_path, unlabelled, copies=0)
    labelled, added = taught
    shares = {guess.state: guess.score for guess in labelled.guesses}
    assert shares == pytest.approx({"positive": 0.5, "negative": 0.5, "unknown": 0}, abs=0.05)
    assert sum(guess.score for guess in added.guesses) == pytest.approx(3, abs=0.2)
    assert not added.record


def test_what_cannot_be_distilled_is_refused(dialog_splits, tmp_path):
    tagger, corpus = small_dialog_tagger(), fc.DialogCorpus(dialog_splits)
    for teachers, cause in (
        ([], "list of teachers"),
        (tagger, "list of teachers"),
        ([small_dialog_tagger(head="pointer")], "'mentions' head"),
        ([fc.ClinerDialogTagger(fc.WordShapeEmbeddings(), ["Tos"])], "items Cefalea"),
    ):
        with pytest.raises(fc.InputError, match=cause):
            fc.distill_dialogs(teachers, tagger, corpus, tmp_path)
    with pytest.raises(fc.InputError, match="needs a dev split"):
        fc.distill_dialogs([tagger], tagger, fc.DialogCorpus({"train": dialog_splits["train"]}), tmp_path)

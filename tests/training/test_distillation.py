import pytest

import flair_clinical as fc
from flair_clinical.training import distillation
from tests.samples import marked, referrals, small_tagger

SETTINGS = fc.TrainingSettings(max_epochs=12, learning_rate=0.02)


def test_a_student_learns_from_unlabelled_text_what_its_labels_lack(tagger, splits, tmp_path):
    corpus = fc.DocumentCorpus({"train": [marked("Con [Disease asma].")], "dev": splits["dev"]})
    student = small_tagger()
    fc.distill(tagger, student, corpus, tmp_path, [document.text for document in splits["train"]], settings=SETTINGS)
    assert fc.score_tagger(fc.NestedTagger.load(tmp_path), splits["test"]).strict.f1 > 0.9


def test_held_out_lines_are_not_taught_and_gold_has_half_a_vote(tagger, tmp_path, monkeypatch):
    taught = []
    monkeypatch.setattr(distillation, "train", lambda _, corpus, *__: taught.extend(corpus.train))
    train, dev, test = map(marked, ["[Disease Paciente] con asma y HTA.", "Sin [Disease asma].", "Con úlcera."])
    corpus = fc.DocumentCorpus({"train": [train], "dev": [dev], "test": [test]})
    fc.distill(tagger, small_tagger(), corpus, tmp_path, ["SIN ASMA\nMadre con asma", "con  ulcera"], copies=0)
    assert [sentence.text.strip() for sentence in taught] == [train.text, "Madre con asma"]
    labelled, unlabelled = (
        {span[:3]: span.score for span in reversed(distillation.coverage_of(sentence).guesses)} for sentence in taught
    )
    assert (labelled[0, 1, "Disease"], labelled[2, 3, "Disease"]) == pytest.approx((0.5, 0.5), abs=0.05)
    assert unlabelled[0, 1, "Family_Member"] > 0.9


def test_what_cannot_be_distilled_is_refused(tagger, corpus, tmp_path):
    for student, cause in ((small_tagger(bioes=False), "BIOES"), (small_tagger(types=["Drug"]), "types Drug")):
        with pytest.raises(fc.InputError, match=cause):
            fc.distill(tagger, student, corpus, tmp_path)
    with pytest.raises(fc.InputError, match="needs a dev split"):
        fc.distill(tagger, small_tagger(), fc.DocumentCorpus({"train": referrals(3, "train")}), tmp_path)

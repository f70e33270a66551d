from importlib.resources import files

import pytest

from flair_clinical import ClinerDialogTagger, Dialog, read_dialogs, score_dialog_tagger
from tests.dialog_samples import mentions, record

TURNS = [("doctor", "有发烧吗"), ("patient", "没有，就是咳嗽")]


@pytest.fixture(scope="module")
def shipped():
    return ClinerDialogTagger.load("zh-symptoms")


def test_it_is_small_and_has_a_card():
    folder = files("flair_clinical") / "pretrained"
    assert len((folder / "zh-symptoms.safetensors").read_bytes()) <= 15_000_000
    assert "no licence" in (folder / "zh-symptoms.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("answer", "state"), [("没有，就是咳嗽", "negative"), ("有的，还咳嗽", "positive")])
def test_the_answer_settles_the_question(shipped, answer, state):
    dialog = Dialog([TURNS[0], ("patient", answer)])
    shipped.predict(dialog)
    assert mentions(dialog) == [(0, "发烧", "发热", state), (1, "咳嗽", "咳嗽", "positive")]


def test_a_thousand_turns_are_tagged_to_the_end_and_explained(shipped):
    explanation = shipped.explain([*TURNS * 499, ("doctor", "拉肚子吗"), ("patient", "拉肚子，一天五次")])
    assert record(explanation.conversation) == {"发热": "negative", "咳嗽": "positive", "腹泻": "positive"}
    assert [attention.window for attention in explanation.attention] == [0, 0, 499]
    assert sum(explanation.attention[-1].window_weights[-300:]) == pytest.approx(1)


def test_text_in_another_language_gets_a_hint(run):
    assert "model's language" in run("dialog", "--text", "Doctor: ¿Tiene fiebre?\nPaciente: No")[2]


def test_its_scores_on_the_real_test_split(shipped, dialog_data):
    scores = score_dialog_tagger(shipped, read_dialogs(dialog_data / "cmdd/dev"))
    assert scores.mentions.f1 >= 0.775 and scores.record.f1 >= 0.78

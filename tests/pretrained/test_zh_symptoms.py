from importlib.resources import files
from itertools import product

import pytest

from flair_clinical import ClinerDialogTagger, Dialog, InputError, read_dialogs, score_dialog_tagger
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


def test_an_answer_stays_with_its_question_and_is_named(shipped):
    answers = {"是的": "positive", "没有": "negative", "不知道": "unknown"}
    orders = list(product(answers, repeat=3))
    chains = [
        [
            turn
            for question, answer in zip(("发烧吗", "有没有咳嗽？", "拉肚子吗"), order, strict=True)
            for turn in (("doctor", question), ("patient", answer))
        ]
        for order in orders
    ]
    found = [[(entry.state, entry.decided_by) for entry in tagged.record] for tagged in shipped.tag(chains)]
    assert found == [[(answers[answer], 2 * place + 1) for place, answer in enumerate(order)] for order in orders]


def test_a_spanish_dialog_is_refused_with_the_cause(run):
    status, out, err = run("dialog", "--text", "Doctor: ¿Fiebre?\nPaciente: No")
    assert (status, out) == (1, "") and "it is in Latin script, and the model reads only Chinese" in err


@pytest.mark.parametrize(
    "text", ["Есть кашель?", "열이 있습니까?", "ねつは ありますか。せきも でますか。いいえ、でません"]
)
def test_other_scripts_are_refused_too(shipped, text):
    with pytest.raises(InputError, match="dialog 1 is not in the model's language"):
        shipped.tag([TURNS, [("doctor", text)]])


def test_short_and_mixed_dialogs_are_not_refused(shipped):
    drugs = "吃了 Motrin, Tylenol, amoxicillin 250 mg bid"
    texts = [
        [],
        [""],
        ["嗯"],
        ["38.5"],
        ["OK", "CT"],
        ["Motrin"],
        [drugs],
        ["吃药了吗", drugs],
        ["吃的什么药", "Motrin"],
        ["發燒嗎", "沒有，就是咳嗽"],
    ]
    assert len(shipped.tag([[("patient", text) for text in dialog] for dialog in texts])) == len(texts)


def test_its_scores_on_the_real_test_split(shipped, dialog_data):
    scores = score_dialog_tagger(shipped, read_dialogs(dialog_data / "cmdd/dev"))
    floors = {
        "mentions": 0.78,
        "mentions in updated dialogs": 0.755,
        "changed mentions": 0.47,
        "positive mentions": 0.82,
        "negative mentions": 0.725,
        "unknown mentions": 0.655,
        "spans alone": 0.895,
        "dialog items": 0.915,
        "dialog labels": 0.785,
        "dialog record": 0.788,
        "changed record": 0.83,
    }
    assert {name: counts.f1 for name, counts in scores.rows().items() if counts.f1 < floors[name]} == {}

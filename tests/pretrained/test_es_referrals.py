from dataclasses import replace
from importlib.resources import files

import pytest

from flair_clinical import MultiSingleEntityTagger, read_documents, read_splits, score_entities, score_tagger
from flair_clinical.evaluation import calibration_table
from flair_clinical.pipeline import predictions_of
from tests.samples import found, places


@pytest.fixture(scope="module")
def shipped():
    return MultiSingleEntityTagger.load("es-referrals")


def test_it_is_small_and_has_a_card():
    folder = files("flair_clinical") / "pretrained"
    assert len((folder / "es-referrals.safetensors").read_bytes()) <= 20_000_000
    assert "CC BY-NC-SA" in (folder / "es-referrals.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("spelling", ["Madre con cancer de colon. No HTA.", "MADRE CON CÁNCER DE COLON. NO HTA."])
def test_capitals_and_missing_accents_change_nothing(shipped, spelling):
    (document,) = shipped.tag(spelling)
    assert places(document) == [
        (0, 5, "Family_Member"),
        (10, 25, "Disease"),
        (20, 25, "Body_Part"),
        (30, 33, "Abbreviation"),
        (30, 33, "Disease"),
    ]


@pytest.mark.parametrize("title", ["Gonartrosis", "HERNIA UMBILICAL", "catarata senil", "Fractura de tobillo"])
def test_a_short_title_is_one_disease(shipped, title):
    assert (title, "Disease") in found(shipped.tag(title)[0])


def test_its_scores_on_the_real_test_split(shipped, waiting_list):
    assert score_tagger(shipped, read_splits(waiting_list / "conll")["test"]).strict.f1 >= 0.81
    raw = score_tagger(shipped, read_documents(waiting_list / "brat/test"))
    assert raw.strict.f1 >= 0.80
    floors = {"Abbreviation": 0.925, "Body_Part": 0.855, "Disease": 0.805, "Family_Member": 0.89, "Finding": 0.61}
    for name, least in (floors | {"Medication": 0.83, "Procedure": 0.73}).items():
        assert raw.strict_by_type[name].f1 >= least, name
    given, end_to_end = raw.details_given_entities.rows(), raw.details.rows()
    details = {"Negated": (0.86, 0.63), "Pending": (0.76, 0.63), "Has": (0.82, 0.47), "Subtypes": (0.9, 0.6)}
    for name, (least_given, least) in (details | {"Implicit_Family_Background": (0.5, 0.5)}).items():
        assert given[name].f1 >= least_given and end_to_end[name].f1 >= least, name


def test_predict_on_flairs_own_sentences_scores_as_tag_does(shipped, waiting_list, script):
    gold, predicted = predictions_of(shipped, read_documents(waiting_list / "brat/test"))
    by_predict = script("recipes/referrals/score.py")["by_predict"](shipped, gold)
    assert score_entities(gold, by_predict).strict.f1 > score_entities(gold, predicted).strict.f1 - 0.005


def test_its_scores_mean_what_they_say_and_capitals_cost_little(shipped, waiting_list):
    gold, predicted = predictions_of(shipped, read_documents(waiting_list / "brat/test"))
    bands = calibration_table(gold, predicted)
    assert bands["right"].to_list() == pytest.approx(bands["mean_score"].to_list(), abs=0.05)
    capitals = [replace(item, text=item.text.upper()) for item in gold if len(item.text.upper()) == len(item.text)]
    assert score_tagger(shipped, capitals).strict.f1 > score_tagger(shipped, gold, predicted).strict.f1 - 0.01

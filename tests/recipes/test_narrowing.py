import pytest
import torch

from flair_clinical import DocumentCorpus, TrainingSettings, score_tagger, train
from flair_clinical.records.scheme import Scheme
from tests.samples import detailed_referrals, small_tagger


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    documents = detailed_referrals(80, "train")
    tagger = small_tagger(layers=2, scheme=Scheme.of(documents), bfloat16=False)
    settings = TrainingSettings(max_epochs=12, learning_rate=0.02)
    train(tagger, DocumentCorpus({"train": documents}), tmp_path_factory.mktemp("wide"), settings)
    return tagger


@pytest.fixture
def recipe(script):
    return script("recipes/referrals/narrowing.py")


def test_with_all_its_units_in_another_order_a_tagger_answers_as_before(recipe, wide):
    same, texts = recipe["narrowed"](wide, wide.config.hidden_size), detailed_referrals(20, "test")
    assert not torch.equal(same.branches[0].output.weight, wide.branches[0].output.weight)
    scores = score_tagger(same, wide.tag(texts))
    assert scores.strict.f1 == scores.details.rows()["Has"].f1 == 1


def test_a_narrow_tagger_learns_entities_and_details_from_the_wide_one_alone(recipe, wide, monkeypatch):
    monkeypatch.setitem(recipe["imitate"].__globals__, "TOKENS_IN_A_BATCH", 100)
    narrow, wanted = recipe["narrowed"](wide, 6), wide.tag(detailed_referrals(30, "test"))
    before = score_tagger(narrow, wanted).strict.f1
    recipe["imitate"](narrow, wide, [document.text for document in detailed_referrals(1500, "text")])
    after = score_tagger(narrow, wanted)
    assert before < 0.8 and after.strict.f1 > 0.95
    assert all(after.details.rows()[name].f1 > 0.9 for name in ("Negated", "Has"))

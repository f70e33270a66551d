from copy import deepcopy

import pytest

from flair_clinical import InputError, MultiSingleEntityTagger, calibrate
from flair_clinical.evaluation import calibration_table
from tests.samples import places


def test_a_tagger_that_doubts_its_right_answers_is_made_surer(model_folder, splits):
    tagger = MultiSingleEntityTagger.load(model_folder)
    tagger.divide_scores(3)
    before = tagger.tag(splits["dev"])
    assert calibrate(tagger, splits["dev"]) == 0.8
    after = tagger.tag(splits["dev"])
    assert list(map(places, after)) == list(map(places, before))
    first, second = (calibration_table(splits["dev"], found)["mean_score"].max() for found in (before, after))
    assert second > first
    with pytest.raises(InputError, match="needs annotated"):
        calibrate(tagger, [])


def test_a_dialog_tagger_is_calibrated_on_states_too(dialog_tagger, dialog_splits):
    tagger = deepcopy(dialog_tagger)
    if tagger.config.head == "mentions":
        tagger.divide_scores(3)
        assert calibrate(tagger, dialog_splits["dev"]) < 1
    else:
        with pytest.raises(InputError, match="has a temperature"):
            calibrate(tagger, dialog_splits["dev"])

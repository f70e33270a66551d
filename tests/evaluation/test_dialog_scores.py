import pytest

from flair_clinical import Conversation, InputError, score_dialogs
from flair_clinical.evaluation import Counts
from tests.dialog_samples import turn


def conversation(*markups):
    return Conversation([turn("doctor", markup) for markup in markups])


def test_an_example_worked_by_hand():
    gold = [
        conversation("[T_unknown tos]", "[T_negative tos]", "tos"),
        conversation("[F_positive fiebre] [A_positive x]"),
    ]
    found = [conversation("tos", "[T_negative tos]", "[T_unknown tos]"), conversation("[F_negative fiebre] x")]
    scores = score_dialogs(gold, found)
    assert (scores.mentions, scores.spans) == (Counts(1, 3, 4), Counts(2, 3, 4))
    assert scores.updated_mentions == Counts(1, 2, 2)
    assert list(scores.mentions_by_state.values()) == [Counts(0, 0, 2), Counts(1, 2, 1), Counts(0, 1, 1)]
    assert (scores.items, scores.record, scores.labels) == (Counts(2, 2, 3), Counts(1, 2, 3), Counts(2, 3, 4))


def test_the_first_dialog_that_one_side_lacks_is_named():
    one, two = [conversation("tos")], [conversation("tos"), conversation("fiebre")]
    with pytest.raises(InputError, match="dialog 2 is missing from the predicted"):
        score_dialogs(two, one)
    with pytest.raises(InputError, match="dialog 2 is missing from the gold"):
        score_dialogs(one, two)

from dataclasses import replace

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


def test_what_a_later_window_changes_is_scored_apart():
    def dialog(first, second, third):
        markups = [f"[T_{first} tos] [F_unknown fiebre]", "[F_negative fiebre]", f"[T_{second} tos]", f"[A_{third} x]"]
        return Conversation([turn(*said) for said in zip(["doctor", "patient"] * 2, markups, strict=True)])

    # F changes within its window, so only the first T counts.
    scores = score_dialogs([dialog("unknown", "positive", "positive")], [dialog("positive", "positive", "negative")])
    assert (scores.changed_mentions, scores.changed_record) == (Counts(0, 1, 1), Counts(1, 1, 1))
    assert "deciding turns" not in scores.rows()


def test_a_deciding_turn_must_be_the_gold_one_and_may_lie_in_a_later_window():
    def dialog(decided_by):
        turns = [
            turn("doctor", "[T_positive tos]"),
            turn("patient", "eh"),
            turn("doctor", "¿y?"),
            turn("patient", "sí"),
        ]
        turns[0].entities[0] = replace(turns[0].entities[0], decided_by=decided_by)
        return Conversation(turns)

    scores = score_dialogs([dialog(3), dialog(1), dialog(None)], [dialog(3)] * 3)
    assert (scores.rows()["deciding turns"], scores.changed_mentions) == (Counts(1, 2, 2), Counts(1, 1, 1))

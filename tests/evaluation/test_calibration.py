from dataclasses import replace

import pytest

from flair_clinical import Document, Entity
from flair_clinical.evaluation import calibration_table


def document(*entities):
    return Document("abcdef", [Entity(at, at + 1, "abcdef"[at], kind, score) for at, kind, score in entities])


def test_each_band_has_its_mean_score_and_its_share_of_right_entities():
    gold = document((0, "A", None), (1, "A", None), (2, "A", None))
    found = document((0, "A", 0.85), (1, "B", 0.91), (2, "A", 1.0), (3, "A", 0.1), (4, "A", None))
    assert calibration_table([gold], [found]).rows() == [
        ("0-0.5", 1, 0.1, 0.0),
        ("0.85-0.95", 2, pytest.approx(0.88), 0.5),
        ("0.95-1", 1, 1.0, 1.0),
    ]
    partly = replace(gold, annotated_types=("A",))
    assert calibration_table([partly], [found]).row(1) == ("0.85-0.95", 1, 0.85, 1.0)


def test_entities_without_scores_give_no_row():
    gold = document((0, "A", None))
    assert calibration_table([gold], [gold]).is_empty()

import pytest

from flair_clinical import Document, Entity, InputError, score_entities
from flair_clinical.evaluation import Counts
from tests.samples import marked


def test_an_example_worked_by_hand():
    gold = marked("[Disease cáncer de [Body_Part colon]] y [Disease asma] con [Finding tos]")
    guess = marked("[Disease cáncer] [Disease de] [Body_Part colon] y [Disease asma] con [Disease tos]")
    scores = score_entities([gold], [guess])
    assert scores.strict == Counts(correct=2, predicted=5, gold=4)
    assert scores.relaxed == Counts(correct=3, predicted=5, gold=4)
    assert (scores.strict.precision, scores.strict.recall, scores.strict.f1) == (0.4, 0.5, 4 / 9)
    assert scores.strict_by_type["Finding"] == Counts(gold=1)


def test_stray_spaces_do_not_count_but_gaps_do():
    assert score_entities([marked("[Disease asma ]y")], [marked("[Disease asma] y")]).strict.f1 == 1
    gold = Document("dolor de pie", [Entity(0, 12, "dolor de pie", "Finding", fragments=((0, 5), (9, 12)))])
    scores = score_entities([gold], [marked("[Finding dolor de pie]")])
    assert (scores.strict.f1, scores.relaxed.f1) == (0, 1)


def test_different_texts_are_refused():
    with pytest.raises(InputError, match="document 1 has different texts"):
        score_entities([Document("a")], [Document("b")])

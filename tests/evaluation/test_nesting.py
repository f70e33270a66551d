from hypothesis import given

from flair_clinical import Document, Entity, score_entities
from flair_clinical.evaluation import Counts, score_nesting
from tests.analysis_samples import crowded_documents
from tests.samples import marked


def test_an_example_worked_by_hand():
    gold = marked("[D cáncer de [B colon]], [F dolor de [B pie [A izq]]], [D asma], [F tos]")
    guess = marked("[D cáncer de [B colon]], [F dolor de [B pie izq]], [D asma], [D tos]")
    assert score_nesting([gold], [guess]).rows() == {
        "flat": Counts(1, 2, 2),
        "inner": Counts(2, 2, 3),
        "outer": Counts(2, 2, 2),
        "nested": Counts(4, 4, 5),
        "nesting": Counts(1, 2, 2),
    }


def test_equal_spans_are_one_nesting_and_a_right_entity_keeps_its_gold_part():
    scores = score_nesting([marked("[D [A HTA]]")], [marked("[D HTA]")])
    assert scores.inner == scores.outer == scores.nested == Counts(1, 1, 2)
    assert (scores.flat, scores.nesting) == (Counts(), Counts(gold=1))


def test_crossing_repeated_and_skipped_over_entities_are_flat():
    gapped = Entity(0, 8, "ab cd ef", "A", fragments=((0, 2), (6, 8)))
    document = Document("ab cd ef gh", [gapped, *[Entity(3, 5, "cd", "B")] * 2, Entity(6, 11, "ef gh", "C")])
    assert score_nesting([document], [document]).flat == Counts(4, 4, 4)


@given(crowded_documents(), crowded_documents())
def test_flat_and_nested_add_up_to_the_strict_score(gold, guess):
    scores = score_nesting([gold], [guess])
    assert scores.flat + scores.nested == score_entities([gold], [guess]).strict
    assert all(counts.f1 == 1 for counts in score_nesting([gold], [gold]).rows().values() if counts.gold)

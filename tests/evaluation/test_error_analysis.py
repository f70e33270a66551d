from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given

from flair_clinical import InputError, score_entities
from flair_clinical.evaluation import ERROR_KINDS, analyze_errors
from tests.analysis_samples import crowded_documents, one_of_each_error
from tests.samples import marked


def test_an_example_worked_by_hand():
    analysis = analyze_errors(*one_of_each_error())
    assert analysis.examples().select("kind", "gold_text", "predicted_text").rows() == [
        ("right label, overlapping span", "cáncer de colon", "cáncer"),
        ("wrong label, right span", "tos", "tos"),
        ("wrong label, overlapping span", "dolor agudo", "dolor"),
        ("false negative", "asma", None),
        ("false positive", None, "control"),
    ]
    assert analysis.by_kind().rows() == [(kind, 1, 0.2) for kind in ERROR_KINDS]
    assert analysis.by_type().rows()[1:4] == [
        ("Disease", 0, 1, 0, 0, 1),
        ("Finding", 0, 0, 1, 1, 0),
        ("Procedure", 1, 0, 0, 0, 0),
    ]
    assert analysis.confusion().rows() == [
        ("Body_Part", 1, 0, 0, 0, 0),
        ("Disease", 0, 1, 0, 0, 1),
        ("Finding", 0, 2, 0, 0, 0),
        ("Procedure", 0, 0, 0, 0, 0),
        ("(none)", 0, 0, 0, 1, 0),
    ]
    assert analysis.examples(gold="Finding", predicted="Disease")["gold_text"].to_list() == ["tos", "dolor agudo"]
    with pytest.raises(InputError, match="got 'finding'"):
        analysis.examples(gold="finding")


def test_a_missed_layer_of_a_nesting_is_no_wrong_label():
    (error,) = analyze_errors([marked("[Disease [Abbreviation HTA]]")], [marked("[Disease HTA]")]).errors
    assert (error.kind, error.gold.type) == ("false negative", "Abbreviation")


def test_a_wrong_label_goes_with_the_most_alike_span():
    gold, guess = marked("[Finding dolor de [Body_Part pie] hoy]"), marked("[Disease dolor de pie] hoy")
    assert [e.cell for e in analyze_errors([gold], [guess]).errors] == [("Finding", "Disease"), ("Body_Part", "(none)")]


@given(crowded_documents(), crowded_documents())
def test_each_entity_is_right_or_in_one_error(gold, guess):
    analysis, scores = analyze_errors([gold], [guess]), score_entities([gold], [guess])
    assert analysis.correct.total() == scores.strict.correct
    for side, document in (("gold", gold), ("predicted", guess)):
        wrong = [id(entity) for error in analysis.errors if (entity := getattr(error, side))]
        assert len(wrong) == len(set(wrong)) == len(document.entities) - scores.strict.correct
    assert len(analysis.examples("right label, overlapping span")) == scores.relaxed.correct - scores.strict.correct
    reordered = analyze_errors([replace(gold, entities=gold.entities[::-1])], [guess])
    assert Counter((e.kind, e.cell) for e in reordered.errors) == Counter((e.kind, e.cell) for e in analysis.errors)

from dataclasses import replace

import pytest

from flair_clinical import Document, InputError, Relation
from flair_clinical.evaluation import Counts, aligned, analyze_errors, measure_agreement, score_predictions
from tests.samples import marked


def test_types_that_were_not_looked_for_are_not_wrong():
    gold = replace(marked("su [K madre] tiene [D asma], HTA, tos", "a"), annotated_types=("K", "D"))
    guess = marked("[A su] [K madre] tiene [D asma], [D [A HTA]], [F tos]", "a")
    gold.relations, guess.relations = [Relation("Has", 0, 1)], [Relation("Has", 1, 2), Relation("Has", 1, 5)]
    scores = score_predictions([gold], [guess])
    assert scores.strict == scores.nesting.flat == Counts(2, 3, 2)
    assert scores.details.rows() == {"Has": Counts(1, 1, 1)}
    assert [error.cell for error in analyze_errors([gold], [guess]).errors] == [("(none)", "D")]
    assert measure_agreement({"A": [guess], "B": [gold]}).pairs["A", "B"].strict.f1 == 4 / 5
    assert aligned([gold], [guess]) == [guess]


def test_a_type_that_was_looked_for_counts_once_folded():
    gold = replace(marked("tos"), annotated_types=("Sign", "F", "D")).fold_types({"Sign": "F"})
    assert gold.annotated_types == ("F", "D")
    assert score_predictions([gold], [marked("[Sign tos]").fold_types({"Sign": "F"})]).strict == Counts(predicted=1)


def test_without_ids_on_one_side_the_first_text_that_differs_is_named():
    gold = [Document("asma", id="a"), Document("tos", id="b")]
    with pytest.raises(InputError, match=r"document b has different texts .* from character 1"):
        aligned(gold, [Document("asma"), Document("tus")])


def test_documents_without_ids_answer_to_their_numbers():
    lines = [Document("asma"), Document("tos")]
    assert aligned([Document("tos", id="2"), Document("asma", id="1")], lines) == lines[::-1]

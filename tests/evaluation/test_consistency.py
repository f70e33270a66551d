from dataclasses import replace

import pytest

from flair_clinical import InputError
from flair_clinical.evaluation import disputed_entities, inconsistent_labels
from tests.samples import marked


def test_exceptions_are_ranked_by_how_usual_the_rule_is():
    texts = ["[F tos]", "[D tos]", *["[D úlcera gástrica]"] * 3, "con ULCERA  GASTRICA."]
    found = inconsistent_labels(map(marked, texts))
    assert found.select("document", "start", "labelled", "times", "usually", "usual_times", "score").rows() == [
        ("6", 4, "(none)", 1, "D", 3, 3 / 5),
        ("2", 0, "D", 1, "F", 1, 1 / 3),
    ]


def test_a_missing_layer_is_found_and_a_stray_label_too():
    texts = ["[D [A HTA]] y", "[D [A HTA]] y", "[A HTA] [D y]"]
    assert inconsistent_labels(map(marked, texts)).select("text", "labelled", "usually", "score").rows() == [
        ("HTA", "A", "A + D", 0.5),
        ("y", "D", "(none)", 0.25),
    ]


def test_longer_entities_longer_words_and_types_not_looked_for_are_consistent():
    documents = list(map(marked, ["[F dolor]", "[F dolor agudo]", "doloroso", "[D [A HTA]]", "[D [A HTA] severa]"]))
    assert inconsistent_labels([*documents, replace(marked("dolor"), annotated_types=("D",))]).is_empty()


def test_only_confident_disputes_are_listed_surest_first():
    gold, guess = marked("[F asma], gota, [F tos], [F edema]"), marked("[D asma], [D gota], [D tos], [F edema]")
    with pytest.raises(InputError, match="no scores"):
        disputed_entities([gold], [guess])
    guess.entities = [replace(e, score=score) for e, score in zip(guess.entities, (0.95, 0.99, 0.5, 1), strict=True)]
    assert disputed_entities([gold], [guess]).select("predicted_text", "gold_type").rows() == [
        ("gota", None),
        ("asma", "F"),
    ]

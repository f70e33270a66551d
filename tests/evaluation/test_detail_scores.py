from dataclasses import replace

from flair_clinical import Relation, score_details
from flair_clinical.evaluation import Counts
from tests.samples import marked


def detailed(markup, negated, relations):
    document = marked(markup).fold_types({"Sign": "Finding", "Result": "Finding"})
    entities = [replace(e, attributes=("Negated",) * (n in negated)) for n, e in enumerate(document.entities)]
    return replace(document, entities=entities, relations=[Relation("Has", *ends) for ends in relations])


def test_a_detail_is_right_only_on_the_right_entity():
    gold = detailed("[Kin madre] sin [Sign tos seca] ni [Sign fiebre] ni [Sign dolor]", {1, 2}, [(0, 1), (0, 2)])
    found = detailed("[Kin madre] sin [Sign tos] seca ni [Sign fiebre] ni [Result dolor]", {1, 2, 3}, [(0, 2), (2, 0)])
    scores = score_details([gold, replace(gold, entities_only=True)], [found, found])
    assert scores.rows() == {"Subtypes": Counts(1, 3, 3), "Negated": Counts(1, 3, 2), "Has": Counts(1, 2, 2)}


def test_subtypes_are_not_shown_as_wrong_where_the_gold_has_none():
    assert score_details([marked("[Finding tos]")], [detailed("[Sign tos]", (), [])]).rows() == {}

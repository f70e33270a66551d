from dataclasses import replace

from flair_clinical import Relation, score_details, score_tagger
from flair_clinical.evaluation import Counts
from tests.samples import marked, small_tagger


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


def answered(*answers):
    document = marked("[Disease caries], [Disease asma], [Disease gota]")
    entities = [replace(e, status=s, code=c) for e, (s, c) in zip(document.entities, answers, strict=True)]
    return replace(document, entities=entities)


def test_statuses_other_than_patient_and_codes_by_category():
    gold = answered(("negated", "k021"), ("patient", "J45.9"), ("past", "90560007"))
    found = answered(("negated", "K02.9"), ("negated", "J44.9"), ("patient", "90599999"))
    scores = score_details([gold], [found])
    assert scores.rows() == {
        "Status negated": Counts(1, 2, 1),
        "Status past": Counts(0, 0, 1),
        "Codes by category": Counts(1, 3, 3),
    }
    assert scores.to_dict()["statuses"]["past"]["gold"] == scores.to_dict()["codes"]["correct"] == 1
    assert score_details([replace(gold, entities_only=True)], [found]) == scores


def test_statuses_and_codes_are_not_shown_where_the_gold_has_none():
    scores = score_details([answered(*3 * [(None, None)])], [answered(*3 * [("negated", "K02.1")])])
    assert scores.rows() == {} and list(scores.to_dict()) == ["subtypes", "attributes", "relations"]


def test_a_model_without_other_details_is_scored_on_statuses_and_codes_alone():
    gold = answered(("negated", "K02.1"), ("patient", None), ("patient", None))
    gold.relations = [Relation("Has", 0, 1)]
    scores = score_tagger(small_tagger(statuses=False, codes=False), [gold])
    missed = {"Status negated": Counts(0, 0, 1), "Codes by category": Counts(0, 0, 1)}
    assert scores.details.rows() == scores.details_given_entities.rows() == missed

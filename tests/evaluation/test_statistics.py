from dataclasses import replace

import pytest
from hypothesis import given

from flair_clinical import Document, InputError, Relation, read_documents
from flair_clinical.evaluation import corpus_statistics, score_nesting
from tests.analysis_samples import crowded_documents
from tests.samples import marked


@pytest.fixture
def documents():
    first, second = marked("[F dolor de [B pie [A izq]]], [F dolor]", "x/1"), marked("[D [A HTA]] .", "x/2")
    first.entities[3] = replace(first.entities[3], attributes=("Negated",))
    first.relations.append(Relation("Site", 0, 1))
    return [first, second]


def test_an_example_worked_by_hand(documents):
    found = corpus_statistics(documents)
    assert found.texts().row(0)[1:] == pytest.approx((2, 1, 8, 7, 7 / 8, 4, 8**0.5))
    assert found.entities().row(0)[1:] == pytest.approx((6, 3, 2**0.5, 6, 10, 5 / 6, 1, 1))
    assert found.by_type().row(3)[1:6] == ("F", 2, 0, 0.5, 2.5)
    assert found.nesting_matrix().rows() == [
        ("A", 0, 1, 1, 1),
        ("B", 0, 0, 0, 1),
        ("D", 1, 0, 0, 0),
        ("F", 0, 0, 0, 0),
    ]
    assert found.depths().drop("group").rows() == [(1, 4), (2, 1), (3, 1)]
    assert found.entity_lengths().filter(type="F").select("tokens", "entities").rows() == [(1, 1), (4, 1)]
    assert found.entities_per_document().filter(type="F").select("entities", "documents").rows() == [(0, 1), (2, 1)]
    assert found.attributes().drop("group").rows() == [("Negated", "(all)", 1), ("Negated", "F", 1)]
    assert found.relations().row(1)[1:] == ("Site", "F", "B", 1)


@pytest.mark.parametrize("by", [{1: "foot"}, {"x/1": "foot"}, lambda d: "foot" if "pie" in d.text else None])
def test_groups(documents, by):
    found = corpus_statistics(documents, by)
    assert found.entities().select("group", "entities").rows() == [("(all)", 6), ("foot", 4), ("(none)", 2)]
    assert found.nesting_matrix("foot").row(0) == ("A", 0, 1, 0, 1)


def test_given_tokens_empty_texts_and_mistakes(documents):
    found = corpus_statistics([Document("a-b", tokens=[(0, 3)]), Document(""), Document("咳嗽")])
    assert (found.texts()["tokens"][0], list(found.tables())) == (3, ["Texts", "Entities"])
    with pytest.raises(InputError, match="no document has a group"):
        corpus_statistics(documents, {"7": "foot"})
    with pytest.raises(InputError, match="no document to count"):
        corpus_statistics([])


@given(crowded_documents())
def test_every_entity_has_one_depth_and_nested_means_what_it_does_in_the_scores(document):
    found, count = corpus_statistics([document]), len(document.entities)
    assert found.depths()["entities"].sum() == found.by_type()["entities"].sum() == count
    assert round(found.entities()["nested"][0] * count) == score_nesting([document], [document]).nested.gold


def test_the_papers_counts(waiting_list):
    found = corpus_statistics(read_documents(waiting_list / "brat"))
    types = {name: count - gapped for _, name, count, gapped, *_ in found.by_type().rows()}
    assert [types[name] for name in ("Abbreviation", "Disease", "Family_Member", "Medication")] == [
        10961,
        11103,
        298,
        1050,
    ]
    attributes = dict(found.attributes().filter(type="(all)").select("attribute", "entities").rows())
    assert (found.texts()["documents"][0], attributes["Negated"], attributes["Pending"]) == (5000, 1068, 973)
    assert found.entities().select("nested", "relations").row(0) == pytest.approx((0.4817, 1114), abs=0.002)

import pytest

import flair_clinical as fc
from flair_clinical.tokenization import TokenSpan
from tests.samples import found, small_tagger


def voter(types, *spans):
    tagger = small_tagger(types=types)
    tagger.guesses = lambda texts, _: [[TokenSpan(*span) for span in spans] for _ in texts]
    return tagger


def test_a_score_is_the_mean_over_the_members_that_have_the_type():
    members = [
        voter(["Disease"], (0, 3, "Disease", 0.6), (0, 1, "Disease", 0.4)),
        voter(["Disease", "Part"], (0, 3, "Disease", 0.3), (0, 1, "Disease", 0.7), (2, 3, "Part", 0.8)),
    ]
    (document,) = fc.Ensemble(members, threshold=0.4).tag("cáncer de colon")
    assert [(entity.text, entity.score) for entity in document.entities] == [("cáncer", 0.55), ("colon", 0.8)]


def test_copies_of_a_tagger_find_what_it_does(tagger, splits):
    texts = ["", *(document.text for document in splits["test"])]
    assert list(map(found, fc.Ensemble([tagger, tagger]).tag(texts))) == list(map(found, tagger.tag(texts)))


def test_it_needs_members():
    with pytest.raises(fc.InputError, match="at least one"):
        fc.Ensemble([])


def test_the_first_member_describes_its_own_types_and_the_others_are_kept():
    members = [fc.NestedTagger.load("es-referrals"), voter(["Duration"], (3, 5, "Duration", 0.9))]
    ensemble = fc.Ensemble(members)
    (document,) = ensemble.tag("No HTA hace 2 años")
    assert {("Disease", ("Negated",)), ("Duration", ())} <= {(e.type, e.attributes) for e in document.entities}
    assert fc.score_tagger(ensemble, [document]).strict.f1 == 1


def test_an_entity_nested_in_one_of_its_own_type_is_kept_and_a_crossing_one_is_not():
    nested = voter(["Disease"], (0, 3, "Disease", 0.99), (0, 1, "Disease", 0.96), (2, 4, "Disease", 0.96))
    (document,) = fc.Ensemble([voter(["Disease"], (0, 3, "Disease", 0.97)), nested]).tag("cáncer de colon avanzado")
    assert [entity.text for entity in document.entities] == ["cáncer de colon", "cáncer"]

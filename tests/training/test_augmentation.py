from dataclasses import replace

from hypothesis import given, strategies as st

from flair_clinical import Conversation, Document, Entity
from flair_clinical.training.augmentation import varied_dialogs, varied_texts, with_swapped_mentions
from tests.dialog_samples import turn
from tests.samples import annotated_documents, marked


def test_copies_swap_mentions_within_a_type():
    documents = [marked("[Kin tía] con [Disease asma]"), marked("sin [Disease gota]")]
    texts = set(varied_texts(documents, copies=20))
    assert {"tía con gota", "sin asma"} <= texts
    assert not any(text.startswith(("asma", "gota")) or text.endswith("tía") for text in texts)


@given(st.lists(annotated_documents(), max_size=3))
def test_a_seed_repeats_its_copies(documents):
    assert list(varied_texts(documents, 3, seed=2)) == list(varied_texts(documents, 3, seed=2))


def test_a_swapped_mention_brings_what_is_nested_in_it_and_its_tokens():
    outer = [Entity(0, 8, "dolor EI", "Finding", attributes=("Negated",)), Entity(6, 8, "EI", "Abbreviation")]
    documents = [
        Document("dolor EI", outer, tokens=[(0, 5), (6, 8)]),
        Document("con tos.", [Entity(4, 7, "tos", "Finding")], tokens=[(0, 3), (4, 7), (7, 8)]),
    ]
    copy = next(copy for copy in with_swapped_mentions(documents, 20, share=1) if copy.text == "con dolor EI.")
    assert copy.entities == [Entity(4, 12, "dolor EI", "Finding"), Entity(10, 12, "EI", "Abbreviation")]
    assert copy.tokens == [(0, 3), (4, 9), (10, 12), (12, 13)]
    assert copy.entities_only


@given(st.lists(annotated_documents(), max_size=3))
def test_swapped_entities_keep_their_texts_and_types(documents):
    known = {(entity.text, entity.type) for document in documents for entity in document.entities}
    for copy in with_swapped_mentions(documents, 2, share=0.7):
        assert {(copy.text[entity.start : entity.end], entity.type) for entity in copy.entities} <= known


def test_an_item_is_swapped_all_through_a_dialog():
    cough = Conversation([turn("Doctor", "¿[Tos_positive tos]?"), turn("Paciente", "Sí, [Tos_positive tos]")])
    fever = Conversation([turn("Madre", "[Fiebre_positive fiebre]")])
    copies = [tuple(item.text for item in copy.turns) for copy in varied_dialogs([cough, fever], 40)]
    assert ("¿fiebre?", "Sí, fiebre") in copies
    assert not {("¿tos?", "Sí, fiebre"), ("¿fiebre?", "Sí, tos")} & set(copies)
    assert not any(copy.record for copy in varied_dialogs([cough, fever], 5))


def test_a_copy_claims_only_the_types_that_all_its_sources_were_annotated_for():
    partly = replace(marked("con [Disease asma]"), annotated_types=("Disease",))
    copies = with_swapped_mentions([partly, marked("sin [Disease gota]")], 20, share=1)
    assert {copy.text: copy.annotated_types for copy in copies} == {
        **dict.fromkeys(("con asma", "con gota", "sin asma"), ("Disease",)),
        "sin gota": None,
    }


def test_a_token_that_a_mention_cuts_is_kept_in_two():
    document = Document("DM2 hoy", [Entity(0, 2, "DM", "Disease")], tokens=[(0, 3), (4, 7)])
    assert next(with_swapped_mentions([document], share=1)).tokens == [(0, 2), (2, 3), (4, 7)]

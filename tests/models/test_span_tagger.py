from itertools import combinations

import flair
import pytest
from hypothesis import given, strategies as st

import flair_clinical as fc
from flair_clinical.tokenization import TokenSpan, without_rivals
from flair_clinical.training.distillation import _within_one_layer
from tests.samples import found, marked, small_tagger

SELF_NESTED = marked("Tiene [Disease metástasis de [Disease cáncer de [Body_Part colon]]] hoy")
spans = st.lists(
    st.builds(
        lambda first, size, score: TokenSpan(first, first + size, "Disease", score),
        st.integers(0, 6),
        st.integers(1, 4),
        st.floats(0.02, 1),
    ),
    unique_by=lambda span: span.place,
)


@pytest.fixture(scope="module")
def trained(splits, tmp_path_factory):
    flair.set_seed(1)
    folder, corpus = tmp_path_factory.mktemp("spans"), fc.DocumentCorpus({"train": splits["train"] + 8 * [SELF_NESTED]})
    config = fc.TaggerConfig(hidden_size=24, layers=1, dropout=0.1)
    tagger = fc.SpanTagger(fc.HashedSubwordEmbeddings(16, 2000), corpus.entity_types, config)
    fc.train(tagger, corpus, folder, fc.TrainingSettings(max_epochs=15, batch_size=8, learning_rate=0.02))
    return fc.NestedTagger.load(folder)


def test_it_learns_nested_entities_also_of_one_type(trained, splits):
    assert isinstance(trained, fc.SpanTagger)
    assert fc.score_tagger(trained, splits["test"]).strict.f1 > 0.95
    assert found(trained.tag(SELF_NESTED.text)[0]) == found(SELF_NESTED)
    assert found(fc.Ensemble([trained]).tag(SELF_NESTED.text)[0]) == found(SELF_NESTED)


def test_padding_and_other_texts_change_nothing(trained):
    texts = ["asma", "", SELF_NESTED.text, "Paciente con HTA y asma. " * 30]
    assert list(map(found, trained.tag(texts))) == [found(trained.tag(text)[0]) for text in texts]


def test_it_teaches_a_tagger_that_cannot_nest_a_type_in_itself(trained, corpus, tmp_path):
    settings = fc.TrainingSettings(max_epochs=1)
    (history,) = fc.distill(trained, small_tagger(), corpus, tmp_path, [SELF_NESTED.text], 0, settings)
    assert 0 < history.losses[0] < 10


@given(spans)
def test_a_students_targets_add_up_to_one_at_most(guesses):
    targets = list(_within_one_layer(guesses))
    assert all(sum(span.score for span in targets if span.first <= at < span.stop) <= 1.0001 for at in range(10))
    assert max((span.score for span in targets), default=0) == max((span.score for span in guesses), default=0)


@given(spans)
def test_no_kept_spans_of_one_type_cross(guesses):
    for one, other in combinations(sorted(without_rivals(guesses)), 2):
        assert not one.first < other.first < one.stop < other.stop

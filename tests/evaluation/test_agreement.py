import pytest

from flair_clinical import InputError, score_entities
from flair_clinical.evaluation import aligned, measure_agreement
from tests.samples import marked

FIRST = [marked("[D breast cancer]", "a"), marked("[F tos]", "b")]


def test_the_papers_example_with_files_in_another_order():
    second = [marked("[F tos]", "b"), marked("breast [D cancer]", "a")]
    tables = measure_agreement({"A": FIRST, "B": second, "C": FIRST}).tables()
    assert tables["A and B"].rows() == [("D", 1, 1, 0, 1), ("F", 1, 1, 1, 1), ("(all)", 2, 2, 0.5, 1)]
    assert tables["All pairs"].rows() == [("A", "B", 0.5, 1), ("A", "C", 1, 1), ("B", "C", 0.5, 1)]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (FIRST[:1], "document b is in A but not in B"),
        ([*FIRST, marked("asma", "c")], "document c is in B but not in A"),
        ([FIRST[0], marked("tus", "b")], "document b has different texts in A and B, from character 1"),
    ],
)
def test_the_first_difference_is_named(second, message):
    with pytest.raises(InputError, match=f"^{message}$"):
        measure_agreement({"A": FIRST, "B": second})


def test_a_folder_around_all_documents_does_not_count():
    inside = [marked("tos", "test/b"), marked("breast cancer", "test/a")]
    assert aligned(FIRST, inside) == inside[::-1]


def test_scores_refuse_lists_of_different_lengths():
    with pytest.raises(InputError, match="document b is in the predicted documents but not in the gold"):
        score_entities(FIRST[:1], FIRST)

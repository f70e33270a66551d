from hypothesis import given, strategies as st

from flair_clinical.layers import batches_by_length


@given(st.lists(st.integers(1, 300), max_size=200), st.integers(300, 5000))
def test_batches_hold_each_sequence_once_within_their_room(lengths, tokens):
    batches = list(batches_by_length(lengths, tokens=tokens))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) * max(lengths[index] for index in batch) <= tokens for batch in batches)


def test_a_long_sequence_pads_a_few_short_ones_but_not_many():
    assert list(map(len, batches_by_length([5] * 10 + [40]))) == [11]
    assert list(map(len, batches_by_length([5] * 90 + [40]))) == [90, 1]

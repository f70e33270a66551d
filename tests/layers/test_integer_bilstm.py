import pytest
import torch
from hypothesis import given, strategies as st

from flair_clinical.layers import BiLSTM, integer_states
from flair_clinical.runtime.devices import has_int8

pytestmark = pytest.mark.skipif(not has_int8(), reason="needs an x86 processor with AVX2")


def sample(lengths, layers=2):
    torch.manual_seed(1)
    vectors = torch.randn(20, 24) * torch.rand(20, 1) * 2
    return (
        BiLSTM(24, 16, layers).eval(),
        vectors,
        torch.randint(20, (max(lengths), len(lengths))),
        torch.tensor(lengths),
    )


@given(st.lists(st.integers(1, 30), min_size=1, max_size=12), st.integers(1, 3))
@torch.no_grad()
def test_it_is_near_the_float_lstm_and_the_same_alone_as_in_a_batch(monkeypatch, lengths, layers):
    # Or else so small a network would hardly reach the integer kernel.
    monkeypatch.setattr("flair_clinical.layers.integer_bilstm._FEW_PRODUCTS", 0)
    lstm, vectors, places, sizes = sample(lengths, layers)
    states, exact = integer_states(lstm, vectors, places, sizes), lstm(vectors[places], sizes)
    for row, length in enumerate(lengths):
        assert (states - exact)[:length, row].abs().max() < 0.03
        alone = integer_states(lstm, vectors, places[:length, [row]], sizes[[row]])
        assert torch.equal(alone[:, 0], states[:length, row])


@torch.no_grad()
def test_it_follows_weights_that_change():
    lstm, vectors, places, lengths = sample([9] * 8)
    before = integer_states(lstm, vectors, places, lengths)
    for weight in lstm.parameters():
        weight.data *= -2
    after = integer_states(lstm, vectors, places, lengths)
    assert (after - lstm(vectors[places], lengths)).abs().max() < 0.06 < (after - before).abs().max()

"""Each layer against a looped reading of its equations in Ren et al."""

import math

import pytest
import torch
from hypothesis import given, strategies as st
from torch.testing import assert_close

from flair_clinical.layers import (
    DilatedConvolutions,
    FollowingWindowAttention,
    IdenticalTokenMemory,
    LabelAttention,
    LengthGroups,
    PairAttention,
    Pairs,
    RelativeAttention,
    SpanPointer,
    pointed_spans,
    rows_in_ranges,
)


def drawn(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def attend(query, values):
    scores = [torch.exp(query @ value / math.sqrt(len(query))) for value in values]
    weights = [score / sum(scores) for score in scores]
    return sum(weight * value for weight, value in zip(weights, values, strict=True)), weights


@given(st.lists(st.integers(1, 90), min_size=1, max_size=12))
def test_length_groups_put_every_token_and_sequence_back(lengths):
    groups, flat = LengthGroups(lengths, torch.device("cpu")), torch.arange(sum(lengths))
    assert torch.equal(groups.join_tokens([group.pad(flat) for group in groups]), flat)
    assert groups.join_sequences([group.is_token.sum(0) for group in groups]).tolist() == lengths


@given(st.lists(st.integers(0, 4), min_size=1, max_size=20), st.booleans())
def test_memory_eq_2_to_5(words, others_only):
    states, expected = drawn(len(words), 6), []
    for place, (word, state) in enumerate(zip(words, states, strict=True)):
        recalled = [states[m] for m, other in enumerate(words) if other == word and not (others_only and m == place)]
        expected.append(0.7 * state + 0.3 * attend(state, recalled or [state])[0])
    assert_close(IdenticalTokenMemory(0.7, others_only)(states, torch.tensor(words)), torch.stack(expected))


def test_label_attention_eq_6_to_8():
    states, labels, lengths = drawn(5, 2, 6), drawn(3, 6), [5, 2]
    summaries, weights = LabelAttention()(states, torch.arange(5)[:, None] < torch.tensor(lengths), labels)
    for window, length in enumerate(lengths):
        for row, label in enumerate(labels):
            summary, shares = attend(label, states[:length, window])
            assert_close(summaries[window, row], summary)
            assert_close(weights[window, row, :length], torch.stack(shares))
    starts, stops, rows = torch.tensor([[5, 0], [7, 5], [2, 0]])
    chosen, shares = LabelAttention().of_pairs(torch.cat([states[:, 0], states[:2, 1]]), labels, starts, stops, rows)
    assert_close(chosen, summaries[[1, 0], [2, 0]])
    assert_close(shares, torch.cat([weights[1, 2, :2], weights[0, 0]]))


@pytest.mark.parametrize("count", [1, 2, 6])
def test_following_windows_eq_9_to_12(count):
    windows, layer = drawn(count, 3, 4), FollowingWindowAttention()
    paired, weights = layer(windows), layer.weights(windows)
    for label in range(3):
        for index, own in enumerate(windows[:, label]):
            later, best = windows[index + 1 :, label], torch.zeros(4)
            if len(later):
                shares = torch.stack(attend(own, later)[1])
                best = later[shares.argmax()]
                assert_close(weights[label, index, index + 1 :], shares)
            assert_close(paired[index, label], torch.cat([own, best]))
            assert not weights[label, index, : index + 1].any()


def test_pointer_eq_14_and_15():
    states, labels, pointer = drawn(4, 6), drawn(2, 6), SpanPointer(6)
    pairs = [(0, 1), (3, 0), (3, 1)]
    first_layer = torch.cat([pointer.state_layer.weight, pointer.label_layer.weight], dim=1)
    expected = [
        pointer.output((first_layer @ torch.cat([states[token], labels[row]]) + pointer.state_layer.bias).relu())
        for token, row in pairs
    ]
    assert_close(pointer(states, labels, *torch.tensor(pairs).T), torch.stack(expected))
    blind = SpanPointer(6, sees_label=False)(states, labels, *torch.tensor(pairs).T)
    assert_close(blind[1], blind[2])


def test_convolutions_give_what_pytorchs_do_on_each_sequence_alone():
    layer, states, lengths = DilatedConvolutions(4, layers=3), drawn(12, 4), [9, 1, 2]
    expected = []
    for own in states.split(lengths):
        for depth, (norm, linear) in enumerate(zip(layer.norms, layer.layers, strict=True)):
            kernel, reach = linear.weight.view(4, 3, 4).transpose(1, 2), 2**depth
            own = own + torch.conv1d(norm(own).T, kernel, linear.bias, padding=reach, dilation=reach).T.relu()
        expected.append(own)
    assert_close(layer(states, torch.arange(3).repeat_interleave(torch.tensor(lengths))), torch.cat(expected))


def test_an_end_closes_the_latest_open_start():
    edges = [(0.1, 0.9), (0.9, 0.1), (0.8, 0.1), (0.1, 1.0), (0.1, 0.9), (1.0, 0.6), (0.9, 0.1)]
    assert pointed_spans(edges) == [(2, 4, 0.8), (5, 6, 0.6)]


def test_relative_attention_follows_its_biases_and_stays_within_a_dialog():
    layer = RelativeAttention(8, first_biases=torch.tensor([0.0, -1e4]))
    queries, keys = drawn(2, 8), drawn(5, 8)
    relations = [(0, torch.tensor([[1, 0, 1]])), (3, torch.tensor([[0, 0]]))]
    together, weights = layer(queries, keys, relations)
    assert weights[0].tolist() == [[0, 1, 0]]
    assert_close(together[1:], layer(queries[1:], keys[3:], [(0, relations[1][1])])[0])


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=6))
def test_ranges_are_laid_end_to_end(ranges):
    numbers, rows = rows_in_ranges(*torch.tensor(ranges, dtype=torch.long).view(-1, 2).T)
    expected = [(number, row) for number, edges in enumerate(ranges) for row in range(*edges)]
    assert list(zip(numbers.tolist(), rows.tolist(), strict=True)) == expected


def test_pair_attention_reads_only_its_pairs_and_may_read_nothing():
    layer, queries, keys = PairAttention(8, relations=2), drawn(3, 8), drawn(5, 8)
    pairs = Pairs(*torch.tensor([[0, 0, 2], [1, 4, 3], [0, 1, 0]]))
    updated, weights = layer(queries, keys, pairs)
    assert weights.min() > 0 and weights[:2].sum() < 1
    changed, _ = layer(queries, keys.index_fill(0, torch.tensor([0, 2, 3]), 9), pairs)
    assert_close(changed[:2], updated[:2])
    assert not torch.allclose(changed[2], updated[2])
    assert_close(layer(queries, keys, Pairs(*torch.zeros(3, 0, dtype=torch.long)))[0][1], updated[1])

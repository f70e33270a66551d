"""Vectors for spans and for pairs of spans. A span is a row (sequence, type, first token, token after the last)."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .ranges import rows_in_ranges

_DISTANCE_BUCKETS = (-32, -16, -8, -4, -2, -1, 0, 1, 2, 3, 5, 9, 17, 33)
_MAX_SPANS_BETWEEN = 3


class SpanVectors(nn.Module):
    """A span's first state, last state and mean state, with its type."""

    def __init__(self, input_size: int, types: int, size: int) -> None:
        super().__init__()
        self.states = nn.Linear(3 * input_size, size)
        self.types = nn.Embedding(types, size)
        nn.init.normal_(self.types.weight, std=0.2)

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        """Map (tokens, batch, input) and (spans, 4) to (spans, size)."""
        sequence, kind, first, stop = spans.unbind(1)
        ends = [states.flatten(0, 1).index_select(0, step * states.shape[1] + sequence) for step in (first, stop - 1)]
        features = torch.cat([*ends, _mean_states(states, sequence, first, stop)], dim=-1)
        return nn.functional.gelu(self.states(features) + self.types(kind))


class PairVectors(nn.Module):
    """Two spans of one sequence, which may nest: their vectors, what lies between them, and how far apart they are."""

    gaps: Tensor

    def __init__(self, input_size: int, types: int, size: int) -> None:
        super().__init__()
        self.types = types
        self.register_buffer("gaps", torch.tensor(_DISTANCE_BUCKETS), persistent=False)
        self.features = nn.Linear(3 * size + input_size, size)
        self.distances = nn.Embedding(len(_DISTANCE_BUCKETS) + 1, size)
        self.rivals = nn.Embedding(2 * _MAX_SPANS_BETWEEN + 1, size)
        for table in (self.distances, self.rivals):
            nn.init.normal_(table.weight, std=0.2)

    def forward(self, states: Tensor, spans: Tensor, vectors: Tensor, pairs: Tensor) -> Tensor:
        """Map (tokens, batch, input), (spans, 4), (spans, size) and indices (pairs, 2) to (pairs, size)."""
        (sequence, kind, head_first, head_stop), (_, _, tail_first, tail_stop) = spans[pairs].permute(1, 2, 0)
        head, tail = (vectors.index_select(0, indices) for indices in pairs.unbind(1))
        left, right = torch.minimum(head_stop, tail_stop), torch.maximum(head_first, tail_first)
        between = _mean_states(states, sequence, left, right).to(head.dtype)
        # Spans that overlap are 0 apart, and neighbours 1.
        gap = (right - left + 1).clamp(min=0) * (tail_first - head_first).sign()
        # Count the spans of the head's type that start between head and tail: a result belongs to the nearest test.
        head_offset = (sequence * self.types + kind) * len(states)
        span_sequences, span_kinds, span_firsts, _ = spans.unbind(1)
        starts = ((span_sequences * self.types + span_kinds) * len(states) + span_firsts).sort().values
        spans_between = torch.searchsorted(starts, head_offset + tail_first) - torch.searchsorted(
            starts, head_offset + head_first
        )
        position_vectors = self.distances(torch.bucketize(gap, self.gaps))
        position_vectors = position_vectors + self.rivals(
            spans_between.clamp(-_MAX_SPANS_BETWEEN, _MAX_SPANS_BETWEEN) + _MAX_SPANS_BETWEEN
        )
        return nn.functional.gelu(
            self.features(torch.cat([head, tail, head * tail, between], dim=-1)) + position_vectors
        )


def candidate_pairs(spans: Tensor, allowed: Tensor) -> Tensor:
    """Return (pairs, 2): the indices of each head and tail in one sequence that `allowed` (types, types) permits."""
    sequences, kinds, _, _ = spans.unbind(1)
    heads, tails = (allowed.any(side)[kinds].nonzero()[:, 0] for side in (1, 0))
    head, tail = (sequences[heads, None] == sequences[tails]).nonzero(as_tuple=True)
    heads, tails = heads[head], tails[tail]
    return torch.stack([heads, tails], dim=1)[allowed[kinds[heads], kinds[tails]] & (heads != tails)]


def merged_states(states: Tensor, stretches: Mapping[int, Sequence[tuple[int, int]]]) -> tuple[Tensor, Tensor]:
    """Replace each (first, stop) range of tokens by its mean state.

    `states` are (tokens, batch, size), and `stretches` has the ranges of some of its sequences. Returns the means as
    (ranges, those sequences, size), and each sequence's number of ranges.
    """
    places = [(sequence, *stretch) for sequence, ranges in stretches.items() for stretch in ranges]
    lengths = list(map(len, stretches.values()))
    means = _mean_states(states, *torch.tensor(places, device=states.device).unbind(1))
    return pad_sequence(list(means.split(lengths))), torch.tensor(lengths, device=states.device)


def _mean_states(states: Tensor, sequence: Tensor, first: Tensor, stop: Tensor) -> Tensor:
    """The mean of each stretch of (tokens, batch, size), and zeros for an empty one."""
    sizes = (stop - first).clamp(min=0)
    offsets = sizes.cumsum(0) - sizes
    span_index, steps = rows_in_ranges(first, stop)
    return nn.functional.embedding_bag(steps * states.shape[1] + sequence[span_index], states.flatten(0, 1), offsets)

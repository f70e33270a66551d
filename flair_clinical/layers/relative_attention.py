"""Attention with a learned bias for the relation between each query and each key, such as their distance."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from .precision import in_float32

# To single out a turn, a bias must grow much larger than other weights do. Scaling it up gets it there in as few steps.
_BIAS_SCALE = 5.0
_HEADS = 4


class RelativeAttention(nn.Module):
    """A residual block of attention and a feed-forward layer. Each head learns a bias for each kind of relation."""

    def __init__(self, size: int, first_biases: Tensor, dropout: float = 0.0) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, size))
        self.key_and_value = nn.Linear(size, 2 * size)
        # Each head starts with the biases at another strength, so some look nearby and others far away.
        self.biases = nn.Parameter(first_biases[:, None] * torch.linspace(0.25, 1.5, _HEADS) / _BIAS_SCALE)
        self.output = nn.Sequential(nn.Linear(size, size), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size), nn.Dropout(dropout)
        )

    def forward(
        self, queries: Tensor, keys: Tensor, blocks: Iterable[tuple[int, Tensor]]
    ) -> tuple[Tensor, list[Tensor]]:
        """Update queries (all queries, size) from keys (all keys, size), and return each block's mean weights too.

        Each block covers the next run of queries, and is a pair: the row of its first key, and the number of the
        relation between each of its queries and keys, as (queries, keys).
        """
        # Each block has a shape of its own, for which oneDNN would compile bfloat16 kernels.
        with in_float32(queries):
            return self._attend(queries.float(), keys.float(), blocks)

    def _attend(
        self, queries: Tensor, keys: Tensor, blocks: Iterable[tuple[int, Tensor]]
    ) -> tuple[Tensor, list[Tensor]]:
        projected_queries = self.query(queries).unflatten(1, (_HEADS, -1))
        keys_and_values = self.key_and_value(keys).unflatten(1, (_HEADS, -1))
        attended, weights, done = [], [], 0
        for first_key, relations in blocks:
            query = projected_queries[done : done + len(relations)].transpose(0, 1)
            done += len(relations)
            key, value = keys_and_values[first_key : first_key + relations.shape[1]].transpose(0, 1).chunk(2, dim=-1)
            bias = (
                (_BIAS_SCALE * self.biases.T)
                .gather(1, relations.flatten().expand(_HEADS, -1))
                .unflatten(1, relations.shape)
            )
            attention = (query @ key.transpose(1, 2) / key.shape[-1] ** 0.5 + bias).softmax(-1)
            attended.append((attention @ value).transpose(0, 1).flatten(1))
            weights.append(attention.detach().mean(0))
        queries = queries + self.output(torch.cat(attended or [queries[:0]]))
        return queries + self.feed_forward(queries), weights

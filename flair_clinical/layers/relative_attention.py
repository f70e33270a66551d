"""Attention that knows how each query stands to each key."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from .precision import in_float32

# Biases must reach several units to single out a turn, in the steps that other weights need to reach a fraction.
_BIAS_SCALE = 5.0
_HEADS = 4


class RelativeAttention(nn.Module):
    """A residual block of attention and a feed-forward layer. Each head learns a bias for each kind of relation."""

    def __init__(self, size: int, first_biases: Tensor, dropout: float = 0.0) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, size))
        self.key_and_value = nn.Linear(size, 2 * size)
        # Heads start with different reaches.
        self.biases = nn.Parameter(first_biases[:, None] * torch.linspace(0.25, 1.5, _HEADS) / _BIAS_SCALE)
        self.output = nn.Sequential(nn.Linear(size, size), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size), nn.Dropout(dropout)
        )

    def forward(
        self, queries: Tensor, keys: Tensor, blocks: Iterable[tuple[int, Tensor]]
    ) -> tuple[Tensor, list[Tensor]]:
        """Update queries (all queries, size) from keys (all keys, size), and return each block's mean weights too.

        `blocks` take the queries in turn. Each is the row of its first key, and its relation numbers (queries, keys).
        """
        # Each block has a shape of its own, for which oneDNN would compile bfloat16 kernels.
        with in_float32(queries):
            return self._attend(queries.float(), keys.float(), blocks)

    def _attend(
        self, queries: Tensor, keys: Tensor, blocks: Iterable[tuple[int, Tensor]]
    ) -> tuple[Tensor, list[Tensor]]:
        asked = self.query(queries).unflatten(1, (_HEADS, -1))
        offered = self.key_and_value(keys).unflatten(1, (_HEADS, -1))
        answers, weights, done = [], [], 0
        for first_key, own in blocks:
            query, done = asked[done : done + len(own)].transpose(0, 1), done + len(own)
            key, value = offered[first_key : first_key + own.shape[1]].transpose(0, 1).chunk(2, dim=-1)
            bias = (_BIAS_SCALE * self.biases.T).gather(1, own.flatten().expand(_HEADS, -1)).unflatten(1, own.shape)
            shares = (query @ key.transpose(1, 2) / key.shape[-1] ** 0.5 + bias).softmax(-1)
            answers.append((shares @ value).transpose(0, 1).flatten(1))
            weights.append(shares.detach().mean(0))
        queries = queries + self.output(torch.cat(answers or [queries[:0]]))
        return queries + self.feed_forward(queries), weights

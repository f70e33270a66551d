"""Attention over a list of (query, key) pairs: a whole batch at once, at a cost that is linear in the pairs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .precision import in_float32

_HEADS = 4
# Scores are capped, so that a softmax needs no maximum by query to stay finite and above denormal numbers.
_SCORE_LIMIT = 40.0


class Pairs(NamedTuple):
    """For each pair (pairs,): the row of its query, the row of its key, and the number of their relation."""

    queries: Tensor
    keys: Tensor
    relations: Tensor


class PairAttention(nn.Module):
    """A residual block of attention and a feed-forward layer.

    A query says which relations it looks for, and learns how much of its attention each relation got. It may also
    attend to nothing, so its weights add up to less than 1, and a query without pairs is well defined.
    """

    def __init__(self, size: int, relations: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.relations = relations
        self.norm = nn.LayerNorm(size)
        self.query = nn.Linear(size, size // 2)
        self.relation_scores = nn.Linear(size, relations * _HEADS)
        self.key_and_value = nn.Linear(size, size)
        self.output = nn.Sequential(nn.Linear(size // 2 + relations * _HEADS, size), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size), nn.Dropout(dropout)
        )

    def forward(self, queries: Tensor, keys: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
        """Update queries (queries, size) from keys (keys, size). Also return the heads' mean weights (pairs,)."""
        # Each batch has shapes of its own, for which oneDNN would compile bfloat16 kernels.
        with in_float32(queries):
            return self._attend(queries.float(), keys.float(), pairs)

    def _attend(self, queries: Tensor, keys: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
        count, normed = len(queries), self.norm(queries)
        used, key_rows = pairs.keys.unique(return_inverse=True)
        projected = self.key_and_value(keys.index_select(0, used)).unflatten(1, (2, _HEADS, -1))
        key, value = (part.contiguous().index_select(0, key_rows) for part in projected.unbind(1))
        query = self.query(normed).unflatten(1, (_HEADS, -1)).index_select(0, pairs.queries)
        relation_rows = pairs.queries * self.relations + pairs.relations
        biases = self.relation_scores(normed).view(-1, _HEADS).index_select(0, relation_rows)
        strengths = ((query * key).sum(-1) / key.shape[-1] ** 0.5 + biases).clamp(-_SCORE_LIMIT, _SCORE_LIMIT).exp()
        totals = 1 + _sums(strengths, pairs.queries, count)
        weights = strengths / totals.index_select(0, pairs.queries)
        attended = _sums((weights[..., None] * value).flatten(1), pairs.queries, count)
        by_relation = _sums(weights, relation_rows, count * self.relations).view(count, self.relations * _HEADS)
        queries = queries + self.output(torch.cat([attended, by_relation], dim=1))
        return queries + self.feed_forward(queries), weights.detach().mean(1)


def _sums(values: Tensor, rows: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, values.shape[1]).index_add_(0, rows, values)

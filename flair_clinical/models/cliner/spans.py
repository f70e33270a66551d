"""The spans of a batch, and what a head makes of them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from ...layers import rows_in_ranges
from ...tokenization import Mention
from .batch import DialogBatch


class Spans(NamedTuple):
    """Ranges (mentions,) of a batch's tokens, in order, and how many of them each dialog has."""

    firsts: Tensor
    stops: Tensor
    counts: list[int]

    @classmethod
    def of(cls, batch: DialogBatch, by_dialog: Sequence[Sequence[Mention]]) -> Self:
        edges = [
            (shift + mention.first, shift + mention.stop)
            for shift, mentions in zip(batch.firsts, by_dialog, strict=True)
            for mention in mentions
        ]
        firsts, stops = batch.turns.new_tensor(edges).view(-1, 2).unbind(1)
        return cls(firsts, stops, list(map(len, by_dialog)))

    def tokens(self) -> tuple[Tensor, Tensor]:
        """For each token in a span: the span's number, and the token's row."""
        return rows_in_ranges(self.firsts, self.stops)

    def features(self, states: Tensor) -> Tensor:
        """Return (mentions, 3 * hidden): the states of a span's first, middle and last tokens."""
        rows = torch.stack([self.firsts, (self.firsts + self.stops) // 2, self.stops - 1], dim=1)
        return nn.functional.embedding(rows, states).flatten(1)

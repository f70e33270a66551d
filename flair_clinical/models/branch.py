"""All that is trainable in a tagger: one branch serves every type, or each type has its own."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..embeddings import EmbeddingStack, TokenBatch, with_word_dropout
from ..layers import BiLSTM, CrfBank
from .config import TaggerConfig


class Branch(nn.Module):
    """Trainable embeddings, a BiLSTM over those and the frozen ones, and a CRF for each of `types`."""

    def __init__(
        self, types: Sequence[str], embeddings: EmbeddingStack, frozen_size: int, config: TaggerConfig
    ) -> None:
        super().__init__()
        self.types = list(types)
        self.word_dropout = config.word_dropout
        self.embeddings = embeddings
        input_size = frozen_size + sum(part.embedding_length for part in embeddings.parts)
        self.encoder = BiLSTM(input_size, config.hidden_size, config.layers, config.dropout)
        self.crf = CrfBank(len(types), config.bioes)
        self.output = nn.Linear(2 * config.hidden_size, len(types) * self.crf.tags)

    def forward(self, batch: TokenBatch, frozen: list[Tensor]) -> Tensor:
        """Map a batch and its frozen vectors, each (tokens, batch, size), to emissions (tokens, batch, types, tags)."""
        parts = with_word_dropout([*frozen, *self.embeddings(batch)], self.word_dropout * self.training)
        states = self.encoder(torch.cat(parts, dim=-1), batch.lengths)
        return self.output(states).unflatten(-1, (len(self.types), self.crf.tags))

"""All that is trainable in a tagger: one branch serves every type, or each type has its own."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..datasets import Coverage
from ..embeddings import EmbeddingStack, TokenBatch, with_word_dropout
from ..layers import BiLSTM, CrfBank
from ..tokenization import TokenSpan
from .config import TaggerConfig
from .detail_head import DetailHead, learnable_details


class Branch(nn.Module):
    """Trainable embeddings, a BiLSTM over those and the frozen ones, a CRF for each of `types`, and their details."""

    def __init__(
        self,
        types: Sequence[str],
        all_types: Sequence[str],
        embeddings: EmbeddingStack,
        frozen_size: int,
        config: TaggerConfig,
    ) -> None:
        super().__init__()
        self.types = list(types)
        self.word_dropout = config.word_dropout
        self.embeddings = embeddings
        input_size = frozen_size + sum(part.embedding_length for part in embeddings.parts)
        self.encoder = BiLSTM(input_size, config.hidden_size, config.layers, config.dropout)
        self.crf = CrfBank(len(types), config.bioes)
        self.output = nn.Linear(2 * config.hidden_size, len(types) * self.crf.tags)
        details = learnable_details(config.scheme, types)
        self.details = DetailHead(details, all_types, 2 * config.hidden_size) if details else None

    def forward(self, batch: TokenBatch, frozen: list[Tensor]) -> Tensor:
        """Map a batch and its frozen vectors, each (tokens, batch, size), to states (tokens, batch, 2 * hidden)."""
        parts = with_word_dropout([*frozen, *self.embeddings(batch)], self.word_dropout * self.training)
        return self.encoder(torch.cat(parts, dim=-1), batch.lengths)

    def entity_loss(
        self, states: Tensor, lengths: Tensor, gold: Sequence[Sequence[TokenSpan]], coverages: Sequence[Coverage]
    ) -> Tensor:
        kinds = {name: kind for kind, name in enumerate(self.types)}
        entities = [
            (row, kinds[span.type], span.first, span.stop)
            for row, spans in enumerate(gold)
            for span in spans
            if span.type in kinds
        ]
        is_annotated = torch.tensor([[coverage.has_type(name) for coverage in coverages] for name in self.types])
        return (self.crf.losses(self._emissions(states), lengths, entities) * is_annotated.to(states.device)).sum()

    def entities(self, states: Tensor, lengths: Tensor, threshold: float) -> list[tuple[int, TokenSpan]]:
        """Each entity that scores at least `threshold`, with its row of the batch."""
        entities, scores = self.crf.decode(self._emissions(states), lengths)
        rounded = scores.double().round(decimals=4).tolist()
        return [
            (row, TokenSpan(first, stop, self.types[kind], score))
            for (row, kind, first, stop), score in zip(entities.tolist(), rounded, strict=True)
            if score >= threshold
        ]

    def _emissions(self, states: Tensor) -> Tensor:
        return self.output(states).unflatten(-1, (len(self.types), self.crf.tags))

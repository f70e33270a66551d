"""All that is trainable in a tagger: one branch serves every type, or each type has its own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import flair
import torch
from torch import Tensor, nn

from ...datasets import Coverage
from ...embeddings import EmbeddingStack, TokenBatch, with_word_dropout
from ...layers import BiLSTM, CrfBank
from ...runtime.errors import Losses
from ...tokenization import TokenSpan, one_layer_per_type, without_rivals
from .config import TaggerConfig
from .detail_head import DetailHead, learnable_details

_ENTITY_TAG_BIAS = -4.0


class Targets(NamedTuple):
    """Each row's gold entities, what was annotated in it, and where to count the entities that cannot be learned."""

    gold: Sequence[Sequence[TokenSpan]]
    coverages: Sequence[Coverage]
    unlearned: Losses


class Branch(nn.Module, ABC):
    """Trainable embeddings, a BiLSTM over those and the frozen ones, an output for `types`, and a head for details."""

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
        self.kinds = {name: kind for kind, name in enumerate(types)}
        self.word_dropout = config.word_dropout
        self.embeddings = embeddings
        input_size = frozen_size + sum(part.embedding_length for part in embeddings.parts)
        self.entry, size = self._entry(input_size, config)
        self.encoder = BiLSTM(size, config.hidden_size, config.layers, config.dropout)
        self._add_output(self.encoder.output_size, config)
        details = learnable_details(config.scheme, types)
        self.details = DetailHead(details, all_types, self.encoder.output_size) if details else None

    def _entry(self, input_size: int, config: TaggerConfig) -> tuple[nn.Module, int]:
        """A layer between the embeddings and the BiLSTM, and the size that it gives."""
        return nn.Identity(), input_size

    @abstractmethod
    def _add_output(self, size: int, config: TaggerConfig) -> None:
        """Make the layers that find entities in states of this size."""

    @abstractmethod
    def divide_scores(self, temperature: float) -> None: ...

    @abstractmethod
    def entity_loss(self, states: Tensor, lengths: Tensor, targets: Targets) -> Tensor:
        """The summed loss for each row's entities; those that this kind of branch cannot hold are counted."""

    @abstractmethod
    def entities(self, states: Tensor, lengths: Tensor, threshold: float) -> list[list[TokenSpan]]:
        """Each row's entities that score `threshold` or more. They may be rival readings of the same words."""

    def compatible(self, spans: list[TokenSpan]) -> list[TokenSpan]:
        """Those of a row's entities that make one reading."""
        return spans

    def inherit(self, old: Branch) -> None:
        """Take the weights of a branch whose types are the first of this one's."""
        weights = self.state_dict()
        for name, weight in old.state_dict().items():
            weights[name][tuple(map(slice, weight.shape))] = weight
        if self.details and old.details:
            self.details.inherit_answers(old.details)

    def forward(self, batch: TokenBatch, frozen: list[Tensor]) -> Tensor:
        """Map a batch and its frozen vectors, each (tokens, batch, size), to states (tokens, batch, size)."""
        return self.encoder(self.inputs(batch, frozen), batch.lengths)

    def inputs(self, batch: TokenBatch, frozen: list[Tensor]) -> Tensor:
        """What the BiLSTM reads, (tokens, batch, size)."""
        parts = with_word_dropout([*frozen, *self.embeddings(batch)], self.word_dropout * self.training)
        return self.entry(torch.cat(parts, dim=-1))

    def _of_known_types(self, spans: Sequence[TokenSpan]) -> list[TokenSpan]:
        return [span for span in spans if span.type in self.kinds]

    def _is_annotated(self, coverages: Sequence[Coverage]) -> Tensor:
        """Return (types, batch)."""
        is_annotated = [[coverage.has_type(name) for coverage in coverages] for name in self.types]
        return torch.tensor(is_annotated, device=flair.device)

    def _by_row(self, entities: Tensor, scores: Tensor, rows: int) -> list[list[TokenSpan]]:
        """`entities` (n, 4) are a row, a kind, a first token and a stop each, with their `scores` (n,)."""
        # Apple's GPU has no float64.
        rounded = scores.cpu().double().round(decimals=4).tolist()
        found: list[list[TokenSpan]] = [[] for _ in range(rows)]
        for row, kind, first, stop, score in zip(*entities.T.tolist(), rounded, strict=True):
            found[row].append(TokenSpan(first, stop, self.types[kind], score))
        return found


class CrfBranch(Branch):
    """A branch that finds entities as sequences of tags."""

    @abstractmethod
    def _new_crf(self, config: TaggerConfig) -> CrfBank: ...

    def _add_output(self, size: int, config: TaggerConfig) -> None:
        self.crf = self._new_crf(config)
        self.output = nn.Linear(size, self.crf.chains * self.crf.tags)
        # Most tokens are outside. An encoder that has to learn this first saturates, and may never find a rare type.
        self.output.bias.data.view(self.crf.chains, -1)[:, 1:] = _ENTITY_TAG_BIAS

    def divide_scores(self, temperature: float) -> None:
        for weight in (*self.output.parameters(), self.crf.transitions):
            weight.data /= temperature

    def _losses(self, states: Tensor, lengths: Tensor, gold: Sequence[Sequence[TokenSpan]]) -> Tensor:
        """Return (CRFs, batch)."""
        entities = [
            (row, self.kinds[span.type], span.first, span.stop, span.score)
            for row, spans in enumerate(gold)
            for span in spans
        ]
        return self.crf.losses(self.emissions(states), lengths, entities)

    def _decode(self, states: Tensor, lengths: Tensor, threshold: float = 0.0) -> list[list[TokenSpan]]:
        return self._by_row(*self.crf.decode(self.emissions(states), lengths, threshold), len(lengths))

    def emissions(self, states: Tensor) -> Tensor:
        return self.output(states).unflatten(-1, (self.crf.chains, self.crf.tags))


class TypesBranch(CrfBranch):
    """A CRF for each type."""

    def _new_crf(self, config: TaggerConfig) -> CrfBank:
        return CrfBank(len(self.types), config.bioes)

    def entity_loss(self, states: Tensor, lengths: Tensor, targets: Targets) -> Tensor:
        gold, coverages, unlearned = targets
        flat = [
            one_layer_per_type(self._of_known_types(spans), unlearned)
            if coverage.guesses is None
            else self._of_known_types(coverage.guesses)
            for spans, coverage in zip(gold, coverages, strict=True)
        ]
        return (self._losses(states, lengths, flat) * self._is_annotated(coverages)).sum()

    def entities(self, states: Tensor, lengths: Tensor, threshold: float) -> list[list[TokenSpan]]:
        return self._decode(states, lengths, threshold)

    def compatible(self, spans: list[TokenSpan]) -> list[TokenSpan]:
        # Under a CRF, overlapping spans have probabilities that add up to 1 at most, so two cannot be above a half.
        return spans if all(span.score > 0.5 for span in spans) else without_rivals(spans)

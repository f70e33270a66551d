"""Nested entities by a score for every span and type. It errs otherwise than a CRF, and so adds to an ensemble."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from ...embeddings import EmbeddingStack
from ...tokenization import TokenSpan, without_rivals
from .branch import Branch, Targets
from .config import TaggerConfig, TaggerMode
from .tagger import NestedTagger

MAX_SPAN_TOKENS = 32
_SIZE = 192
# Nearly every span is no entity.
_ENTITY_BIAS = -6.0


class SpanTagger(NestedTagger):
    """Finds entities of up to 32 tokens that may nest in any type, their own included."""

    def _new_branches(self, types: list[str], trainable: EmbeddingStack, frozen_size: int) -> list[Branch]:
        self.config = replace(self.config, mode=TaggerMode.SPANS.value)
        return [SpanBranch(types, types, trainable, frozen_size, self.config)]


class SpanBranch(Branch):
    """A span is its first and last states, the mean of all its states, and its length."""

    def _add_output(self, size: int, config: TaggerConfig) -> None:
        self.roles = nn.Linear(size, 3 * _SIZE)
        self.lengths = nn.Parameter(torch.zeros(MAX_SPAN_TOKENS, _SIZE))
        self.output = nn.Linear(_SIZE, len(self.types))
        nn.init.constant_(self.output.bias, _ENTITY_BIAS)

    def divide_scores(self, temperature: float) -> None:
        for weight in self.output.parameters():
            weight.data /= temperature

    def entity_loss(self, states: Tensor, lengths: Tensor, targets: Targets) -> Tensor:
        gold, coverages, unlearned = targets
        logits, is_span = self._logits(states, lengths)
        places = [
            (span.first, row, span.stop - span.first - 1, self.kinds[span.type])
            for row, spans in enumerate(gold)
            for span in self._of_known_types(spans)
        ]
        short = [(first, row, width, kind) for first, row, width, kind in places if width < MAX_SPAN_TOKENS]
        unlearned[f"entities left out because they have over {MAX_SPAN_TOKENS} tokens"] += len(places) - len(short)
        is_entity = torch.zeros_like(logits)
        is_entity[lengths.new_tensor(short).view(-1, 4).unbind(1)] = 1
        weights = (is_span & self._is_annotated(coverages).T[:, None]).float()
        return nn.functional.binary_cross_entropy_with_logits(logits, is_entity, weights, reduction="sum")

    def entities(self, states: Tensor, lengths: Tensor, threshold: float) -> list[list[TokenSpan]]:
        logits, is_span = self._logits(states, lengths)
        scores = logits.sigmoid()
        is_kept = is_span & (scores >= (threshold or 0.5))
        first, row, width, kind = is_kept.nonzero(as_tuple=True)
        return self._by_row(torch.stack([row, kind, first, first + width + 1], 1), scores[is_kept], len(lengths))

    def compatible(self, spans: list[TokenSpan]) -> list[TokenSpan]:
        return without_rivals(spans)

    def _logits(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Return (first token, batch, further tokens, types), and whether each such span lies within its sequence."""
        widths = torch.arange(min(len(states), MAX_SPAN_TOKENS), device=states.device)
        as_first, as_last, as_inner = self.roles(states).float().chunk(3, dim=-1)

        def ahead(vectors: Tensor) -> Tensor:
            return nn.functional.pad(vectors, (0, 0, 0, 0, 0, len(widths) - 1)).unfold(0, len(widths), 1).mT

        sums = as_inner.cumsum(0)
        means = (ahead(sums) - (sums - as_inner)[:, :, None]) / (widths + 1)[:, None]
        spans = as_first[:, :, None] + ahead(as_last) + means + self.lengths[: len(widths)]
        lasts = torch.arange(len(states), device=states.device)[:, None, None] + widths
        return self.output(nn.functional.gelu(spans)).float(), (lasts < lengths[:, None])[..., None]

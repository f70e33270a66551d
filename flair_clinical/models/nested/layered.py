"""Nested entities from the inside out (Ju, Miwa and Ananiadou, NAACL 2018), the baseline of Báez et al."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

import torch
from torch import Tensor, nn

from ...embeddings import EmbeddingStack
from ...layers import CrfBank, merged_states
from ...runtime.errors import InputError
from ...tokenization import TokenSpan, inside_out_levels
from .branch import Branch, CrfBranch, Targets
from .config import TaggerConfig, TaggerMode
from .tagger import NestedTagger

_MAX_LEVELS = 12


class LayeredTagger(NestedTagger):
    """Finds entities that may nest in any type, their own included, but that never cross."""

    def _new_branches(self, types: list[str], trainable: EmbeddingStack, frozen_size: int) -> list[Branch]:
        if not self.config.layers:
            raise InputError("the layered tagger runs its BiLSTM at each level, so layers must be at least 1")
        self.config = replace(self.config, mode=TaggerMode.LAYERED.value)
        return [LayeredBranch(types, types, trainable, frozen_size, self.config)]


class LayeredBranch(CrfBranch):
    """One flat BiLSTM-CRF over all types, run again with each entity merged into one step until it finds none."""

    def _entry(self, input_size: int, config: TaggerConfig) -> tuple[nn.Module, int]:
        # The levels share their weights, so the first must be given vectors as wide as the states.
        return nn.Linear(input_size, 2 * config.hidden_size), 2 * config.hidden_size

    def _new_crf(self, config: TaggerConfig) -> CrfBank:
        return CrfBank(1, config.bioes, types_per_chain=len(self.types))

    def entity_loss(self, states: Tensor, lengths: Tensor, targets: Targets) -> Tensor:
        """Merges follow the gold entities, and every sentence ends with a level that has none."""
        gold, coverages, unlearned = targets
        levels = [[*inside_out_levels(spans, unlearned), []] for spans in gold]
        weights = self._is_annotated(coverages).all(0)
        unlearned["sentences left out because only some types were annotated"] += len(weights) - int(weights.sum())
        level, losses = _Level(states, lengths), []
        for depth in count():
            spans = {row: levels[row][depth] for row in level.edges}
            step_spans = [level.in_steps(row, spans[row]) for row in spans]
            losses.append((self._losses(level.states, level.lengths, step_spans)[0] * weights[list(spans)]).sum())
            if not level.move_up(spans, self.encoder):
                break
        return torch.stack(losses).sum()

    def entities(self, states: Tensor, lengths: Tensor, threshold: float) -> list[list[TokenSpan]]:
        """An entity's score is its probability at its level, given the levels below."""
        level = _Level(states, lengths)
        found: list[dict[object, TokenSpan]] = [{} for _ in level.edges]
        for _ in range(_MAX_LEVELS):
            new = {}
            for (row, edges), spans in zip(level.edges.items(), self._decode(level.states, level.lengths), strict=True):
                in_tokens = (span._replace(first=edges[span.first], stop=edges[span.stop]) for span in spans)
                new[row] = [span for span in in_tokens if span.place not in found[row]]
                found[row] |= {span.place: span for span in new[row]}
            if not level.move_up(new, self.encoder):
                break
        return [[span for span in by_place.values() if span.score >= threshold] for by_place in found]


class _Level:
    """One level of nesting: the states of the batch's rows that are still being decoded.

    A step is a token, or an entity of a lower level merged into one. `edges` has each row's step boundaries, in tokens.
    """

    def __init__(self, states: Tensor, lengths: Tensor) -> None:
        self.states, self.lengths = states, lengths
        self.edges = {row: list(range(length + 1)) for row, length in enumerate(lengths.tolist())}

    def in_steps(self, row: int, spans: Iterable[TokenSpan]) -> list[TokenSpan]:
        step = self.edges[row].index
        return [span._replace(first=step(span.first), stop=step(span.stop)) for span in spans]

    def move_up(self, spans: Mapping[int, Sequence[TokenSpan]], encoder: nn.Module) -> bool:
        """Merge each entity's steps into their mean and drop the rows without an entity. Return whether any is left."""
        edges, stretches = {}, {}
        for index, (row, row_edges) in enumerate(self.edges.items()):
            if spans[row]:
                inside = {token for span in spans[row] for token in range(span.first + 1, span.stop)}
                kept = [step for step, edge in enumerate(row_edges) if edge not in inside]
                edges[row], stretches[index] = [row_edges[step] for step in kept], list(pairwise(kept))
        self.edges = edges
        if edges:
            merged, self.lengths = merged_states(self.states, stretches)
            self.states = encoder(merged, self.lengths)
        return bool(edges)

"""CLINER's design, mention by mention: an answer is read within its window, and windows then speak to each other."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...layers import LabelAttention, PairAttention, Pairs
from ...layers.precision import in_float32
from . import links
from .batch import DialogBatch
from .config import DialogConfig
from .deciding_turns import DecidingTurnPointer
from .mention_head import MentionHead
from .spans import Spans

_LAYERS_IN_WINDOW = 2
# Item vectors start small, and would take long to single out a word.
_QUERY_SCALE = 10.0


class _Attended(NamedTuple):
    """Pairs of mentions and tokens or windows, and their weights (pairs,)."""

    pairs: Pairs
    weights: Tensor

    def of(self, mention: int, size: int) -> Tensor:
        """One mention's weights over all `size` tokens or windows."""
        is_own = self.pairs.queries == mention
        return self.weights.new_zeros(size).index_add(0, self.pairs.keys[is_own], self.weights[is_own])


class _Reading(NamedTuple):
    """The mentions' vectors (mentions, hidden) after each step, and the token states that the last step read."""

    steps: list[Tensor]
    states: Tensor
    in_window: _Attended
    following: _Attended | None


class WindowHead(MentionHead):
    """Only the memory (eq. 2-5) and the attention over following windows (eq. 6-12) reach outside a window."""

    def __init__(self, items: Sequence[str], config: DialogConfig) -> None:
        super().__init__(items, config)
        size, dropout = config.hidden_size, config.dropout / 2
        self.in_window = nn.ModuleList(
            PairAttention(size, links.WINDOW_RELATIONS, dropout) for _ in range(_LAYERS_IN_WINDOW)
        )
        self.note = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, size))
        self.memory = PairAttention(size, links.MEMORY_RELATIONS, dropout) if config.memory else None
        self.window_attention = None
        if config.following_windows:
            self.label_queries = nn.Linear(size, size)
            self.label_attention = LabelAttention()
            self.window_attention = PairAttention(size, links.FOLLOWING_RELATIONS, dropout)
        self.turn_pointer = DecidingTurnPointer(size)

    def _mention_vectors(self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor) -> list[Tensor]:
        steps = self._read(batch, states, spans, items).steps
        return [steps[_LAYERS_IN_WINDOW - 1], steps[-1]]

    def _attention(
        self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor, shown: list[int]
    ) -> tuple[Tensor, Tensor]:
        """A mention's own window gets the share that the following ones leave."""
        reading = self._read(batch, states, spans, items)
        tokens = torch.stack([reading.in_window.of(mention, len(states)) for mention in shown])
        windows = tokens.new_zeros(len(shown), len(batch.dialogs[0].windows))
        mention_windows = batch.windows[spans.firsts[shown], None]
        if reading.following:
            windows = torch.stack([reading.following.of(mention, windows.shape[1]) for mention in shown])
            labels, every_window = torch.cartesian_prod(items[shown], batch.windows.unique()).T.contiguous()
            _, by_label = self._summaries(batch, reading.states, every_window, labels)
            tokens = torch.where(batch.windows > mention_windows, by_label.view(tokens.shape), tokens)
        return tokens, windows.scatter(1, mention_windows, 1 - windows.sum(1, keepdim=True))

    def _read(self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor) -> _Reading:
        owners, tokens = spans.tokens()
        steps = [self._first_vectors(states, spans, items)]

        def noted() -> Tensor:
            # A question's tokens carry the answer that was read, so that is what another mention finds there.
            return states.index_add(0, tokens, self.note(steps[-1]).index_select(0, owners).float())

        words = links.words_in_window(batch, spans, items)
        for depth, layer in enumerate(self.in_window):
            vectors, weights = layer(steps[-1], noted() if depth else states, words)
            steps.append(vectors)
        in_window, following, answered = _Attended(words, weights), None, noted()
        if self.memory is not None:
            steps.append(self.memory(steps[-1], answered, links.occurrences_elsewhere(batch, spans, items))[0])
        if self.window_attention is not None:
            later = links.following_windows(batch, spans)
            # Mentions of one item share a window's summary.
            wanted, rows = (later.keys * len(self.items) + items[later.queries]).unique(return_inverse=True)
            summaries, _ = self._summaries(batch, answered, wanted // len(self.items), wanted % len(self.items))
            vectors, weights = self.window_attention(steps[-1], summaries, later._replace(keys=rows))
            steps.append(vectors)
            following = _Attended(later, weights)
        return _Reading(steps[1:], answered, in_window, following)

    def _summaries(self, batch: DialogBatch, states: Tensor, windows: Tensor, items: Tensor) -> tuple[Tensor, Tensor]:
        """What label attention gives for pairs (pairs,) of a window and an item."""
        labels, rows = items.unique(return_inverse=True)
        starts, stops = (torch.searchsorted(batch.batch_windows, windows, right=right) for right in (False, True))
        with in_float32(states):
            queries = self.label_queries(_QUERY_SCALE * self.item_vectors(labels))
            return self.label_attention.of_pairs(states, queries, starts, stops, rows)

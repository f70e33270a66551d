"""States from one attention over all of a dialog's words, and then over its mentions. It knows no deciding turn."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ...layers import RelativeAttention
from .batch import DialogBatch
from .config import DialogConfig
from .mention_head import MentionHead
from .spans import Spans

# Turns further apart than this all count as this far.
_MAX_TURN_DISTANCE = 8
_BLOCK_TOKENS = 1536
_DISTANCES = torch.arange(-_MAX_TURN_DISTANCE, _MAX_TURN_DISTANCE + 1).abs().float()
_INITIAL_DISTANCE_BIASES = -0.5 * (_DISTANCES + 4 * (_DISTANCES == _MAX_TURN_DISTANCE))


class WholeDialogHead(MentionHead):
    def __init__(self, items: Sequence[str], config: DialogConfig) -> None:
        super().__init__(items, config)
        size = config.hidden_size
        self.read_words = RelativeAttention(size, _INITIAL_DISTANCE_BIASES.repeat(4), dropout=config.dropout / 2)
        mention_biases = torch.cat([_INITIAL_DISTANCE_BIASES, _INITIAL_DISTANCE_BIASES / 4 + 2])
        self.read_mentions = nn.ModuleList(
            RelativeAttention(size, mention_biases, dropout=config.dropout / 2) for _ in range(2)
        )

    def _mention_vectors(self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor) -> list[Tensor]:
        return self._read(batch, states, spans, items)[0]

    def _attention(
        self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor, shown: list[int]
    ) -> tuple[Tensor, Tensor]:
        # Attention on words does not depend on the other mentions.
        _, blocks = self._read(
            batch, states, Spans(spans.firsts[shown], spans.stops[shown], [len(shown)]), items[shown]
        )
        tokens = torch.cat([pad(weights, (first, len(states) - first - weights.shape[1])) for first, weights in blocks])
        windows = tokens.new_zeros(len(shown), len(batch.dialogs[0].windows))
        return tokens, windows.index_add(1, batch.windows, tokens)

    def _read(
        self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor
    ) -> tuple[list[Tensor], list[tuple[int, Tensor]]]:
        """Mention vectors (mentions, size) after each step, and each block's first token and attention on tokens."""
        mention_turns, mention_windows = batch.turns[spans.firsts], batch.windows[spans.firsts]
        to_words, to_mentions = [], []
        for block_mentions, near_words, near_mentions in _blocks(batch, spans):
            turns = mention_turns[block_mentions]
            same_window = mention_windows[block_mentions, None] == batch.windows[near_words]
            kind = 2 * same_window + batch.is_doctor[near_words]
            to_words.append((near_words.start, _turn_distance(turns, batch.turns[near_words]) + len(_DISTANCES) * kind))
            same_item = items[block_mentions, None] == items[near_mentions]
            relations = _turn_distance(turns, mention_turns[near_mentions]) + len(_DISTANCES) * same_item
            to_mentions.append((near_mentions.start, relations))
        vectors, weights = self.read_words(self._first_vectors(states, spans, items), states, to_words)
        steps = [vectors]
        for layer in self.read_mentions:
            steps.append(layer(steps[-1], steps[-1], to_mentions)[0])
        return steps, [(first, block) for (first, _), block in zip(to_words, weights, strict=True)]


def _blocks(batch: DialogBatch, spans: Spans) -> Iterator[tuple[slice, slice, slice]]:
    """Cut dialogs into blocks, and yield each block's mentions with the tokens and the mentions that they attend to.

    Those are the ones in the block and its two neighbours, which for an ordinary dialog is all of it. For a very long
    dialog this keeps the cost linear, and keeps far tokens from outweighing near ones.
    """
    firsts = spans.firsts.tolist()

    def mentions_in(start: int, stop: int) -> slice:
        return slice(bisect_left(firsts, start), bisect_left(firsts, stop))

    for first, size in zip(batch.firsts, batch.sizes, strict=True):
        for start in range(first, first + size, _BLOCK_TOKENS):
            block_mentions = mentions_in(start, min(start + _BLOCK_TOKENS, first + size))
            near = max(start - _BLOCK_TOKENS, first), min(start + 2 * _BLOCK_TOKENS, first + size)
            if block_mentions.start < block_mentions.stop:
                yield block_mentions, slice(*near), mentions_in(*near)


def _turn_distance(query_turns: Tensor, key_turns: Tensor) -> Tensor:
    """Map (queries,) and (keys,) to (queries, keys): the signed distance in turns, as an index into `_DISTANCES`."""
    return (key_turns - query_turns[:, None]).clamp(-_MAX_TURN_DISTANCE, _MAX_TURN_DISTANCE) + _MAX_TURN_DISTANCE

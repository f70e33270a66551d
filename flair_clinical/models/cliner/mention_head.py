"""Our predictor: spans first, then an item for each, then a state from the whole dialog's words and mentions."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from ...layers import IMPOSSIBLE, CrfBank, LengthGroups, RelativeAttention
from ...records.conversation import STATES
from ...tokenization import Mention
from .batch import DialogBatch, Found
from .config import DialogConfig
from .encoder import WindowEncoder

# Turns further apart than this all count as this far.
_MAX_TURN_DISTANCE = 8
_BLOCK_TOKENS = 1536
_DISTANCES = torch.arange(-_MAX_TURN_DISTANCE, _MAX_TURN_DISTANCE + 1).abs().float()
_INITIAL_DISTANCE_BIASES = -0.5 * (_DISTANCES + 4 * (_DISTANCES == _MAX_TURN_DISTANCE))


class _Spans(NamedTuple):
    """Ranges (mentions,) of a batch's tokens, in order, and how many of them each dialog has."""

    firsts: Tensor
    stops: Tensor
    counts: list[int]


class MentionHead(nn.Module):
    def __init__(self, items: Sequence[str], config: DialogConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.items = list(items)
        self.threshold = config.threshold
        # Tags are learned token by token, which is as accurate here and much faster; the CRF only keeps them valid.
        self.crf = CrfBank(chains=1).requires_grad_(False)
        self.tags = nn.Linear(size, self.crf.tags)
        self.item = nn.Linear(3 * size, len(items))
        self.mention = nn.Sequential(nn.Linear(3 * size, size), nn.GELU(), nn.Dropout(config.dropout))
        self.item_vectors = nn.Embedding(len(items), size)
        nn.init.normal_(self.item_vectors.weight, std=0.1)
        self.read_words = RelativeAttention(size, _INITIAL_DISTANCE_BIASES.repeat(4), dropout=config.dropout / 2)
        mention_biases = torch.cat([_INITIAL_DISTANCE_BIASES, _INITIAL_DISTANCE_BIASES / 4 + 2])
        self.read_mentions = nn.ModuleList(
            RelativeAttention(size, mention_biases, dropout=config.dropout / 2) for _ in range(2)
        )
        self.state = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, len(STATES)))

    def loss(self, batch: DialogBatch, encoder: WindowEncoder) -> Tensor:
        """A mention counts as much as its score, which is 1 unless it is a teacher's guess."""
        states, by_dialog = encoder(batch), [dialog.mentions for dialog in batch.dialogs]
        edges = (
            (0, 0, shift + mention.first, shift + mention.stop, mention.score)
            for shift, mentions in zip(batch.firsts, by_dialog, strict=True)
            for mention in mentions
        )
        tags = self.crf.shares_of(edges, len(states), 1)
        loss = cross_entropy(self.tags(states), tags.flatten(1).to(states.device), reduction="sum")
        likely = list(map(_likely_spans, by_dialog))
        if not any(likely):
            return loss
        spans = _spans_of(batch, [[candidates[0] for candidates in by_span] for by_span in likely])
        items, gold_states = self._targets([candidates for by_span in likely for candidates in by_span], states.device)
        features = _features(states, spans)
        loss = loss + cross_entropy(self.item(features), items, reduction="sum")
        # The state is predicted after every attention layer, so that each layer gets a loss of its own.
        steps, _ = self._read(batch, states, spans, features, items.argmax(1))
        return loss + sum(cross_entropy(self.state(step), gold_states, reduction="sum") for step in steps) / 2

    def decode(self, batches: Iterable[DialogBatch], encoder: WindowEncoder) -> Iterator[Found]:
        for batch in batches:
            for by_span in self.candidates(batch, encoder):
                best = (max(candidates, key=attrgetter("score")) for candidates in by_span)
                yield Found([mention for mention in best if mention.score >= self.threshold], [])

    def candidates(self, batch: DialogBatch, encoder: WindowEncoder) -> Iterator[list[list[Mention]]]:
        """Yield, for each dialog, a list for each span found in it: the span's mention in every state, with scores."""
        states = encoder(batch)
        spans, span_scores = self._find_spans(batch, states)
        features = _features(states, spans)
        item_scores, items = self.item(features).softmax(-1).max(-1)
        state_scores = self.state(self._read(batch, states, spans, features, items)[0][-1]).softmax(-1)
        scores = ((span_scores * item_scores)[:, None] * state_scores).tolist()
        rows = zip(torch.stack([spans.firsts, spans.stops, items], 1).tolist(), scores, strict=True)
        for shift, count in zip(batch.firsts, spans.counts, strict=True):
            yield [
                [
                    Mention(first - shift, stop - shift, self.items[item], *state)
                    for state in zip(STATES, scores_by_state, strict=True)
                ]
                for (first, stop, item), scores_by_state in islice(rows, count)
            ]

    def attention(
        self, batch: DialogBatch, encoder: WindowEncoder, mentions: Sequence[Mention]
    ) -> tuple[Tensor, Tensor]:
        """For a batch of one dialog, return the attention weights (mentions, tokens) and (mentions, windows)."""
        states, spans = encoder(batch), _spans_of(batch, [mentions])
        items = spans.firsts.new_tensor([self.items.index(mention.item) for mention in mentions])
        _, blocks = self._read(batch, states, spans, _features(states, spans), items)
        tokens = torch.cat([pad(weights, (first, len(states) - first - weights.shape[1])) for first, weights in blocks])
        return tokens, tokens.new_zeros(len(mentions), len(batch.dialogs[0].windows)).index_add(
            1, batch.windows, tokens
        )

    def _targets(self, by_span: Sequence[Sequence[Mention]], device: torch.device) -> tuple[Tensor, Tensor]:
        """Return each span's target probabilities, as (spans, items) and (spans, states)."""
        items, states = (np.zeros((len(by_span), len(names)), dtype=np.float32) for names in (self.items, STATES))
        for row, candidates in enumerate(by_span):
            for mention in candidates:
                items[row, self.items.index(mention.item)] += mention.score
                states[row, STATES.index(mention.state)] += mention.score
        return torch.from_numpy(items).to(device), torch.from_numpy(states).to(device)

    def _find_spans(self, batch: DialogBatch, states: Tensor) -> tuple[_Spans, Tensor]:
        emissions = self.tags(states).log_softmax(-1)
        # No mention includes a speaker's mark, so none runs from one turn into the next.
        emissions[:, 1:].masked_fill_(batch.is_mark[:, None], IMPOSSIBLE)
        parts, scores = [], []
        for group in LengthGroups(batch.turn_part_lengths, states.device, spread=3):
            entities, probabilities = self.crf.decode(group.pad(emissions)[:, :, None], group.lengths)
            sequence, _, first_and_stop = entities.split([1, 1, 2], dim=1)
            parts.append(group.rows[0, sequence] + first_and_stop)
            scores.append(probabilities)
        firsts, stops = torch.cat(parts).unbind(1)
        order = firsts.argsort()
        firsts, stops = firsts[order], stops[order]
        counts = torch.searchsorted(firsts, firsts.new_tensor([*batch.firsts, len(states)])).diff().tolist()
        return _Spans(firsts, stops, counts), torch.cat(scores)[order]

    def _read(
        self, batch: DialogBatch, states: Tensor, spans: _Spans, features: Tensor, items: Tensor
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
        vectors, weights = self.read_words(self.mention(features) + self.item_vectors(items), states, to_words)
        steps = [vectors]
        for layer in self.read_mentions:
            steps.append(layer(steps[-1], steps[-1], to_mentions)[0])
        return steps, [(first, block) for (first, _), block in zip(to_words, weights, strict=True)]


def _blocks(batch: DialogBatch, spans: _Spans) -> Iterator[tuple[slice, slice, slice]]:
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


def _likely_spans(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Group mentions by span, and keep the spans whose scores add up to over a half. Such spans cannot overlap."""
    by_span = (list(candidates) for _, candidates in groupby(sorted(mentions), key=attrgetter("first", "stop")))
    return [candidates for candidates in by_span if sum(mention.score for mention in candidates) > 0.5]


def _spans_of(batch: DialogBatch, by_dialog: Sequence[Sequence[Mention]]) -> _Spans:
    edges = [
        (shift + m.first, shift + m.stop)
        for shift, mentions in zip(batch.firsts, by_dialog, strict=True)
        for m in mentions
    ]
    firsts, stops = batch.turns.new_tensor(edges).view(-1, 2).unbind(1)
    return _Spans(firsts, stops, list(map(len, by_dialog)))


def _features(states: Tensor, spans: _Spans) -> Tensor:
    """Return (mentions, 3 * hidden): the states of a span's first, middle and last tokens."""
    rows = torch.stack([spans.firsts, (spans.firsts + spans.stops) // 2, spans.stops - 1], dim=1)
    return nn.functional.embedding(rows, states).flatten(1)


def _turn_distance(query_turns: Tensor, key_turns: Tensor) -> Tensor:
    """Map (queries,) and (keys,) to (queries, keys): the signed distance in turns, as an index into `_DISTANCES`."""
    return (key_turns - query_turns[:, None]).clamp(-_MAX_TURN_DISTANCE, _MAX_TURN_DISTANCE) + _MAX_TURN_DISTANCE

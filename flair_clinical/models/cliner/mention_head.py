"""Our predictor: spans first, then an item for each, then a state from the whole dialog's words and mentions."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter, itemgetter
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
_REACH = 8
_STRETCH = 1536
_DISTANCES = torch.arange(-_REACH, _REACH + 1).abs().float()
_NEARER_FIRST = -0.5 * (_DISTANCES + 4 * (_DISTANCES == _REACH))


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
        self.read_words = RelativeAttention(size, _NEARER_FIRST.repeat(4), dropout=config.dropout / 2)
        same_item_first = torch.cat([_NEARER_FIRST, _NEARER_FIRST / 4 + 2])
        self.read_mentions = nn.ModuleList(
            RelativeAttention(size, same_item_first, dropout=config.dropout / 2) for _ in range(2)
        )
        self.state = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, len(STATES)))

    def loss(self, batch: DialogBatch, encoder: WindowEncoder) -> Tensor:
        """A mention counts as much as its score, which is 1 unless it is a teacher's guess."""
        states, by_dialog = encoder(batch), [dialog.mentions for dialog in batch.dialogs]
        edges = (
            (0, 0, shift + mention.first, shift + mention.stop, mention.score)
            for shift, own in zip(batch.firsts, by_dialog, strict=True)
            for mention in own
        )
        tags = self.crf.shares_of(edges, len(states), 1)
        loss = cross_entropy(self.tags(states), tags.flatten(1).to(states.device), reduction="sum")
        likely = list(map(_likely_spans, by_dialog))
        if not any(likely):
            return loss
        spans = _spans_of(batch, [[readings[0] for readings in own] for own in likely])
        items, gold_states = self._targets([readings for own in likely for readings in own], states.device)
        features = _features(states, spans)
        loss = loss + cross_entropy(self.item(features), items, reduction="sum")
        # Asking for the state after every step makes each step learn to read it.
        steps, _ = self._read(batch, states, spans, features, items.argmax(1))
        return loss + sum(cross_entropy(self.state(step), gold_states, reduction="sum") for step in steps) / 2

    def decode(self, batches: Iterable[DialogBatch], encoder: WindowEncoder) -> Iterator[Found]:
        for batch in batches:
            for own in self.readings(batch, encoder):
                best = (max(readings, key=attrgetter("score")) for readings in own)
                yield Found([mention for mention in best if mention.score >= self.threshold], [])

    def readings(self, batch: DialogBatch, encoder: WindowEncoder) -> Iterator[list[list[Mention]]]:
        """For each dialog and each span found in it, a mention in each state."""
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
                    for state in zip(STATES, own, strict=True)
                ]
                for (first, stop, item), own in islice(rows, count)
            ]

    def attention(self, batch: DialogBatch, encoder: WindowEncoder, asked: Sequence[Mention]) -> tuple[Tensor, Tensor]:
        """For a batch of one dialog, the weights (asked, tokens) and (asked, windows) behind some of its findings."""
        states, spans = encoder(batch), _spans_of(batch, [asked])
        items = spans.firsts.new_tensor([self.items.index(mention.item) for mention in asked])
        _, blocks = self._read(batch, states, spans, _features(states, spans), items)
        tokens = torch.cat([pad(own, (first, len(states) - first - own.shape[1])) for first, own in blocks])
        return tokens, tokens.new_zeros(len(asked), len(batch.dialogs[0].windows)).index_add(1, batch.windows, tokens)

    def _targets(self, by_span: Sequence[Sequence[Mention]], device: torch.device) -> tuple[Tensor, Tensor]:
        """Each span's shares of (spans, items) and of (spans, states)."""
        items, states = (np.zeros((len(by_span), len(names)), dtype=np.float32) for names in (self.items, STATES))
        for row, readings in enumerate(by_span):
            for mention in readings:
                items[row, self.items.index(mention.item)] += mention.score
                states[row, STATES.index(mention.state)] += mention.score
        return torch.from_numpy(items).to(device), torch.from_numpy(states).to(device)

    def _find_spans(self, batch: DialogBatch, states: Tensor) -> tuple[_Spans, Tensor]:
        emissions = self.tags(states).log_softmax(-1)
        # No mention includes a speaker's mark, so none runs from one turn into the next.
        emissions[:, 1:].masked_fill_(batch.is_mark[:, None], IMPOSSIBLE)
        parts, scores = [], []
        for group in LengthGroups(batch.piece_lengths, states.device, spread=3):
            entities, probabilities = self.crf.decode(group.pad(emissions)[:, :, None], group.lengths)
            parts.append(group.rows[0, entities[:, 0], None] + entities[:, 2:])
            scores.append(probabilities)
        edges = torch.cat(parts)
        order = edges[:, 0].argsort()
        firsts, stops = edges[order].T.contiguous()
        counts = torch.searchsorted(firsts, firsts.new_tensor([*batch.firsts, len(states)])).diff().tolist()
        return _Spans(firsts, stops, counts), torch.cat(scores)[order]

    def _read(
        self, batch: DialogBatch, states: Tensor, spans: _Spans, features: Tensor, items: Tensor
    ) -> tuple[list[Tensor], list[tuple[int, Tensor]]]:
        """Mention vectors (mentions, size) after each step, and each block's first token and attention on tokens."""
        tokens = torch.stack([batch.turns, batch.windows, batch.is_doctor], dim=1)
        mentions = tokens[spans.firsts]
        to_words, to_mentions = [], []
        for own, near_words, near_mentions in _blocks(batch, spans):
            asking, words = mentions[own], tokens[near_words]
            kind = 2 * (asking[:, 1, None] == words[:, 1]) + words[:, 2]
            to_words.append((near_words.start, _distance(asking, words) + len(_DISTANCES) * kind))
            same_item = items[own, None] == items[near_mentions]
            relations = _distance(asking, mentions[near_mentions]) + len(_DISTANCES) * same_item
            to_mentions.append((near_mentions.start, relations))
        vectors, weights = self.read_words(self.mention(features) + self.item_vectors(items), states, to_words)
        steps = [vectors]
        for layer in self.read_mentions:
            steps.append(layer(steps[-1], steps[-1], to_mentions)[0])
        return steps, [(first, block) for (first, _), block in zip(to_words, weights, strict=True)]


def _blocks(batch: DialogBatch, spans: _Spans) -> Iterator[tuple[slice, slice, slice]]:
    """Yield the mentions of each stretch of a dialog, and the tokens and mentions of it and its neighbours.

    An ordinary dialog is read whole. A very long one costs no more than its length, and its far parts cannot drown
    the near ones.
    """
    firsts = spans.firsts.tolist()

    def mentions_in(start: int, stop: int) -> slice:
        return slice(bisect_left(firsts, start), bisect_left(firsts, stop))

    for first, size in zip(batch.firsts, batch.sizes, strict=True):
        for start in range(first, first + size, _STRETCH):
            own = mentions_in(start, min(start + _STRETCH, first + size))
            near = max(start - _STRETCH, first), min(start + 2 * _STRETCH, first + size)
            if own.start < own.stop:
                yield own, slice(*near), mentions_in(*near)


def _likely_spans(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """The readings of each span that is more likely than not; such spans cannot overlap."""
    by_span = (list(readings) for _, readings in groupby(sorted(mentions), key=itemgetter(0, 1)))
    return [readings for readings in by_span if sum(mention.score for mention in readings) > 0.5]


def _spans_of(batch: DialogBatch, by_dialog: Sequence[Sequence[Mention]]) -> _Spans:
    edges = [(shift + m.first, shift + m.stop) for shift, own in zip(batch.firsts, by_dialog, strict=True) for m in own]
    firsts, stops = batch.turns.new_tensor(edges).view(-1, 2).unbind(1)
    return _Spans(firsts, stops, list(map(len, by_dialog)))


def _features(states: Tensor, spans: _Spans) -> Tensor:
    """Return (mentions, 3 * hidden): the states of a span's first, middle and last tokens."""
    rows = torch.stack([spans.firsts, (spans.firsts + spans.stops) // 2, spans.stops - 1], dim=1)
    return nn.functional.embedding(rows, states).flatten(1)


def _distance(queries: Tensor, keys: Tensor) -> Tensor:
    return (keys[:, 0] - queries[:, 0, None]).clamp(-_REACH, _REACH) + _REACH

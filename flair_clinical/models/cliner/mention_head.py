"""Our predictor: spans first, then an item for each, and then a state, which a subclass reads from the dialog."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from operator import attrgetter

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...layers import IMPOSSIBLE, CrfBank, LengthGroups
from ...records.conversation import STATES
from ...tokenization import Mention
from .batch import DialogBatch, Found
from .config import DialogConfig
from .deciding_turns import DecidingTurnPointer
from .encoder import WindowEncoder
from .spans import Spans


class MentionHead(nn.Module, ABC):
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
        self.state = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, len(STATES)))
        self.turn_pointer: DecidingTurnPointer | None = None

    @abstractmethod
    def _mention_vectors(self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor) -> list[Tensor]:
        """Vectors (mentions, hidden) from which the state is learned. The last ones predict it."""

    @abstractmethod
    def _attention(
        self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor, shown: list[int]
    ) -> tuple[Tensor, Tensor]:
        """What `attention` returns, for the spans with the numbers in `shown`."""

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
        spans = Spans.of(batch, [[candidates[0] for candidates in by_span] for by_span in likely])
        by_span = list(chain.from_iterable(likely))
        item_shares, gold_states = self._targets(by_span, states.device)
        loss = loss + cross_entropy(self.item(spans.features(states)), item_shares, reduction="sum")
        items = item_shares.argmax(1)
        steps = self._mention_vectors(batch, states, spans, items)
        loss = loss + sum(cross_entropy(self.state(step), gold_states, reduction="sum") for step in steps[:-1]) / 2
        if self.turn_pointer is not None:
            likeliest = [max(candidates, key=attrgetter("score")) for candidates in by_span]
            loss = loss + self.turn_pointer.loss(batch, states, spans, items, steps[-1], likeliest) / 2
        return loss + cross_entropy(self.state(steps[-1]), gold_states, reduction="sum")

    def decode(self, batches: Iterable[DialogBatch], encoder: WindowEncoder) -> Iterator[Found]:
        for batch in batches:
            for by_span in self.candidates(batch, encoder):
                best = (max(candidates, key=attrgetter("score")) for candidates in by_span)
                yield Found([mention for mention in best if mention.score >= self.threshold], [])

    def candidates(self, batch: DialogBatch, encoder: WindowEncoder) -> Iterator[list[list[Mention]]]:
        """Yield, for each dialog, a list for each span found in it: the span's mention in every state, with scores."""
        states = encoder(batch)
        spans, span_scores = self._find_spans(batch, states)
        item_scores, items = self.item(spans.features(states)).softmax(-1).max(-1)
        vectors = self._mention_vectors(batch, states, spans, items)[-1]
        scores = ((span_scores * item_scores)[:, None] * self.state(vectors).softmax(-1)).tolist()
        turns: list[int | None] = [None] * len(scores)
        if self.turn_pointer is not None:
            turns = self.turn_pointer(batch, states, spans, items, vectors).tolist()
        rows = zip(torch.stack([spans.firsts, spans.stops, items], 1).tolist(), scores, turns, strict=True)
        for shift, count in zip(batch.firsts, spans.counts, strict=True):
            yield [
                [
                    Mention(first - shift, stop - shift, self.items[item], state, score, turn)
                    for state, score in zip(STATES, scores_by_state, strict=True)
                ]
                for (first, stop, item), scores_by_state, turn in islice(rows, count)
            ]

    def attention(
        self, batch: DialogBatch, encoder: WindowEncoder, mentions: Sequence[Mention]
    ) -> tuple[Tensor, Tensor]:
        """For a batch of one dialog, return the attention weights (mentions, tokens) and (mentions, windows)."""
        states = encoder(batch)
        spans, _ = self._find_spans(batch, states)
        shown = torch.searchsorted(spans.firsts, spans.firsts.new_tensor([mention.first for mention in mentions]))
        return self._attention(batch, states, spans, self.item(spans.features(states)).argmax(-1), shown.tolist())

    def _first_vectors(self, states: Tensor, spans: Spans, items: Tensor) -> Tensor:
        return self.mention(spans.features(states)) + self.item_vectors(items)

    def _targets(self, by_span: Sequence[Sequence[Mention]], device: torch.device) -> tuple[Tensor, Tensor]:
        """Return each span's target probabilities, as (spans, items) and (spans, states)."""
        items, states = (np.zeros((len(by_span), len(names)), dtype=np.float32) for names in (self.items, STATES))
        for row, candidates in enumerate(by_span):
            for mention in candidates:
                items[row, self.items.index(mention.item)] += mention.score
                states[row, STATES.index(mention.state)] += mention.score
        return torch.from_numpy(items).to(device), torch.from_numpy(states).to(device)

    def _find_spans(self, batch: DialogBatch, states: Tensor) -> tuple[Spans, Tensor]:
        emissions = self.tags(states).log_softmax(-1)
        # No mention includes a speaker's mark, so none runs from one turn into the next.
        emissions[:, 1:].masked_fill_(batch.is_mark[:, None], IMPOSSIBLE)
        # Most turns have no token whose best tag is other than O, and so no span.
        with_span = batch.turn_parts[emissions.argmax(1).nonzero()[:, 0]].unique()
        rows = torch.isin(batch.turn_parts, with_span).nonzero()[:, 0]
        if not len(rows):
            return Spans.of(batch, [[] for _ in batch.dialogs]), emissions.new_zeros(0)
        emissions, parts, scores = emissions[rows], [], []
        for group in LengthGroups([batch.turn_part_lengths[part] for part in with_span.tolist()], states.device, 3):
            entities, probabilities = self.crf.decode(group.pad(emissions)[:, :, None], group.lengths)
            sequence, _, first_and_stop = entities.split([1, 1, 2], dim=1)
            parts.append(rows[group.rows[0, sequence]] + first_and_stop)
            scores.append(probabilities)
        firsts, stops = torch.cat(parts).unbind(1)
        order = firsts.argsort()
        firsts, stops = firsts[order], stops[order]
        counts = torch.searchsorted(firsts, firsts.new_tensor([*batch.firsts, len(states)])).diff().tolist()
        return Spans(firsts, stops, counts), torch.cat(scores)[order]


def _likely_spans(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Group mentions by span, and keep the spans whose scores add up to over a half. Such spans cannot overlap."""
    by_span = (list(candidates) for _, candidates in groupby(sorted(mentions), key=attrgetter("first", "stop")))
    return [candidates for candidates in by_span if sum(mention.score for mention in candidates) > 0.5]

"""The paper's predictor: which labels a window has (eq. 6-13), and then where their mentions lie (eq. 14-15)."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ...layers import FollowingWindowAttention, LabelAttention, SpanPointer, pointed_spans
from ...records.conversation import STATES
from ...tokenization import DialogTokens, Mention
from .batch import DialogBatch, Found
from .config import DialogConfig
from .encoder import WindowEncoder

# Summaries take (windows x labels x hidden) of memory, so prediction goes through the labels in parts.
_LABELS_AT_ONCE = 11 * len(STATES)
_LEAST_LIKELY_LOGIT = -3.0
# A label that a window has: (dialog in the batch, window in the dialog, row of the label vectors).
_WindowLabel = tuple[int, int, int]


class LabelHead(nn.Module):
    def __init__(self, items: Sequence[str], config: DialogConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.labels = list(product(items, STATES))
        self.sampled_labels, self.as_printed = config.sampled_labels, config.as_printed
        self.label_attention = LabelAttention()
        self.window_attention = FollowingWindowAttention() if config.following_windows else None
        # The queries for an item's three states are nearly alike, so one row for all can hardly tell them apart.
        output = nn.Linear(size, 1 if config.as_printed else len(STATES))
        # Nearly every label is absent, and a model that starts by knowing so wastes no steps on it.
        nn.init.constant_(output.bias, -5)
        self.classifier = nn.Sequential(nn.Linear(size * (1 + config.following_windows), size), nn.ReLU(), output)
        self.pointer = SpanPointer(size, config.label_in_pointer) if config.head == "pointer" else None

    def loss(self, batch: DialogBatch, encoder: WindowEncoder) -> Tensor:
        """Eq. 16-18, as binary cross-entropy. The pointer learns from the dialogs that have spans."""
        labels, weights = self._training_labels(batch)
        rows = {label: row for row, label in enumerate(labels)}
        states, vectors = encoder(batch), self.label_vectors(labels, encoder)
        labels_by_window = [gold_labels for dialog in batch.dialogs for gold_labels in dialog.labels]
        logits = self.window_logits(batch, states, vectors).float()
        gold = [window * len(rows) + rows[label] for window, found in enumerate(labels_by_window) for label in found]
        targets = torch.zeros_like(logits.flatten()).index_fill(0, batch.turns.new_tensor(gold), 1).view(logits.shape)
        loss = binary_cross_entropy_with_logits(logits, targets, weights.to(logits.device), reduction="sum")
        window_labels = [
            (number, window, rows[label])
            for number, dialog in enumerate(batch.dialogs)
            for window, gold_labels in enumerate(dialog.labels if dialog.mentions else [])
            for label in sorted(gold_labels)
        ]
        if self.pointer is None or not window_labels:
            return loss
        if not self.as_printed:
            window_labels += _wrongly_found(batch, logits.detach(), targets)
        edges = [
            edge for number, window, row in window_labels for edge in _edges(batch.dialogs[number], window, labels[row])
        ]
        logits = self._pointer_logits(batch, states, vectors, window_labels).float()
        return loss + binary_cross_entropy_with_logits(logits, logits.new_tensor(edges), reduction="sum")

    def decode(self, batches: Iterable[DialogBatch], encoder: WindowEncoder) -> Iterator[Found]:
        vectors = self.label_vectors(self.labels, encoder)
        for batch in batches:
            states = encoder(batch)
            parts = [self.window_logits(batch, states, part) for part in vectors.split(_LABELS_AT_ONCE)]
            probabilities = torch.cat(parts, dim=1).sigmoid()
            is_found = probabilities > 0.5 if self.as_printed else _found_by_item(probabilities)
            places = _window_places(batch)
            window_labels = [(*places[window], row) for window, row in is_found.nonzero().tolist()]
            found = [Found([], [[] for _ in dialog.windows]) for dialog in batch.dialogs]
            for number, window, row in window_labels:
                found[number].labels[window].append(self.labels[row])
            if self.pointer is not None and window_labels:
                edges = iter(self._pointer_logits(batch, states, vectors, window_labels).sigmoid().tolist())
                scores = probabilities[is_found].tolist()
                for (number, window, row), score in zip(window_labels, scores, strict=True):
                    pointed = _pointed_mentions(batch.dialogs[number], window, edges, self.labels[row], score)
                    found[number].mentions.extend(pointed)
            yield from (Found(_without_overlaps(mentions), labels) for mentions, labels in found)

    def attention(
        self, batch: DialogBatch, encoder: WindowEncoder, mentions: Sequence[Mention]
    ) -> tuple[Tensor, Tensor]:
        """For a batch of one dialog, return the attention weights (mentions, tokens) and (mentions, windows)."""
        states, groups = encoder(batch), batch.sequences.groups
        vectors = encoder.labels([(mention.item, mention.state) for mention in mentions])
        parts = [self.label_attention(group.pad(states), group.is_token, vectors) for group in groups]
        tokens = groups.join_tokens([weights.permute(2, 0, 1) for _, weights in parts]).T
        summaries = groups.join_sequences([summary for summary, _ in parts])
        if self.window_attention is None:
            return tokens, tokens.new_zeros(len(mentions), len(summaries))
        windows = batch.windows[[mention.first for mention in mentions]]
        return tokens, self.window_attention.weights(summaries)[torch.arange(len(mentions)), windows]

    def label_vectors(self, labels: Sequence[tuple[str, str]], encoder: WindowEncoder) -> Tensor:
        return encoder.labels(labels)

    def window_logits(self, batch: DialogBatch, states: Tensor, vectors: Tensor) -> Tensor:
        """Return (all windows, labels). The labels must be whole items: each with its three states, in order."""
        groups = batch.sequences.groups
        parts = [self.label_attention(group.pad(states), group.is_token, vectors)[0] for group in groups]
        summaries = groups.join_sequences(parts)
        if self.window_attention is not None:
            by_dialog = summaries.split([len(dialog.windows) for dialog in batch.dialogs])
            summaries = torch.cat([self.window_attention(dialog_summaries) for dialog_summaries in by_dialog])
        logits = self.classifier(summaries)
        if self.as_printed:
            return logits[..., 0]
        return logits.unflatten(1, (-1, len(STATES))).diagonal(dim1=2, dim2=3).flatten(1)

    def _pointer_logits(
        self, batch: DialogBatch, states: Tensor, vectors: Tensor, window_labels: list[_WindowLabel]
    ) -> Tensor:
        assert self.pointer is not None
        pairs = [
            (batch.firsts[number] + token, row)
            for number, window, row in window_labels
            for token in batch.dialogs[number].windows[window]
        ]
        return self.pointer(states, vectors, *torch.tensor(pairs, device=states.device).unbind(1))

    def _training_labels(self, batch: DialogBatch) -> tuple[list[tuple[str, str]], Tensor]:
        """Return the labels to train on, and their weights in the loss.

        With `sampled_labels`, these are every state of the batch's items and of a sample of the other items.
        """
        if self.sampled_labels is None or not self.training:
            return self.labels, torch.ones(len(self.labels))
        items = {item for dialog in batch.dialogs for gold_labels in dialog.labels for item, _ in gold_labels}
        present = [(item, state) for item, state in self.labels if item in items]
        absent = [item for item, _ in self.labels[:: len(STATES)] if item not in items]
        drawn = torch.randperm(len(absent))[: math.ceil(self.sampled_labels / len(STATES))].tolist()
        sample = [(absent[index], state) for index in drawn for state in STATES]
        return present + sample, torch.tensor([1.0] * len(present) + [len(absent) / max(len(drawn), 1)] * len(sample))


def _window_places(batch: DialogBatch) -> list[tuple[int, int]]:
    return [(number, window) for number, dialog in enumerate(batch.dialogs) for window in range(len(dialog.windows))]


def _wrongly_found(batch: DialogBatch, logits: Tensor, targets: Tensor) -> list[_WindowLabel]:
    """Each window's likeliest label of an absent item, if it is at all likely. The pointer must learn to refuse it."""
    has_item = targets.unflatten(1, (-1, len(STATES))).amax(2).repeat_interleave(len(STATES), dim=1)
    highest, rows = logits.masked_fill(has_item > 0, -torch.inf).max(1)
    return [
        (number, window, row)
        for (number, window), logit, row in zip(_window_places(batch), highest.tolist(), rows.tolist(), strict=True)
        if logit > _LEAST_LIKELY_LOGIT and batch.dialogs[number].mentions
    ]


def _found_by_item(probabilities: Tensor) -> Tensor:
    """Map (windows, labels) to a mask. An item whose states pass a half only together gets the likeliest of them."""
    by_item = probabilities.unflatten(1, (-1, len(STATES)))
    is_likeliest = by_item == by_item.amax(2, keepdim=True)
    return ((by_item > 0.5) | is_likeliest & (by_item.sum(2, keepdim=True) > 0.5)).flatten(1)


def _edges(dialog: DialogTokens, window: int, label: tuple[str, str]) -> list[tuple[bool, bool]]:
    """Whether each token of a window starts, and whether it ends, a mention with this label."""
    mentions = [mention for mention in dialog.mentions if (mention.item, mention.state) == label]
    firsts, stops = {mention.first for mention in mentions}, {mention.stop for mention in mentions}
    return [(token in firsts, token + 1 in stops) for token in dialog.windows[window]]


def _pointed_mentions(
    dialog: DialogTokens, window: int, edges: Iterator[list[float]], label: tuple[str, str], score: float
) -> Iterator[Mention]:
    """Take a window's start and end probabilities from `edges`, turn by turn, passing over each speaker's mark."""
    item, state = label
    for part in (part for part in dialog.turn_parts if part.window == window):
        _, *word_edges = islice(edges, part.stop - part.first)
        for first, stop, span_score in pointed_spans(word_edges):
            yield Mention(part.first + 1 + first, part.first + 1 + stop, item, state, score * span_score)


def _without_overlaps(mentions: list[Mention]) -> list[Mention]:
    """Where mentions overlap, as when several labels point at the same words, keep the likeliest."""
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda mention: -mention.score):
        if taken.isdisjoint(range(mention.first, mention.stop)):
            taken.update(range(mention.first, mention.stop))
            kept.append(mention)
    return sorted(kept)

"""The paper's predictor: which labels a window has (eq. 6-13), and then where their mentions lie (eq. 14-15)."""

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
_LABELS_AT_ONCE = 32
# A window of one dialog of a batch, and a row of the label vectors.
_InPlay = tuple[int, int, int]


class LabelHead(nn.Module):
    def __init__(self, items: Sequence[str], config: DialogConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.labels = list(product(items, STATES))
        self.sampled_labels = config.sampled_labels
        self.label_attention = LabelAttention()
        self.window_attention = FollowingWindowAttention() if config.following_windows else None
        output = nn.Linear(size, 1)
        # Nearly every label is absent, and a model that starts by knowing so wastes no steps on it.
        nn.init.constant_(output.bias, -5)
        self.classifier = nn.Sequential(nn.Linear(size * (1 + config.following_windows), size), nn.ReLU(), output)
        self.pointer = SpanPointer(size, config.label_in_pointer) if config.head == "pointer" else None

    def loss(self, batch: DialogBatch, encoder: WindowEncoder) -> Tensor:
        """Eq. 16-18, as binary cross-entropy. The pointer learns from the gold labels of dialogs that have spans."""
        labels, weights = self._training_labels(batch)
        rows = {label: row for row, label in enumerate(labels)}
        states, vectors = encoder(batch), self.label_vectors(labels, encoder)
        present = [own for dialog in batch.dialogs for own in dialog.labels]
        targets = states.new_tensor([[label in own for label in labels] for own in present], dtype=torch.float)
        logits = self.window_logits(batch, states, vectors).float()
        loss = binary_cross_entropy_with_logits(logits, targets, weights.to(logits.device), reduction="sum")
        in_play = [
            (number, window, rows[label])
            for number, dialog in enumerate(batch.dialogs)
            for window, own in enumerate(dialog.labels if dialog.mentions else [])
            for label in sorted(own)
        ]
        if self.pointer is None or not in_play:
            return loss
        edges = [edge for number, window, row in in_play for edge in _edges(batch.dialogs[number], window, labels[row])]
        logits = self._point(batch, states, vectors, in_play).float()
        return loss + binary_cross_entropy_with_logits(logits, logits.new_tensor(edges), reduction="sum")

    def decode(self, batches: Iterable[DialogBatch], encoder: WindowEncoder) -> Iterator[Found]:
        vectors = self.label_vectors(self.labels, encoder)
        for batch in batches:
            states = encoder(batch)
            parts = [self.window_logits(batch, states, part) for part in vectors.split(_LABELS_AT_ONCE)]
            probabilities = torch.cat(parts, dim=1).sigmoid()
            places = [(number, w) for number, dialog in enumerate(batch.dialogs) for w in range(len(dialog.windows))]
            in_play = [(*places[window], row) for window, row in (probabilities > 0.5).nonzero().tolist()]
            found = [Found([], [[] for _ in dialog.windows]) for dialog in batch.dialogs]
            for number, window, row in in_play:
                found[number].labels[window].append(self.labels[row])
            if self.pointer is not None and in_play:
                edges = iter(self._point(batch, states, vectors, in_play).sigmoid().tolist())
                scores = probabilities[probabilities > 0.5].tolist()
                for (number, window, row), score in zip(in_play, scores, strict=True):
                    pointed = _pointed_mentions(batch.dialogs[number], window, edges, self.labels[row], score)
                    found[number].mentions.extend(pointed)
            yield from (Found(_best_apart(mentions), labels) for mentions, labels in found)

    def attention(self, batch: DialogBatch, encoder: WindowEncoder, asked: Sequence[Mention]) -> tuple[Tensor, Tensor]:
        """For a batch of one dialog, the weights (asked, tokens) and (asked, windows) behind some of its findings."""
        states, groups = encoder(batch), batch.passages.groups
        vectors = encoder.labels([(mention.item, mention.state) for mention in asked])
        parts = [self.label_attention(group.pad(states), group.is_token, vectors) for group in groups]
        tokens = groups.join_tokens([weights.permute(2, 0, 1) for _, weights in parts]).T
        summaries = groups.join_sequences([summary for summary, _ in parts])
        if self.window_attention is None:
            return tokens, tokens.new_zeros(len(asked), len(summaries))
        own = batch.windows[[mention.first for mention in asked]]
        return tokens, self.window_attention.weights(summaries)[torch.arange(len(asked)), own]

    def label_vectors(self, labels: Sequence[tuple[str, str]], encoder: WindowEncoder) -> Tensor:
        return encoder.labels(labels)

    def window_logits(self, batch: DialogBatch, states: Tensor, vectors: Tensor) -> Tensor:
        """Return (all windows, labels)."""
        groups = batch.passages.groups
        parts = [self.label_attention(group.pad(states), group.is_token, vectors)[0] for group in groups]
        summaries = groups.join_sequences(parts)
        if self.window_attention is not None:
            by_dialog = summaries.split([len(dialog.windows) for dialog in batch.dialogs])
            summaries = torch.cat([self.window_attention(own) for own in by_dialog])
        return self.classifier(summaries)[..., 0]

    def _point(self, batch: DialogBatch, states: Tensor, vectors: Tensor, in_play: list[_InPlay]) -> Tensor:
        assert self.pointer is not None
        pairs = [
            (batch.firsts[number] + token, row)
            for number, window, row in in_play
            for token in batch.dialogs[number].windows[window]
        ]
        return self.pointer(states, vectors, *torch.tensor(pairs, device=states.device).unbind(1))

    def _training_labels(self, batch: DialogBatch) -> tuple[list[tuple[str, str]], Tensor]:
        """Labels and their weights in the loss: all of them, or every state of the batch's items and a sample."""
        if self.sampled_labels is None or not self.training:
            return self.labels, torch.ones(len(self.labels))
        items = {item for dialog in batch.dialogs for own in dialog.labels for item, _ in own}
        near = [label for label in self.labels if label[0] in items]
        far = [label for label in self.labels if label[0] not in items]
        sample = [far[index] for index in torch.randperm(len(far))[: self.sampled_labels].tolist()]
        return near + sample, torch.tensor([1.0] * len(near) + [len(far) / max(len(sample), 1)] * len(sample))


def _edges(dialog: DialogTokens, window: int, label: tuple[str, str]) -> list[tuple[bool, bool]]:
    """Whether each token of a window starts, and whether it ends, a mention with this label."""
    mentions = [mention for mention in dialog.mentions if (mention.item, mention.state) == label]
    firsts, stops = {mention.first for mention in mentions}, {mention.stop for mention in mentions}
    return [(token in firsts, token + 1 in stops) for token in dialog.windows[window]]


def _pointed_mentions(
    dialog: DialogTokens, window: int, edges: Iterator[list[float]], label: tuple[str, str], score: float
) -> Iterator[Mention]:
    """Take a window's start and end probabilities from `edges`, turn by turn, passing over each speaker's mark."""
    for piece in (piece for piece in dialog.pieces if piece.window == window):
        _, *own = islice(edges, piece.stop - piece.first)
        for first, stop, both in pointed_spans(own):
            yield Mention(piece.first + 1 + first, piece.first + 1 + stop, label[0], label[1], score * both)


def _best_apart(mentions: list[Mention]) -> list[Mention]:
    """Several labels may point at the same words; the likeliest keeps them."""
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda mention: -mention.score):
        if taken.isdisjoint(range(mention.first, mention.stop)):
            taken.update(range(mention.first, mention.stop))
            kept.append(mention)
    return sorted(kept)

"""The one path from tokens to entities and their details: windows, batches, the network, spans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from flair.data import Sentence
from flair.training_utils import EmbeddingStorageMode, store_embeddings
from torch import Tensor

from ...datasets import make_sentence
from ...embeddings import EmbeddingStack, TokenBatch, Vocabulary, WordSequence
from ...layers import batches_by_length, integer_states
from ...layers.length_groups import BATCH_TOKENS
from ...records import Offsets
from ...records.rules import Rule
from ...runtime.devices import has_int8, mixed_precision
from ...tokenization import ATTRIBUTE, Detail, TokenSpan, outer_first, spans_by_window
from .branch import Branch, TypesBranch
from .config import TaggerConfig


class TokenizedText(NamedTuple):
    """A text to read, its Flair sentence if it has one, and its entities if only their details are wanted."""

    text: str
    tokens: list[Offsets]
    sentence: Sentence | None = None
    given: list[TokenSpan] | None = None

    def offsets(self, span: TokenSpan) -> Offsets:
        return self.tokens[span.first][0], self.tokens[span.stop - 1][1]


@dataclass(frozen=True)
class ReadTexts:
    """Texts with the words of their tokens. All steps share the vocabulary, so that a word is embedded once."""

    texts: Sequence[TokenizedText]
    words: Sequence[Sequence[str]]
    vocabulary: Vocabulary


def with_words(texts: Sequence[TokenizedText]) -> ReadTexts:
    words = [[text[start:end] for start, end in tokens] for text, tokens, _, _ in texts]
    return ReadTexts(texts, words, Vocabulary(words))


class Window(NamedTuple):
    """The words that the network reads at once: those of text number `text_index`, from its token `first` on."""

    sequence: WordSequence
    text_index: int
    first: int
    given: list[TokenSpan]


@dataclass(frozen=True)
class Network:
    frozen_embeddings: EmbeddingStack
    branches: Sequence[Branch]
    config: TaggerConfig
    storage: EmbeddingStorageMode

    def encode(self, batch: TokenBatch) -> list[tuple[Branch, Tensor]]:
        """Each branch with its states (tokens, batch, size)."""
        in_integers = self.config.int8 and self.config.bfloat16 and self.config.layers and has_int8()
        with mixed_precision(self.config.bfloat16):
            states = self._integer_states(batch) if in_integers else self._float_states(batch)
        if self.frozen_embeddings.contextual_parts:
            store_embeddings(batch.sentences, self.storage, dynamic_embeddings=[])
        return list(zip(self.branches, states, strict=True))

    @property
    def reads_words_alone(self) -> bool:
        """Whether a word's vector is the same in any context."""
        return not (self.frozen_embeddings.contextual_parts or self.branches[0].embeddings.contextual_parts)

    @property
    def batch_tokens(self) -> int:
        """Larger batches are faster, but several branches, or a score for every span, would fill memory."""
        first, *others = self.branches
        if others or not isinstance(first, TypesBranch):
            return BATCH_TOKENS
        return min(self.frozen_embeddings.batch_tokens, first.embeddings.batch_tokens)

    def _float_states(self, batch: TokenBatch) -> list[Tensor]:
        frozen = self.frozen_embeddings(batch)
        return [branch(batch, frozen).float() for branch in self.branches]

    def _integer_states(self, batch: TokenBatch) -> list[Tensor]:
        if self.reads_words_alone:
            inputs, rows = batch.distinct_words()
        else:
            inputs, rows = batch, torch.arange(batch.places.numel()).view_as(batch.places)
        frozen = self.frozen_embeddings(inputs)
        return [
            integer_states(branch.encoder, branch.inputs(inputs, frozen).flatten(0, 1), rows, batch.lengths)
            for branch in self.branches
        ]


def decode_entities(network: Network, read: ReadTexts, batch_size: int | None) -> list[list[TokenSpan]]:
    """Each text's entities with their details. Either all texts have their entities given, or none."""
    texts = read.texts
    found: list[list[TokenSpan]] = [[] for _ in texts]
    for windows, batch in _batches(network, read, batch_size):
        encoded = network.encode(batch)
        if texts[0].given is None:
            entities = decoded(encoded, batch.lengths, network.config.threshold)
        else:
            entities = [(row, span) for row, window in enumerate(windows) for span in window.given]
        _add_details(encoded, entities)
        for row, span in entities:
            found[windows[row].text_index].append(span.shifted(windows[row].first))
    for text, spans in zip(texts, found, strict=True):
        spans.sort(key=outer_first)
        _apply_rules(network.config.scheme.rules, text, spans)
    return found


def guess_spans(network: Network, texts: Sequence[TokenizedText], threshold: float) -> list[list[TokenSpan]]:
    """Every entity that is at least this likely, rival readings included, and without details."""
    found: list[list[TokenSpan]] = [[] for _ in texts]
    for windows, batch in _batches(network, with_words(texts)):
        for branch, states in network.encode(batch):
            for window, spans in zip(windows, branch.entities(states, batch.lengths, threshold), strict=True):
                found[window.text_index] += (span.shifted(window.first) for span in spans)
    return found


def _windows(read: ReadTexts) -> Iterator[Window]:
    for index, (text, tokens, sentence, given) in enumerate(read.texts):
        for indices, given_within in spans_by_window(text, tokens, given or ()):
            window_tokens = tokens[indices.start : indices.stop]
            words = read.words[index][indices.start : indices.stop]
            if sentence is not None and len(window_tokens) == len(tokens):
                sequence = WordSequence.of(sentence, words)
            else:
                sequence = WordSequence(words, partial(make_sentence, text, window_tokens))
            yield Window(sequence, index, indices.start, given_within)


def _batches(
    network: Network, read: ReadTexts, batch_size: int | None = None
) -> Iterator[tuple[list[Window], TokenBatch]]:
    """Windows of like length."""
    windows = list(_windows(read))
    lengths = [len(window.sequence.words) for window in windows]
    for indices in batches_by_length(lengths, batch_size, network.batch_tokens):
        chosen = [windows[index] for index in indices]
        yield chosen, TokenBatch([window.sequence for window in chosen], read.vocabulary)


def decoded(encoded: list[tuple[Branch, Tensor]], lengths: Tensor, threshold: float) -> list[tuple[int, TokenSpan]]:
    """The batch's entities, each with its row."""
    return [
        (row, span)
        for branch, states in encoded
        for row, spans in enumerate(branch.entities(states, lengths, threshold))
        for span in branch.compatible(spans)
    ]


def _add_details(encoded: list[tuple[Branch, Tensor]], entities: list[tuple[int, TokenSpan]]) -> None:
    for branch, states in encoded:
        for index, detail in branch.details(states, entities) if branch.details else ():
            row, span = entities[index]
            entities[index] = row, span.with_details(detail)


def _apply_rules(rules: Sequence[Rule], text: TokenizedText, spans: list[TokenSpan]) -> None:
    types = {span.type for span in spans}
    for rule in rules:
        if not types.isdisjoint(rule.types):
            places = ((*text.offsets(span), span.type) for span in spans)
            for index in set(rule.targets(text.text, places)):
                spans[index] = spans[index].with_details(Detail(ATTRIBUTE, rule.attribute))

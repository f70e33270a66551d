"""The one path from texts and their tokens to entities and their details."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from flair.data import Sentence
from flair.training_utils import EmbeddingStorageMode, store_embeddings
from torch import Tensor

from ..datasets import make_sentence
from ..devices import mixed_precision
from ..embeddings import EmbeddingStack, Passage, TokenBatch, Vocabulary
from ..layers import batches_by_length
from ..records import Offsets
from ..scheme import Rule
from ..tokenization import ATTRIBUTE, Detail, TokenSpan, outer_first, spans_by_window
from .branch import Branch
from .config import TaggerConfig


class Reading(NamedTuple):
    """A text to read, its Flair sentence if it has one, and its entities if only their details are wanted."""

    text: str
    tokens: list[Offsets]
    sentence: Sentence | None = None
    given: list[TokenSpan] | None = None


class _Window(NamedTuple):
    """A passage of the reading with this `number`, from its token `first` on."""

    passage: Passage
    number: int
    first: int
    given: list[TokenSpan]


@dataclass(frozen=True)
class Reader:
    frozen_embeddings: EmbeddingStack
    branches: Sequence[Branch]
    config: TaggerConfig
    most_passages: int | None = None
    storage: EmbeddingStorageMode = "none"

    def find(self, readings: Sequence[Reading]) -> list[list[TokenSpan]]:
        """Either all readings have their entities given, or none."""
        found: list[list[TokenSpan]] = [[] for _ in readings]
        for windows, lengths, states in self._encode(readings):
            if readings[0].given is None:
                entities = [
                    (row, span)
                    for branch, own in states
                    for row, spans in enumerate(branch.entities(own, lengths, self.config.threshold))
                    for span in branch.compatible(spans)
                ]
            else:
                entities = [(row, span) for row, window in enumerate(windows) for span in window.given]
            for branch, own in states:
                for index, detail in branch.details(own, entities) if branch.details else ():
                    entities[index] = entities[index][0], entities[index][1].with_details(detail)
            for row, span in entities:
                found[windows[row].number].append(span.shifted(windows[row].first))
        for reading, spans in zip(readings, found, strict=True):
            spans.sort(key=outer_first)
            types = {span.type for span in spans}
            for rule in self.config.scheme.rules:
                if not types.isdisjoint(rule.types):
                    _apply(rule, reading, spans)
        return found

    def guess(self, readings: Sequence[Reading], threshold: float) -> list[list[TokenSpan]]:
        """Every entity that is at least this likely, rival readings included, and without details."""
        found: list[list[TokenSpan]] = [[] for _ in readings]
        for windows, lengths, states in self._encode(readings):
            for branch, own in states:
                for window, spans in zip(windows, branch.guesses(own, lengths, threshold), strict=True):
                    found[window.number] += (span.shifted(window.first) for span in spans)
        return found

    def _encode(
        self, readings: Sequence[Reading]
    ) -> Iterator[tuple[list[_Window], Tensor, list[tuple[Branch, Tensor]]]]:
        """Yield each batch's windows, their lengths, and each branch's states."""
        windows = list(_windows(readings))
        vocabulary = Vocabulary(window.passage for window in windows)
        for indices in batches_by_length([len(window.passage.words) for window in windows], self.most_passages):
            own = [windows[index] for index in indices]
            batch = TokenBatch([window.passage for window in own], vocabulary)
            with mixed_precision(self.config.bfloat16):
                frozen = self.frozen_embeddings(batch)
                states = [(branch, branch(batch, frozen).float()) for branch in self.branches]
            if self.frozen_embeddings.contextual_parts:
                store_embeddings(batch.sentences, self.storage, dynamic_embeddings=[])
            yield own, batch.lengths, states


def _windows(readings: Sequence[Reading]) -> Iterator[_Window]:
    for number, (text, tokens, sentence, given) in enumerate(readings):
        for window, held in spans_by_window(text, tokens, given or ()):
            own = tokens[window.start : window.stop]
            words = [text[start:end] for start, end in own]
            if sentence is not None and len(own) == len(tokens):
                passage = Passage.of(sentence, words)
            else:
                passage = Passage(words, partial(make_sentence, text, own))
            yield _Window(passage, number, window.start, held)


def _apply(rule: Rule, reading: Reading, spans: list[TokenSpan]) -> None:
    places = ((reading.tokens[span.first][0], reading.tokens[span.stop - 1][1], span.type) for span in spans)
    for index in set(rule.targets(reading.text, places)):
        spans[index] = spans[index].with_details(Detail(ATTRIBUTE, rule.attribute))

"""The one path from texts and their tokens to entities and their details."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from flair.data import Sentence
from flair.training_utils import EmbeddingStorageMode, store_embeddings

from ..datasets import make_sentence
from ..embeddings import EmbeddingStack, Passage, TokenBatch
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


def find_spans(
    readings: Sequence[Reading],
    frozen_embeddings: EmbeddingStack,
    branches: Sequence[Branch],
    config: TaggerConfig,
    most_passages: int | None,
    storage: EmbeddingStorageMode,
) -> list[list[TokenSpan]]:
    """Either all readings have their entities given, or none."""
    passages, origins, given_spans = [], [], []
    for number, (text, tokens, sentence, given) in enumerate(readings):
        for window, held in spans_by_window(text, tokens, given or ()):
            own = tokens[window.start : window.stop]
            words = [text[start:end] for start, end in own]
            if sentence is not None and len(own) == len(tokens):
                passages.append(Passage.of(sentence, words))
            else:
                passages.append(Passage(words, partial(make_sentence, text, own)))
            origins.append((number, window.start))
            given_spans.append(held)
    found: list[list[TokenSpan]] = [[] for _ in readings]
    for indices in batches_by_length([len(passage.words) for passage in passages], most_passages):
        batch = TokenBatch([passages[index] for index in indices])
        frozen = frozen_embeddings(batch)
        states = [(branch, branch(batch, frozen)) for branch in branches]
        if readings[0].given is None:
            entities = [
                item
                for branch, read in states
                for item in branch.entities(read, batch.lengths)
                if item[1].score >= config.threshold
            ]
        else:
            entities = [(row, span) for row, index in enumerate(indices) for span in given_spans[index]]
        for branch, own_states in states:
            for index, detail in branch.details(own_states, entities) if branch.details and entities else ():
                entities[index] = entities[index][0], entities[index][1].with_details(detail)
        for row, span in entities:
            number, shift = origins[indices[row]]
            found[number].append(span.shifted(shift))
        if frozen_embeddings.contextual_parts:
            store_embeddings(batch.sentences, storage, dynamic_embeddings=[])
    for reading, spans in zip(readings, found, strict=True):
        spans.sort(key=outer_first)
        for rule in config.scheme.rules:
            _apply(rule, reading, spans)
    return found


def _apply(rule: Rule, reading: Reading, spans: list[TokenSpan]) -> None:
    places = ((reading.tokens[span.first][0], reading.tokens[span.stop - 1][1], span.type) for span in spans)
    for index in set(rule.targets(reading.text, places)):
        spans[index] = spans[index].with_details(Detail(ATTRIBUTE, rule.attribute))

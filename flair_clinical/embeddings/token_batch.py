"""Sequences of words as numbers, for embeddings to read."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Self

import flair
import numpy as np
import torch
from flair.data import Sentence
from torch import Tensor

from .word_form import WordFormEmbeddings


@dataclass
class WordSequence:
    """The words that a model reads at once. `make_sentence` is called only if an embedding needs Flair's objects."""

    words: Sequence[str]
    make_sentence: Callable[[], Sentence]

    @cached_property
    def sentence(self) -> Sentence:
        return self.make_sentence()

    @classmethod
    def of(cls, sentence: Sentence, words: Sequence[str]) -> WordSequence:
        return cls(words, lambda: sentence)


class Vocabulary:
    """The distinct words of some sequences. Each embedding runs over them once, so no weight may change meanwhile."""

    def __init__(self, sequences: Iterable[Iterable[str]]) -> None:
        self.words = list(dict.fromkeys(chain.from_iterable(sequences)))
        self.numbers = dict(zip(self.words, count(), strict=False))
        self._vectors: dict[WordFormEmbeddings, Tensor] = {}

    def vectors(self, embeddings: WordFormEmbeddings) -> Tensor:
        if embeddings not in self._vectors:
            self._vectors[embeddings] = embeddings(self.words)
        return self._vectors[embeddings]


class TokenBatch:
    """Sequences that are not empty, as the place of each token in a vocabulary, which several batches may share."""

    def __init__(self, sequences: Sequence[WordSequence], vocabulary: Vocabulary | None = None) -> None:
        self.sequences = sequences
        self.vocabulary = vocabulary or Vocabulary(sequence.words for sequence in sequences)
        places = np.fromiter(map(self.vocabulary.numbers.__getitem__, _words(sequences)), dtype=np.int64)
        self.flat_places = torch.from_numpy(places).to(flair.device)
        self.lengths = torch.tensor([len(sequence.words) for sequence in sequences], device=flair.device)

    @cached_property
    def places(self) -> Tensor:
        """(tokens, batch)."""
        return self.padded(self.flat_places)

    @cached_property
    def token_numbers(self) -> Tensor:
        """(tokens, batch): each token's place among all tokens."""
        return self.padded(torch.arange(len(self.flat_places), device=self.lengths.device))

    def padded(self, flat: Tensor) -> Tensor:
        """Map (all tokens,) to (tokens, batch), with zeros as padding."""
        longest = max(len(sequence.words) for sequence in self.sequences)
        is_token = torch.arange(longest, device=self.lengths.device) < self.lengths[:, None]
        return flat.new_zeros(is_token.shape).masked_scatter_(is_token, flat).T.contiguous()

    def distinct_words(self) -> tuple[Self, Tensor]:
        """A batch for word-form embeddings that has each word once, and each token's row in it, (tokens, batch)."""
        words = copy(self)
        distinct, rows = self.places.unique(return_inverse=True)
        words.places = distinct[:, None]
        return words, rows

    @property
    def sentences(self) -> list[Sentence]:
        return [sequence.sentence for sequence in self.sequences]


def _words(sequences: Iterable[WordSequence]) -> Iterable[str]:
    return chain.from_iterable(sequence.words for sequence in sequences)

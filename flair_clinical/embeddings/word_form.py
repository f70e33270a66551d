"""The base of embeddings that depend on nothing but a word's spelling."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import torch
from flair.data import Sentence
from flair.embeddings import TokenEmbeddings
from torch import Tensor


class WordFormEmbeddings(TokenEmbeddings):
    """Our models call these on a batch's distinct words, with no Flair objects; Flair's models call `embed`."""

    def __init__(self) -> None:
        super().__init__()
        # Flair keys a token's vectors by this name, so two instances must not share it.
        self.name = f"{type(self).__name__}-{uuid4().hex[:8]}"

    @abstractmethod
    def forward(self, words: Sequence[str]) -> Tensor:
        """Return (words, embedding_length)."""

    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """What the constructor needs to build these embeddings again, weights aside."""

    def to_params(self) -> dict[str, Any]:
        # Flair's models put a stack's vectors together in the order of their names.
        return {**self.arguments(), "name": self.name}

    @classmethod
    def from_params(cls, params: dict[str, Any]) -> WordFormEmbeddings:
        embeddings = cls(**{key: value for key, value in params.items() if key != "name"})
        embeddings.name = params["name"]
        return embeddings

    def _everything_embedded(self, data_points: Sequence[Sentence]) -> bool:
        # Flair's trainer leaves vectors on the dev sentences, and they are stale once the weights have moved.
        return self.static_embeddings and super()._everything_embedded(data_points)

    def _add_embeddings_internal(self, sentences: list[Sentence]) -> None:
        tokens = [token for sentence in sentences for token in sentence]
        if words := list(dict.fromkeys(token.text for token in tokens)):
            vectors = dict(zip(words, torch.unbind(self(words)), strict=True))
            for token in tokens:
                token.set_embedding(self.name, vectors[token.text])

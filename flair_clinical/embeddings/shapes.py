"""Embeddings of a word's letter case, which folding removes, and of its length."""

from collections.abc import Sequence
from typing import Any

import flair
import torch
from flair.embeddings.base import register_embeddings
from torch import Tensor, nn

from ..tokenization import unaccented
from .word_form import WordFormEmbeddings

_CASE_COUNT = 6
_MAX_LENGTH = 6


@register_embeddings
class WordShapeEmbeddings(WordFormEmbeddings):
    """A trainable vector for each combination of letter case and length, which is what marks an abbreviation."""

    def __init__(self, size: int = 16) -> None:
        super().__init__()
        self.table = nn.Embedding(_CASE_COUNT * (_MAX_LENGTH + 1), size)
        nn.init.normal_(self.table.weight, std=0.5)
        self.to(flair.device)

    @property
    def embedding_length(self) -> int:
        return self.table.embedding_dim

    def forward(self, words: Sequence[str]) -> Tensor:
        return self.table(torch.tensor([_shape(unaccented(word)) for word in words], device=self.table.weight.device))

    def arguments(self) -> dict[str, Any]:
        return {"size": self.table.embedding_dim}


def _shape(word: str) -> int:
    cases = (word.islower(), word.isupper(), word.istitle(), word.isdigit(), word.isalnum(), True)
    return min(len(word), _MAX_LENGTH) * _CASE_COUNT + cases.index(True)

"""Trainable word vectors that keep no vocabulary."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

import flair
import numpy as np
import torch
from flair.embeddings.base import register_embeddings
from torch import Tensor, nn

from ..tokenization import fold
from .word_form import WordFormEmbeddings


@register_embeddings
class HashedSubwordEmbeddings(WordFormEmbeddings):
    """The scaled sum of rows picked by hashing a folded word and its runs of three to five characters.

    Misspellings land near the right word, and a model file holds no word of the training text.
    """

    def __init__(self, size: int = 64, rows: int = 40_000) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(rows, size, mode="sum")
        nn.init.normal_(self.table.weight, std=0.05)
        self.to(flair.device)

    @property
    def embedding_length(self) -> int:
        return self.table.embedding_dim

    def forward(self, words: Sequence[str]) -> Tensor:
        hashes = [_hashes(fold(word)) for word in words]
        device = self.table.weight.device
        rows = torch.from_numpy(np.concatenate(hashes) % self.table.num_embeddings).to(device)
        counts = torch.tensor([len(word_hashes) for word_hashes in hashes], device=device)
        return self.table(rows, counts.cumsum(0) - counts) * counts[:, None].rsqrt()

    def arguments(self) -> dict[str, Any]:
        return {"size": self.table.embedding_dim, "rows": self.table.num_embeddings}


@lru_cache(maxsize=100_000)
def _hashes(word: str) -> np.ndarray:
    bracketed = f"<{word}>"
    ngrams = [bracketed[start : start + size] for size in (3, 4, 5) for start in range(len(bracketed) - size + 1)]
    # The word itself gets two rows, so that a collision in one does not confuse it with another word.
    keys = [f"1{bracketed}", f"{bracketed}2", *ngrams]
    return np.array([crc32(key.encode(errors="replace")) for key in keys], dtype=np.int64)

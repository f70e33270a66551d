"""Pretrained word vectors as Flair embeddings."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import flair
import numpy as np
import torch
from flair.embeddings.base import register_embeddings
from torch import Tensor, nn

from .vector_table import VectorTable
from .word_form import WordFormEmbeddings

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from spacy.language import Language


@register_embeddings
class WordVectors(WordFormEmbeddings):
    """Vectors from gensim or spaCy, whatever a word's case and accents; an unknown word gets zeros.

    `trainable` is False, True, or the words to fine-tune, which is much faster than fine-tuning a whole large table.
    Flair's `WordEmbeddings` reads neither `.vec` files nor spaCy pipelines.
    """

    def __init__(
        self, source: str | Path | VectorTable | KeyedVectors | Language, trainable: bool | Iterable[str] = False
    ) -> None:
        super().__init__()
        self.table = source if isinstance(source, VectorTable) else VectorTable.read(source)
        if isinstance(trainable, bool):
            self._tune(np.arange(len(self.table.vectors) if trainable else 0))
        else:
            rows = self.table.rows_of(list(trainable))
            self._tune(np.unique(rows[rows >= 0]))

    @property
    def embedding_length(self) -> int:
        return self.table.vectors.shape[1]

    def forward(self, words: Sequence[str]) -> Tensor:
        rows = self.table.rows_of(words)
        device = self.changes.weight.device
        found = self.table.vectors.take(rows, axis=0)
        found[rows < 0] = 0
        vectors = torch.from_numpy(found).to(device)
        if self.static_embeddings:
            return vectors
        places = np.searchsorted(self.tuned_rows, rows).clip(max=len(self.tuned_rows) - 1)
        return vectors + self.changes(torch.from_numpy((places + 1) * (self.tuned_rows[places] == rows)).to(device))

    def arguments(self) -> dict[str, Any]:
        arrays = {**vars(self.table), "tuned_rows": self.tuned_rows}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    @classmethod
    def from_params(cls, params: dict[str, Any]) -> WordVectors:
        keys, rows, vectors, tuned = (params[name].cpu().numpy() for name in ("keys", "rows", "vectors", "tuned_rows"))
        embeddings = cls(VectorTable(keys, rows, vectors))
        embeddings.name = params["name"]
        embeddings._tune(tuned)
        return embeddings

    def _tune(self, rows: np.ndarray) -> None:
        """Training learns changes to these rows; the table stays as it is, so copies of a model can share it."""
        self.tuned_rows = rows
        self.static_embeddings = not len(rows)
        zeros = torch.zeros(len(rows) + 1, self.embedding_length, device=flair.device)
        self.changes = nn.Embedding.from_pretrained(zeros, freeze=self.static_embeddings, padding_idx=0)

"""A word's vector from its characters."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import flair
import numpy as np
import torch
from flair.embeddings.base import register_embeddings
from torch import Tensor, nn

from ..layers import BiLSTM
from ..tokenization import abridged, fold
from .word_form import WordFormEmbeddings


@register_embeddings
class CharacterBiLSTMEmbeddings(WordFormEmbeddings):
    """The last state of each direction of an LSTM over a word's characters.

    Flair's `CharacterEmbeddings` hands words each other's vectors. This one also needs no dictionary: a character's row
    is its code point modulo `alphabet_size`. With `folded`, case, accents and the values of digits are not seen.
    """

    def __init__(
        self, character_size: int = 25, hidden_size: int = 25, alphabet_size: int = 512, folded: bool = False
    ) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.folded = folded
        self.characters = nn.Embedding(alphabet_size, character_size)
        self.lstm = BiLSTM(character_size, hidden_size)
        self.to(flair.device)

    @property
    def embedding_length(self) -> int:
        return 2 * self.hidden_size

    def forward(self, words: Sequence[str]) -> Tensor:
        spellings = [fold(word) if self.folded else abridged(unicodedata.normalize("NFC", word)) for word in words]
        code_points = np.array(spellings, dtype=np.str_).view(np.int32).reshape(len(words), -1)
        device = self.characters.weight.device
        rows = torch.from_numpy(code_points.T % self.characters.num_embeddings).to(device)
        lengths = torch.tensor([max(len(spelling), 1) for spelling in spellings], device=device)
        forward, backward = self.lstm(self.characters(rows), lengths).chunk(2, dim=-1)
        last = (lengths - 1)[None, :, None].expand(1, -1, self.hidden_size)
        return torch.cat([forward.gather(0, last)[0], backward[0]], dim=-1)

    def arguments(self) -> dict[str, Any]:
        return {
            "character_size": self.characters.embedding_dim,
            "hidden_size": self.hidden_size,
            "alphabet_size": self.characters.num_embeddings,
            "folded": self.folded,
        }

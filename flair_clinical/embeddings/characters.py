"""A word's vector from its characters."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import flair
import numpy as np
import torch
from flair.embeddings.base import register_embeddings
from torch import Tensor, nn

from ..layers import BiLSTM, batches_by_length
from ..tokenization import abridged, fold
from .word_form import WordFormEmbeddings

_CHARACTERS_AT_ONCE = 3072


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
        distinct = sorted(dict.fromkeys(spellings), key=len)
        batches = batches_by_length(
            [_rounded_up(len(spelling) or 1, 4) for spelling in distinct], tokens=_CHARACTERS_AT_ONCE
        )
        vectors = torch.cat([self._encode(distinct[batch[0] : batch[-1] + 1]) for batch in batches])
        rows = {spelling: row for row, spelling in enumerate(distinct)}
        return vectors.index_select(
            0, torch.from_numpy(np.array([rows[spelling] for spelling in spellings])).to(vectors.device)
        )

    def _encode(self, spellings: list[str]) -> Tensor:
        """Return (spellings, embedding_length). The spellings must be sorted by length."""
        # oneDNN compiles a kernel for each new shape, which takes ten times as long as reading a referral's words.
        longest, count = _rounded_up(len(spellings[-1]) or 1, 4), _rounded_up(len(spellings), 64)
        padded = [*spellings, *[""] * (count - len(spellings))]
        code_points = np.array(padded, dtype=f"U{longest}").view(np.int32).reshape(count, longest)
        device = self.characters.weight.device
        rows = torch.from_numpy(code_points.T % self.characters.num_embeddings).to(device)
        lengths = torch.tensor([len(spelling) or 1 for spelling in padded], device=device)
        forward, backward = self.lstm(self.characters(rows), lengths).chunk(2, dim=-1)
        last = (lengths - 1)[None, :, None].expand(1, -1, self.hidden_size)
        return torch.cat([forward.gather(0, last)[0], backward[0]], dim=-1)[: len(spellings)]

    def arguments(self) -> dict[str, Any]:
        return {
            "character_size": self.characters.embedding_dim,
            "hidden_size": self.hidden_size,
            "alphabet_size": self.characters.num_embeddings,
            "folded": self.folded,
        }


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step

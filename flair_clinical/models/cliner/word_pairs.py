"""A vector for each pair of neighbouring tokens. Most Chinese words are two characters, and a token is one."""

from zlib import crc32

import torch
from torch import Tensor, nn

from .batch import WordSequences

SIZE = 32
_MULTIPLIER = 1_000_003


class WordPairEmbeddings(nn.Module):
    """Rows are found by hash, so that no word is stored."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.table = nn.Embedding(rows, SIZE)
        nn.init.normal_(self.table.weight, std=0.02)

    def forward(self, sequences: WordSequences) -> Tensor:
        """Return (all tokens, SIZE): each token with the next one in its window."""
        tokens, windows = sequences.tokens, sequences.word_list_ids
        hashes = windows.new_tensor([crc32(word.encode(errors="replace")) for word in tokens.vocabulary.words])
        own = hashes[tokens.flat_places]
        following = nn.functional.pad(torch.where(windows[1:] == windows[:-1], own[1:], 0), (0, 1))
        return self.table((own * _MULTIPLIER + following) % self.table.num_embeddings)

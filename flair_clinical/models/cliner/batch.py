"""Several dialogs as one run of tokens."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import flair
import torch
from flair.data import Sentence

from ...embeddings import TokenBatch, WordSequence
from ...layers import LengthGroups
from ...tokenization import DialogTokens, Mention


class Found(NamedTuple):
    """What a head finds in one dialog: mentions, and for each window its (item, state) labels."""

    mentions: list[Mention]
    labels: list[list[tuple[str, str]]]


class WordSequences:
    """Lists of words for the encoder, with each token's kind, and the number of the dialog or label that owns it."""

    def __init__(self, words: Sequence[Sequence[str]], kinds: torch.Tensor, sizes: Sequence[int]) -> None:
        self.tokens = TokenBatch([WordSequence(own, partial(Sentence, list(own))) for own in words])
        self.groups = LengthGroups([len(own) for own in words], flair.device)
        self.kinds = kinds.to(flair.device)
        self.owners = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes)).to(flair.device)


class DialogBatch:
    """Dialogs that have turns. `turns`, `windows` and `is_doctor` are (all tokens,), counted within each dialog.

    Unless it is to be encoded `in_bfloat16`, the precision is the caller's, which in training is the trainer's.
    """

    def __init__(self, dialogs: Sequence[DialogTokens], in_bfloat16: bool = False) -> None:
        self.dialogs, self.in_bfloat16 = dialogs, in_bfloat16
        self.sizes = [len(dialog.words) for dialog in dialogs]
        self.firsts = [0, *accumulate(self.sizes)][:-1]
        pieces = torch.tensor([piece for dialog in dialogs for piece in dialog.pieces])
        lengths = pieces[:, 1] - pieces[:, 0]
        self.piece_lengths: list[int] = lengths.tolist()
        by_token = pieces.repeat_interleave(lengths, dim=0)
        is_mark = torch.zeros(len(by_token), dtype=torch.bool).index_fill(0, lengths.cumsum(0) - lengths, True)
        words = [dialog.words[window.start : window.stop] for dialog in dialogs for window in dialog.windows]
        self.passages = WordSequences(words, by_token[:, 4] + 2 * is_mark, self.sizes)
        self.turns, self.windows, self.is_doctor = by_token[:, 2:].to(flair.device).unbind(1)
        self.is_mark = is_mark.to(flair.device)

    def identities(self) -> torch.Tensor:
        """(all tokens,): a number that only the same word in the same dialog shares."""
        return self.passages.tokens.flat_places * len(self.sizes) + self.passages.owners

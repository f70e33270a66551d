"""Several dialogs as one run of tokens."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate, chain
from typing import NamedTuple

import flair
import numpy as np
import torch
from flair.data import Sentence

from ...embeddings import TokenBatch, WordSequence
from ...embeddings.token_batch import Vocabulary
from ...layers import LengthGroups
from ...tokenization import DialogTokens, Mention
from ...tokenization.dialogs import TurnPart


class Found(NamedTuple):
    """What a head finds in one dialog: mentions, and for each window its (item, state) labels."""

    mentions: list[Mention]
    labels: list[list[tuple[str, str]]]


class WordSequences:
    """The encoder's input: the words of windows or of labels.

    `kinds` (all tokens,) is each token's kind, `sequence_ids` (all tokens,) the number of its dialog or label, and
    `word_list_ids` (all tokens,) that of its window or label.
    """

    def __init__(
        self,
        words: Sequence[list[str]],
        kinds: torch.Tensor,
        sizes: Sequence[int],
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self.tokens = TokenBatch(
            [WordSequence(sequence, partial(Sentence, sequence)) for sequence in words], vocabulary
        )
        self.kinds = kinds.to(flair.device)
        self.sequence_ids = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes)).to(flair.device)
        self.word_list_ids = torch.repeat_interleave(self.tokens.lengths)

    @cached_property
    def groups(self) -> LengthGroups:
        return LengthGroups([len(sequence.words) for sequence in self.tokens.sequences], flair.device)


class DialogBatch:
    """Dialogs that have turns. `turns`, `windows` and `is_doctor` are (all tokens,), counted within each dialog;
    `turn_parts` and `batch_windows` are counted through the batch.

    With `in_bfloat16`, the encoder runs in bfloat16. Otherwise the caller, such as the trainer, sets the precision.
    Batches that share a `vocabulary` embed each word once.
    """

    def __init__(
        self, dialogs: Sequence[DialogTokens], in_bfloat16: bool = False, vocabulary: Vocabulary | None = None
    ) -> None:
        self.dialogs, self.in_bfloat16 = dialogs, in_bfloat16
        self.sizes = [len(dialog.words) for dialog in dialogs]
        self.firsts = [0, *accumulate(self.sizes)][:-1]
        columns = chain.from_iterable(part for dialog in dialogs for part in dialog.turn_parts)
        turn_parts = torch.from_numpy(np.fromiter(columns, np.int64)).view(-1, len(TurnPart._fields))
        part_firsts, part_stops, *_ = turn_parts.unbind(1)
        lengths = part_stops - part_firsts
        self.turn_part_lengths: list[int] = lengths.tolist()
        _, _, turns, windows, is_doctor = turn_parts.repeat_interleave(lengths, dim=0).unbind(1)
        is_mark = torch.zeros(len(turns), dtype=torch.bool).index_fill(0, lengths.cumsum(0) - lengths, True)
        words = [dialog.words[window.start : window.stop] for dialog in dialogs for window in dialog.windows]
        self.sequences = WordSequences(words, is_doctor + 2 * is_mark, self.sizes, vocabulary)
        self.turns, self.windows, self.is_doctor = (column.to(flair.device) for column in (turns, windows, is_doctor))
        self.is_mark = is_mark.to(flair.device)
        self.turn_parts, self.batch_windows = self.is_mark.cumsum(0) - 1, self.sequences.word_list_ids

    def identities(self) -> torch.Tensor:
        """(all tokens,): a number that only the same word in the same dialog shares."""
        return self.sequences.tokens.flat_places * len(self.sizes) + self.sequences.sequence_ids

"""Group sequences by length, so that little of a padded batch is padding."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

BATCH_TOKENS = 4096
# The fixed cost of a recurrent layer's step on a processor, measured in sequences.
_STEP_OVERHEAD = 32


def batches_by_length(
    lengths: Sequence[int], most_sequences: int | None = None, tokens: int = BATCH_TOKENS, spread: float = torch.inf
) -> Iterator[list[int]]:
    """Yield batches of indices, shortest sequences first.

    A batch has at most `tokens` tokens once padded, and its longest sequence is at most `spread` times its shortest.
    It also ends once its padding would cost more than another batch does.
    """
    batch: list[int] = []
    filled = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        is_full = (len(batch) + 1) * length > tokens or len(batch) == most_sequences
        is_wasteful = len(batch) * length - filled > _STEP_OVERHEAD * length
        if batch and (is_full or is_wasteful or length > spread * lengths[batch[0]]):
            yield batch
            batch, filled = [], 0
        batch.append(index)
        filled += length
    if batch:
        yield batch


class Group(NamedTuple):
    """The `rows` (tokens, sequences) of some sequences' tokens; padding repeats each one's last row."""

    sequences: list[int]
    rows: Tensor
    lengths: Tensor

    @property
    def is_token(self) -> Tensor:
        return torch.arange(len(self.rows), device=self.rows.device)[:, None] < self.lengths

    def pad(self, flat: Tensor) -> Tensor:
        """Map (all tokens, ...) to (tokens, sequences, ...)."""
        return flat.index_select(0, self.rows.flatten()).unflatten(0, self.rows.shape)


class LengthGroups:
    """Splits a flat tensor of non-empty sequences, laid end to end, into padded groups of similar length."""

    def __init__(self, lengths: Sequence[int], device: torch.device, spread: float = 1.7, shortest: int = 16) -> None:
        all_lengths = torch.tensor(lengths, dtype=torch.long)
        firsts = all_lengths.cumsum(0) - all_lengths
        padded_places, padded_size = torch.empty(sum(lengths), dtype=torch.long), 0
        self.groups = []
        # Below `shortest` tokens, padding costs less than another group does.
        for sequences in batches_by_length([max(length, shortest) for length in lengths], spread=spread):
            group_lengths = all_lengths[sequences]
            steps = torch.arange(max(lengths[index] for index in sequences))[:, None]
            rows = firsts[sequences] + torch.minimum(steps, group_lengths - 1)
            padded_places[rows[steps < group_lengths]] = padded_size + (steps < group_lengths).flatten().nonzero()[:, 0]
            padded_size += rows.numel()
            self.groups.append(Group(sequences, rows.to(device), group_lengths.to(device)))
        self._padded_places = padded_places.to(device)
        self._sequence_places = torch.tensor([i for group in self.groups for i in group.sequences]).argsort().to(device)

    def __iter__(self) -> Iterator[Group]:
        return iter(self.groups)

    def join_tokens(self, padded: Sequence[Tensor]) -> Tensor:
        """Map each group's (tokens, sequences, ...) to (all tokens, ...)."""
        return torch.cat([part.flatten(0, 1) for part in padded]).index_select(0, self._padded_places)

    def join_sequences(self, parts: Sequence[Tensor]) -> Tensor:
        """Map each group's (sequences, ...) to (all sequences, ...)."""
        return torch.cat(list(parts)).index_select(0, self._sequence_places)
